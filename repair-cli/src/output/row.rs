//! One result, and its form in JSON.

use anyhow::Result;
use repair_core::{Issues, Schema};
use serde::Serialize;
use serde_json::{Map, Value};

use super::layout::InSchemaOrder;
use crate::escape::plain;

/// One result. Only a record that may be used stands in it.
#[derive(Default)]
pub struct Row {
    pub id: String,
    pub status: &'static str,
    pub reason: Option<String>,
    pub record: Option<Value>,
    pub warnings: Vec<String>,
    /// Further keys, which a table has no columns for.
    pub details: Map<String, Value>,
}

impl Row {
    pub fn with_warnings(mut self, warnings: &Issues) -> Self {
        self.warnings = warnings.iter().map(ToString::to_string).collect();
        self
    }

    pub fn with_detail(mut self, key: &str, value: Option<impl Into<Value>>) -> Self {
        self.details
            .extend(value.map(|value| (key.to_owned(), value.into())));
        self
    }

    /// The row on one line, with its record's fields in the order of the schema.
    pub fn to_json(&self, schema: &Schema) -> Result<String> {
        #[derive(Serialize)]
        struct Line<'a> {
            id: &'a str,
            status: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            reason: Option<&'a str>,
            #[serde(skip_serializing_if = "Option::is_none")]
            record: Option<InSchemaOrder<'a>>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            warnings: &'a [String],
            #[serde(flatten)]
            details: &'a Map<String, Value>,
        }
        let record = self.record.as_ref();
        let line = Line {
            id: &self.id,
            status: self.status,
            reason: self.reason.as_deref(),
            record: record.map(|it| InSchemaOrder::new(it, schema)),
            warnings: &self.warnings,
            details: &self.details,
        };
        Ok(plain(&serde_json::to_string(&line)?))
    }

    /// For a table's `_reason`. A valid row has no reason, so the column is free for all else that
    /// its reader should know.
    pub(super) fn remarks(&self) -> Option<String> {
        if self.reason.is_some() {
            return self.reason.clone();
        }
        let listed = |key| {
            let list = self.details.get(key).and_then(Value::as_array);
            list.into_iter().flatten()
        };
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let unchecked = listed("unchecked").map(|check| format!("not checked: {}", text(check)));
        let replaced = listed("replaced").map(|it| {
            let (path, before) = (text(&it["path"]), &it["before"]);
            format!("{path}: the gate replaced the model's {before}")
        });
        let skipped = self.details.get("skipped_model");
        let skipped = skipped.map(|_| "no model was called".to_owned());
        let warnings = self.warnings.iter().cloned();
        let all: Vec<_> = (warnings.chain(unchecked).chain(replaced).chain(skipped)).collect();
        (!all.is_empty()).then(|| all.join("; "))
    }
}
