//! `Cited<T>`.

use repair_core::{Cited, Extractable, Issues, MendKind, Parsed, ReadOptions, Schema};
use serde_json::{Value, json};

use crate::derive::{NONE, listed};

const LEASE: &str = "The term is two years. The tenant may keep no animals. Parking is included.";

#[derive(Debug, PartialEq, Extractable)]
#[extract(check(months.value >= 12, when = pets.value))]
struct Lease {
    /// Whether pets are allowed.
    pets: Cited<bool>,
    #[extract(range = 1..=120, hint = "See the term.")]
    months: Option<Cited<u16>>,
    #[extract(length = ..=3, unique, each(one_of("parking", "garden")))]
    extras: Vec<Cited<String>>,
}

fn cited(quote: &str, value: impl Into<Value>) -> Value {
    json!({"quote": quote, "value": value.into()})
}

/// A right answer, with one field replaced.
fn read(key: &str, value: Value) -> Result<Parsed<Lease>, Issues> {
    let mut reply = json!({
        "pets": cited("may keep no animals", false),
        "months": cited("two years", 24),
        "extras": [cited("Parking is included", "parking")],
    });
    reply[key] = value;
    Lease::from_reply_with(&reply.to_string(), &ReadOptions::new().source(LEASE))
}

fn faults(key: &str, value: Value) -> Vec<String> {
    listed(&read(key, value).err().unwrap_or_default())
}

#[test]
fn the_quotation_is_grounded_and_the_value_is_not() {
    let parsed = read("extras", json!([])).unwrap();
    let evidence = parsed.evidence.iter();
    let evidence =
        evidence.map(|found| format!("{} {}", found.path(), &LEASE[found.span().unwrap()]));
    assert!(evidence.eq(["pets.quote may keep no animals", "months.quote two years"]));
    assert_eq!(parsed.value.months.unwrap().value, 24);

    assert_eq!(
        faults("pets", cited("may keep animals", true)),
        ["pets.quote ungrounded"]
    );
    assert_eq!(
        faults("pets", json!({"value": true})),
        ["pets.quote missing"]
    );
    assert_eq!(faults("pets", json!(true)), ["pets type_mismatch"]);
    assert_eq!(
        faults("pets", json!({"quote": null, "value": true})),
        ["pets.quote absent"]
    );
}

#[test]
fn a_quotation_needs_a_word_even_with_no_source() {
    for quote in ["", " \n", "."] {
        assert_eq!(faults("pets", cited(quote, false))[0], "pets.quote length");
        assert_eq!(
            crate::derive::faults::<Cited<bool>>(&cited(quote, false).to_string()),
            ["quote length"]
        );
    }
    assert_eq!(
        crate::derive::faults::<Cited<bool>>(&cited("否", false).to_string()),
        NONE
    );
}

#[test]
fn rules_apply_to_the_value() {
    let issues = read("months", cited("two years", 240)).unwrap_err();
    assert_eq!(listed(&issues), ["months.value out_of_range"]);
    assert_eq!(issues.iter().next().unwrap().hint(), Some("See the term."));

    let extras = |second| json!([cited("Parking", "parking"), cited("is included", second)]);
    assert_eq!(faults("extras", extras("garden")), NONE);
    assert_eq!(
        faults("extras", extras("pool")),
        ["extras.1.value enum_violation"]
    );
    assert_eq!(faults("extras", extras("parking")), ["extras not_unique"]);
}

#[test]
fn a_value_built_in_code_is_held_to_the_same() {
    let mut lease = read("extras", json!([])).unwrap().value;
    assert_eq!(lease.check_rules(), Ok(()));
    lease.pets.value = true;
    lease.months = Some(Cited {
        quote: String::new(),
        value: 0,
    });
    assert_eq!(
        listed(&lease.check_rules().unwrap_err()),
        [
            "months.quote length",
            "months.value out_of_range",
            "months.value cross_field"
        ]
    );
}

#[test]
fn an_optional_one_with_a_null_value_is_none() {
    for quote in [json!(null), json!(""), json!("not stated")] {
        let parsed = read("months", json!({"quote": quote, "value": null})).unwrap();
        assert_eq!(parsed.value.months, None);
        assert_eq!(parsed.mends[0].kind(), MendKind::Null);
    }
    assert_eq!(
        faults("pets", cited("animals", Value::Null)),
        ["pets.value absent"]
    );

    let backed = Option::<Cited<Option<u8>>>::from_reply(r#"{"quote": "no limit", "value": null}"#);
    assert_eq!(backed.unwrap().value.unwrap().quote, "no limit");
}

#[test]
fn the_model_is_asked_for_the_quotation_first_and_told_the_rules_at_the_value() {
    #[derive(Debug, Extractable)]
    struct Rating(Cited<u8>);

    #[derive(Debug, Extractable)]
    struct Review {
        #[extract(range = 1..=5)]
        stars: Rating,
    }
    assert_eq!(
        Schema::of::<Review>().prompt(),
        "{\n  stars: {\n    quote: string // the document's words that show the value; copied in full\n    \
         value: integer // 1 to 5\n  }\n}"
    );
    let reply = json!({"stars": cited("fine", 6)}).to_string();
    assert_eq!(
        crate::derive::faults::<Review>(&reply),
        ["stars.value out_of_range"]
    );

    let schema = serde_json::to_value(Schema::of::<Lease>().json_schema()).unwrap();
    let extras = &schema["properties"]["extras"];
    assert_eq!(extras["maxItems"], 3);
    assert_eq!(
        extras["items"]["properties"]["value"]["enum"],
        json!(["parking", "garden"])
    );
    assert_eq!(
        schema["properties"]["months"]["properties"]["value"]["maximum"],
        120
    );
}

#[test]
fn serde_reads_and_writes_the_same_shape() {
    let text = r#"{"quote":"two years","value":24}"#;
    let value: Cited<u8> = serde_json::from_str(text).unwrap();
    assert_eq!(serde_json::to_string(&value).unwrap(), text);
    assert_eq!(Cited::from_reply(text).unwrap().value, value);
}
