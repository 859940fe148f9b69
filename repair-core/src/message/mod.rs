//! Documents, turns, replies and usage, as data.
//!
//! Their serde forms are stored in dead letters and recordings, so they may gain fields and
//! variants but never lose or rename one.

mod document;
mod locale;
#[cfg(feature = "extractor")]
mod recorded;
mod reply;
mod token;
mod turn;
mod usage;

pub use document::{Document, Markup, Part};
pub use locale::Locale;
#[cfg(feature = "extractor")]
pub(crate) use recorded::{Origin, Recorded, digest};
pub use reply::{Mode, Reply, Stop};
pub use token::Token;
pub use turn::Turn;
pub use usage::Usage;
