//! The keys that hold an enum's tag and content are guarded as a struct's fields are.

use repair_core::Extractable;

use crate::derive::{NONE, faults};

#[derive(Debug, PartialEq, Extractable)]
#[serde(tag = "kind", content = "content")]
enum Discount {
    Percent(Option<u8>),
    Nothing,
}

#[derive(Debug, PartialEq, Extractable)]
#[serde(tag = "kind")]
enum Payment {
    Cash,
    Card {
        #[serde(rename = "Kind")]
        brand: String,
    },
}

#[test]
fn a_second_spelling_must_agree() {
    assert_eq!(
        faults::<Payment>(r#"{"kind": "Cash", "KIND": "Card"}"#),
        ["kind duplicate_key"]
    );
    assert_eq!(
        faults::<Discount>(r#"{"kind": "Percent", "content": 5, "Content": 9}"#),
        ["content duplicate_key"]
    );
    assert_eq!(
        faults::<Payment>(r#"{"kind": "Cash", "KIND": "Cash"}"#),
        NONE
    );
}

#[test]
fn a_field_may_be_spelled_like_the_tag() {
    assert_eq!(
        faults::<Payment>(r#"{"kind": "Card", "Kind": "visa"}"#),
        NONE
    );
}

#[test]
fn misspelled_content_is_not_none() {
    assert_eq!(
        faults::<Discount>(r#"{"kind": "Percent", "contents": 5}"#),
        ["contents unknown_field"]
    );
    assert_eq!(faults::<Discount>(r#"{"kind": "Percent"}"#), NONE);
}
