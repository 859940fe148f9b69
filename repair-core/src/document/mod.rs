//! A document's text as a person reads it: its lines and cells, and the values that it prints.

#[cfg(feature = "extractor")]
pub(crate) mod outline;
pub(crate) mod source;
pub(crate) mod spelling;
