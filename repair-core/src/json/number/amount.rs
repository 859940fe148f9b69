//! Arithmetic that is exact for integers and decimals, and for floats knows its rounding noise.

use std::cmp::Ordering;
use std::fmt;

pub use repair_grammar::Arithmetic;

use super::Number;

#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Exact(Ratio),
    /// The true value lies within `noise` of `value`.
    Float {
        value: f64,
        noise: f64,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Ratio {
    negative: bool,
    numerator: u128,
    denominator: u128,
}

impl From<Number> for Amount {
    #[inline]
    fn from(number: Number) -> Self {
        match number {
            Number::Exact {
                negative,
                digits,
                scale,
            } => Self::Exact(Ratio::new(negative, digits, 10_u128.pow(scale.into()))),
            Number::Double(value) => Self::rounded(value, 0.0),
            Number::Single(value) => Self::Float {
                value: value.into(),
                noise: f64::from(value.abs() * (f32::EPSILON / 2.0)),
            },
        }
    }
}

impl Amount {
    pub(crate) const ZERO: Self = Self::Exact(Ratio::new(false, 0, 1));

    pub(crate) fn whole(value: i128) -> Self {
        Number::signed(value).into()
    }

    /// The number that this was made from, if no arithmetic came between.
    #[expect(
        clippy::cast_possible_truncation,
        reason = "each was of that type before"
    )]
    pub(crate) fn origin(self) -> Number {
        match self {
            Self::Exact(it) => {
                Number::decimal(it.negative, it.numerator, it.denominator.ilog10() as u8)
            }
            Self::Float { value, noise } if noise > Self::rounded(value, 0.0).to_float().1 => {
                Number::Single(value as f32)
            }
            Self::Float { value, .. } => Number::Double(value),
        }
    }

    /// `value` after one more rounding, on top of the `noise` of what it was computed from.
    #[inline]
    fn rounded(value: f64, noise: f64) -> Self {
        Self::Float {
            value,
            noise: noise + value.abs() * f64::EPSILON,
        }
    }

    #[inline]
    #[expect(clippy::cast_precision_loss, reason = "the loss is counted as noise")]
    fn to_float(self) -> (f64, f64) {
        match self {
            Self::Float { value, noise } => (value, noise),
            Self::Exact(Ratio {
                negative,
                numerator,
                denominator,
            }) => {
                let magnitude = numerator as f64 / denominator as f64;
                (
                    if negative { -magnitude } else { magnitude },
                    magnitude * f64::EPSILON,
                )
            }
        }
    }

    pub(crate) fn to_whole(self) -> Option<i64> {
        let text = self.to_string();
        text.strip_suffix(".00").unwrap_or(&text).parse().ok()
    }

    /// Adds a term of a sum in place. `None` on overflow.
    #[inline]
    pub(crate) fn add(&mut self, term: Number) -> Option<()> {
        let (Self::Float { value, noise }, Number::Double(term)) = (&mut *self, term) else {
            *self = self.combine(Arithmetic::Add, term.into())?;
            return Some(());
        };
        // What `combine` would do, for the usual column of prices.
        *value += term;
        *noise += term.abs() * f64::EPSILON + value.abs() * f64::EPSILON;
        value.is_finite().then_some(())
    }

    /// `None` on overflow and on division by zero.
    pub(crate) fn combine(self, operator: Arithmetic, other: Self) -> Option<Self> {
        if let (Self::Exact(a), Self::Exact(b)) = (self, other) {
            return a.combine(operator, b).map(Self::Exact);
        }
        let ((a, a_noise), (b, b_noise)) = (self.to_float(), other.to_float());
        let (value, noise) = match operator {
            Arithmetic::Add => (a + b, a_noise + b_noise),
            Arithmetic::Subtract => (a - b, a_noise + b_noise),
            Arithmetic::Multiply => (a * b, a_noise * b.abs() + b_noise * a.abs()),
            Arithmetic::Divide if b.abs() <= b_noise => return None,
            Arithmetic::Divide => (a / b, (a_noise + b_noise * (a / b).abs()) / b.abs()),
        };
        (value.is_finite() && noise.is_finite()).then(|| Self::rounded(value, noise))
    }

    /// Amounts that differ by no more than their noise, and the tolerance, are equal.
    pub(crate) fn compare(self, other: Self, tolerance: Option<Self>) -> Option<Ordering> {
        let order = match (self, other) {
            (Self::Exact(a), Self::Exact(b)) => a.compare(b),
            _ => match self.combine(Arithmetic::Subtract, other)?.to_float() {
                (difference, noise) if difference.abs() <= noise => Ordering::Equal,
                (difference, _) => difference.total_cmp(&0.0),
            },
        };
        let Some(tolerance) = tolerance else {
            return Some(order);
        };
        let (larger, smaller) = if order.is_gt() {
            (self, other)
        } else {
            (other, self)
        };
        let gap = larger.combine(Arithmetic::Subtract, smaller)?;
        Some(if gap.compare(tolerance, None)?.is_le() {
            Ordering::Equal
        } else {
            order
        })
    }

    pub(crate) fn abs(self) -> Self {
        match self {
            Self::Exact(it) => Self::Exact(Ratio::new(false, it.numerator, it.denominator)),
            Self::Float { value, noise } => Self::Float {
                value: value.abs(),
                noise,
            },
        }
    }

    /// Rounds to decimal places, with halves away from zero. `None` on overflow.
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        clippy::cast_precision_loss,
        reason = "the float is whole and small, and its unit is a power of ten"
    )]
    pub(crate) fn round(self, places: u8) -> Option<Self> {
        let unit = 10_u128.checked_pow(places.into())?;
        let (negative, units) = match self {
            Self::Exact(it) => {
                let scaled = it.multiply(Ratio::new(false, unit, 1))?;
                let rest = scaled.numerator % scaled.denominator;
                let is_half_or_more = rest >= scaled.denominator - rest;
                let whole = scaled.numerator / scaled.denominator;
                (it.negative, whole + u128::from(is_half_or_more))
            }
            Self::Float { value, noise } => {
                let scaled = value.abs() * unit as f64;
                let noise = noise * unit as f64 + scaled * f64::EPSILON;
                // The float does not know this place, so there is nothing to round.
                if noise >= 0.25 {
                    return Some(self);
                }
                // What is a half but for its noise, as 1.005 is, counts as a half.
                (value < 0.0, (scaled + noise).round() as u128)
            }
        };
        Some(Self::Exact(Ratio::new(negative, units, unit)))
    }

    pub(crate) fn is_multiple_of(self, step: Self) -> bool {
        match self.combine(Arithmetic::Divide, step) {
            Some(Self::Exact(quotient)) => quotient.numerator.is_multiple_of(quotient.denominator),
            Some(Self::Float { value, noise }) => (value - value.round()).abs() <= noise,
            None => false,
        }
    }
}

