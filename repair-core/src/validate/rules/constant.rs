//! Turns a user's constant into a literal or bounds at compile time, whatever its type.

use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

use crate::schema::{Literal, Number, Rule};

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
        Literal::Text(self.0)
    }
}

impl Const<bool> {
    pub const fn literal(self) -> Literal {
        Literal::Bool(self.0)
    }
}

impl Rule {
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "the casts saturate, as lengths do"
    )]
    pub const fn length(low: Bound<Number>, high: Bound<Number>) -> Self {
        let min = match low {
            Included(low) => low.to_f64() as usize,
            Excluded(low) => (low.to_f64() + 1.0) as usize,
            Unbounded => 0,
        };
        let max = match high {
            Included(high) => Some(high.to_f64() as usize),
            Excluded(high) => Some((high.to_f64() - 1.0) as usize),
            Unbounded => None,
        };
        Self::Length { min, max }
    }
}
