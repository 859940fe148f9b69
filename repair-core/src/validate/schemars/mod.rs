//! The feature `schemars`: its types read by our judge, and ours described to it.

mod from;
mod load;
mod to;

pub use from::FromSchemars;
pub use to::{schemars_name, to_schemars};
