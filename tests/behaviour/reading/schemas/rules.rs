//! The rules over rows and the soft rules, as `x-extract` has them, and as they are stored.

use repair_core::{Extractable, ReadOptions, Schema};
use serde_json::{Value, json};

use super::{assert_has, faults, load, refusal};

fn order(of_record: &str, field: &str, of_field: &str) -> Value {
    let arm = |kind: &str| json!({"properties": {"by": {"const": kind}}, "required": ["by"]});
    let line = json!({
        "properties": {
            "sku": {"type": "string"}, "qty": {"type": "integer"}, "price": {"type": "number"},
            "side": {"enum": ["sale", "credit_note"]},
            "amount": {"type": "number", "x-extract": "computed = qty * price"},
        },
        "required": ["sku", "qty", "price", "side"],
    });
    let mut schema = json!({
        "properties": {
            "lines": {"items": line}, "fees": {"items": {"type": "number"}},
            "pay": {"anyOf": [arm("card"), arm("cash")]}, "country": {"type": "string"},
            "net": {"type": "number"}, "total": {"type": "number"},
        },
        "required": ["lines", "fees", "pay", "country", "total"],
        "x-extract": of_record,
    });
    schema["properties"][field]["x-extract"] = of_field.into();
    schema
}

fn record() -> Value {
    let line = |sku, qty, side| json!({"sku": sku, "qty": qty, "price": 2.5, "side": side});
    let lines = [line("A", 2, "sale"), line("B", 1, "credit_note")];
    json!({"lines": lines, "fees": [1], "pay": {"by": "card"}, "country": "DE", "total": 7.5})
}

#[test]
fn each_holds_and_fails() {
    for (holds, fails, fault) in [
        (
            "total == sum(lines.amount)",
            "total == max(lines.amount)",
            "total",
        ),
        (
            "sum(lines.amount, when = lines.side == Side::CreditNote) == 2.5",
            "sum(lines.amount, when = lines.side == Side::Sale) == 2.5",
            "lines",
        ),
        (
            "matches!(pay, Pay::Card { .. })",
            r#"matches!(pay, "cash")"#,
            "pay",
        ),
        (
            "all(lines.amount <= 5)",
            "all(lines.amount >= 5)",
            "lines.1.qty",
        ),
        (
            "all(lines.sku > previous(lines.sku))",
            "all(lines.qty > previous(lines.qty))",
            "lines.1.qty",
        ),
    ] {
        let faults = |check| {
            faults(
                &load(&order(&format!("check({check})"), "net", "")),
                &record(),
            )
        };
        assert_eq!(faults(holds), [""; 0], "{holds}");
        assert_eq!(faults(fails), [format!("{fault} cross_field")], "{fails}");
    }
    for (field, holds, fails, fault) in [
        (
            "lines",
            "unique = sku",
            "unique = price",
            "lines not_unique",
        ),
        (
            "fees",
            "when(total > 9, each(range = 2..))",
            "each(when(total > 1, range = 2..))",
            "fees.0 out_of_range",
        ),
        (
            "total",
            "review(check(total > sum(fees)))",
            "review(check(total < sum(fees)))",
            "total needs_review",
        ),
        (
            "net",
            "computed = total - sum(fees), positive",
            "computed = -total, positive",
            "net needs_review",
        ),
    ] {
        assert_eq!(
            faults(&load(&order("", field, holds)), &record()),
            [""; 0],
            "{holds}"
        );
        assert_eq!(
            faults(&load(&order("", field, fails)), &record()),
            [fault],
            "{fails}"
        );
    }
}

