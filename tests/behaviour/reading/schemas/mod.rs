//! Schemas at run time: stored ones, and JSON Schemas.

mod attributes;
mod keywords;
mod limits;
mod rules;
mod stored;

use repair_core::{ReadOptions, Schema};
use serde_json::Value;

#[track_caller]
fn load(json: &Value) -> Schema {
    Schema::from_json_schema(&json.to_string()).unwrap()
}

#[track_caller]
fn refusal(json: &Value) -> String {
    Schema::from_json_schema(&json.to_string())
        .unwrap_err()
        .to_string()
}

/// The paths and codes of the issues with a reply, as in `lines.0.qty out_of_range`.
fn faults(schema: &Schema, reply: &Value) -> Vec<String> {
    let issues = schema.read(&reply.to_string(), &ReadOptions::new()).err();
    let issues = issues.into_iter().flatten();
    issues
        .map(|it| format!("{} {}", it.path(), it.code()))
        .collect()
}

#[track_caller]
fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "{text}\nlacks: {words}");
}
