//! Flattened structs, enums, options and maps.

use std::collections::BTreeMap;

use repair_core::{Code, Issue};
use serde_json::Value;

use crate::oracle::{oracles, wire};

wire! {
    struct Size { width: u8, #[serde(alias = "tall")] height: u8 }
    struct Notes { remark: Option<String>, #[serde(default)] stars: u8 }
}

#[test]
fn structs_within_structs() {
    wire! {
        struct Middle { #[serde(flatten)] size: Box<Size>, depth: u8 }
        struct Outer { id: u8, #[serde(flatten)] middle: Middle, #[serde(flatten)] notes: Notes }
    }
    oracles::<Outer>(
        r#"[{"id": 1, "width": 2, "height": 3, "depth": 4, "remark": "a", "stars": 5},
            {"id": 1, "width": 2, "tall": 3, "depth": 4}]"#,
    )
    .agree();
}

#[test]
fn options() {
    wire! {
        struct Sized { id: u8, #[serde(flatten)] size: Option<Size> }
        struct Noted { id: u8, #[serde(flatten)] notes: Option<Notes> }
    }
    // serde reads any fault in a flattened `Option` as `None`.
    let inside = |issue: &Issue| issue.path() != "id" && !issue.path().is_root();
    oracles::<Sized>(
        r#"[{"id": 1}, {"id": 1, "width": 2, "height": 3}, {"id": 1, "width": 2, "tall": 3}]"#,
    )
    .stricter_than_serde(inside)
    .agree();
    oracles::<Noted>(r#"[{"id": 1}, {"id": 1, "remark": "a", "stars": 2}]"#)
        .stricter_than_serde(inside)
        .agree();
}

#[test]
fn maps() {
    wire! {
        struct Counts { id: String, #[serde(flatten)] size: Size, #[serde(flatten)] rest: BTreeMap<String, u8> }
        struct Anything { id: u8, #[serde(flatten)] rest: Value }
    }
    oracles::<Counts>(r#"[{"id": "a", "width": 1, "height": 2, "apples": 3}]"#).agree();
    oracles::<Anything>(r#"[{"id": 1, "more": [1]}]"#).agree();
}

#[test]
fn externally_tagged_enums() {
    wire! {
        enum How { Card(String), Cash(u8), Split { parts: u8 }, Free }
        struct Pay { id: u8, #[serde(flatten)] how: How }
    }
    oracles::<Pay>(
        r#"[{"id": 1, "Card": "a"}, {"id": 1, "Cash": 5}, {"id": 1, "Split": {"parts": 2}},
            {"id": 1, "Free": null}]"#,
    )
    // Of two variants' keys, serde takes the first and loses the other.
    .stricter_than_serde(|issue| {
        issue.code() == Code::TypeMismatch && issue.expected().contains("exactly one key")
    })
    .agree();
}

#[test]
fn other_enums() {
    wire! {
        #[serde(tag = "kind")]
        enum Internal { Cash, Card { digits: u8 } }
        #[serde(tag = "type", content = "data")]
        enum Adjacent { Ping, Text(String) }
        #[serde(untagged)]
        enum Untagged { Email { email: String }, Phone { phone: u32 } }
        struct Tagged { id: u8, #[serde(flatten)] internal: Internal, #[serde(flatten)] adjacent: Adjacent }
        struct Contact { id: u8, #[serde(flatten)] by: Untagged }
    }
    oracles::<Tagged>(
        r#"[{"id": 1, "kind": "Cash", "type": "Ping"},
            {"id": 1, "kind": "Card", "digits": 2, "type": "Text", "data": "a"}]"#,
    )
    .agree();
    oracles::<Contact>(r#"[{"id": 1, "email": "a"}, {"id": 1, "phone": 2}]"#).agree();
}

#[test]
fn inside_a_variant_and_a_cycle() {
    wire! {
        #[serde(tag = "kind")]
        enum Item { Box { #[serde(flatten)] size: Size, holds: Vec<Item> }, Ball }
        struct Links { next: Option<Box<Chain>> }
        struct Chain { id: u8, #[serde(flatten)] links: Links }
    }
    oracles::<Item>(r#"[{"kind": "Box", "width": 1, "height": 2, "holds": [{"kind": "Ball"}]}]"#)
        .agree();
    oracles::<Chain>(r#"[{"id": 1, "next": {"id": 2}}]"#).agree();
}

#[test]
fn a_unit_enum_and_an_optional_enum() {
    wire! {
        enum Mark { Paid, #[serde(alias = "Owing")] Due }
        #[serde(tag = "kind")]
        enum Pay { Cash, Card { digits: u8 } }
        struct Marked { id: u8, #[serde(flatten)] mark: Mark }
        struct Perhaps { id: u8, #[serde(flatten)] pay: Option<Pay> }
    }
    oracles::<Marked>(r#"[{"id": 1, "Paid": null}, {"id": 1, "Due": null}]"#)
        .stricter_than_serde(|issue| issue.path().is_root() && issue.code() == Code::TypeMismatch)
        .agree();
    oracles::<Perhaps>(
        r#"[{"id": 1}, {"id": 1, "kind": "Cash"}, {"id": 1, "kind": "Card", "digits": 2}]"#,
    )
    .stricter_than_serde(|issue| issue.path() != "id" && !issue.path().is_root())
    .agree();
}

#[test]
fn with_deny_unknown_fields_and_generics() {
    wire! {
        #[serde(deny_unknown_fields)]
        struct Closed<T> { id: u8, #[serde(flatten)] inner: T }
    }
    oracles::<Closed<Size>>(r#"[{"id": 1, "width": 2, "height": 3}]"#).agree();
}

#[test]
fn a_map_with_typed_keys() {
    wire! {
        #[derive(Eq, PartialOrd, Ord)]
        enum Fruit { Apple, Pear }
        struct Basket { id: u8, #[serde(flatten)] fruit: BTreeMap<Fruit, u8> }
    }
    oracles::<Basket>(r#"[{"id": 1, "Apple": 2, "Pear": 3}]"#)
        .stricter_than_schema(|issue| issue.code() == Code::EnumViolation)
        .agree();
}
