//! What the impls for each date library share.

use super::prelude::*;
use crate::document::spelling::Unreadable;
use crate::schema::Moment;

/// Implements `ReadValue` for a date type, from its conversions to and from a [`Moment`].
#[cfg(any(feature = "chrono", feature = "jiff", feature = "time"))]
macro_rules! dated {
    ($ty:ty: $family:ident, $format:ident, $moment:pat => $from:expr, |$value:ident| $to:expr) => {
        leaf!($ty {
            kind: Kind::of(Family::$family),
            form: Form::Parsed(Format::$format),
            read: |json, at, reader| {
                super::dated::read(json, at, reader, Format::$format, |moment| match moment {
                    $moment => $from,
                    _ => None,
                })
            },
            view: |value| {
                let to_moment: fn(&$ty) -> Option<Moment> = |$value| $to;
                to_moment(value).map_or(View::Opaque, View::Moment)
            },
        });
    };
}

#[cfg(any(feature = "chrono", feature = "jiff", feature = "time"))]
pub(super) use dated;

pub(crate) fn read<T>(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    format: Format,
    convert: fn(Moment) -> Option<T>,
) -> Read<T> {
    let Value::Text(text) = json.value() else {
        return Err(reader.mismatch(json, at, format.expectation()));
    };
    let moment = match Moment::from_iso(text, format) {
        Some(moment) => Ok(moment),
        None if reader.may_mend() => Moment::from_printed(text, format, reader.options.date_order)
            .inspect(|moment| reader.mend(json, at, MendKind::Date, format!("\"{moment}\""))),
        None => Err(Unreadable::Unknown),
    };
    if let (Format::DateTime, Ok(Moment::Local(local))) = (format, moment) {
        return Err(rules::report_missing_offset(local.time(), json, at, reader));
    }
    moment
        .ok()
        .and_then(convert)
        .ok_or_else(|| reader.refuse(json, at, Code::Format, || format.expectation()))
}
