//! Rules, which serde knows nothing of, against their JSON Schema keywords.

use std::collections::BTreeMap;

use repair_core::{Cited, Class, Code, Issue};

use crate::oracle::{oracles, wire};

fn is_rule(issue: &Issue) -> bool {
    issue.class() == Class::Semantic || issue.code() == Code::EnumViolation
}

#[test]
fn ranges() {
    const LIMIT: i16 = 7;
    wire! {
        struct Ranges {
            #[extract(range = 1..=7)] closed: u8,
            #[extract(range = -1..LIMIT)] half_open: i16,
            #[extract(range = 2..)] from: Option<u8>,
            #[extract(range = ..=1)] to: i8,
            #[extract(range = 0..=1)] share: f64,
            #[extract(range = 0.0..0.5)] small: f32,
            #[extract(positive)] price: f64,
            #[extract(positive, multiple_of = 2)] even: i32,
            #[extract(multiple_of = 0.25)] quarter: f64,
        }
    }
    oracles::<Ranges>(
        r#"[{"closed": 7, "half_open": 6, "from": 2, "to": 1, "share": 1, "small": 0.25,
            "price": 0.5, "even": 2, "quarter": 0.75}]"#,
    )
    .stricter_than_serde(is_rule)
    .agree();
}

#[test]
fn strings() {
    wire! {
        struct Strings {
            #[extract(length = 1..=4)] name: String,
            #[extract(length = ..2)] initial: Option<String>,
            #[extract(regex = r"^\w\d$")] code: String,
            #[extract(regex = "a")] unanchored: String,
            #[extract(one_of("a", "ab"))] choice: Option<String>,
            #[extract(one_of(1, 7))] number: u8,
        }
    }
    oracles::<Strings>(
        r#"[{"name": "Łódź", "initial": "é", "code": "a1", "unanchored": "bab", "choice": "ab", "number": 7},
            {"name": "é1", "code": "_0", "unanchored": "a", "number": 1}]"#,
    )
    .stricter_than_serde(is_rule)
    .agree();
}

#[test]
fn formats() {
    wire! {
        struct Formats {
            #[extract(format = "date")] day: String,
            #[extract(format = "time")] time: String,
            #[extract(format = "date-time")] instant: Option<String>,
            #[extract(format = "email", regex = "example")] email: String,
            #[extract(format = "uri")] link: String,
            #[extract(format = "uuid")] id: String,
        }
    }
    oracles::<Formats>(
        r#"[{"day": "2024-02-29", "time": "08:30:00", "instant": "2024-02-29T08:30:00+01:00",
            "email": "a@example.com", "link": "https://example.com/a",
            "id": "67e55044-10b1-426f-9247-bb680e5fe0c8"}]"#,
    )
    .stricter_than_serde(is_rule)
    .agree();
}

#[test]
fn collections() {
    wire! {
        struct Collections {
            #[extract(length = 1..=2, unique, each(range = 1..=7))] list: Vec<u8>,
            #[extract(each(length = 1.., each(length = ..=1)))] grid: Option<Vec<Vec<Option<String>>>>,
            #[extract(length = 1..=2, each(positive))] stock: BTreeMap<String, i8>,
        }
    }
    oracles::<Collections>(
        r#"[{"list": [1, 7], "grid": [["a", null]], "stock": {"a": 1, "b": 2}}]"#,
    )
    .stricter_than_serde(is_rule)
    .agree();
}

#[test]
fn a_field_adds_to_the_rules_of_its_newtype() {
    wire! {
        #[extract(range = 1..=127)]
        struct Score(u8);
        #[extract(regex = "^a", length = ..=3)]
        struct Word(String);
        #[extract(length = 1..)]
        struct Scores(Vec<Score>);
        struct Once(#[extract(regex = "^a", length = ..=3)] String);
        struct Game {
            #[extract(range = ..=7)] low: Score,
            #[extract(range = 7..)] high: Option<Score>,
            #[extract(regex = "b$", length = 2..)] word: Word,
            plain: Word,
            #[extract(regex = "b$", length = ..=2)] once: Option<Once>,
            #[extract(length = ..=2, each(range = 2..))] rounds: Scores,
            more: Scores,
        }
    }
    oracles::<Game>(
        r#"[{"low": 7, "high": 127, "word": "ab", "plain": "a", "once": "ab", "rounds": [2, 7], "more": [1]}]"#,
    )
    .stricter_than_serde(is_rule)
    .agree();
}

#[test]
fn citations() {
    wire! {
        struct Citations {
            #[extract(range = 1..=7)] stars: Cited<u8>,
            #[extract(length = 1.., each(one_of("a", "ab")))] tags: Vec<Cited<String>>,
        }
    }
    oracles::<Citations>(
        r#"[{"stars": {"quote": "fine", "value": 7}, "tags": [{"quote": "a", "value": "ab"}]}]"#,
    )
    .stricter_than_serde(is_rule)
    .stricter_than_schema(|issue| issue.expected().starts_with("must quote"))
    .agree();
}
