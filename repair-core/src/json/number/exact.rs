use std::fmt;
use std::ops::Neg;

/// The most zeros that an exponent may stand for. Every `f64` needs fewer.
const MAX_ZEROS: usize = 400;

/// A number of any length, in a form that is equal exactly when the values are: 1240, 1240.00 and
/// 1.24e3 are one. It displays in plain digits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Exact {
    negative: bool,
    /// With no zero at either end, so empty for 0.
    digits: Box<str>,
    /// The power of ten of the last digit.
    exponent: i64,
}

impl Exact {
    /// Reads a JSON number, which may have leading zeros. `None` for other text, and for a number
    /// that would take hundreds of zeros to write out.
    pub fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let magnitude = mantissa.strip_prefix('-').unwrap_or(mantissa);
        let (whole, fraction) = magnitude.split_once('.').unwrap_or((magnitude, "0"));
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        if !is_digits(whole) || !is_digits(fraction) {
            return None;
        }
        let all = [whole, fraction].concat();
        let point = i64::try_from(whole.len()).ok()?;
        let last = i64::try_from(all.trim_end_matches('0').len()).ok()?;
        let unscaled = Self {
            negative: magnitude.len() < mantissa.len(),
            digits: all.trim_matches('0').into(),
            exponent: point - last,
        };
        unscaled.scaled(exponent.parse().ok()?)
    }

    /// The number times ten to the power of `exponent`, within the limit of [`Self::parse`].
    pub fn scaled(mut self, exponent: i32) -> Option<Self> {
        if self.digits.is_empty() {
            return Some(Self::default());
        }
        self.exponent += i64::from(exponent);
        (self.zeros() <= MAX_ZEROS).then_some(self)
    }

    pub fn abs(self) -> Self {
        Self {
            negative: false,
            ..self
        }
    }

    pub fn is_integer(&self) -> bool {
        self.exponent >= 0
    }

    /// How many places lie between the last digit and the point.
    fn places(&self) -> usize {
        usize::try_from(self.exponent.unsigned_abs()).unwrap_or(usize::MAX)
    }

    /// How many zeros lie between the digits and the point.
    fn zeros(&self) -> usize {
        if self.exponent < 0 {
            self.places().saturating_sub(self.digits.len())
        } else {
            self.places()
        }
    }
}

impl Neg for Exact {
    type Output = Self;

    fn neg(self) -> Self {
        Self {
            negative: !self.negative && !self.digits.is_empty(),
            ..self
        }
    }
}

impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.negative { "-" } else { "" };
        let (digits, zeros) = (&*self.digits, "0".repeat(self.zeros()));
        match digits.split_at(digits.len().saturating_sub(self.places())) {
            ("", "") => f.write_str("0"),
            _ if self.exponent >= 0 => write!(f, "{sign}{digits}{zeros}"),
            ("", fraction) => write!(f, "{sign}0.{zeros}{fraction}"),
            (whole, fraction) => write!(f, "{sign}{whole}.{fraction}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Exact;

    #[test]
    fn spellings_of_one_value_are_equal_and_display_alike() {
        let groups: [&[&str]; 6] = [
            &["1240", "1240.00", "1.24e3", "01240", "124E+1", "12400e-1"],
            &["-1240", "-1.24e3"],
            &["0", "-0", "0.00", "0e9999"],
            &["0.005", "5e-3", "0.0050"],
            &["-12.4", "-124e-1"],
            &["9007199254740993", "9007199254740993.0"],
        ];
        for group in groups {
            for text in group {
                let number = Exact::parse(text).unwrap();
                assert_eq!(number.to_string(), group[0]);
                assert_eq!(Some(number), Exact::parse(group[0]));
            }
        }
    }

    #[test]
    fn only_a_number_that_can_be_written_out_is_read() {
        for text in [
            "", "-", "--1", "+1", "1.", ".5", "1e", "1,0", "NaN", "1e401", "1e-402",
        ] {
            assert_eq!(Exact::parse(text), None, "{text}");
        }
        assert!(Exact::parse("5e-324").is_some() && Exact::parse("1.7e308").is_some());
    }
}
