//! A literal number, kept exact.

use repair_grammar::{Constant, Value};

/// `digits` divided by ten to the power of `scale`.
#[derive(Clone, Copy)]
pub struct Decimal {
    pub negative: bool,
    pub digits: u128,
    pub scale: u8,
}

impl Decimal {
    /// `None` also for a float beyond 38 digits, which is left to the compiler.
    pub fn of(constant: &Constant) -> Option<Self> {
        let Value::Number(text) = &constant.value else {
            return None;
        };
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits: u128 = format!("{whole}{fraction}")
            .trim_start_matches('-')
            .parse()
            .ok()?;
        let scale = i32::try_from(fraction.len())
            .ok()?
            .checked_sub(exponent.parse().ok()?)?;
        Some(Self {
            negative: text.starts_with('-'),
            digits: digits.checked_mul(10_u128.checked_pow(scale.min(0).unsigned_abs())?)?,
            scale: u8::try_from(scale.max(0))
                .ok()
                .filter(|scale| *scale <= 38)?,
        })
    }

    /// The digits of both at one scale.
    pub fn aligned(self, other: Self) -> Option<(u128, u128)> {
        let scale = self.scale.max(other.scale);
        let widen = |number: Self| {
            let factor = 10_u128.pow((scale - number.scale).into());
            number.digits.checked_mul(factor)
        };
        widen(self).zip(widen(other))
    }

    pub fn equals(self, other: Self) -> bool {
        self.negative == other.negative && self.aligned(other).is_some_and(|(a, b)| a == b)
    }
}
