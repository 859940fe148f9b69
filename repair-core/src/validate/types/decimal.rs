//! `rust_decimal::Decimal`, read exactly from the number's text.

use rust_decimal::Decimal;

use super::number::read_decimal;
use super::prelude::*;

leaf!(Decimal {
    kind: Kind::of(Family::Number),
    form: Form::Decimal,
    read: |json, at, reader| to_decimal(read_decimal(json, at, reader)?)
        .ok_or(PartialValue::NOTHING),
    view: |value| View::Number(decimal_number(*value)),
});

#[expect(clippy::cast_possible_truncation, reason = "a scale is at most 28")]
pub(crate) const fn decimal_number(value: Decimal) -> Number {
    Number::decimal(
        value.is_sign_negative(),
        value.mantissa().unsigned_abs(),
        value.scale() as u8,
    )
}

fn to_decimal(number: Number) -> Option<Decimal> {
    let Number::Exact {
        negative,
        digits,
        scale,
    } = number
    else {
        return None;
    };
    let magnitude = i128::try_from(digits).ok()?;
    Decimal::try_from_i128_with_scale(if negative { -magnitude } else { magnitude }, scale.into())
        .ok()
}
