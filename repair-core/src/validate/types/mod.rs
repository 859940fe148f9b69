//! `Extractable` for the standard types, and for those of other crates behind their features.

#[cfg(feature = "chrono")]
mod chrono;
mod cited;
#[cfg(any(feature = "chrono", feature = "jiff", feature = "time"))]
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
#[cfg(feature = "rust_decimal")]
pub(super) use decimal::decimal_number;
