//! Writes a tree back as compact JSON, with its mends made.

use std::collections::HashMap;

use crate::document::spelling::same_name;
use crate::issue::{Path, Segment, quoted};
use crate::json::syntax::{Json, Value};

/// Enough for any excerpt of a received value.
const START_BYTES: usize = 400;

/// What a mend does to one node.
pub(super) struct JsonEdit {
    node: usize,
    /// `None` removes the member whose value this is.
    text: Option<String>,
}

impl JsonEdit {
    pub(super) fn replace(json: Json<'_>, text: String) -> Self {
        Self {
            node: json.id(),
            text: Some(text),
        }
    }

    pub(super) fn remove(value: Json<'_>) -> Self {
        Self {
            node: value.id(),
            text: None,
        }
    }
}

pub(super) fn write(json: Json<'_>, edits: &[JsonEdit]) -> String {
    let edits = edits
        .iter()
        .map(|edit| (edit.node, edit.text.as_deref()))
        .collect();
    let mut writer = JsonWriter {
        out: String::with_capacity(json.span().len()),
        edits,
        limit: usize::MAX,
    };
    writer.value(json);
    writer.out
}

/// The start of `json` as it came, at a cost that does not grow with its size.
pub(super) fn start_of(json: Json<'_>) -> String {
    match json.value() {
        Value::Text(text) => return quoted(&text[..text.floor_char_boundary(START_BYTES)]),
        Value::Number(text) => return text[..text.len().min(START_BYTES)].to_owned(),
        _ => {}
    }
    let mut writer = JsonWriter {
        out: String::new(),
        edits: HashMap::new(),
        limit: START_BYTES,
    };
    writer.value(json);
    writer.out
}

/// The node that `path` leads to, for pointing at it.
pub(super) fn locate<'a>(json: Json<'a>, path: &Path) -> Option<Json<'a>> {
    path.segments()
        .try_fold(json, |json, segment| match (json.value(), segment) {
            (Value::List(mut items), Segment::Index(index)) => items.nth(index),
            (Value::Object(mut members), Segment::Key(key)) => {
                let exact = members.clone().find(|member| member.name == key);
                exact
                    .or_else(|| members.find(|member| same_name(member.name, key)))
                    .map(|member| member.value)
            }
            _ => None,
        })
}

struct JsonWriter<'e> {
    out: String,
    edits: HashMap<usize, Option<&'e str>>,
    limit: usize,
}

impl JsonWriter<'_> {
    fn value(&mut self, json: Json<'_>) {
        if let Some(Some(text)) = self.edits.get(&json.id()) {
            return self.out.push_str(text);
        }
        match json.value() {
            Value::Null => self.out.push_str("null"),
            Value::Bool(value) => self.out.push_str(if value { "true" } else { "false" }),
            Value::Number(text) => self
                .out
                .push_str(&text[..text.floor_char_boundary(self.limit)]),
            Value::Text(text) => self
                .out
                .push_str(&quoted(&text[..text.floor_char_boundary(self.limit)])),
            Value::List(items) => self.sequence(['[', ']'], items.map(|item| (None, item))),
            Value::Object(members) => {
                self.sequence(
                    ['{', '}'],
                    members.map(|member| (Some(member.key), member.value)),
                );
            }
        }
    }

    fn sequence<'a>(
        &mut self,
        [open, close]: [char; 2],
        entries: impl Iterator<Item = (Option<Json<'a>>, Json<'a>)>,
    ) {
        self.out.push(open);
        let mut separator = "";
        for (key, value) in entries {
            if self.out.len() > self.limit {
                break;
            }
            if self.edits.get(&value.id()) == Some(&None) {
                continue;
            }
            self.out.push_str(separator);
            separator = ",";
            if let Some(key) = key {
                self.value(key);
                self.out.push(':');
            }
            self.value(value);
        }
        self.out.push(close);
    }
}
