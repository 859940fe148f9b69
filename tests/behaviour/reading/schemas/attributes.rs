use repair_core::{Extractable, ReadOptions, Schema};
use serde_json::{Value, json};

use super::{assert_has, faults, load, refusal};

fn bill(of_record: &str, field: &str, of_field: &str) -> Value {
    let line = json!({"properties": {"amount": {"type": "number"}, "tax": {"type": "number"}}, "required": ["amount"]});
    let mut schema = json!({
        "properties": {
            "total": {"type": "number"}, "unit price": {"type": "integer"}, "tip": {"type": ["number", "null"]},
            "lines": {"items": line}, "tags": {"items": {"type": "string"}}, "shop": {"type": "string"},
            "issued": {"format": "date"}, "due": {"format": "date"}, "state": {"enum": ["open", "paid"]},
            "flag": {"type": "boolean"}, "buyer": {"properties": {"age": {"type": "integer"}}},
        },
        "required": ["total", "lines"],
        "x-extract": of_record,
    });
    schema["properties"][field]["x-extract"] = of_field.into();
    schema
}

fn record() -> Value {
    json!({"total": 3, "unit price": 2, "tip": null, "lines": [{"amount": 1, "tax": 1}, {"amount": 2}],
        "tags": ["a", "a"], "shop": "Oak", "issued": "2025-03-01", "due": "2025-03-31", "state": "open",
        "flag": true, "buyer": {"age": 7}})
}

