//! The loop as a state machine with no I/O.

mod request;

pub use request::{Expects, Request};
