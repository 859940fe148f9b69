//! Keys and enum values in other spellings.

use repair_core::{Code, Extractable};
use serde_json::json;

#[derive(Debug, PartialEq, Extractable)]
enum Label {
    InProgress,
    #[serde(rename = "C")]
    Plain,
    #[serde(rename = "1.0")]
    Version,
    #[serde(rename = "A")]
    Grade,
    #[serde(rename = "straße")]
    Street,
}

fn label(text: &str) -> Option<Label> {
    Label::from_reply(&json!(text).to_string())
        .ok()
        .map(|parsed| parsed.value)
}

#[test]
fn case_and_separators_do_not_count() {
    for text in [
        "in_progress",
        "IN-PROGRESS",
        "in progress",
        " In.Progress ",
        "inprogress.",
    ] {
        assert_eq!(label(text), Some(Label::InProgress), "{text}");
    }
    assert_eq!(label("STRASSE"), Some(Label::Street));
    assert_eq!(label("1_0"), Some(Label::Version));
}

#[test]
fn marks_that_carry_meaning_count() {
    for text in [
        "C++",
        "C#",
        "10",
        "1-0",
        "-1.0",
        "A-",
        "A+",
        "",
        "_",
        "not in progress",
    ] {
        assert_eq!(label(text), None, "{text}");
    }
}

#[derive(Debug, Extractable)]
struct Patient {
    name: String,
    allergy: Option<String>,
    telephone: Option<String>,
}

#[test]
fn a_key_that_nearly_spells_a_vacant_field_is_not_dropped() {
    let read = |key: &str| Patient::from_reply(&json!({"name": "Al", key: "x"}).to_string());
    for key in [
        "alergy",
        "allregy",
        "Allergies",
        "allergyy",
        "telefone",
        "telephones",
    ] {
        let codes: Vec<_> = read(key)
            .unwrap_err()
            .into_iter()
            .map(|issue| issue.code())
            .collect();
        assert_eq!(codes, [Code::UnknownField], "{key}");
    }
    for key in ["energy", "colour", "television", &"allergy".repeat(9999)] {
        assert_eq!(read(key).unwrap().mends.len(), 1);
    }
}