#[test]
fn each_part_of_the_check_language_holds_and_fails() {
    for (holds, fails) in [
        ("total == sum(lines.amount)", "total != sum(lines.amount)"),
        (
            "total == 1 + 1 * `unit price`",
            "total == (1 + 1) * `unit price`",
        ),
        ("total - 1 - 1 == 1", "-total / 3 == 1"),
        (
            "sum(lines.tax.unwrap_or(2)) == total",
            "sum(lines.tax).unwrap_or(0) == total",
        ),
        (
            "tip.unwrap_or(self.total) == 3",
            "tip.unwrap_or_default() == 3",
        ),
        (
            "len(lines) == 2 && shop.len() == 3",
            "len(lines) == 2 && shop.len() == 4",
        ),
        ("tip.is_some() || buyer.age < 8", "!flag || !tip.is_none()"),
        ("due - issued <= 30", r#"issued + 1 > "2025-03-02""#),
        (r#"state == "open""#, r#"state == "paid""#),
        (
            "total == 3.1, tolerance = 0.1",
            "total == 3.2, tolerance = 1e-1",
        ),
        (
            "total == 1_000, unless = flag",
            r#"total == 1, when = shop, message = "no, \"never\"""#,
        ),
    ] {
        let faults = |check| {
            faults(
                &load(&bill(&format!("check({check})"), "tip", "")),
                &record(),
            )
        };
        assert_eq!(faults(holds), [""; 0], "{holds}");
        assert_has(&faults(fails).concat(), "cross_field");
    }
}

#[test]
fn each_rule_holds_and_fails() {
    for (field, holds, fails, fault) in [
        (
            "total",
            "range = -1..=3, positive",
            "range = ..3",
            "total out_of_range",
        ),
        (
            "total",
            "multiple_of = 1.5, example = 6",
            "multiple_of = 2",
            "total out_of_range",
        ),
        ("shop", "length = 3", "length = 4..", "shop length"),
        (
            "shop",
            r#"regex = r"^\w+$""#,
            r#"format = "iban""#,
            "shop format",
        ),
        (
            "shop",
            r#"one_of("Oak", "Elm")"#,
            r#"one_of("Elm")"#,
            "shop enum_violation",
        ),
        ("tags", "each(length = 1)", "unique", "tags not_unique"),
        (
            "tip",
            "required_if = !flag",
            "required_if = flag",
            "tip missing",
        ),
        (
            "flag",
            r#"hint = "see the foot""#,
            "conflict",
            "flag conflict",
        ),
    ] {
        assert_eq!(
            faults(&load(&bill("", field, holds)), &record()),
            [""; 0],
            "{holds}"
        );
        assert_eq!(faults(&load(&bill("", field, fails)), &record()), [fault]);
    }
}

#[test]
fn what_the_derive_refuses_is_refused() {
    for (check, cause) in [
        ("check(totl > 0)", "no field `totl`"),
        ("check(total == shop)", "cannot be compared"),
        (r#"check(state == "lost")"#, "cannot be compared"),
        (r#"check(due > "2025-02-30")"#, "cannot be compared"),
        ("check(total = 1)", "compares with `==`"),
        ("check(total + 1)", "not true or false"),
        ("check(1 == 1)", "names no field"),
        ("check(lines.amount > 0)", "inside a list"),
        ("check(sum(total) > 0)", "`sum` needs"),
        ("check(len(total) > 0)", "`len` needs"),
        ("check(mean(total) > 0)", "unknown function"),
        ("check(total.abs() > 0)", "can call only"),
        ("check(shop * 2 > 0)", "arithmetic works"),
        ("check(total.unwrap_or(0) > 0)", "always has a value"),
        (
            "check(due > issued, tolerance = 1)",
            "comparison of numbers",
        ),
        ("check(total > 0, tolerance = -1)", "0 or more"),
        ("check(total > 0, when = flag, when = flag)", "given twice"),
        ("check(total > 0", "expected `(...)`"),
        ("check(total > 0 € 1)", "cannot be read"),
        ("grounded(abs)", "nothing else has a sign"),
        ("required_if = flag", "belongs on a property"),
        ("validate = f", "Rust code"),
        ("groundd", "unknown attribute"),
    ] {
        let error = refusal(&bill(check, "tip", ""));
        assert!(
            error.starts_with("#/x-extract: ") && error.contains(cause),
            "{check}: {error}"
        );
    }
    for (field, rule, cause) in [
        ("shop", "conflict", "needs a `bool`"),
        ("shop", "grounded(abs)", "nothing else has a sign"),
        ("shop", "one_of(1)", "not a value of the field's type"),
        ("tags", "each(positive)", "needs a number"),
        ("total", "range = 2..1", "empty"),
        ("total", "required_if = flag", "always has a value"),
        ("total", "check(total > 0)", "belongs on the object"),
    ] {
        let error = refusal(&bill("", field, rule));
        assert_has(&error, &format!("#/properties/{field}/x-extract: "));
        assert_has(&error, cause);
    }
}

#[test]
fn the_same_attributes_give_the_same_prompt_and_feedback_as_on_a_type() {
    #[derive(Debug, Extractable)]
    #[extract(check(total == sum(amounts), unless = conflict))]
    struct Bill {
        #[extract(grounded(abs), hint = "see the rows")]
        amounts: Vec<f64>,
        #[extract(conflict)]
        conflict: bool,
        /// As printed.
        #[extract(grounded)]
        total: f64,
    }
    let schema = load(&json!({
        "properties": {
            "amounts": {"items": {"type": "number"}, "x-extract": ["grounded(abs)", "hint = \"see the rows\""]},
            "conflict": {"type": "boolean", "x-extract": "conflict"},
            "total": {"type": "number", "description": "As printed.", "x-extract": "grounded"},
        },
        "required": ["amounts", "conflict", "total"],
        "x-extract": "check(total == sum(amounts), unless = conflict)",
    }));
    assert_eq!(schema.prompt(), Schema::of::<Bill>().prompt());
    let options = ReadOptions::new().source("10 less 4 is 7");
    let reply = r#"{"amounts": [10, -4, 2], "conflict": false, "total": 7}"#;
    let issues = schema.read(reply, &options).unwrap_err();
    assert_eq!(
        (issues.len(), issues),
        (2, Bill::from_reply_with(reply, &options).unwrap_err())
    );
}
