//! The serde attributes that change what is accepted.

use repair_core::{Code, Issue};
use serde::{Deserialize, Deserializer};

use crate::oracle::{faults, fits_schema, oracles, wire};

fn is_custom(issue: &Issue) -> bool {
    issue.code() == Code::Custom
}

#[test]
fn rename_and_alias() {
    wire! {
        #[serde(rename_all = "camelCase")]
        struct Names {
            r#type: u8,
            two_words: u8,
            #[serde(rename(serialize = "out", deserialize = "in bound"))]
            renamed: u8,
            #[serde(alias = "zip", alias = "postal")]
            post_code: u8,
            #[serde(alias = "remark")]
            note: Option<String>,
        }
    }
    oracles::<Names>(
        r#"[{"type": 1, "twoWords": 2, "in bound": 3, "postCode": 4, "note": "a"},
            {"type": 1, "twoWords": 2, "in bound": 3, "zip": 4, "remark": "a"},
            {"type": 1, "twoWords": 2, "in bound": 3, "postal": 4}]"#,
    )
    .agree();
}

#[test]
fn every_case_rule() {
    macro_rules! case {
        ($($rule:tt $variant:literal $field:literal)+) => {$({
            wire! {
                #[serde(rename_all = $rule, rename_all_fields = $rule)]
                enum Cased { OnHold { due_by: u8 } }
            }
            oracles::<Cased>(concat!(r#"[{""#, $variant, r#"": {""#, $field, r#"": 1}}]"#)).agree();
        })+};
    }
    case! {
        "lowercase" "onhold" "due_by"
        "UPPERCASE" "ONHOLD" "DUE_BY"
        "PascalCase" "OnHold" "DueBy"
        "camelCase" "onHold" "dueBy"
        "snake_case" "on_hold" "due_by"
        "SCREAMING_SNAKE_CASE" "ON_HOLD" "DUE_BY"
        "kebab-case" "on-hold" "due-by"
        "SCREAMING-KEBAB-CASE" "ON-HOLD" "DUE-BY"
    }
}

#[test]
fn a_rule_on_a_variant_wins() {
    wire! {
        #[serde(rename_all_fields = "camelCase")]
        enum Task { Open { due_by: u8 }, #[serde(rename = "shut", rename_all = "UPPERCASE")] Closed { done_by: u8 } }
    }
    oracles::<Task>(r#"[{"Open": {"dueBy": 1}}, {"shut": {"DONE_BY": 1}}]"#).agree();
}

#[test]
fn default_and_skip() {
    fn seven() -> u8 {
        7
    }
    wire! {
        struct Fields {
            id: u8,
            #[serde(default)] tags: Vec<u8>,
            #[serde(default = "seven")] count: u8,
            #[serde(skip)] cache: u8,
            #[serde(skip_deserializing, default = "seven")] version: u8,
            #[serde(skip_serializing)] secret: u8,
        }
        #[serde(default)]
        struct Whole { size: u8, limit: Option<u8>, #[serde(default)] own: u8, #[serde(skip)] kept: u8 }
        struct Positions(u8, #[serde(skip)] bool, #[serde(default = "seven")] u8);
    }
    impl Default for Whole {
        fn default() -> Self {
            Self {
                size: 3,
                limit: Some(4),
                own: 5,
                kept: 6,
            }
        }
    }
    oracles::<Fields>(
        r#"[{"id": 1, "tags": [1], "count": 2, "secret": 3, "cache": 4, "version": 5}]"#,
    )
    .agree();
    oracles::<Whole>(r#"[{"size": 1, "limit": null, "own": 2}, {}]"#).agree();
    oracles::<Positions>("[[1, 2], [1]]").agree();
}

#[test]
fn transparent() {
    wire! {
        #[serde(transparent)]
        struct Name { text: String, #[serde(skip)] seen: bool }
        #[serde(transparent)]
        struct Maybe(Option<u8>);
        struct Person { name: Name, age: Maybe }
    }
    oracles::<Person>(r#"[{"name": "a", "age": 1}, {"name": "a"}]"#).agree();
}

#[test]
fn deny_unknown_fields() {
    wire! {
        #[serde(deny_unknown_fields)]
        struct Closed { id: u8, #[serde(alias = "remark")] note: Option<u8> }
        #[serde(deny_unknown_fields, tag = "kind")]
        enum Internal { Unit, Card { digits: u8 }, Inner(Closed) }
        #[serde(deny_unknown_fields, tag = "type", content = "data")]
        enum Adjacent { Unit, Card { digits: u8 } }
        #[serde(deny_unknown_fields, untagged)]
        enum Untagged { Plain { id: u8 }, Weighed { id: u8, kilograms: u8 } }
    }
    oracles::<Closed>(r#"[{"id": 1, "note": 2}, {"id": 1, "remark": 2}]"#).agree();
    oracles::<Internal>(
        r#"[{"kind": "Unit"}, {"kind": "Card", "digits": 1}, {"kind": "Inner", "id": 1}]"#,
    )
    .agree();
    oracles::<Adjacent>(r#"[{"type": "Unit"}, {"type": "Card", "data": {"digits": 1}}]"#).agree();
    oracles::<Untagged>(r#"[{"id": 1}, {"id": 1, "kilograms": 9}]"#).agree();

    assert_eq!(
        faults::<Closed>(r#"{"id": 1, "colour": 2}"#),
        ["colour unknown_field"]
    );
    assert!(!fits_schema::<Closed>(r#"{"id": 1, "colour": 2}"#));
    assert!(!fits_schema::<Internal>(
        r#"{"kind": "Card", "digits": 1, "colour": 2}"#
    ));
    assert!(!fits_schema::<Adjacent>(r#"{"type": "Unit", "colour": 2}"#));
}

#[test]
fn from_and_try_from() {
    wire! {
        #[serde(from = "Option<u8>")]
        struct OrZero { value: u8 }
        #[serde(try_from = "u8")]
        enum Even { Of(u8) }
        struct Both { id: u8, or_zero: OrZero, even: Even }
    }
    impl From<Option<u8>> for OrZero {
        fn from(value: Option<u8>) -> Self {
            Self {
                value: value.unwrap_or(0),
            }
        }
    }
    impl TryFrom<u8> for Even {
        type Error = &'static str;

        fn try_from(value: u8) -> Result<Self, Self::Error> {
            value
                .is_multiple_of(2)
                .then_some(Self::Of(value))
                .ok_or("must be even")
        }
    }
    oracles::<Both>(r#"[{"id": 1, "or_zero": 1, "even": 2}, {"id": 1, "even": 2}]"#)
        .stricter_than_schema(is_custom)
        .agree();
}

mod hex {
    use serde::de::{Deserialize, Deserializer, Error};

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
        u8::from_str_radix(&String::deserialize(deserializer)?, 16).map_err(Error::custom)
    }
}

#[test]
fn with_and_deserialize_with() {
    fn doubled<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u16>, D::Error> {
        Ok(Option::<u8>::deserialize(deserializer)?.map(|half| 2 * u16::from(half)))
    }
    wire! {
        struct Custom {
            #[serde(with = "hex")]
            #[extract(as = String)]
            colour: u8,
            #[serde(deserialize_with = "doubled")]
            #[extract(as = Option<u8>)]
            required: Option<u16>,
            #[serde(default, deserialize_with = "doubled")]
            #[extract(as = Option<u8>)]
            optional: Option<u16>,
        }
    }
    oracles::<Custom>(
        r#"[{"colour": "ff", "required": 1, "optional": 2}, {"colour": "7", "required": null}]"#,
    )
    .stricter_than_schema(is_custom)
    .agree();
}

#[test]
fn any_other_type_through_as() {
    wire! {
        struct Span { start: u8, end: u8 }
        struct Foreign {
            #[extract(as = Span)]
            range: std::ops::Range<u8>,
            #[extract(as = Option<u8>)]
            wrapping: Option<std::num::Wrapping<u8>>,
            #[extract(as = Vec<u8>)]
            reversed: Vec<std::cmp::Reverse<u8>>,
        }
    }
    oracles::<Foreign>(r#"[{"range": {"start": 1, "end": 2}, "wrapping": 3, "reversed": [4]}]"#)
        .stricter_than_schema(is_custom)
        .agree();
}

#[test]
fn a_function_without_a_declared_shape() {
    wire! {
        struct Custom { #[serde(with = "hex")] colour: u8, id: u8 }
    }
    oracles::<Custom>(r#"[{"colour": "ff", "id": 1}]"#)
        .stricter_than_schema(|issue| issue.path() == "colour")
        .agree();
}

#[test]
fn a_tag_on_a_struct_is_ignored_as_serde_does() {
    wire! {
        #[serde(tag = "type")]
        struct Tagged { id: u8 }
    }
    oracles::<Tagged>(r#"[{"type": "Tagged", "id": 1}, {"id": 1}]"#).agree();
}
