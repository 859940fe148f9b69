//! A value that was read at run time, whole or in part.

use serde_json::Value;

use crate::json::Number;
use crate::schema::Moment;
use crate::schema::record::Record;
use crate::validate::view::{Inspect, Opaque, View};
use crate::validate::written;

#[derive(Default)]
pub(super) enum Datum<'r> {
    /// A value that could not be read. An issue has been reported for it.
    #[default]
    Unread,
    /// A value that could not be built, with the parts that checks can still run on.
    Unbuilt(Box<Datum<'r>>),
    /// A field that is not there, and has no default.
    Omitted,
    Json(Value),
    /// The number for rules and checks, and the JSON that the record gets for it.
    Number(Number, Value),
    Moment(Moment),
    List(Vec<Datum<'r>>),
    Map(Vec<(Datum<'r>, Datum<'r>)>),
    Record(&'r Record<'r>, Vec<Datum<'r>>),
}

impl Datum<'_> {
    pub const NULL: Self = Self::Json(Value::Null);

    pub fn number(number: Number) -> Self {
        Self::Number(number, written::number(number))
    }

    pub fn is_built(&self) -> bool {
        !matches!(self, Self::Unread | Self::Unbuilt(_))
    }

    /// This list, map or record, which is unbuilt if any of its parts is.
    pub fn assembled(self) -> Self {
        let is_whole = match &self {
            Self::List(parts) | Self::Record(_, parts) => parts.iter().all(Self::is_built),
            Self::Map(entries) => entries
                .iter()
                .all(|(key, it)| key.is_built() && it.is_built()),
            _ => true,
        };
        if is_whole {
            self
        } else {
            Self::Unbuilt(Box::new(self))
        }
    }

    /// `None` if it is omitted or not built.
    pub fn to_json(&self) -> Option<Value> {
        Some(match self {
            Self::Unread | Self::Unbuilt(_) | Self::Omitted => return None,
            Self::Json(json) | Self::Number(_, json) => json.clone(),
            Self::Moment(moment) => moment.to_string().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect::<Option<_>>()?,
            Self::Map(entries) => {
                let entry = |(key, value): &(Self, Self)| {
                    Some((written::key(key.to_json()?), value.to_json()?))
                };
                Value::Object(entries.iter().map(entry).collect::<Option<_>>()?)
            }
            Self::Record(record, fields) => {
                written::record(record, fields.iter().map(Self::to_json).collect())
            }
        })
    }
}

impl Inspect for Datum<'_> {
    fn view(&self) -> View<'_> {
        match self {
            Self::Unread => View::Unread,
            Self::Unbuilt(parts) => parts.view(),
            Self::Omitted => View::Null,
            Self::Json(json) => json.view(),
            Self::Number(number, _) => View::Number(*number),
            Self::Moment(moment) => View::Moment(*moment),
            Self::List(items) => View::list(items.iter()),
            Self::Map(entries) => View::map(entries.iter().map(|(key, value)| (key, value))),
            Self::Record(record, _) => View::Record(record, self),
        }
    }

    fn field(&self, index: usize) -> &dyn Inspect {
        match self {
            Self::Record(_, fields) => fields.get(index).map_or(&Opaque, |field| field),
            _ => &Opaque,
        }
    }
}
