//! The feature `schemars`, in both directions.

#![allow(dead_code, reason = "some types are only described")]

use std::collections::BTreeMap;

use repair_core::{
    Code, Dialect, Extractable, FromSchemars, Issues, Outcome, ReadOptions, Repair, Schema, Step,
    ToSchemars, Tool,
};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator, json_schema, schema_for};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::mutate::Mutator;

/// Sends a parcel.
#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Parcel {
    #[schemars(regex(pattern = r"^\d{5}$"))]
    zip: String,
    #[schemars(range(min = 1, max = 30))]
    kg: u8,
    service: Service,
    note: Option<String>,
    #[serde(default = "one")]
    copies: u32,
    #[serde(default)]
    #[schemars(length(max = 2))]
    inside: Vec<Parcel>,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Service {
    Ground,
    Air { hours: u16 },
}

fn one() -> u32 {
    1
}

const GOOD: &str = r#"{"zip": "01234", "kg": 2, "service": {"kind": "air", "hours": 4}}"#;
const BAD: &str = r#"{"zip": "12", "kg": 31, "service": {"kind": "air"}}"#;

fn faults(issues: &Issues) -> Vec<String> {
    let issues = issues.iter();
    issues
        .map(|it| format!("{} {}", it.path(), it.code()))
        .collect()
}

#[test]
fn a_schemars_type_is_mended_judged_and_built() {
    let read = FromSchemars::<Parcel>::from_reply;
    let parsed = read(
        "```json\n{'Zip': '01234', kg: '2', service: {kind: 'Air', hours: 4.0}, copies: null,}\n```",
    );
    assert_eq!(parsed.unwrap().value.0, serde_json::from_str(GOOD).unwrap());
    assert_eq!(read(GOOD).unwrap().mends, []);
    assert_eq!(
        faults(&read(BAD).unwrap_err()),
        [
            "zip regex_failed",
            "kg out_of_range",
            "service.hours missing"
        ]
    );
}

#[test]
fn it_goes_through_the_loop_and_is_a_tool_under_its_own_name() {
    let repair = Repair::<FromSchemars<Parcel>>::new("2 kg to 01234, by air in 4 hours");
    let prompt = &repair.request().system;
    let places = ["zip", "kg", "service", "note"].map(|key| prompt.find(key).unwrap());
    assert!(places.is_sorted() && prompt.contains("1 to 30"), "{prompt}");
    let Step::Ask(repair) = repair.reply(BAD) else {
        panic!("the faults went unnoticed");
    };
    assert!(matches!(repair.reply(GOOD), Step::Done(Outcome::Valid(done)) if done.value.kg == 2));

    let tool = Tool::<FromSchemars<Parcel>>::new(Dialect::OpenAi).unwrap();
    assert_eq!(
        (tool.name(), tool.description()),
        ("parcel", "Sends a parcel.")
    );
    assert!(tool.read(GOOD).is_ok() && tool.read(BAD).is_err());
}

