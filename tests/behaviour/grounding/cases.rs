//! Kinds of fault from real documents, one case a line.

use repair_core::{DateOrder, Extractable, ReadOptions};
use repair_tests::grounded::AnyValue;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Case {
    id: String,
    kind: String,
    source: String,
    value: Value,
    date_order: Option<String>,
    grounded: bool,
}

#[test]
fn every_case_gets_its_verdict() {
    let is_wrong = |case: &Case| {
        let options = ReadOptions::new().source(&case.source);
        let options = match case.date_order.as_deref() {
            Some("day_first") => options.date_order(DateOrder::DayFirst),
            Some(_) => options.date_order(DateOrder::MonthFirst),
            None => options,
        };
        let reply = json!({&case.kind: case.value}).to_string();
        AnyValue::from_reply_with(&reply, &options).is_ok() != case.grounded
    };
    let lines = include_str!("grounding.jsonl").lines();
    let cases = lines.map(|line| serde_json::from_str::<Case>(line).unwrap());
    let wrong: Vec<_> = cases.filter(is_wrong).map(|case| case.id).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}
