//! Integers and floats. Nothing is rounded to a whole number or clamped to fit.

use std::borrow::Cow;
use std::num::NonZero;
use std::ops::Bound;
use std::str::FromStr;

use super::digits::{Unfit, exact, short_float, short_natural};
use super::prelude::*;
use crate::document::spelling::{self, Unreadable};
use crate::schema::rules::{Constraint, Range, Subject};

macro_rules! integers {
    ($make:path, $wide:ty: $($ty:ty)+) => {$(
        integers!(@one $ty, $make, $wide, true, |value| *value, <$ty>::MIN, <$ty>::MAX, |n| <$ty>::try_from(n).ok());
        integers!(@one NonZero<$ty>, $make, $wide, false, |value| value.get(), NonZero::<$ty>::MIN.get(), <$ty>::MAX, |n| NonZero::new(<$ty>::try_from(n).ok()?));
    )+};
    (@one $ty:ty, $make:path, $wide:ty, $zero:literal, |$value:ident| $get:expr, $min:expr, $max:expr, $fit:expr) => {
        #[allow(clippy::cast_lossless, clippy::unnecessary_cast, reason = "one cast serves every width")]
        const _: () = {
            const LIMITS: (Number, Number) = ($make($min as $wide), $make($max as $wide));
            leaf!($ty {
                kind: Kind::integer(LIMITS.0, LIMITS.1),
                form: Form::Integer { min: LIMITS.0, max: LIMITS.1, zero: $zero },
                read: |json, at, reader| match json.digits().and_then(short_natural).and_then($fit) {
                    Some(value) => Ok(value),
                    None => read_integer(json, at, reader, &LIMITS),
                },
                view: |$value| View::Number($make($get as $wide)),
            });
        };
    };
}

integers!(Number::unsigned, u128: u8 u16 u32 u64 u128 usize);
integers!(Number::signed, i128: i8 i16 i32 i64 i128 isize);

leaf!(f64 {
    kind: Kind::of(Family::Number),
    form: Form::Double,
    read: |json, at, reader| match json.digits().and_then(short_float) {
        Some(value) => Ok(value),
        None => read_float(json, at, reader, f64::is_finite),
    },
    view: |value| View::Number(Number::Double(*value)),
});

leaf!(f32 {
    kind: Kind::float(f32::MAX as f64),
    form: Form::Single,
    read: |json, at, reader| read_float(json, at, reader, f32::is_finite),
    view: |value| View::Number(Number::Single(*value)),
});

fn read_integer<T: FromStr>(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    limits: &(Number, Number),
) -> Read<T> {
    if let Value::Number(text) = json.value()
        && let Ok(value) = text.parse()
    {
        return Ok(value);
    }
    let digits = whole_digits(json, at, reader, limits)?;
    digits
        .parse()
        .map_err(|_| beyond_type(json, at, reader, limits, exact(&digits).ok()))
}

/// Reads as an integer type with these limits does. With `by_value`, `1.0` needs no mend.
pub(crate) fn read_within(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    limits: &(Number, Number),
    zero: bool,
    by_value: bool,
) -> Read<Number> {
    let digits = match json.value() {
        Value::Number(text)
            if by_value
                && let Ok(number) = exact(text)
                && number.is_whole() =>
        {
            let digits = integer_part(number);
            // serde, which may build a value from the mended text, takes no `4.0` for an integer.
            if digits != text {
                reader.respell(json, digits.clone());
            }
            digits
        }
        _ => whole_digits(json, at, reader, limits)?,
    };
    let number = exact(&digits).ok();
    let fits = |it: &Number| {
        it.is_within(Bound::Included(limits.0), Bound::Included(limits.1))
            && (zero || digits != "0")
    };
    (number.filter(fits)).ok_or_else(|| beyond_type(json, at, reader, limits, number))
}

fn integer_part(number: Number) -> String {
    let written = number.to_string();
    written.split('.').next().unwrap_or(&written).to_owned()
}

