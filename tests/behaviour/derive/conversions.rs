use repair_core::{Extractable, Schema};
use serde::{Deserialize, Deserializer};

use crate::derive::{complaint, faults};

#[derive(Debug, PartialEq, Deserialize)]
struct Foreign(u16);

fn doubled<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u16, D::Error> {
    u8::deserialize(deserializer).map(|half| u16::from(half) * 2)
}

#[derive(Debug, Extractable)]
struct Order {
    #[extract(as = u32, range = 1..)]
    first: Foreign,
    #[extract(as = u16, required_if = urgent)]
    second: Option<Foreign>,
    #[serde(default)]
    urgent: bool,
    #[serde(default = "one", deserialize_with = "doubled")]
    #[extract(range = ..=10)]
    third: u16,
}

fn one() -> u16 {
    1
}

#[test]
fn a_foreign_type_gets_the_mends_and_rules_of_its_wire_type() {
    let parsed = Order::from_reply(r#"{"first": "7", "second": 8.0}"#).unwrap();
    assert_eq!(
        (parsed.value.first, parsed.value.second, parsed.mends.len()),
        (Foreign(7), Some(Foreign(8)), 2)
    );
    assert_eq!(
        faults::<Order>(r#"{"first": 0, "second": null, "urgent": true}"#),
        ["first out_of_range", "second missing"]
    );
    assert_eq!(faults::<Order>(r#"{"first": null}"#), ["first absent"]);
}

#[test]
fn what_serde_refuses_is_an_issue_in_its_words() {
    assert_eq!(
        complaint::<Order>(r#"{"first": 70000}"#),
        "invalid value: integer `70000`, expected u16"
    );
}

#[test]
fn an_optional_foreign_field_is_optional_in_the_schema() {
    let schema = serde_json::to_value(Schema::of::<Order>().json_schema()).unwrap();
    assert_eq!(schema["required"], serde_json::json!(["first"]));
}

#[test]
fn rules_hold_for_what_a_function_builds() {
    assert_eq!(
        Order::from_reply(r#"{"first": 1, "third": 5}"#)
            .unwrap()
            .value
            .third,
        10
    );
    assert_eq!(
        faults::<Order>(r#"{"first": 1, "third": 6}"#),
        ["third out_of_range"]
    );
}

#[derive(Debug, PartialEq, Extractable)]
#[serde(try_from = "u32")]
#[extract(range = ..100)]
struct Even(u32);

impl TryFrom<u32> for Even {
    type Error = &'static str;

    fn try_from(value: u32) -> Result<Self, Self::Error> {
        if value.is_multiple_of(2) {
            Ok(Self(value))
        } else {
            Err("must be even")
        }
    }
}

#[test]
fn try_from_runs_after_the_rules() {
    assert_eq!(Even::from_reply("4").unwrap().value, Even(4));
    assert_eq!(
        faults::<Vec<Even>>("[3, 101]"),
        ["0 custom", "1 out_of_range"]
    );
}

#[test]
fn converted_values_are_unique_by_their_json() {
    #[derive(Debug, Extractable)]
    struct Evens(#[extract(unique)] Vec<Even>);
    assert_eq!(faults::<Evens>("[2, 4, 2]"), ["root not_unique"]);
}
