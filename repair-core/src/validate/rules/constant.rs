//! Turns a user's constant into a literal at compile time, whatever its type.

use crate::schema::{Literal, Number};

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
        }
    )+)+};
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
