//! `format`, on strings.

use crate::issue::MendKind;
use crate::schema::{Format, Pattern, Rule};
use crate::syntax::Json;
use crate::validate::place::Place;
use crate::validate::reader::Reader;
use crate::validate::types::Moment;

pub(super) fn fits(text: &str, format: Format, pattern: &Pattern) -> bool {
    pattern.is_match(text) && (!is_moment(format) || Moment::from_iso(text, format).is_some())
}

/// The date or time format that the place asks of its string, if any.
#[inline]
pub(in crate::validate) fn moment_format(at: &Place<'_>) -> Option<Format> {
    at.find_rule(|rule| match rule {
        Rule::Format(format, _) if is_moment(*format) => Some(*format),
        _ => None,
    })
}

/// `text` in ISO 8601, if it is a printed date or time with one reading.
pub(in crate::validate) fn dated(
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

#[inline]
fn is_moment(format: Format) -> bool {
    matches!(format, Format::Date | Format::Time | Format::DateTime)
}
