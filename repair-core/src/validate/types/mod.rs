//! `Extractable` for the standard types, and for those of other crates behind their features.

#[cfg(feature = "chrono")]
mod chrono;
mod cited;
mod dated;
#[cfg(feature = "rust_decimal")]
mod decimal;
mod digits;
#[cfg(feature = "jiff")]
mod jiff;
mod list;
mod map;
mod number;
mod prelude;
mod scalar;
mod text;
#[cfg(feature = "time")]
mod time;
mod tuple;
mod value;
mod wrapper;

pub use cited::Cited;
pub(crate) use dated::read as read_moment;
#[cfg(feature = "rust_decimal")]
pub(super) use decimal::decimal_number;
pub(crate) use list::{is_declared_unique, report_length};
pub(crate) use map::{distinct, report_duplicate};
pub(crate) use number::{read_decimal, read_within};
pub(crate) use wrapper::spells_null;
