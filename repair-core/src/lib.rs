//! Records you can trust out of language models.

#![warn(missing_docs)]

// Each module imports only from those above it.
mod issue;

mod message;

mod syntax;

#[cfg(feature = "miette")]
mod diagnostic;

mod spelling;

mod grounding;

#[allow(missing_docs, reason = "most of it is public only to the derive")]
mod schema;

#[allow(missing_docs, reason = "most of it is public only to the derive")]
mod validate;

mod feedback;

mod repair;

#[cfg(feature = "extractor")]
pub mod provider;

#[cfg(feature = "extractor")]
pub mod dead_letter;

pub mod patterns;

#[cfg(feature = "extractor")]
mod extractor;

#[cfg(feature = "miette")]
pub use diagnostic::ReplyDiagnostic;
#[cfg(feature = "extractor")]
pub use extractor::{Breaker, BreakerState, Element, Error, ErrorKind, Event, Extractor, Snapshot};
#[cfg(feature = "extractor")]
pub use extractor::{Correction, Reextract, Replay, Replayed, Unsettled};
pub use feedback::{DefaultFeedback, Feedback};
pub use issue::{Class, Code, Evidence, Issue, Issues, Mend, MendKind, Path, Segment};
pub use message::{Document, Mode, Part, Reply, Stop, Turn, Usage};
pub use repair::{
    Attempt, Case, Example, Expects, Extracted, History, Outcome, Repair, Request, Settings,
    Status, Step, Transcript,
};
pub use schema::{JsonSchema, Schema};
pub use spelling::DateOrder;
pub use validate::{Extractable, Parsed, ReadOptions};

pub use repair_derive::Extractable;
#[doc(hidden)]
pub use validate::private as __private;
