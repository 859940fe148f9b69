//! From the tape to the owned value.

use super::{Json, Syntax, Tree, Value};
use crate::json::Ordered;

/// Above the reader's default limit, so that a tool call nested too deeply still gets its issue.
const MAX_DEPTH: usize = 256;

impl Ordered {
    /// Reads strict JSON, with its key order, repeated keys and number text.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let syntax = Syntax {
            strict: true,
            max_depth: MAX_DEPTH,
        };
        Some(Tree::parse(text, syntax).ok()?.root().into())
    }
}

impl From<Json<'_>> for Ordered {
    fn from(json: Json<'_>) -> Self {
        match json.value() {
            Value::Null => Self::Null,
            Value::Bool(value) => value.into(),
            Value::Number(text) => Self::Number(text.to_owned()),
            Value::Text(text) => text.into(),
            Value::List(items) => Self::list(items),
            Value::Object(members) => {
                Self::object(members.map(|member| (member.name, member.value.into())))
            }
        }
    }
}
