//! Records you can trust out of language models.

#![warn(missing_docs)]

// Each module imports only from those above it.
mod issue;

// message

// syntax

// spelling, grounding

mod schema;

// validate

// feedback

// repair

// provider

// dead_letter, patterns

// extractor

pub use issue::{Class, Code, Evidence, Issue, Issues, Mend, MendKind, Path, Segment};
pub use schema::Schema;
