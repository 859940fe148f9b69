//! The exact value of a JSON number, from its text.

use crate::json::Number;

/// The largest scale that a [`Number`] can have.
const MAX_SCALE: i64 = 38;

pub(super) enum Unfit {
    /// A whole number beyond 128 bits.
    TooLarge,
    /// A fraction with more digits than can be kept.
    TooFine,
}

/// Keeps the written scale, as in `12.50`, where that fits.
pub(super) fn exact(text: &str) -> Result<Number, Unfit> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let beyond = if exponent.starts_with('-') {
        i32::MIN
    } else {
        i32::MAX
    };
    let exponent = i64::from(exponent.parse().unwrap_or(beyond));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let written = [whole.trim_start_matches('-'), fraction].concat();
    let significant = written.trim_end_matches('0');

    let length = |digits: &str| i64::try_from(digits.len()).unwrap_or(i64::MAX / 4);
    let written_scale = length(fraction) - exponent;
    if significant.is_empty() {
        return Ok(Number::decimal(
            false,
            0,
            u8::try_from(written_scale.clamp(0, MAX_SCALE)).unwrap_or(0),
        ));
    }
    let least_scale = written_scale - (length(&written) - length(significant));
    let with_scale = |scale: i64| {
        let zeros = 10_u128.checked_pow(u32::try_from(scale - least_scale).ok()?)?;
        let digits = significant.parse::<u128>().ok()?.checked_mul(zeros)?;
        let scale = u8::try_from(scale).ok().filter(|_| scale <= MAX_SCALE)?;
        Some(Number::decimal(text.starts_with('-'), digits, scale))
    };
    let number = with_scale(written_scale.max(0)).or_else(|| with_scale(least_scale.max(0)));
    number.ok_or(if least_scale > 0 {
        Unfit::TooFine
    } else {
        Unfit::TooLarge
    })
}

/// The value of a JSON number that is only digits, and too few to overflow.
#[inline]
pub(super) fn short_natural(number: &[u8]) -> Option<u64> {
    let append = |value: u64, byte: &u8| {
        byte.is_ascii_digit()
            .then(|| value * 10 + u64::from(byte - b'0'))
    };
    (number.len() <= 19).then(|| number.iter().try_fold(0, append))?
}

/// The value of a JSON number such as a price, at a quarter of the cost of `str::parse`.
///
/// Its digits and the power of ten are both exact in an `f64`, so one division rounds correctly.
#[inline]
#[expect(clippy::cast_precision_loss, reason = "fifteen digits are exact")]
pub(super) fn short_float(number: &[u8]) -> Option<f64> {
    const POWERS: [f64; 15] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14,
    ];
    if number.len() > POWERS.len() {
        return None;
    }
    let unsigned = number.strip_prefix(b"-");
    let (mut digits, mut decimals) = (0, 0);
    let mut rest = unsigned.unwrap_or(number);
    while let [byte, after @ ..] = rest {
        if byte.is_ascii_digit() {
            digits = digits * 10 + i64::from(byte - b'0');
        } else if *byte == b'.' {
            decimals = after.len();
        } else {
            return None;
        }
        rest = after;
    }
    let magnitude = digits as f64 / POWERS.get(decimals)?;
    Some(if unsigned.is_some() {
        -magnitude
    } else {
        magnitude
    })
}
