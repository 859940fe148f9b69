//! Strict reading by the schemas of pydantic and zod, against the `jsonschema` crate.
//!
//! `schemas/models.py` and `schemas/models.mjs` write the schemas.

use std::collections::HashMap;

use repair_core::{Code, ReadOptions, Schema};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::mutate::Mutator;

const PYDANTIC: &str = include_str!("schemas/pydantic.json");
const ZOD: &str = include_str!("schemas/zod.json");
const MUTANTS: usize = 1000;

/// As text, since a `Value` would sort the properties.
fn text(file: &'static str, name: &str) -> &'static str {
    let all: HashMap<&str, &RawValue> = serde_json::from_str(file).unwrap();
    all[name].get()
}

fn load(file: &'static str, name: &str) -> Schema {
    Schema::from_json_schema(text(file, name)).unwrap()
}

#[track_caller]
fn agree(file: &'static str, name: &str, samples: &Value) {
    let samples = samples.as_array().unwrap();
    let options = jsonschema::options().should_validate_formats(true);
    // pydantic demands the tag of a `discriminator`, which the oracle takes for an annotation.
    let tagged = r#""required": ["kind"], "discriminator":"#;
    let standard = text(file, name).replace(r#""discriminator":"#, tagged);
    let oracle = options
        .build(&serde_json::from_str(&standard).unwrap())
        .unwrap();
    let stored = serde_json::to_string(&load(file, name)).unwrap();
    let schema: Schema = stored.parse().unwrap();
    assert!(samples.iter().all(|sample| oracle.is_valid(sample)));

    let mut mutator = Mutator::new(17, samples);
    let mutants: Vec<_> = (0..MUTANTS).map(|_| mutator.mutant()).collect();
    let strict = ReadOptions::new().strict();
    for json in samples.iter().chain(&mutants) {
        let ours = schema.read(&json.to_string(), &strict);
        assert_eq!(ours.is_ok(), oracle.is_valid(json), "{json}\n{ours:?}");
        // What mending lets through is valid too.
        if let Ok(mended) = schema.read(&json.to_string(), &ReadOptions::new()) {
            assert!(
                oracle.is_valid(&mended.value),
                "{json} became {}",
                mended.value
            );
        }
    }
    assert!(mutants.iter().filter(|json| oracle.is_valid(json)).count() > MUTANTS / 50);
}

#[test]
fn pydantic_models() {
    let line = json!({"sku": "A1", "quantity": 255, "unit": "hour", "amount": 1.25});
    let orders = json!([
        {"title": "a", "default": true, "lines": [line], "reference": "R-123", "priority": 2,
         "paid_with": {"kind": "card", "last_four": "1234"}, "tags": ["a", "b"], "size": [1, "cm"],
         "stock": {"piece": 0}, "extra": {"a": [1]}},
        {"title": "Łódź Łód", "default": false, "lines": [line, {"sku": "B22", "quantity": 1.0, "amount": 7}],
         "reference": 7, "priority": null, "paid_with": {"kind": "cash", "change": 0.5}},
    ]);
    agree(PYDANTIC, "Order", &orders);
    let contacts = json!([
        {"id": "0b5c1d0e-8a0e-4c3b-9d55-3f1f0c6a7e21", "born": "2024-02-29", "email": "a@example.com"},
        {"id": "0b5c1d0e-8a0e-4c3b-9d55-3f1f0c6a7e21", "born": "1990-01-31", "email": "a.b@example.com",
         "seen": "2025-03-04T10:00:00+02:00", "site": "https://example.com/a", "host": "192.0.2.1",
         "waited": "P1DT2H", "more": 1},
    ]);
    agree(PYDANTIC, "Contact", &contacts);
    let sections = json!([
        {"heading": "a", "mascot": {"kind": "cat", "lives": 3}, "parts": [{"heading": "b", "mascot": {"kind": "dog", "barks": true}}]},
        {"heading": "c", "mascot": {"kind": "cat", "lives": 1}},
    ]);
    agree(PYDANTIC, "Section", &sections);
    agree(
        PYDANTIC,
        "Price",
        &json!([{"net": 1.5, "tax": "0.25"}, {"net": "7"}]),
    );
}

#[test]
fn zod_models() {
    let orders = json!([
        {"title": "a", "count": 9_007_199_254_740_991_i64, "share": 0.5, "step": 4, "state": "open", "size": 7,
         "from": {"city": "a", "zip": "12"}, "to": {"city": "b"}, "paidWith": {"kind": "card", "lastFour": "1234"},
         "point": [1.5, true], "notes": {"a": ["b", null]}, "both": "abcd"},
        {"title": "abcdefgh", "count": -1, "share": null, "step": 0, "state": "paid", "size": "S", "from": null,
         "paidWith": {"kind": "cash"}},
    ]);
    for name in ["Order", "ClosedOrder", "Order3"] {
        agree(ZOD, name, &orders);
    }
    let contact = json!([
        {"id": "0b5c1d0e-8a0e-4c3b-9d55-3f1f0c6a7e21", "born": "2024-02-29", "email": "a.b@example.com",
         "seen": "2025-03-04T10:00:00Z", "host": "192.0.2.1", "more": []},
    ]);
    agree(ZOD, "Contact", &contact);
    agree(
        ZOD,
        "Section",
        &json!([{"heading": "a", "parts": [{"heading": "b", "parts": []}]}]),
    );
    agree(ZOD, "Json", &json!([{"a": [1, null, {"b": "c"}]}]));
}

#[test]
fn the_prompt_has_the_files_order_and_descriptions_and_no_noise() {
    let prompt = load(PYDANTIC, "Order").prompt();
    assert!(prompt.find("title:") < prompt.find("default:"), "{prompt}");
    assert!(prompt.contains("A customer's order.") && prompt.contains("As the line prints it."));
    assert!(!load(ZOD, "Order").prompt().contains("9007199254740991"));
    assert!(!load(ZOD, "Contact").prompt().contains("02-29"));
    assert_eq!(load(PYDANTIC, "Section").name(), "Section");
}

#[test]
fn a_decimal_with_lookahead_is_checked_as_a_decimal() {
    let schema = load(include_str!("schemas/pydantic-2.12.json"), "Price");
    let read = |reply: &str| match schema.read(reply, &ReadOptions::new()) {
        Ok(parsed) => Ok(parsed.value),
        Err(issues) => Err(issues
            .iter()
            .map(repair_core::Issue::code)
            .collect::<Vec<_>>()),
    };
    let exact = json!({"net": "1240.50", "tax": 999.99});
    assert_eq!(read(r#"{"net": "$1,240.50", "tax": 999.99}"#), Ok(exact));
    assert_eq!(read(r#"{"net": "a lot"}"#), Err(vec![Code::TypeMismatch]));
    for beyond in [
        r#""net": "-1""#,
        r#""net": 1, "tax": 1000"#,
        r#""net": 1, "tax": "0.125""#,
    ] {
        assert_eq!(
            read(&format!("{{{beyond}}}")),
            Err(vec![Code::OutOfRange]),
            "{beyond}"
        );
    }
}

#[test]
fn pydantic_carries_the_extension_keyword() {
    let options = ReadOptions::new().source("10 and 5, in all 16");
    let schema = load(PYDANTIC, "Bill");
    let code = |reply| {
        schema
            .read(reply, &options)
            .unwrap_err()
            .iter()
            .next()
            .unwrap()
            .code()
    };
    assert_eq!(
        code(r#"{"amounts": [10, 5], "total": 16}"#),
        Code::CrossField
    );
    assert_eq!(
        code(r#"{"amounts": [10, 5], "total": 15}"#),
        Code::Ungrounded
    );
    assert_eq!(
        code(r#"{"amounts": [10, 5], "total": 16, "conflict": true}"#),
        Code::Conflict
    );
}

#[test]
fn no_damage_to_a_schema_makes_it_panic() {
    let order = r#"{"title": "a", "lines": [{"amount": 1, "pages": [1, 2]}], "paid_with": {"kind": "cash"},
        "paid": {"by": "Card", "with": ["1", "2"]}, "total": 1, "amounts": [1], "more": {"1": [1]}}"#;
    let stored = include_str!("../behaviour/reading/schemas/schema-v1.json");
    let mut loaded = 0;
    for text in [stored, text(PYDANTIC, "Order"), text(PYDANTIC, "Bill")] {
        let mut mutator = Mutator::new(5, &[serde_json::from_str(text).unwrap()]);
        for _ in 0..MUTANTS {
            if let Ok(schema) = mutator.mutant().to_string().parse::<Schema>() {
                let again: Schema = serde_json::to_string(&schema).unwrap().parse().unwrap();
                assert_eq!(
                    (again.prompt(), again.json_schema()),
                    (schema.prompt(), schema.json_schema())
                );
                assert_eq!(
                    again.read(order, &ReadOptions::new()),
                    schema.read(order, &ReadOptions::new())
                );
                loaded += 1;
            }
        }
    }
    assert!(loaded > MUTANTS / 5, "{loaded}");
}
