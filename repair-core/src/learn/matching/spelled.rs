//! Reads the values of a label, which may be spelled as the document prints them or a person types them.

use crate::document::spelling::{self, DateOrder, Unreadable, same_name};
use crate::json::Comparable;
use crate::schema::{Format, SchemaCursor, Shape};

/// What a schema has at a place that holds no other values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ScalarKind {
    Boolean,
    Number,
    /// One of an enum's names.
    Choice,
    Text,
}

impl ScalarKind {
    /// `None` for a list or an object, and where values of several kinds are allowed.
    pub fn at(cursor: &SchemaCursor<'_>) -> Option<Self> {
        let kinds = cursor.shapes().map(|shape| match shape {
            Shape::Bool => Some(Self::Boolean),
            Shape::Integer { .. } | Shape::Number | Shape::Decimal => Some(Self::Number),
            Shape::Literals { open: false, .. } => Some(Self::Choice),
            Shape::Text(_) | Shape::Literals { .. } => Some(Self::Text),
            _ => None,
        });
        kinds.reduce(|a, b| a.filter(|_| a == b))?
    }
}

pub(crate) fn boolean(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "y" | "1" => Some(true),
        "false" | "no" | "n" | "0" => Some(false),
        _ => None,
    }
}

/// The enum's name that `text` spells.
pub(super) fn choice(text: &str, cursor: &SchemaCursor<'_>) -> Result<String, &'static str> {
    let names = cursor.shapes().flat_map(|shape| match shape {
        Shape::Literals { names, .. } => names.as_slice(),
        _ => &[],
    });
    let names: Vec<_> = names.map(|(name, _)| name).collect();
    let equal = (names.iter()).find(|name| Comparable::text(name) == Comparable::text(text));
    let name = equal.or_else(|| names.iter().find(|name| same_name(name, text)));
    let name = name.ok_or("is none of the values that the field can have")?;
    Ok(Comparable::text(name).to_string())
}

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
    // A label may have been copied from the document with its brackets.
    let bare = printed
        .trim()
        .strip_prefix('(')
        .and_then(|it| it.strip_suffix(')'));
    let printed = bare.unwrap_or(printed);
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
        Format::Time | Format::LocalTime => match spelling::time(printed) {
            Ok(time) => Ok(time.to_string()),
            Err(_) if printed.parse::<f64>().is_ok() => return Some(Err("is not a time")),
            Err(_) => return None,
        },
        _ => return None,
    };
    Some(spelled.map_err(|why| match (why, format) {
        (Unreadable::Ambiguous, _) => "could be two days: write YYYY-MM-DD, or give the date order",
        _ if printed.parse::<f64>().is_ok() => "is a number, and not a date: write YYYY-MM-DD",
        (_, Format::Date) => "is not a date",
        _ => "is not a date and time",
    }))
}
