//! The one owned JSON value, with look-up by key and by path.

mod members;
mod number;
mod ordered;

pub(crate) use members::Members;
pub(crate) use number::Exact;
pub(crate) use ordered::Ordered;
