//! Enums in serde's four representations.

use std::collections::BTreeMap;

use repair_core::Code;

use crate::oracle::{oracles, wire};

wire! {
    struct Size { width: u8, height: Option<u8> }
    enum Colour { Red, #[serde(alias = "lime")] Green }
}

#[test]
fn unit_variants() {
    wire! { struct Paint { first: Colour, second: Option<Colour>, more: Vec<Colour> } }
    oracles::<Colour>(r#"["Red", "Green", "lime"]"#).agree();
    oracles::<Option<Colour>>(r#"["Red", null]"#).agree();
    oracles::<Paint>(r#"[{"first": "Red", "second": "lime", "more": ["Green"]}]"#).agree();
}

#[test]
fn externally_tagged() {
    wire! {
        enum Shape {
            Dot,
            Circle(u8),
            Maybe(Option<u8>),
            Line(i8, i8),
            #[serde(alias = "Rectangle")]
            Box { size: Size, filled: bool },
            #[serde(skip)]
            #[expect(dead_code, reason = "it must never be read")]
            Hidden,
        }
    }
    oracles::<Shape>(
        r#"["Dot", {"Circle": 1}, {"Maybe": null}, {"Line": [1, -1]},
            {"Box": {"size": {"width": 1}, "filled": true}},
            {"Rectangle": {"size": {"width": 1}, "filled": false}}]"#,
    )
    .with_unit_variants(&["Dot"])
    .agree();
}

#[test]
fn internally_tagged() {
    wire! {
        #[serde(tag = "kind", rename_all = "snake_case")]
        enum Event {
            Started,
            #[serde(alias = "grown")]
            Resized(Size),
            Counted(BTreeMap<String, u8>),
            Moved { by: i8, note: Option<String> },
        }
    }
    oracles::<Event>(
        r#"[{"kind": "started"}, {"kind": "resized", "width": 1}, {"kind": "grown", "width": 2},
            {"kind": "counted", "a": 1}, {"kind": "moved", "by": -1, "note": "a"}]"#,
    )
    .agree();
}

#[test]
fn tags_within_tags() {
    wire! {
        #[serde(tag = "how")]
        enum Pay { Cash, Card { digits: u16 } }
        #[serde(tag = "step")]
        enum Step { Pay(Pay), Leave }
    }
    oracles::<Step>(
        r#"[{"step": "Pay", "how": "Cash"}, {"step": "Pay", "how": "Card", "digits": 1},
            {"step": "Leave"}]"#,
    )
    .agree();
}

#[test]
fn adjacently_tagged() {
    wire! {
        #[serde(tag = "type", content = "data")]
        enum Message { Ping, Text(String), Maybe(Option<u8>), Move(i8, i8), Resize { size: Size } }
    }
    oracles::<Message>(
        r#"[{"type": "Ping"}, {"type": "Ping", "data": null}, {"type": "Text", "data": "a"},
            {"type": "Maybe"}, {"type": "Maybe", "data": 1}, {"type": "Move", "data": [1, 2]},
            {"type": "Resize", "data": {"size": {"width": 1}}}]"#,
    )
    .agree();
}

#[test]
fn untagged() {
    wire! {
        #[serde(untagged)]
        enum Any {
            Nothing,
            Small(u8),
            Wide(i64),
            Float(f64),
            Colour(Colour),
            Text(String),
            Pair(bool, bool),
            Many(Vec<Any>),
            Named { name: String },
        }
    }
    oracles::<Any>(r#"[null, 1, -1, 0.5, "Red", "a", [true, false], [1, ["a"]], {"name": "a"}]"#)
        .agree();
}

#[test]
fn untagged_arms_that_overlap() {
    wire! {
        #[serde(untagged)]
        enum Parcel { Plain { id: u8 }, Weighed { id: u8, kilograms: u8 } }
    }
    oracles::<Parcel>(r#"[{"id": 1}, {"id": 1, "kilograms": 9}]"#)
        .with_another_arm()
        .stricter_than_serde(|issue| issue.path() == "kilograms")
        .stricter_than_schema(|issue| issue.path() == "kilograms")
        .agree();
}

#[test]
fn partly_untagged() {
    wire! {
        enum Level { Low, Exactly(u8), #[serde(untagged)] Other(String), #[serde(untagged)] Number(i8) }
    }
    oracles::<Level>(r#"["Low", {"Exactly": 1}, "high", -1]"#)
        .with_unit_variants(&["Low"])
        .agree();
}

#[test]
fn other() {
    wire! {
        enum Plain { Known, #[serde(other)] Unknown }
        #[serde(tag = "kind")]
        enum Internal { Card { digits: u16 }, #[serde(other)] Unknown }
        #[serde(tag = "type", content = "data")]
        enum Adjacent { Card(u16), #[serde(other)] Unknown }
        enum External { Card(u16), Cash, #[serde(other)] Unknown }
    }
    oracles::<Plain>(r#"["Known", "Unknown", "else"]"#).agree();
    oracles::<Internal>(r#"[{"kind": "Card", "digits": 1}, {"kind": "else"}]"#).agree();
    oracles::<Adjacent>(r#"[{"type": "Card", "data": 1}, {"type": "else"}]"#).agree();
    oracles::<External>(r#"[{"Card": 1}, "Cash", "else"]"#).agree();
}

#[test]
fn generic_and_recursive() {
    wire! {
        #[serde(tag = "op")]
        enum Expr<T> { Leaf { value: T }, Not { of: Box<Expr<T>> }, All { of: Vec<Expr<T>> } }
    }
    oracles::<Expr<u8>>(
        r#"[{"op": "All", "of": [{"op": "Not", "of": {"op": "Leaf", "value": 1}}]}]"#,
    )
    .agree();
}

#[test]
fn empty_and_skipped_payloads() {
    wire! {
        struct Unit;
        enum External { Named {}, Tuple(), Wrapped(Unit), Skipped(#[serde(skip)] u8), Half(u8, #[serde(skip)] u8) }
        #[serde(tag = "kind")]
        enum Internal { Named {}, Boxed(Box<Size>), Any(serde_json::Value) }
        #[serde(tag = "type", content = "data")]
        enum Adjacent { Named {}, Optional { note: Option<u8> }, List(Vec<u8>) }
    }
    oracles::<External>(
        r#"[{"Named": {}}, {"Tuple": []}, {"Wrapped": null}, "Skipped", {"Half": [1]}]"#,
    )
    .with_unit_variants(&["Skipped"])
    .agree();
    oracles::<Internal>(
        r#"[{"kind": "Named"},  {"kind": "Boxed", "width": 1}, {"kind": "Any", "a": 1}]"#,
    )
    .agree();
    oracles::<Adjacent>(
        r#"[{"type": "Named", "data": {}}, 
            {"type": "Optional", "data": {"note": 1}}, {"type": "List", "data": []}]"#,
    )
    .agree();
}

#[test]
fn tagged_with_an_untagged_fallback() {
    wire! {
        #[serde(tag = "kind")]
        enum Block { Text { text: String }, Rule, #[serde(untagged)] Bare(String), #[serde(untagged)] Raw { raw: u8 } }
    }
    oracles::<Block>(r#"[{"kind": "Text", "text": "a"}, {"kind": "Rule"}, "a", {"raw": 1}]"#)
        .with_another_arm()
        // These follow from a variant given by its number.
        .stricter_than_serde(|issue| issue.path() == "raw" && issue.code() == Code::Missing)
        .agree();
}
