use std::path::Path;
use std::{fmt, io};

use super::{Decision, Problem};
use crate::dead_letter;
use crate::issue::{Issues, printable};

/// Why a call to a [`Review`](super::Review) was refused, or failed.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// No unsettled letter of this type has the id.
    NotFound,
    /// This decision on the letter came first.
    Decided(Box<Decision>),
    /// The record has these problems, which are not waived.
    Invalid(Vec<Problem>),
    /// The call itself is wrong, as with an edit that is no JSON, or a rejection without a reason.
    Request(String),
    /// The draft was edited after the revision that the person saw.
    Stale,
    /// The text is no value for its field. The sentence tells a person why.
    Unreadable(String),
    /// The person has no decision that stands.
    NothingToUndo,
    /// The program may have this decision already, so it cannot be undone.
    HandedOver(Box<Decision>),
    /// The store or the review's folder or tables failed.
    Store(dead_letter::Error),
    /// One of your validators failed to give a verdict, or panicked.
    Validator(Box<dyn std::error::Error + Send + Sync>),
}

/// Names the file that an I/O error is about.
pub(super) fn failed(path: &Path) -> impl Fn(io::Error) -> dead_letter::Error + Copy {
    move |cause| dead_letter::Error::from(cause).at(path.display())
}

impl From<dead_letter::Error> for Error {
    fn from(error: dead_letter::Error) -> Self {
        Self::Store(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFound => f.write_str("no unsettled letter of this type has that id"),
            Self::Decided(first) => {
                let (who, when) = (printable(&first.who), printable(&first.when));
                let verb = first.record.as_ref().map_or("rejected", |_| "approved");
                write!(f, "{who} {verb} this letter already, at {when}")
            }
            Self::Invalid(problems) => {
                let issues: Issues = problems.iter().map(|it| it.issue.clone()).collect();
                write!(f, "the record is not valid: {}", issues.summary())
            }
            Self::Request(why) | Self::Unreadable(why) => f.write_str(why),
            Self::Stale => f.write_str("the draft has been edited since"),
            Self::NothingToUndo => f.write_str("there is no decision to undo"),
            Self::HandedOver(_) => {
                f.write_str("the decision has been handed over, so it cannot be undone")
            }
            Self::Store(error) => error.fmt(f),
            Self::Validator(cause) => cause.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
