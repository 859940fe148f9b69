//! The standard library's types.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::{NonZeroI8, NonZeroI64, NonZeroU8, NonZeroU32};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use repair_core::{Code, Issue};
use serde_json::Value;

use crate::oracle::{oracles, strict, wire};

#[test]
fn integers_of_every_width() {
    oracles::<(u8, u16, u32, u64, usize)>("[[255, 65535, 4294967295, 0, 1]]").agree();
    oracles::<(i8, i16, i32, i64, isize)>("[[-128, 32767, -2147483648, 0, 1]]").agree();
    oracles::<(u128, i128)>("[[0, -1]]").agree();
    oracles::<(NonZeroU8, NonZeroI8, NonZeroU32, NonZeroI64)>("[[1, -1, 1, 1]]").agree();
}

#[test]
fn the_widest_integers_stay_exact() {
    let text = format!("[{}, {}]", u128::MAX, i128::MIN);
    assert_eq!(strict(&text), Ok((u128::MAX, i128::MIN)));
    assert!(strict::<u128>("340282366920938463463374607431768211456").is_err());
}

#[test]
fn floats_booleans_and_units() {
    oracles::<(f32, f64, bool, ())>("[[0.1, 1e-7, true, null], [3, -4, false, null]]").agree();
}

#[test]
fn strings_and_characters() {
    oracles::<(String, Box<str>, Arc<str>, PathBuf, char)>(r#"[["", "a\n", "😀", "/a", "😀"]]"#)
        .agree();
}

#[test]
fn addresses() {
    oracles::<(IpAddr, Ipv4Addr, Ipv6Addr)>(
        r#"[["192.0.2.1", "192.0.2.25", "2001:db8::1"], ["::1", "0.0.0.0", "::ffff:192.0.2.1"]]"#,
    )
    .agree();
    oracles::<Option<IpAddr>>(r#"["192.0.2.1", null]"#).agree();
    oracles::<SocketAddr>(r#"["192.0.2.1:80", "[::1]:8080"]"#)
        .stricter_than_schema(|issue| issue.code() == Code::Format)
        .agree();
}

#[test]
fn options_and_pointers() {
    wire! {
        struct Held {
            boxed: Box<u8>,
            counted: Rc<String>,
            shared: Arc<Vec<i8>>,
            maybe: Option<Box<bool>>,
            #[expect(clippy::option_option, reason = "serde accepts it")]
            twice: Option<Option<u8>>,
            inside: Box<Option<u8>>,
        }
    }
    oracles::<Held>(
        r#"[{"boxed": 1, "counted": "a", "shared": [1], "maybe": true, "twice": 2, "inside": 3}]"#,
    )
    .agree();
}

#[test]
fn lists_arrays_and_tuples() {
    oracles::<Vec<Vec<Option<u8>>>>("[[[1, null], []], []]").agree();
    oracles::<(VecDeque<u8>, LinkedList<u8>, Box<[u8]>)>("[[[1], [2], [3]]]").agree();
    oracles::<([u8; 2], [bool; 0], (String,))>(r#"[[[1, 2], [], ["a"]]]"#).agree();
}

#[test]
fn sets() {
    oracles::<(BTreeSet<u8>, HashSet<String>)>(r#"[[[1, 2], ["a", "b"]]]"#)
        .stricter_than_serde(|issue: &Issue| issue.code() == Code::NotUnique)
        .agree();
}

#[test]
fn maps_with_every_kind_of_key() {
    wire! {
        #[derive(Eq, PartialOrd, Ord)]
        enum Side { Left, #[serde(alias = "R")] Right }
        #[derive(Eq, PartialOrd, Ord)]
        struct Id(u8);
    }
    oracles::<HashMap<String, u8>>(r#"[{"a": 1, "b": 2}, {}]"#).agree();
    oracles::<BTreeMap<u8, bool>>(r#"[{"0": true, "199": false, "249": true}]"#).agree();
    oracles::<BTreeMap<i8, bool>>(r#"[{"-128": true, "127": false}]"#).agree();
    oracles::<BTreeMap<NonZeroU32, u8>>(r#"[{"4294967295": 1}]"#).agree();
    oracles::<BTreeMap<bool, u8>>(r#"[{"true": 1, "false": 0}]"#).agree();
    oracles::<BTreeMap<char, u8>>(r#"[{"a": 1}]"#).agree();
    oracles::<BTreeMap<Id, u8>>(r#"[{"7": 1}]"#).agree();
    oracles::<BTreeMap<Ipv4Addr, u8>>(r#"[{"192.0.2.1": 1}]"#).agree();
    oracles::<BTreeMap<Side, u8>>(r#"[{"Left": 1, "R": 2}]"#).agree();
}

#[test]
fn any_json() {
    wire! {
        struct Loose { any: Value, maybe: Option<Value>, object: serde_json::Map<String, Value> }
    }
    oracles::<Value>(r#"[{"a": [1, -2, 0.5, "x", null, {"b": true}]}]"#).agree();
    oracles::<Loose>(r#"[{"any": null, "maybe": [1], "object": {"a": {}}}]"#).agree();
}
