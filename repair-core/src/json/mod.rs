//! The one owned JSON value, with look-up by key and by path.

mod members;
mod ordered;

pub(crate) use members::Members;
pub(crate) use ordered::Ordered;
