//! The loop as a state machine with no I/O: a reply goes in, a request or the outcome comes out.

mod answer;
mod approved;
mod budget;
#[cfg(feature = "extractor")]
mod doubted;
#[cfg(feature = "extractor")]
mod driven;
mod ending;
mod guard;
mod judge;
mod machine;
mod outcome;
#[cfg(feature = "extractor")]
mod parted;
mod patch;
mod request;
mod second_reading;
mod settings;
mod transcript;
mod typed;

pub use outcome::{Case, Extracted, Outcome, Status, Unchecked};
pub use request::{Expects, Request};
pub use settings::{History, Settings};
pub use transcript::{Attempt, SecondReading, Transcript};
pub use typed::{Repair, Step};
#[cfg(feature = "extractor")]
pub(crate) use {
    approved::Approved, ending::Ending, judge::Verdict, machine::Machine, settings::setting_methods,
};
