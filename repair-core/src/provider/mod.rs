//! Language models: the [`Model`] trait, clients for hosted and local ones, and models for tests.

mod error;
mod model;
mod retry;
mod scripted;

pub use error::{Fault, ModelError};
pub use model::{BoxFuture, Model};
pub use retry::Retries;
pub use scripted::Scripted;
