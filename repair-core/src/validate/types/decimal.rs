//! `rust_decimal::Decimal`, read exactly from the number's text.

use rust_decimal::Decimal;

use super::digits::exact;
use super::number::{is_json_number, mended_number_text};
use super::prelude::*;

leaf!(Decimal {
    kind: Kind::of(Family::Number),
    shape: Shape::Decimal,
    read: read_decimal,
    view: |value| View::Number(decimal_number(*value)),
});

#[expect(clippy::cast_possible_truncation, reason = "a scale is at most 28")]
pub(in crate::validate) const fn decimal_number(value: Decimal) -> Number {
    Number::decimal(
        value.is_sign_negative(),
        value.mantissa().unsigned_abs(),
        value.scale() as u8,
    )
}

fn read_decimal(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<Decimal> {
    let number = match json.value() {
        Value::Number(text) => exact(text),
        // A string is how serde writes a decimal, so it needs no mend.
        Value::Text(text) if is_json_number(text) => exact(text),
        _ => exact(&mended_number_text(json, at, reader)?),
    };
    let decimal = number.ok().and_then(to_decimal);
    decimal.ok_or_else(|| {
        reader.refuse(
            json,
            at,
            Code::OutOfRange,
            || "must be a number of at most 28 digits",
        )
    })
}

/// Gives up trailing zeros to make the number fit, and never any other digit.
fn to_decimal(number: Number) -> Option<Decimal> {
    let Number::Exact {
        negative,
        digits,
        scale,
    } = number
    else {
        return None;
    };
    let fitted = i128::try_from(digits).ok().and_then(|magnitude| {
        Decimal::try_from_i128_with_scale(
            if negative { -magnitude } else { magnitude },
            scale.into(),
        )
        .ok()
    });
    fitted.or_else(|| {
        let scale = scale.checked_sub(1).filter(|_| digits.is_multiple_of(10))?;
        to_decimal(Number::decimal(negative, digits / 10, scale))
    })
}
