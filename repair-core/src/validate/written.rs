//! Values as the JSON that they would be read from.

use serde_json::{Map, Value};

use super::view::{Inspect, View};
use crate::json::Number;
use crate::schema::record::{Record, RecordRole};
use crate::schema::{Style, Tagging};

/// `None` where some part cannot be looked into.
pub(super) fn value(value: &dyn Inspect) -> Option<Value> {
    Some(match value.view() {
        View::Unread | View::Opaque => return None,
        View::Null => Value::Null,
        View::Bool(value) => value.into(),
        View::Number(it) => number(it),
        View::Text(text) => text.into(),
        View::Moment(moment) => moment.to_string().into(),
        View::List(items) => items.map(self::value).collect::<Option<_>>()?,
        View::Map(entries) => {
            let entry = |(name, value)| Some((key(self::value(name)?), self::value(value)?));
            Value::Object(entries.map(entry).collect::<Option<_>>()?)
        }
        View::Record(declared, fields) => {
            let fields =
                (0..declared.fields.len()).map(|it| self::value(fields.field(it)).map(Some));
            record(declared, fields.collect::<Option<_>>()?)
        }
    })
}

/// A number that `Value` cannot hold with all its digits is a string.
pub(crate) fn number(number: Number) -> Value {
    let text = number.to_string();
    let held = match number {
        Number::Exact { .. } => (text.parse::<u64>().map(Value::from))
            .or_else(|_| text.parse::<i64>().map(Value::from))
            .ok(),
        _ => (text.parse().ok().and_then(serde_json::Number::from_f64)).map(Value::Number),
    };
    held.unwrap_or(Value::String(text))
}

pub(crate) fn key(key: Value) -> String {
    match key {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// A struct or a variant with these fields, of which `None` is left out.
pub(crate) fn record(record: &Record<'_>, fields: Vec<Option<Value>>) -> Value {
    let payload = match record.style {
        Style::Unit => Value::Null,
        Style::Newtype => fields.into_iter().flatten().next().unwrap_or_default(),
        Style::Tuple => fields.into_iter().map_while(|field| field).collect(),
        Style::Named => {
            let mut members = Map::new();
            for (field, value) in record.fields.iter().zip(fields) {
                match (value, field.flatten) {
                    (Some(value), false) => _ = members.insert(field.wire.to_owned(), value),
                    (Some(value), true) => merge(&mut members, value),
                    (None, _) => {}
                }
            }
            Value::Object(members)
        }
    };
    let RecordRole::Tagged(tagging) = record.role else {
        return payload;
    };
    let (mut members, is_unit) = (Map::new(), record.style == Style::Unit);
    match tagging {
        Tagging::External if is_unit => return record.name.into(),
        Tagging::External => _ = members.insert(record.name.to_owned(), payload),
        Tagging::Internal { tag } => {
            members.insert(tag.to_owned(), record.name.into());
            merge(&mut members, payload);
        }
        Tagging::Adjacent { tag, content } => {
            members.insert(tag.to_owned(), record.name.into());
            members.extend((!is_unit).then(|| (content.to_owned(), payload)));
        }
    }
    Value::Object(members)
}

/// Adds the keys of a flattened value. A unit variant is a key too.
fn merge(members: &mut Map<String, Value>, flattened: Value) {
    match flattened {
        Value::Object(more) => members.extend(more),
        Value::String(variant) => _ = members.insert(variant, Value::Null),
        _ => {}
    }
}
