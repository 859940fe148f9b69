//! What the wire types share.
//!
//! What a model wrote travels as a [`RawValue`], which keeps its digits, key order and repeated
//! keys. No type here is read as an untagged, tagged or flattened one, since those hold neither a
//! raw value nor, under `serde_json`'s `arbitrary_precision`, a number.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

/// A value that no answer depends on, such as an id or a count: its default stands in for null or
/// for another type.
#[derive(Clone, Copy, Default)]
pub(super) struct OrDefault<T>(pub T);

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for OrDefault<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let json = <&RawValue>::deserialize(from)?;
        Ok(Self(parse(json.get()).unwrap_or_default()))
    }
}

pub(super) fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Option<T> {
    serde_json::from_str(json).ok()
}

pub(super) fn non_blank(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

/// Replaces `text` with `newer`, unless that is absent or blank.
pub(super) fn update(text: &mut Option<String>, newer: Option<String>) {
    *text = non_blank(newer).or(text.take());
}

/// Adds to a text. A whole reply comes as one piece, which is moved and not copied.
pub(super) fn append(text: &mut String, more: String) {
    if text.is_empty() {
        *text = more;
    } else {
        text.push_str(&more);
    }
}

/// Adds to a text that is absent until its first piece.
pub(super) fn extend(text: &mut Option<String>, more: Option<String>) {
    if let Some(more) = more {
        append(text.get_or_insert_default(), more);
    }
}

/// Applies a JSON merge patch (RFC 7396): objects merge, and null removes.
pub(in crate::provider) fn merged(json: &str, patch: &Value) -> serde_json::Result<Box<RawValue>> {
    let Some(changes) = patch.as_object().filter(|changes| !changes.is_empty()) else {
        return to_raw_value(patch);
    };
    let RawObject(mut members) = parse(json).unwrap_or_default();
    for (key, change) in changes {
        let place = members.iter().position(|(name, _)| name == key);
        match place {
            _ if change.is_null() => members.retain(|(name, _)| name != key),
            Some(place) => members[place].1 = merged(members[place].1.get(), change)?,
            None => members.push((key.clone(), merged("", change)?)),
        }
    }
    to_raw_value(&RawObject(members))
}

/// An object in its own order, with its values unread.
#[derive(Default)]
struct RawObject(Vec<(String, Box<RawValue>)>);

impl Serialize for RawObject {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de> Deserialize<'de> for RawObject {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for RawObject {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
