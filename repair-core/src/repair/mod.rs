//! The repair loop as a state machine with no I/O. Start with `machine`.
//!
//! The `machine` keeps a `conversation` with the model. The `judge` reads each reply as a `record`,
//! and the `guard` compares it with the earlier ones. Before a record is valid, `accounting` and
//! `null_check` look for what it left out. The loop ends in a `conclusion`, from which the
//! typed `outcome` is built.

pub(crate) mod accounting;
mod approved;
mod budget;
mod conclusion;
mod conversation;
mod guard;
mod input;
mod judge;
pub(crate) mod line_question;
mod machine;
mod null_check;
mod outcome;
mod patch;
mod record;
mod request;
pub(crate) mod second_reading;
mod settings;
mod several;
mod transcript;
mod typed;

pub(crate) use approved::{Approved, ApprovedExample};
pub(crate) use budget::TokenBudget;
pub(crate) use conclusion::{Conclusion, Failure};
pub(crate) use input::{Abort, Call, Input, Need, NoReply};
pub use line_question::Missed;
pub(crate) use machine::Machine;
pub use outcome::{Case, Extracted, Outcome, Status, Unchecked};
pub(crate) use record::Record;
pub use request::{Expects, Request};
pub(crate) use settings::setting_methods;
pub use settings::{History, Settings};
pub use transcript::{Attempt, SecondReading, Transcript};
pub use typed::{Repair, Step};
