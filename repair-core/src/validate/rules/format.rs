//! Mends a printed date or time in a string that has a `format`.

use crate::issue::MendKind;
use crate::json::syntax::Json;
use crate::schema::rules::Formatted;
use crate::schema::{Format, Moment};
use crate::validate::place::Place;
use crate::validate::reader::Reader;

/// The date or time format that the place asks of its string, if any.
#[inline]
pub(crate) fn moment_format(at: &Place<'_>) -> Option<Format> {
    at.find_rule(|rule| Formatted::of(rule).filter(|format| format.is_moment()))
}

/// `text` in ISO 8601, if it is a printed date or time with one reading.
pub(crate) fn dated(
    text: &str,
    format: Format,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> Option<String> {
    if !reader.may_mend() || Moment::from_iso(text, format).is_some() {
        return None;
    }
    let iso = Moment::from_printed(text, format, reader.options.date_order)
        .ok()?
        .to_string();
    reader.mend(json, at, MendKind::Date, format!("\"{iso}\""));
    Some(iso)
}
