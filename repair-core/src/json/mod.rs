//! The one owned JSON value, with look-up by key and by path.

mod members;
#[allow(missing_docs, reason = "it is public only to the derive")]
mod number;
mod ordered;
mod paths;

pub(crate) use members::Members;
pub(crate) use number::Exact;
pub use number::{Amount, Arithmetic, Number};
pub(crate) use ordered::Ordered;
