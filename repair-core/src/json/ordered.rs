//! A JSON value that keeps the order of its keys, because a model answers in schema order.

use std::fmt::{self, Write};

use serde::ser::Error;
use serde::{Serialize, Serializer};

use super::Members;
use crate::issue::quoted;

/// It displays as compact JSON, and indented under `{:#}`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ordered {
    Null,
    Bool(bool),
    /// The text of a JSON number.
    Number(String),
    Text(String),
    List(Vec<Ordered>),
    Object(Members),
}

impl Ordered {
    pub(crate) fn object<K: Into<String>>(members: impl IntoIterator<Item = (K, Self)>) -> Self {
        let members = members.into_iter();
        Self::Object(members.map(|(key, value)| (key.into(), value)).collect())
    }

    pub(crate) fn list(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Object(members) => members.get(key),
            _ => None,
        }
    }

    /// Replaces a member of an object where it stands, or else appends it.
    pub(crate) fn set(&mut self, key: &str, value: impl Into<Self>) {
        if let Self::Object(members) = self {
            *members.entry(key) = value.into();
        }
    }

    /// `depth` is `None` for compact JSON.
    fn write(&self, f: &mut fmt::Formatter<'_>, depth: Option<usize>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Number(text) => f.write_str(text),
            Self::Text(text) => f.write_str(&quoted(text)),
            Self::List(items) => {
                let entries = items.iter().map(|item| (None, item));
                write_entries(f, ['[', ']'], entries, depth)
            }
            Self::Object(members) => {
                let entries = members.iter().map(|(key, value)| (Some(&**key), value));
                write_entries(f, ['{', '}'], entries, depth)
            }
        }
    }
}

fn write_entries<'a>(
    f: &mut fmt::Formatter<'_>,
    [open, close]: [char; 2],
    entries: impl ExactSizeIterator<Item = (Option<&'a str>, &'a Ordered)>,
    depth: Option<usize>,
) -> fmt::Result {
    let new_line = |f: &mut fmt::Formatter<'_>, depth: Option<usize>| match depth {
        Some(depth) => write!(f, "\n{:1$}", "", 2 * depth),
        None => Ok(()),
    };
    let depth = depth.filter(|_| entries.len() > 0);
    let inner = depth.map(|depth| depth + 1);
    f.write_char(open)?;
    for (position, (key, value)) in entries.enumerate() {
        f.write_str(if position == 0 { "" } else { "," })?;
        new_line(f, inner)?;
        if let Some(key) = key {
            let colon = if depth.is_some() { ": " } else { ":" };
            write!(f, "{}{colon}", quoted(key))?;
        }
        value.write(f, inner)?;
    }
    new_line(f, depth)?;
    f.write_char(close)
}

impl fmt::Display for Ordered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, f.alternate().then_some(0))
    }
}

impl Serialize for Ordered {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            // Wider integers go as floats, because `serde_json::Value` refuses them.
            Self::Number(text) => match (text.parse(), text.parse()) {
                (Ok(unsigned), _) => serializer.serialize_u64(unsigned),
                (_, Ok(signed)) => serializer.serialize_i64(signed),
                _ => serializer.serialize_f64(text.parse().map_err(S::Error::custom)?),
            },
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items),
            Self::Object(members) => {
                serializer.collect_map(members.iter().map(|(key, value)| (key, value)))
            }
        }
    }
}

impl From<bool> for Ordered {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<usize> for Ordered {
    fn from(value: usize) -> Self {
        Self::Number(value.to_string())
    }
}

impl From<&str> for Ordered {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Ordered {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}
