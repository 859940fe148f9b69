//! The async driver: runs the loop on a model, with a breaker, batches and stores.

mod error;

pub use error::{Error, ErrorKind};
