//! Finds a text in a source, and gives each value of a record an occurrence of its own.

mod column;
mod currency;
mod cuts;
mod placement;
mod split;
mod symbols;
mod text;
mod value;
mod walk;
mod wanted;

pub(crate) use cuts::Cuts;
pub(crate) use placement::{Claim, place};
pub(crate) use split::words;
