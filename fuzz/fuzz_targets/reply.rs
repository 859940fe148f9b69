//! Reads any text as a reply: against serde_json, and into types of every family.

#![no_main]

use std::collections::BTreeMap;

use libfuzzer_sys::fuzz_target;
use repair_core::{Code, DateOrder, Extractable, Issues, ReadOptions};
use serde::Serialize;
use serde_json::Value;

#[derive(Debug, PartialEq, Extractable, Serialize)]
struct Item {
    #[extract(regex = r"^[A-Z]\d+$", grounded)]
    sku: String,
    #[extract(range = 1..=99)]
    qty: u8,
}

#[derive(Extractable)]
#[extract(check(total == sum(lines.qty) * 2.5))]
#[allow(dead_code)]
struct Order {
    #[serde(default)]
    #[extract(unique)]
    lines: Vec<Item>,
    #[extract(grounded, multiple_of = 0.01)]
    total: Option<f64>,
    #[extract(format = "date")]
    due: Option<String>,
    at: Option<jiff::civil::DateTime>,
    stock: Option<BTreeMap<i16, i128>>,
    pair: Option<(bool, char)>,
    extra: Option<Nest>,
    #[serde(flatten)]
    payment: Option<Payment>,
}

#[derive(Debug, PartialEq, Extractable, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Payment {
    Card { last_four: String },
    Cash,
}

#[derive(Debug, PartialEq, Extractable, Serialize)]
#[serde(untagged)]
enum Nest {
    Counted { inner: Box<Nest>, qty: u64 },
    Named { inner: Box<Nest>, sku: String },
    Many(Vec<Nest>),
    Flag(bool),
}

#[derive(Debug, PartialEq, Extractable, Serialize)]
enum Expression {
    Leaf(i64),
    Pair(Box<Expression>, Box<Expression>),
    Empty,
}

fuzz_target!(|reply: &str| {
    agrees_with_serde_json(reply);
    reads_back::<Item>(reply);
    reads_back::<Vec<Item>>(reply);
    reads_back::<Payment>(reply);
    reads_back::<Nest>(reply);
    reads_back::<Expression>(reply);
    reads_back::<Option<i32>>(reply);

    let options = ReadOptions::new()
        .source(reply)
        .date_order(DateOrder::DayFirst);
    if let Err(issues) = Order::from_reply_with(reply, &options) {
        are_sound(&issues, reply);
    }
});

fn agrees_with_serde_json(reply: &str) {
    // serde_json stops one level short of the default.
    let options = ReadOptions::new().max_depth(127);
    let lenient = Value::from_reply_with(reply, &options);
    let strict = Value::from_reply_with(reply, &options.strict());
    match (serde_json::from_str::<Value>(reply), strict) {
        (Ok(expected), Ok(strict)) => {
            assert_eq!(strict.value, expected);
            assert_eq!(lenient, Ok(strict));
            if expected.is_array() || expected.is_object() {
                let whole = reply.trim_end();
                for end in [whole.len() - 1, whole.floor_char_boundary(whole.len() / 2)] {
                    assert!(Value::from_reply(&whole[..end]).is_err());
                }
            }
        }
        (Ok(_), Err(issues)) => assert!(issues.iter().all(|i| i.code() == Code::DuplicateKey)),
        (Err(error), Ok(_)) => panic!("strict reading accepted what is not JSON: {error}"),
        (Err(_), Err(_)) => match lenient {
            Ok(parsed) => assert!(!parsed.mends.is_empty()),
            Err(issues) => are_sound(&issues, reply),
        },
    }
}

/// Whatever is accepted passes its rules, and reads the same once it is written as clean JSON.
fn reads_back<T: Extractable + Serialize + PartialEq + std::fmt::Debug>(reply: &str) {
    match T::from_reply(reply) {
        Ok(parsed) => {
            assert_eq!(parsed.value.check_rules(), Ok(()));
            let clean = serde_json::to_string(&parsed.value).unwrap();
            let again = T::from_reply(&clean).unwrap();
            assert_eq!((again.value, again.mends), (parsed.value, Vec::new()));
        }
        Err(issues) => are_sound(&issues, reply),
    }
}

fn are_sound(issues: &Issues, reply: &str) {
    assert!(!issues.is_empty());
    assert!(
        issues
            .iter()
            .filter_map(|issue| issue.span())
            .all(|span| reply.get(span).is_some())
    );
    let shown = format!("{issues}{}", issues.feedback());
    assert!(!shown.contains(|c: char| c.is_control() && c != '\n'));
}
