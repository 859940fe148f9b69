use std::cmp::Ordering;
use std::fmt;
use std::ops::{Bound, Neg};

use super::Exact;
use crate::json::Ordered;

/// A bound, a constant or a field's value, of any numeric type. It displays as a JSON number.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    /// `digits` divided by ten to the power of `scale`.
    Exact {
        negative: bool,
        digits: u128,
        scale: u8,
    },
    Double(f64),
    Single(f32),
}

impl Number {
    pub const ZERO: Self = Self::unsigned(0);

    pub const fn unsigned(value: u128) -> Self {
        Self::decimal(false, value, 0)
    }

    pub const fn signed(value: i128) -> Self {
        Self::decimal(value < 0, value.unsigned_abs(), 0)
    }

    /// `scale` is at most 38, the largest power of ten in a `u128`.
    pub const fn decimal(negative: bool, digits: u128, scale: u8) -> Self {
        let negative = negative && digits != 0;
        Self::Exact {
            negative,
            digits,
            scale,
        }
    }

    #[expect(
        clippy::cast_precision_loss,
        reason = "the nearest float is what is asked for"
    )]
    pub(crate) const fn to_f64(self) -> f64 {
        match self {
            Self::Exact {
                negative,
                digits,
                scale,
            } => {
                let magnitude = digits as f64 / 10_u128.pow(scale as u32) as f64;
                if negative { -magnitude } else { magnitude }
            }
            Self::Double(value) => value,
            Self::Single(value) => value as f64,
        }
    }

    #[expect(
        clippy::float_cmp,
        reason = "a float is whole when it equals its own floor exactly"
    )]
    pub(crate) const fn is_whole(self) -> bool {
        match self {
            Self::Exact { digits, scale, .. } => digits.is_multiple_of(10_u128.pow(scale as u32)),
            _ => self.to_f64().floor() == self.to_f64(),
        }
    }

    /// `None` for an infinity and for NaN. A float counts as the shortest decimal that spells it.
    pub(crate) fn exact(self) -> Option<Exact> {
        Exact::parse(&self.to_string())
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "the caller knows the number's kind")]
    pub const fn is_within(self, low: Bound<Self>, high: Bound<Self>) -> bool {
        self.is_on_side(low, Ordering::Greater) && self.is_on_side(high, Ordering::Less)
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "the caller knows the number's kind")]
    const fn is_on_side(self, bound: Bound<Self>, side: Ordering) -> bool {
        let (limit, included) = match bound {
            Bound::Included(limit) => (limit, true),
            Bound::Excluded(limit) => (limit, false),
            Bound::Unbounded => return true,
        };
        match self.compare(limit) {
            Some(Ordering::Equal) => included,
            Some(order) => order as i8 == side as i8,
            None => false,
        }
    }

    /// Compares at the precision of the less precise side. `None` for NaN.
    #[inline(always)]
    #[expect(
        clippy::inline_always,
        reason = "the caller mostly knows one side's kind"
    )]
    #[expect(
        clippy::cast_possible_truncation,
        reason = "0.1 must equal the f32 nearest to it"
    )]
    pub(crate) const fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (
                Self::Exact {
                    negative,
                    digits,
                    scale,
                },
                Self::Exact {
                    negative: other_negative,
                    digits: other_digits,
                    scale: other_scale,
                },
            ) => Some(match (negative, other_negative) {
                (false, true) => Ordering::Greater,
                (true, false) => Ordering::Less,
                (false, false) => compare_scaled((digits, scale), (other_digits, other_scale)),
                (true, true) => compare_scaled((other_digits, other_scale), (digits, scale)),
            }),
            (Self::Single(_), _) | (_, Self::Single(_)) => {
                compare_floats(self.to_f64() as f32 as f64, other.to_f64() as f32 as f64)
            }
            _ => compare_floats(self.to_f64(), other.to_f64()),
        }
    }
}

#[inline(always)]
#[expect(
    clippy::inline_always,
    reason = "two integers then compare in a few instructions"
)]
const fn compare_scaled(a: (u128, u8), b: (u128, u8)) -> Ordering {
    if a.1 == b.1 {
        compare_digits(Some(a.0), b.0)
    } else {
        compare_widened(a.0, a.1, b.0, b.1)
    }
}

#[inline(never)]
const fn compare_widened(a: u128, a_scale: u8, b: u128, b_scale: u8) -> Ordering {
    if a_scale < b_scale {
        compare_digits(widened(a, b_scale - a_scale), b)
    } else {
        compare_digits(widened(b, a_scale - b_scale), a).reverse()
    }
}

const fn widened(digits: u128, places: u8) -> Option<u128> {
    digits.checked_mul(10_u128.pow(places as u32))
}

/// `None` stands for a number too large to hold.
#[inline]
const fn compare_digits(a: Option<u128>, b: u128) -> Ordering {
    match a {
        Some(a) if a < b => Ordering::Less,
        Some(a) if a == b => Ordering::Equal,
        _ => Ordering::Greater,
    }
}

#[inline]
const fn compare_floats(a: f64, b: f64) -> Option<Ordering> {
    match (a <= b, a >= b) {
        (true, true) => Some(Ordering::Equal),
        (true, false) => Some(Ordering::Less),
        (false, true) => Some(Ordering::Greater),
        (false, false) => None,
    }
}

impl Neg for Number {
    type Output = Self;

    fn neg(self) -> Self {
        match self {
            Self::Exact {
                negative,
                digits,
                scale,
            } => Self::decimal(!negative, digits, scale),
            Self::Double(value) => Self::Double(-value),
            Self::Single(value) => Self::Single(-value),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exact {
                negative,
                digits,
                scale,
            } => {
                if negative {
                    f.write_str("-")?;
                }
                if scale == 0 {
                    return write!(f, "{digits}");
                }
                let (unit, width) = (10_u128.pow(scale.into()), usize::from(scale));
                write!(f, "{}.{:0width$}", digits / unit, digits % unit)
            }
            Self::Double(value) => write!(f, "{value:?}"),
            Self::Single(value) => write!(f, "{value:?}"),
        }
    }
}

impl From<Number> for Ordered {
    fn from(number: Number) -> Self {
        if number.to_f64().is_finite() {
            Self::Number(number.to_string())
        } else {
            Self::Null
        }
    }
}
