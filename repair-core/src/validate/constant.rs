//! Turns a user's constant into a literal, bounds or an operand, whatever its type.

use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

use super::view::Inspect;
use super::wire::ReadValue;
use crate::json::Number;
use crate::schema::{Family, Kind, Literal, Scalar, Shared};

type Bounds = (Bound<Number>, Bound<Number>);

/// Each type has an inherent method, because a trait's method cannot be `const`.
pub struct Const<T>(pub T);

macro_rules! numbers {
    ($($($ty:ty),+ => |$value:ident| $number:expr;)+) => {$($(
        impl Const<$ty> {
            #[allow(clippy::cast_lossless, clippy::unnecessary_cast, reason = "one cast serves every width")]
            pub const fn number(self) -> Number {
                let $value = self.0;
                $number
            }

            pub const fn literal(self) -> Literal {
                Literal::Number(self.number())
            }

            pub const fn lengths(self) -> Bounds {
                let exact = Included(self.number());
                (exact, exact)
            }
        }

        ranges! {
            Range<$ty> => |range| (Included(Const(range.start).number()), Excluded(Const(range.end).number()));
            RangeInclusive<$ty> => |range| (Included(Const(*range.start()).number()), Included(Const(*range.end()).number()));
            RangeFrom<$ty> => |range| (Included(Const(range.start).number()), Unbounded);
            RangeTo<$ty> => |range| (Unbounded, Excluded(Const(range.end).number()));
            RangeToInclusive<$ty> => |range| (Unbounded, Included(Const(range.end).number()));
        }
    )+)+};
}

macro_rules! ranges {
    ($($ty:ty => |$range:ident| $bounds:expr;)+) => {$(
        impl Const<$ty> {
            pub const fn bounds(self) -> Bounds {
                let $range = self.0;
                $bounds
            }

            pub const fn lengths(self) -> Bounds {
                self.bounds()
            }
        }
    )+};
}

numbers! {
    u8, u16, u32, u64, u128, usize => |value| Number::unsigned(value as u128);
    i8, i16, i32, i64, i128, isize => |value| Number::signed(value as i128);
    f32 => |value| Number::Single(value);
    f64 => |value| Number::Double(value);
}

#[cfg(feature = "rust_decimal")]
numbers! {
    rust_decimal::Decimal => |value| crate::validate::types::decimal_number(value);
}

impl Const<&'static str> {
    pub const fn literal(self) -> Literal {
        Literal::Text(Shared::Constant(self.0))
    }
}

impl Const<bool> {
    pub const fn literal(self) -> Literal {
        Literal::Bool(self.0)
    }
}

/// A type whose constants can stand in a check.
#[diagnostic::on_unimplemented(message = "a constant of type `{Self}` cannot stand in a check")]
pub trait Operable: Inspect + Sized + 'static {
    const OPERAND: Kind;

    fn scalar(self) -> Option<Scalar<'static>> {
        Scalar::of(&self).ok().map(Scalar::into_owned)
    }
}

#[diagnostic::do_not_recommend]
impl<T: ReadValue> Operable for T {
    const OPERAND: Kind = T::KIND;
}

impl Operable for &'static str {
    const OPERAND: Kind = Kind::of(Family::Text);
}

pub const fn kind_of<T: Operable>(_constant: fn() -> T) -> Kind {
    T::OPERAND
}