#[test]
fn a_misuse_has_the_message_that_the_derive_gives() {
    let compiled = [
        include_str!("../../../compile-errors/cases/misused_rows.stderr"),
        include_str!("../../../compile-errors/cases/misused_computed.stderr"),
        include_str!("../../../compile-errors/cases/misused_field_rules.stderr"),
        include_str!("../../../compile-errors/cases/misused_functions.stderr"),
    ];
    for (of_record, field, of_field) in [
        ("check(total == previous(total))", "net", ""),
        ("check(all(total > 0))", "net", ""),
        ("check(total == sum(lines.qty * fees))", "net", ""),
        ("check(total == round(total))", "net", ""),
        ("check(matches!(pay, Pay::Cheque))", "net", ""),
        ("", "net", "when(country, positive)"),
        ("", "net", "computed = country"),
        ("", "net", "computed = total, grounded"),
        ("", "lines", "unique = article"),
        ("", "net", r#"warn(hint = "see the foot")"#),
    ] {
        let error = refusal(&order(of_record, field, of_field));
        let (_, message) = error.split_once("x-extract: ").unwrap();
        assert!(
            compiled.iter().any(|errors| errors.contains(message)),
            "{error}"
        );
    }
}

#[test]
fn an_attribute_that_names_fields_needs_its_place() {
    let mut cycle = order("", "net", "computed = total - 1");
    cycle["properties"]["total"]["x-extract"] = "computed = net + 1".into();
    assert_has(
        &refusal(&cycle),
        "cannot depend on itself, as in `net` from `total` from `net`",
    );
    assert_has(
        &refusal(&order("computed = 1", "net", "")),
        "`computed` belongs on a property",
    );

    let mut element = order("", "net", "");
    element["properties"]["fees"]["items"]["x-extract"] = "when(total > 0, positive)".into();
    assert_has(&refusal(&element), "`when` belongs on a property");
}

#[test]
fn grounded_on_an_object_leaves_out_what_says_otherwise() {
    let schema = load(&order("grounded", "country", "grounded = false"));
    let read = |source| schema.read(&record().to_string(), &ReadOptions::new().source(source));
    assert!(read("Fee 1.00 Total 7.50").is_ok());
    let issues = read("Total 9.00").unwrap_err();
    let paths: Vec<_> = issues
        .iter()
        .map(|issue| issue.path().to_string())
        .collect();
    assert_eq!(paths, ["fees.0", "total"]);
}

#[derive(Extractable)]
struct Line {
    #[extract(format = "isin")]
    isin: String,
    #[extract(grounded(signed))]
    qty: i32,
    price: f64,
    #[extract(computed = round(qty * price, 2))]
    amount: f64,
}

#[derive(Extractable)]
#[extract(check(total == sum(lines.amount, when = lines.qty > 0), tolerance = len(lines) * 0.01))]
#[extract(warn(check(all(lines.price >= previous(lines.price)))))]
struct Trades {
    #[extract(unique = isin)]
    lines: Vec<Line>,
    #[extract(format = "currency", when(total > 100, one_of("EUR")))]
    currency: String,
    #[extract(review(range = ..=1000))]
    total: f64,
}

#[test]
fn a_schema_of_version_2_opens_with_all_its_rules() {
    let stored: Schema = include_str!("schema-v2.json").parse().unwrap();
    let typed = Schema::of::<Trades>();
    assert_eq!(
        (stored.fingerprint(), stored.prompt()),
        (typed.fingerprint(), typed.prompt())
    );
    let line = json!({"isin": "US0378331005", "qty": 2, "price": 1.5});
    assert_eq!(
        faults(
            &stored,
            &json!({"lines": [line, line], "currency": "USD", "total": 2000})
        ),
        [
            "lines not_unique",
            "total needs_review",
            "total cross_field",
            "currency enum_violation"
        ]
    );
}

#[test]
fn a_schema_is_stored_in_the_oldest_version_that_can_hold_it() {
    let version = |schema: &Schema| json!(schema)["version"].clone();
    assert_eq!(version(&Schema::of::<Trades>()), 2);
    let amounts = |rule: &str| {
        load(&json!({"properties": {"amounts": {"items": {"type": "number"}}}, "x-extract": rule}))
    };
    assert_eq!(
        version(&amounts("check(sum(amounts) > 0, tolerance = 1)")),
        1
    );
    assert_eq!(version(&amounts("check(max(amounts) > 0)")), 2);
    assert_eq!(version(&amounts("warn(check(sum(amounts) > 0))")), 2);
}

#[test]
fn a_loaded_schema_of_version_2_keeps_its_limit_on_digits() {
    let stored: Schema = include_str!("loaded-v2.json").parse().unwrap();
    assert_eq!(faults(&stored, &json!({"a": 1.25})), [""; 0]);
    assert_eq!(faults(&stored, &json!({"a": 12.25})), ["a out_of_range"]);
}