#[test]
fn it_is_a_field_beside_our_own_and_travels_with_the_schema() {
    #[derive(Debug, Extractable)]
    struct Order {
        #[extract(range = 1..)]
        id: u32,
        #[extract(as = FromSchemars<Parcel>)]
        first: Parcel,
        #[extract(length = ..=1)]
        more: Vec<FromSchemars<Parcel>>,
        back: Option<FromSchemars<Parcel>>,
    }
    let good = format!(r#"{{"id": 1, "first": {GOOD}, "more": [{GOOD}]}}"#);
    let order = Order::from_reply(&good).unwrap().value;
    assert_eq!((&order.first, order.back), (&order.more[0].0, None));

    let bad = format!(r#"{{"id": 0, "first": {BAD}, "more": [{BAD}], "back": 1}}"#);
    let issues = faults(&Order::from_reply(&bad).unwrap_err());
    assert_eq!(issues.len(), 8, "{issues:?}");
    assert!(issues.contains(&"more.0.service.hours missing".to_owned()));

    let stored: Schema = json!(Schema::of::<Order>()).to_string().parse().unwrap();
    assert!(stored.read(&good, &ReadOptions::new()).is_ok());
    assert_eq!(
        faults(&stored.read(&bad, &ReadOptions::new()).unwrap_err()),
        issues
    );
}

#[test]
fn what_serde_alone_refuses_is_an_issue() {
    #[derive(Debug, Deserialize, JsonSchema)]
    #[serde(try_from = "u8")]
    struct Even;
    impl TryFrom<u8> for Even {
        type Error = &'static str;
        fn try_from(number: u8) -> Result<Self, Self::Error> {
            number
                .is_multiple_of(2)
                .then_some(Self)
                .ok_or("must be even")
        }
    }
    let issues = Vec::<FromSchemars<Even>>::from_reply("[2, 3]").unwrap_err();
    assert_eq!(issues.to_string(), "1: [custom] must be even (received 3)");
}

#[test]
fn a_schema_that_cannot_be_enforced_lets_nothing_pass() {
    #[derive(Debug, Deserialize, JsonSchema)]
    struct Odd(#[schemars(schema_with = "remote")] Option<u8>);
    fn remote(_: &mut SchemaGenerator) -> schemars::Schema {
        json_schema!({"$ref": "elsewhere.json"})
    }
    let error = FromSchemars::<Odd>::schema().unwrap_err().to_string();
    for reply in ["1", "null"] {
        let issues = FromSchemars::<Odd>::from_reply(reply).unwrap_err();
        assert!(issues.to_string().contains(&error), "{issues}");
    }
    let left_behind = Schema::of::<FromSchemars<Odd>>().left_behind();
    assert!(left_behind[0].contains(&error));
}

#[test]
fn a_type_of_ours_inside_is_an_error_because_its_checks_would_be_lost() {
    #[derive(Debug, Deserialize, JsonSchema)]
    struct Theirs {
        ours: Option<Box<Ours>>,
    }
    #[derive(Debug, Deserialize, Extractable, ToSchemars)]
    struct Ours {
        theirs: FromSchemars<Theirs>,
    }
    let issues = Ours::from_reply(r#"{"theirs": {}}"#).unwrap_err();
    assert!(issues.to_string().contains("it holds Ours"), "{issues}");
}

#[test]
fn strict_reading_agrees_with_the_schema_and_serde() {
    let validator = jsonschema::validator_for(schema_for!(Parcel).as_value()).unwrap();
    let nested = json!({"zip": "99999", "kg": 30, "service": {"kind": "ground"}, "note": "a",
        "copies": 2, "inside": [serde_json::from_str::<Value>(GOOD).unwrap()]});
    let (mut mutator, mut accepted) = (Mutator::new(3, &[nested]), 0);
    for json in (0..1000).map(|_| mutator.mutant()) {
        let text = json.to_string();
        let theirs = serde_json::from_str::<Parcel>(&text.replace(".0,", ",").replace(".0}", "}"))
            .ok()
            .filter(|_| validator.is_valid(&json));
        match FromSchemars::from_reply_with(&text, &ReadOptions::new().strict()) {
            Ok(ours) => {
                accepted += 1;
                assert_eq!(Some(ours.value.0), theirs, "{text}");
            }
            Err(issues) => {
                let is_stray_key = issues.iter().all(|it| it.code() == Code::UnknownField);
                assert!(theirs.is_none() || is_stray_key, "{text}: {issues}");
            }
        }
    }
    assert!((50..950).contains(&accepted), "{accepted}");
}

#[derive(Debug, Deserialize, Extractable, ToSchemars)]
#[extract(check(low.cents <= high.cents))]
struct Band<T> {
    #[extract(regex = "^[A-Z]+$")]
    name: String,
    low: Money,
    high: Money,
    tag: T,
    narrower: Option<Box<Band<T>>>,
}

#[derive(Debug, Deserialize, Extractable)]
struct Money {
    #[extract(range = 1..=99)]
    cents: u8,
}

mod other {
    /// It has the name of a part of ours.
    #[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
    pub struct Money(pub String);
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Tariff {
    fee: other::Money,
    bands: BTreeMap<String, Band<bool>>,
    numbered: Option<Band<u8>>,
}

fn band(name: &str, low: u8, narrower: &Value) -> Value {
    json!({"name": name, "low": {"cents": low}, "high": {"cents": 50}, "tag": true, "narrower": narrower})
}

#[test]
fn our_rules_hold_in_a_schemars_schema_under_any_settings() {
    let inlined = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
    for settings in [
        SchemaSettings::draft2020_12(),
        SchemaSettings::draft07(),
        inlined,
    ] {
        let alone = settings
            .clone()
            .into_generator()
            .into_root_schema_for::<Band<bool>>();
        let within = settings.into_generator().into_root_schema_for::<Tariff>();
        let [alone, within] =
            [alone, within].map(|it| jsonschema::validator_for(it.as_value()).unwrap());
        for (name, cents, is_valid) in [("A", 1, true), ("a", 1, false), ("A", 0, false)] {
            let inner = band(name, cents, &Value::Null);
            for band in [band("B", 2, &inner), inner] {
                assert_eq!(alone.is_valid(&band), is_valid, "{band}");
                let tariff = json!({"fee": "none", "bands": {"a": band}});
                assert_eq!(within.is_valid(&tariff), is_valid, "{tariff}");
            }
        }
        let wrong_tag = json!({"fee": "none", "bands": {}, "numbered": band("A", 1, &Value::Null)});
        assert!(!within.is_valid(&wrong_tag));
    }
}
