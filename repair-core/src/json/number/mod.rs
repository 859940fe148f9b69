//! The one place where numbers are compared.
//!
//! | Type | Is | Compares |
//! | --- | --- | --- |
//! | [`Exact`] | A number as it is written, of any length | For equality, and as a key |
//! | [`Number`] | A field's value or a bound, in its Rust type | For order, also at compile time |
//! | [`Amount`] | The result of arithmetic | For order, forgiving the rounding of floats |

mod amount;
mod exact;
mod value;

pub use amount::{Amount, Arithmetic};
pub(crate) use exact::Exact;
pub use value::Number;
