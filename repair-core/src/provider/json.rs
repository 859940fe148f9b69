//! Reads and writes protocol messages as [`Ordered`] values. Unlike `serde_json::Value`, they keep
//! the key order, repeated keys and digits of a tool call's arguments.

use std::ops::Index;

use crate::json::Ordered;

macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::json::Ordered::object::<&str>([
            $(($key, $crate::json::Ordered::from($value))),*
        ])
    };
}
pub(super) use object;

impl Ordered {
    pub(super) fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Empty for anything but a string.
    pub(super) fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            _ => "",
        }
    }

    pub(super) fn filled_text(&self) -> Option<&str> {
        Some(self.text()).filter(|text| !text.trim().is_empty())
    }

    /// Zero for anything but a whole number.
    pub(super) fn count(&self) -> u64 {
        match self {
            Self::Number(text) => text.parse().unwrap_or(0),
            _ => 0,
        }
    }

    /// Empty for anything but a list.
    pub(super) fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// Empty for anything but an object.
    pub(super) fn members(&self) -> &[(String, Self)] {
        match self {
            Self::Object(members) => members,
            _ => &[],
        }
    }

    /// The member of that name, added as null if need be. Anything but an object becomes one.
    pub(super) fn entry(&mut self, key: &str) -> &mut Self {
        match self {
            Self::Object(members) => members.entry(key),
            other => {
                *other = object! {};
                other.entry(key)
            }
        }
    }

    /// Adds to the end of a string. Anything else becomes one.
    pub(super) fn append(&mut self, more: &str) {
        match self {
            Self::Text(text) => text.push_str(more),
            other => *other = more.into(),
        }
    }

    /// Takes over the members of `newer` with these names, where they are not null.
    pub(super) fn update(&mut self, newer: &Self, keys: &[&str]) {
        for &key in keys.iter().filter(|&&key| !newer[key].is_null()) {
            *self.entry(key) = newer[key].clone();
        }
    }

    /// Applies a JSON merge patch (RFC 7396): objects merge, and null removes.
    pub(super) fn merge(&mut self, key: &str, patch: &serde_json::Value) {
        match (patch, self) {
            (serde_json::Value::Null, Self::Object(members)) => {
                members.remove(key);
            }
            (serde_json::Value::Null, _) => {}
            (serde_json::Value::Object(members), this) if !members.is_empty() => {
                let target = this.entry(key);
                for (key, patch) in members {
                    target.merge(key, patch);
                }
            }
            (other, this) => {
                *this.entry(key) = Self::parse(&other.to_string()).unwrap_or(Self::Null);
            }
        }
    }
}

/// Null where there is no such member, so that lookups chain.
impl Index<&str> for Ordered {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.get(key).unwrap_or(&Self::Null)
    }
}

impl Index<usize> for Ordered {
    type Output = Self;

    fn index(&self, position: usize) -> &Self {
        self.items().get(position).unwrap_or(&Self::Null)
    }
}

impl From<u32> for Ordered {
    fn from(value: u32) -> Self {
        Self::Number(value.to_string())
    }
}

impl<T: Into<Self>, const N: usize> From<[T; N]> for Ordered {
    fn from(items: [T; N]) -> Self {
        Self::list(items)
    }
}
