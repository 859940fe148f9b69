//! The passes that edit markup out of a text. Each leaves the parsing to a library.

mod html;
mod markdown;
mod terminal;

pub(super) use html::{entities, tags};
pub(super) use markdown::markdown;
pub(super) use terminal::colours;
