//! Finds values in a source, places each row of a list on its own lines, and tells which lines no
//! row accounts for.

mod claim;
mod column;
mod currency;
mod cuts;
mod placement;
pub(crate) mod rows;
mod split;
mod symbols;
mod text;
mod value;
mod walk;
mod wanted;

pub(crate) use claim::{Claim, SignRule, ValueKind};
pub(crate) use cuts::Cuts;
pub(crate) use placement::Placement;
pub(crate) use split::words;
