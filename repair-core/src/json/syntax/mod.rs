//! Reply text to trees: locate, parse, mend. Nothing here knows a schema.

mod broken;
mod fault;
mod json;
mod lenient;
mod locate;
mod mends;
mod owned;
mod parser;
#[cfg(feature = "extractor")]
mod partial;
mod reasoning;
mod scan;
mod string;
mod tree;

pub(crate) use broken::Broken;
pub(crate) use fault::too_long;
pub use json::Json;
pub(crate) use json::{Entry, Items, Member, Members, Value};
pub(crate) use locate::Findings;
#[cfg(feature = "extractor")]
pub(crate) use partial::{Partial, Progress};
pub(crate) use tree::Tree;

/// How much the parser forgives.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Syntax {
    /// Make no mend at all.
    pub strict: bool,
    /// How many lists and objects may be open at once.
    pub max_depth: usize,
}

/// The longest text that a tree can index, whatever limit the user sets.
pub(crate) const MAX_BYTES: usize = u32::MAX as usize;
