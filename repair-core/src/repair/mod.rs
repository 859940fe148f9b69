//! The loop as a state machine with no I/O: a reply goes in, a request or the outcome comes out.

mod answer;
#[cfg(feature = "extractor")]
mod driven;
mod example;
mod guard;
mod judge;
mod kept;
mod machine;
mod outcome;
mod patch;
mod prompt;
mod request;
mod settings;
mod slip;
mod sticky;
mod transcript;

pub use example::Example;
pub use machine::{Repair, Step};
pub use outcome::{Case, Extracted, Outcome, Status};
pub use request::{Expects, Request};
#[cfg(feature = "extractor")]
pub(crate) use settings::setting_methods;
pub use settings::{History, Settings};
pub use transcript::{Attempt, Transcript};