impl Ratio {
    const fn new(negative: bool, numerator: u128, denominator: u128) -> Self {
        Self {
            negative: negative && numerator != 0,
            numerator,
            denominator,
        }
    }

    fn combine(self, operator: Arithmetic, other: Self) -> Option<Self> {
        match operator {
            Arithmetic::Add => self.add(other),
            Arithmetic::Subtract => self.add(Self::new(
                !other.negative,
                other.numerator,
                other.denominator,
            )),
            Arithmetic::Multiply => self.multiply(other),
            Arithmetic::Divide if other.numerator == 0 => None,
            Arithmetic::Divide => self.multiply(Self::new(
                other.negative,
                other.denominator,
                other.numerator,
            )),
        }
    }

    fn add(self, other: Self) -> Option<Self> {
        let shared = gcd(self.denominator, other.denominator);
        let a = self.numerator.checked_mul(other.denominator / shared)?;
        let b = other.numerator.checked_mul(self.denominator / shared)?;
        let denominator = self.denominator.checked_mul(other.denominator / shared)?;
        Some(if self.negative == other.negative {
            Self::new(self.negative, a.checked_add(b)?, denominator)
        } else {
            Self::new(
                if a > b { self.negative } else { other.negative },
                a.abs_diff(b),
                denominator,
            )
        })
    }

    fn multiply(self, other: Self) -> Option<Self> {
        let (a, b) = (
            gcd(self.numerator, other.denominator),
            gcd(other.numerator, self.denominator),
        );
        let numerator = (self.numerator / a).checked_mul(other.numerator / b)?;
        let denominator = (self.denominator / b).checked_mul(other.denominator / a)?;
        Some(Self::new(
            self.negative != other.negative,
            numerator,
            denominator,
        ))
    }

    fn compare(self, other: Self) -> Ordering {
        let magnitudes = || {
            compare_fractions(
                (self.numerator, self.denominator),
                (other.numerator, other.denominator),
            )
        };
        other.negative.cmp(&self.negative).then_with(|| {
            if self.negative {
                magnitudes().reverse()
            } else {
                magnitudes()
            }
        })
    }
}

/// By continued fractions, since cross-multiplying could overflow.
fn compare_fractions((a, b): (u128, u128), (c, d): (u128, u128)) -> Ordering {
    (a / b).cmp(&(c / d)).then_with(|| match (a % b, c % d) {
        (left @ 0, right) | (left, right @ 0) => left.cmp(&right),
        (left, right) => compare_fractions((d, right), (b, left)),
    })
}

fn gcd(mut a: u128, mut b: u128) -> u128 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// Integers stand bare. The rest has two decimals, as money does, or as many more as it needs.
impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Exact(Ratio {
            negative,
            numerator,
            denominator,
        }) = *self
        {
            let scales = (if denominator == 1 { 0 } else { 2 })..=38_u8;
            let mut exact = scales.filter_map(|scale| {
                let unit = 10_u128.pow(scale.into());
                let digits = Ratio::new(false, numerator, denominator)
                    .multiply(Ratio::new(false, unit, 1))?;
                let is_whole = digits.numerator.is_multiple_of(digits.denominator);
                is_whole.then(|| {
                    Number::decimal(negative, digits.numerator / digits.denominator, scale)
                })
            });
            if let Some(number) = exact.next() {
                return number.fmt(f);
            }
        }
        let (value, noise) = self.to_float();
        let cents = (value * 100.0).round();
        if cents.abs() < 1e15 && (cents / 100.0 - value).abs() <= noise {
            #[expect(clippy::cast_possible_truncation, reason = "it is whole and small")]
            let cents = cents as i64;
            return Number::decimal(cents < 0, cents.unsigned_abs().into(), 2).fmt(f);
        }
        let mut spellings = (2..=17).map(|decimals| format!("{value:.decimals$}"));
        match spellings.find(|text| {
            text.parse()
                .is_ok_and(|shown: f64| (shown - value).abs() <= noise)
        }) {
            Some(text) if value.abs() < 1e21 => f.write_str(&text),
            _ => write!(f, "{value:e}"),
        }
    }
}