/// A number exactly as it is written, if a `rust_decimal::Decimal` can hold it.
pub(crate) fn read_decimal(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> Read<Number> {
    let number = match json.value() {
        Value::Number(text) => exact(text),
        // A string is how serde writes a decimal, so it needs no mend.
        Value::Text(text) if is_json_number(text) => exact(text),
        _ => exact(&mended_number_text(json, at, reader)?),
    };
    let expected = || "must be a number of at most 28 digits";
    (number.ok().and_then(fit_decimal))
        .ok_or_else(|| reader.refuse(json, at, Code::OutOfRange, expected))
}

/// Gives up trailing zeros to make the number fit, and never any other digit.
fn fit_decimal(number: Number) -> Option<Number> {
    match number {
        Number::Exact { digits, scale, .. } if digits >> 96 == 0 && scale <= 28 => Some(number),
        Number::Exact {
            negative,
            digits,
            scale,
        } if digits.is_multiple_of(10) => fit_decimal(Number::decimal(
            negative,
            digits / 10,
            scale.checked_sub(1)?,
        )),
        _ => None,
    }
}

/// The plain digits of a whole number, however it was written.
#[cold]
fn whole_digits(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    limits: &(Number, Number),
) -> Read<String> {
    const EXPECTED: &str = "must be an integer";
    let text = number_text(json, at, reader, EXPECTED)?;
    let is_plain = !text.contains(['.', 'e', 'E']);
    let digits = match exact(&text) {
        Ok(number) if number.is_whole() && (is_plain || reader.may_mend()) => integer_part(number),
        Err(Unfit::TooLarge) => return Err(beyond_type(json, at, reader, limits, None)),
        _ => return Err(reader.refuse(json, at, Code::TypeMismatch, || EXPECTED)),
    };
    if !is_plain || matches!(text, Cow::Owned(_)) {
        reader.mend(json, at, MendKind::Number, digits.clone());
    }
    Ok(digits)
}

/// Names the declared range where that is broken too, since it is the narrower one.
fn beyond_type(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    &(min, max): &(Number, Number),
    number: Option<Number>,
) -> PartialValue {
    let own = Range(Bound::Included(min), Bound::Included(max));
    let holds = |range: &Range| number.map(|number| number.is_within(range.0, range.1));
    let declared = at.find_rule(|rule| match rule {
        Rule::Range(range) if holds(range) == Some(false) => Some(range),
        _ => None,
    });
    reader.refuse(json, at, Code::OutOfRange, || match declared {
        None if holds(&own) == Some(true) => "must not be 0".to_owned(),
        _ => declared.unwrap_or(&own).expectation(Subject::Other),
    })
}

fn read_float<T: FromStr + Copy>(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    is_finite: fn(T) -> bool,
) -> Read<T> {
    let value = match json.value() {
        Value::Number(text) => text.parse(),
        _ => mended_number_text(json, at, reader)?.parse(),
    };
    let value = value.ok().filter(|value| is_finite(*value));
    value.ok_or_else(|| {
        reader.refuse(
            json,
            at,
            Code::OutOfRange,
            || "must be a number of ordinary size",
        )
    })
}

/// The text of a JSON number, with a mend if it had to be read from a string.
#[cold]
fn mended_number_text<'a>(
    json: Json<'a>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> Read<Cow<'a, str>> {
    let text = number_text(json, at, reader, "must be a number")?;
    if let Cow::Owned(text) = &text {
        reader.mend(json, at, MendKind::Number, text.clone());
    }
    Ok(text)
}

/// The text of a JSON number: borrowed if it came as one, and owned if it was read from a string.
fn number_text<'a>(
    json: Json<'a>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    expected: &'static str,
) -> Read<Cow<'a, str>> {
    let spelled = match json.value() {
        Value::Number(text) => return Ok(text.into()),
        Value::Text(text) if at.is_map_key() && is_json_number(text) => return Ok(text.into()),
        Value::Text(text) if reader.may_mend() && !at.is_map_key() => spelling::number(text),
        _ => Err(Unreadable::Unknown),
    };
    spelled.map(Cow::Owned).map_err(|why| match why {
        Unreadable::Ambiguous => reader.mismatch(
            json,
            at,
            format!("{expected}, with no thousands separator and a point for decimals"),
        ),
        Unreadable::Unknown => reader.mismatch(json, at, expected),
    })
}

fn is_json_number(text: &str) -> bool {
    spelling::number(text).is_ok_and(|number| number == text)
}
