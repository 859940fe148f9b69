//! The loop as a state machine with no I/O: a reply goes in, a request or the outcome comes out.

mod outcome;
mod request;
mod transcript;

pub use outcome::{Case, Extracted, Outcome, Status};
pub use request::{Expects, Request};
pub use transcript::{Attempt, Transcript};
