//! The one owned JSON value, with look-up by key and by path.

mod compare;
mod members;
mod merge;
#[allow(missing_docs, reason = "it is public only to the derive")]
mod number;
mod ordered;
mod paths;
pub(crate) mod syntax;

pub(crate) use compare::{Comparable, is_decimal};
pub(crate) use members::Members;
pub(crate) use merge::Merged;
pub(crate) use number::Exact;
pub use number::{Amount, Arithmetic, Number};
pub(crate) use ordered::Ordered;

/// A tree takes tens to hundreds of bytes for each value, so a reply with more values than this is not
/// patched, compared or copied into a case. No model can write so many.
pub(crate) const MAX_VALUES: usize = 250_000;

/// Whether this JSON may have more than [`MAX_VALUES`].
pub(crate) fn is_too_wide(json: &str) -> bool {
    json.matches(',').nth(MAX_VALUES).is_some()
}
