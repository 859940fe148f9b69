//! Schemas as pydantic and zod write them, and as people mistype them.

use serde_json::{Value, json};

use crate::support::{Desk, Ran, reply};

/// Extracts a record of one field from `text`, with a model that gives `values` in turn.
fn extract(field: &Value, text: &str, values: &'static [&str]) -> (Ran, usize) {
    let desk = Desk::with(|request| reply(&json!({"a": values[request.index]})));
    let schema = json!({"type": "object", "properties": {"a": field}, "required": ["a"]});
    desk.write("schema.json", schema.to_string());
    let ran = desk.pipe(text, "extract -s schema.json");
    (ran, desk.server.requests().len())
}

#[track_caller]
fn assert_valid_at_once(field: &Value, text: &str, values: &'static [&str]) {
    let (ran, calls) = extract(field, text, values);
    assert_eq!(ran.exits(0).column("record"), [json!({"a": values[0]})]);
    assert_eq!(calls, 1);
}

#[test]
fn a_date_and_time_needs_no_offset() {
    let field = json!({"type": "string", "x-extract": "grounded", "format": "date-time"});
    let values = &["2026-03-04T10:15:00", "2026-03-04T10:15:00Z"];
    assert_valid_at_once(&field, "Receipt 4 March 2026 10:15", values);
}

#[test]
fn a_misspelt_keyword_stops_the_run_before_any_call() {
    let field = json!({"type": "number", "x_extract": "grounded"});
    let (ran, calls) = extract(&field, "Total 5.00", &["99"]);
    ran.exits(1)
        .says("x_extract")
        .says("did you mean `x-extract`?");
    assert_eq!(calls, 0);
}

#[test]
fn an_example_may_break_its_rule() {
    let field = json!({"type": "string", "format": "date", "examples": ["March 4, 2026"]});
    assert_valid_at_once(&field, "Dated 2 May 2026", &["2026-05-02"]);
}

#[test]
fn a_pattern_may_be_in_javascripts_syntax() {
    let field = json!({"type": "string", "pattern": r"^[\w-.]+$"});
    assert_valid_at_once(&field, "Ref a-b.c", &["a-b.c"]);
}
