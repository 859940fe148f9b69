//! Faults that users of similar derives have reported.

use repair_core::{Extractable, Schema};
use serde_json::{Value, json};

use crate::oracle::{faults, fits_schema, oracles, strict, wire};

fn json_schema<T: Extractable>() -> Value {
    serde_json::to_value(Schema::of::<T>().json_schema()).unwrap()
}

#[test]
fn renames_reach_the_prompt_the_schema_and_the_paths() {
    wire! {
        #[serde(rename_all = "kebab-case", rename_all_fields = "camelCase")]
        enum State { OnHold { due_by: u8 } }
        struct Task { r#ref: State }
    }
    let schema = Schema::of::<Task>();
    for text in [schema.prompt(), schema.json_schema().to_string()] {
        assert!(
            ["ref", "on-hold", "dueBy"]
                .iter()
                .all(|name| text.contains(name)),
            "{text}"
        );
        assert!(
            !["r#", "OnHold", "due_by"]
                .iter()
                .any(|name| text.contains(name)),
            "{text}"
        );
    }
    let reply = r#"{"ref": {"on-hold": {"dueBy": 300}}}"#;
    assert_eq!(faults::<Task>(reply), ["ref.on-hold.dueBy out_of_range"]);
}

#[test]
fn default_skip_and_alias_are_reflected() {
    wire! {
        struct Letter {
            #[serde(default, skip_serializing)] a: u8,
            #[serde(skip)] b: u8,
            #[serde(alias = "zip", rename(serialize = "o", deserialize = "post"))] c: String,
        }
    }
    let schema = json_schema::<Letter>();
    assert!(schema["properties"]["a"].is_object() && schema["properties"]["b"].is_null());
    assert!(fits_schema::<Letter>(r#"{"post": "x"}"#) && !fits_schema::<Letter>(r#"{"a": 1}"#));
    assert_eq!(strict::<Letter>(r#"{"zip": "x"}"#).unwrap().c, "x");
    assert_eq!(faults::<Letter>(r#"{"a": 1}"#), ["post missing"]);
}

#[test]
fn a_half_filled_flattened_option_is_a_fault() {
    wire! {
        struct Size { w: u8, h: u8 }
        struct Picture { #[serde(flatten)] size: Option<Size> }
    }
    assert_eq!(faults::<Picture>(r#"{"w": 2}"#), ["h missing"]);
    assert_eq!(strict("{}"), Ok(Picture { size: None }));
}

#[test]
fn an_untagged_arm_never_loses_a_key_that_another_keeps() {
    wire! {
        #[serde(untagged)]
        enum Parcel { A { id: u8 }, B { id: u8, kg: u8 } }
    }
    assert_eq!(
        strict(r#"{"id": 1, "kg": 9}"#),
        Ok(Parcel::B { id: 1, kg: 9 })
    );
    assert_eq!(
        faults::<Parcel>(r#"{"id": 1, "kg": "heavy"}"#),
        ["kg type_mismatch"]
    );
}

#[test]
fn numbers_survive_flatten_tag_and_untagged() {
    wire! {
        struct Weight { kg: f64, atoms: u128 }
        struct Flat { #[serde(flatten)] weight: Weight }
        #[serde(tag = "kind")]
        enum Tagged { Weight(Weight) }
        #[serde(untagged)]
        enum Untagged { Weight(Weight) }
    }
    let reply = format!(r#"{{"kind": "Weight", "kg": 0.5, "atoms": {}}}"#, u128::MAX);
    let weight = || Weight {
        kg: 0.5,
        atoms: u128::MAX,
    };
    assert_eq!(strict(&reply), Ok(Flat { weight: weight() }));
    assert_eq!(strict(&reply), Ok(Tagged::Weight(weight())));
    assert_eq!(strict(&reply), Ok(Untagged::Weight(weight())));
}

#[test]
fn paths_use_wire_names() {
    fn one() -> u8 {
        1
    }
    wire! {
        #[serde(rename_all = "camelCase")]
        struct Line { #[serde(default = "one")] #[extract(range = 1..)] unit_count: u8 }
        #[serde(rename_all = "camelCase")]
        struct Order { line_items: Vec<Line> }
    }
    let reply = r#"{"lineItems": [{"unitCount": 0}]}"#;
    assert_eq!(
        faults::<Order>(reply),
        ["lineItems.0.unitCount out_of_range"]
    );
}

#[test]
fn paths_and_causes_survive_enums() {
    wire! {
        #[serde(tag = "kind", rename_all = "lowercase")]
        enum Pay { Card { last4: String } }
        #[serde(untagged)]
        enum Contact { Number(u32), Email { email: String }, Post { street: String, town: String } }
        struct Order { pay: Option<Pay>, contact: Option<Contact> }
    }
    assert_eq!(
        faults::<Order>(r#"{"pay": {"kind": "card", "last4": []}}"#),
        ["pay.last4 type_mismatch"]
    );
    assert_eq!(
        faults::<Order>(r#"{"contact": {"street": "a"}}"#),
        ["contact.town missing"]
    );
    let issues = Order::from_reply(r#"{"contact": true}"#)
        .unwrap_err()
        .to_string();
    assert!(
        issues.contains("integer") && issues.contains("object"),
        "{issues}"
    );
}

#[test]
fn nested_rules_run_beside_those_of_the_parent() {
    wire! {
        struct Line { #[extract(range = 1..)] qty: u8 }
        struct Order { #[extract(length = 2..)] lines: Option<Vec<Line>> }
    }
    assert_eq!(
        faults::<Order>(r#"{"lines": [{"qty": 0}]}"#),
        ["lines length", "lines.0.qty out_of_range"]
    );
}

#[test]
fn types_are_told_apart_by_trait() {
    type Perhaps<T> = Option<T>;
    wire! {
        struct Date { y: u16 }
        struct Grid<X> { cells: Vec<Vec<X>>, on: Date, next: Perhaps<Box<Grid<X>>> }
    }
    oracles::<Grid<bool>>(
        r#"[{"cells": [[true]], "on": {"y": 1}, "next": {"cells": [], "on": {"y": 2}}}]"#,
    )
    .agree();
    let schema = json_schema::<Grid<bool>>();
    assert_eq!(
        schema["properties"]["cells"]["items"]["items"],
        json!({"type": "boolean"})
    );
    assert_eq!(
        schema["properties"]["next"]["anyOf"][0],
        json!({"$ref": "#"})
    );
}

#[test]
fn fields_keep_their_order() {
    wire! { struct Sum { working: String, answer: u8 } }
    let schema = Schema::of::<Sum>();
    let serialized = serde_json::to_string(&schema.json_schema()).unwrap();
    for text in [
        serialized,
        schema.json_schema().to_string(),
        schema.prompt(),
    ] {
        assert!(
            text.find("working").unwrap() < text.find("answer").unwrap(),
            "{text}"
        );
    }
}
