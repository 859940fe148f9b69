use repair_core::Extractable;

use crate::derive::{complaint, faults};

#[derive(Debug, PartialEq, Extractable)]
#[serde(untagged)]
enum Parcel {
    Letter { id: u8 },
    Crate { id: u8, kg: u8, size: Option<Size> },
    Code(String),
}

#[derive(Debug, PartialEq, Extractable)]
enum Size {
    Small,
    Large,
}

#[test]
fn a_bad_value_is_not_lost_by_choosing_a_smaller_arm() {
    assert_eq!(
        faults::<Parcel>(r#"{"id": 1, "kg": "heavy"}"#),
        ["kg type_mismatch"]
    );
    assert_eq!(
        faults::<Parcel>(r#"{"id": 1, "kg": 300}"#),
        ["kg out_of_range"]
    );
    assert_eq!(
        faults::<Parcel>(r#"{"id": 1, "size": "Huge"}"#),
        ["kg missing", "size enum_violation"]
    );
}

#[test]
fn a_key_that_no_arm_knows_decides_nothing() {
    assert_eq!(
        Parcel::from_reply(r#"{"id": 1, "note": ""}"#)
            .unwrap()
            .value,
        Parcel::Letter { id: 1 }
    );
}

#[test]
fn a_literal_field_rules_an_arm_out_whatever_keys_it_knows() {
    #[derive(Debug, PartialEq, Extractable)]
    enum Cash {
        Cash,
    }
    #[derive(Debug, PartialEq, Extractable)]
    enum Card {
        Card,
    }
    #[derive(Debug, PartialEq, Extractable)]
    #[serde(untagged)]
    enum Payment {
        Card { by: Card, digits: String },
        Cash { by: Cash },
    }
    let parsed = Payment::from_reply(r#"{"by": "Cash", "digits": ""}"#).unwrap();
    assert_eq!(
        (parsed.value, parsed.mends.len()),
        (Payment::Cash { by: Cash::Cash }, 1)
    );
}

#[test]
fn a_value_of_no_arms_type_is_told_every_type() {
    assert_eq!(complaint::<Parcel>("7"), "must be an object, or a string");
}

#[test]
fn the_nearest_arm_is_the_one_that_looks_inside() {
    #[derive(Debug, PartialEq, Extractable)]
    struct Part {
        page: u8,
        line: u8,
    }
    #[derive(Debug, PartialEq, Extractable)]
    #[serde(untagged)]
    enum Body {
        Text { content: String },
        Parts { content: Vec<Part> },
        Words(Vec<String>),
        Bare(Vec<Part>),
    }
    assert_eq!(
        faults::<Body>(r#"{"content": [{"page": "x"}]}"#),
        ["content.0.page type_mismatch", "content.0.line missing"]
    );
    assert_eq!(faults::<Body>(r#"[{"page": 1}]"#), ["0.line missing"]);
}
