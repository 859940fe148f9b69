//! The deliberate differences that the rustdoc of `Extractable` lists.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use repair_core::Extractable;
use serde::de::DeserializeOwned;

use crate::oracle::{fits_schema, strict, wire};

wire! {
    struct Person { name: Option<String>, allergy: Option<String> }
    enum Colour { Red }
}

#[track_caller]
fn refusal<T: Extractable + Debug>(text: &str) -> &'static str {
    strict::<T>(text)
        .unwrap_err()
        .iter()
        .next()
        .unwrap()
        .code()
        .as_str()
}

/// The code with which we refuse what serde accepts.
#[track_caller]
fn unlike_serde<T: Extractable + DeserializeOwned + Debug>(text: &str) -> &'static str {
    serde_json::from_str::<T>(text).unwrap();
    refusal::<T>(text)
}

/// The code with which we refuse what the schema accepts.
#[track_caller]
fn unlike_schema<T: Extractable + Debug>(text: &str) -> &'static str {
    assert!(fits_schema::<T>(text));
    refusal::<T>(text)
}

#[test]
fn what_serde_would_read_by_position_or_lose() {
    assert_eq!(unlike_serde::<Person>(r#"["Al", "nuts"]"#), "type_mismatch");
    assert_eq!(
        unlike_serde::<Person>(r#"{"patient": "Al"}"#),
        "unknown_field"
    );
    assert_eq!(
        unlike_serde::<Person>(r#"{"name": "Al", "alergy": "nuts"}"#),
        "unknown_field"
    );
    assert_eq!(unlike_serde::<BTreeSet<u8>>("[1, 1]"), "not_unique");
    assert_eq!(
        unlike_serde::<BTreeMap<String, u8>>(r#"{"a": 1, "a": 2}"#),
        "duplicate_key"
    );
}

#[test]
fn a_date_is_not_cut_from_a_longer_text_without_a_mend() {
    assert_eq!(
        unlike_serde::<jiff::civil::Date>(r#""2024-02-29T10:00""#),
        "format"
    );
    assert_eq!(
        unlike_serde::<jiff::Timestamp>(r#""2016-12-31T23:59:60Z""#),
        "format"
    );
}

#[test]
fn what_json_schema_cannot_say() {
    wire! {
        #[extract(check(low <= high))]
        struct Span { low: u8, high: u8, #[extract(required_if = low == high)] why: Option<String> }
    }
    assert_eq!(unlike_schema::<u8>("3.0"), "type_mismatch");
    assert_eq!(
        unlike_schema::<Person>(r#"{"patient": "Al"}"#),
        "unknown_field"
    );
    assert_eq!(
        unlike_schema::<Person>(r#"{"name": "Al", "name": "Bo"}"#),
        "duplicate_key"
    );
    assert_eq!(
        unlike_schema::<Span>(r#"{"low": 2, "high": 1}"#),
        "cross_field"
    );
    assert_eq!(unlike_schema::<Span>(r#"{"low": 1, "high": 1}"#), "missing");
    assert_eq!(unlike_schema::<f32>("1e39"), "out_of_range");
}

#[test]
fn forms_that_are_read_as_in_serde_but_not_offered() {
    assert_eq!(strict(r#"{"Red": null}"#), Ok(Colour::Red));
    assert!(!fits_schema::<Colour>(r#"{"Red": null}"#));
}
