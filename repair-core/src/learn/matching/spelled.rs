//! Reads the numbers, dates and times of a label, which may be spelled as the document prints them.

use crate::document::spelling::{self, DateOrder, Unreadable};
use crate::json::Comparable;
use crate::schema::Format;

/// A number as a document prints it, perhaps with its currency.
pub(super) fn printed_number(printed: &str) -> Result<String, &'static str> {
    let printed = printed.trim();
    let bare = printed.trim_matches(char::is_alphabetic);
    let is_money = (printed.split(bare)).all(|it| it.is_empty() || spelling::is_currency(it));
    match spelling::number(if is_money { bare } else { printed }) {
        Ok(json) => Ok(Comparable::number(&json).to_string()),
        Err(Unreadable::Ambiguous) => Err("could be two numbers: write it as a JSON number"),
        Err(_) => Err("is not a number"),
    }
}

/// `None` for a format that is no date or time.
pub(super) fn moment(
    printed: &str,
    format: Format,
    order: Option<DateOrder>,
) -> Option<Result<String, &'static str>> {
    let spelled = match format {
        Format::Date => spelling::date(printed, order).map(|date| date.to_string()),
        Format::LocalDateTime => spelling::date_time(printed, order).map(|(at, _)| at.to_string()),
        Format::DateTime => spelling::date_time(printed, order).and_then(|(at, offset)| {
            let Some(offset) = offset else {
                return Ok(at.to_string());
            };
            let instant = offset.to_timestamp(at).ok();
            instant.map(|it| it.to_string()).ok_or(Unreadable::Unknown)
        }),
        Format::Time | Format::LocalTime => Ok(spelling::time(printed).ok()?.to_string()),
        _ => return None,
    };
    Some(spelled.map_err(|why| match (why, format) {
        (Unreadable::Ambiguous, _) => "could be two days: write YYYY-MM-DD, or set `date_order`",
        (_, Format::Date) => "is not a date",
        _ => "is not a date and time",
    }))
}
