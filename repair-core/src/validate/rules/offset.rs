//! An offset from UTC must come from the document, and a model is never asked to make one up.

use jiff::civil::Time;

use super::format::moment_format;
use crate::issue::Code;
use crate::json::syntax::Json;
use crate::schema::{Format, Moment};
use crate::validate::place::Place;
use crate::validate::reader::Reader;
use crate::validate::view::{PartialValue, View};

/// Reports a time with no offset, in a field whose type needs one. If the document gives none
/// either, the record goes to a person.
pub(in crate::validate) fn report_missing_offset(
    time: Time,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> PartialValue {
    let source = reader.options.indexed_source();
    if source.is_some_and(|source| source.offsets_of(time).is_empty()) {
        let expected = "needs an offset from UTC, and the document gives none";
        return reader.refuse(json, at, Code::Absent, || expected);
    }
    reader.refuse(json, at, Code::Format, || Format::DateTime.expectation())
}

/// Whether the document gives the offset that a grounded value has, if any. Reports it if not.
///
/// `written` is the date or time that the reply wrote for `value`.
pub(super) fn ground_offset(
    value: &View<'_>,
    written: Moment,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> bool {
    let with_offset = match (value, moment_format(at)) {
        (View::Text(time), Some(Format::Time)) => Moment::on_any_day(time, Format::DateTime),
        _ => Some(written),
    };
    let (Some(Moment::Instant(local, offset)), Some(source)) =
        (with_offset, reader.options.indexed_source())
    else {
        return true;
    };
    let printed = source.offsets_of(local.time());
    let expected = match (value, printed) {
        _ if printed.contains(&offset) => return true,
        (View::Moment(_), []) => {
            report_missing_offset(local.time(), json, at, reader);
            return false;
        }
        (_, []) => "must have no Z and no offset, since the document gives none",
        _ => "must have the offset that the document gives",
    };
    reader.refuse(json, at, Code::Ungrounded, || expected);
    false
}
