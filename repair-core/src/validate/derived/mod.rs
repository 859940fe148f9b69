//! Reads and describes derived types, from the statics that the derive emits.

mod convert;
mod custom;
mod describe;
mod fields;
mod keys;
mod positions;
mod tagged;
mod untagged;

pub use convert::{MissingField, converted, describe_any, describe_foreign, foreign, verified};
pub use custom::{reach, validated};
pub use describe::{describe_enum, describe_record};
pub(crate) use fields::Slot;
pub use fields::{Fields, read_named};
pub(crate) use positions::read_positions;
pub use positions::{Positions, read_newtype, read_tuple, read_unit};
pub use tagged::read_enum;
pub(crate) use tagged::{one_of, read_variants};
