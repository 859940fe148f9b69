/// A number in a form that is equal exactly when the values are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Decimal {
    negative: bool,
    /// With no zero at either end, so empty for 0.
    digits: Box<str>,
    exponent: i64,
}

impl Decimal {
    /// Reads a JSON number, which may have leading zeros.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let magnitude = mantissa.trim_start_matches('-');
        let (whole, fraction) = magnitude.split_once('.').unwrap_or((magnitude, ""));
        let all = [whole, fraction].concat();
        let digits = all.trim_matches('0');
        if digits.is_empty() {
            return Some(Self::default());
        }
        let point = i64::try_from(whole.len()).ok()?;
        let last = i64::try_from(all.trim_end_matches('0').len()).ok()?;
        Some(Self {
            negative: magnitude.len() < mantissa.len(),
            digits: digits.into(),
            exponent: i64::from(exponent.parse::<i32>().ok()?) + point - last,
        })
    }

    /// The number times ten to the power of `exponent`, and negated if `negative`.
    pub(super) fn scaled(&self, negative: bool, exponent: i32) -> Self {
        if self.digits.is_empty() {
            return Self::default();
        }
        Self {
            negative: self.negative != negative,
            digits: self.digits.clone(),
            exponent: self.exponent + i64::from(exponent),
        }
    }
}
