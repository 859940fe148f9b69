//! Documents, turns, replies and usage, as data.
//!
//! Their serde forms are stored in dead letters and recordings, so they may gain fields and
//! variants but never lose or rename one.

mod base64_text;
mod digest;
mod document;
mod locale;
mod original;
mod page;
#[cfg(feature = "extractor")]
mod recorded;
mod reply;
mod source_file;
mod token;
mod turn;
mod usage;
mod word;

#[cfg(feature = "extractor")]
pub(crate) use digest::digest;
pub use document::{Document, Markup, Part};
pub use locale::Locale;
pub use original::Original;
pub use page::DocumentPage;
#[cfg(feature = "extractor")]
pub(crate) use recorded::{Origin, Recorded};
pub use reply::{Mode, Reply, Stop};
pub use source_file::{SourceFile, Unread};
pub use token::Token;
pub use turn::Turn;
pub use usage::Usage;
pub use word::Word;
pub(crate) use word::WordIndex;
