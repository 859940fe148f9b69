//! Replies at and past the limits. The large ones would take hours if reading were quadratic.

use std::collections::BTreeMap;
use std::thread;

use repair_core::{Code, Extractable, ReadOptions};
use repair_tests::cases::{Item, Tree};
use serde::Serialize;
use serde_json::Value;

use crate::reading::support::{ITEM, assert_refused, issues, item, listed, parsed, value};

const MEGABYTE: usize = 1 << 20;

#[derive(Debug, Extractable, Serialize)]
#[serde(untagged)]
enum Nest {
    Counted { inner: Box<Nest>, count: u8 },
    Named { inner: Box<Nest>, name: String },
    Many(Vec<Nest>),
    Leaf(bool),
}

fn nested(opener: &str, core: &str, closer: &str, depth: usize) -> String {
    format!("{}{core}{}", opener.repeat(depth), closer.repeat(depth))
}

fn megabyte_of(piece: &str) -> String {
    piece.repeat(MEGABYTE / piece.len())
}

fn on_a_small_stack(test: fn()) {
    let thread = thread::Builder::new().stack_size(2 * MEGABYTE).spawn(test);
    thread.unwrap().join().unwrap();
}

#[test]
fn size_is_limited() {
    let options = ReadOptions::new().max_bytes(ITEM.len());
    assert!(Item::from_reply_with(ITEM, &options).is_ok());
    let over = Item::from_reply_with(&format!("{ITEM} "), &options).unwrap_err();
    assert_eq!(listed(&over), ["root too_large"]);

    assert_refused::<Item>(
        "too_large",
        &[&format!("{ITEM}{}", " ".repeat(16 * MEGABYTE))],
    );
}

#[test]
fn depth_is_limited() {
    let options = ReadOptions::new().max_depth(2);
    assert!(Value::from_reply_with("[[1], {}]", &options).is_ok());
    let over = Value::from_reply_with("Here: [[[]]]", &options).unwrap_err();
    assert_eq!(listed(&over), ["root too_large"]);

    on_a_small_stack(|| {
        let replies = [
            nested("[", "", "]", 129),
            megabyte_of("["),
            megabyte_of("{\"a\":"),
        ];
        assert_refused::<Value>("too_large", &replies.each_ref().map(String::as_str));
    });
}

#[test]
fn the_deepest_replies_fit_a_small_stack() {
    on_a_small_stack(|| {
        parsed::<Value>(&nested("[", "1,", "]", 128));
        parsed::<Value>(&nested("{a:", "1", "}", 128));
        parsed::<Tree>(&nested("{name:'a',kids:[", "", "]}", 64));
        parsed::<Nest>(&nested("[", "true", "]", 128));
        parsed::<Nest>(&nested("{\"inner\":", "true", ",\"name\":\"a\"}", 128));
        issues::<Nest>(&nested("{\"inner\":", "7", ",\"name\":\"a\"}", 128));
        issues::<Tree>(&nested("{name:7,kids:[", "", "]}", 64));
    });
}

#[test]
fn issues_are_limited() {
    let options = ReadOptions::new().max_issues(2);
    let found = Vec::<u8>::from_reply_with("[-1, -2, -3, -4]", &options).unwrap_err();
    assert_eq!(
        listed(&found),
        ["0 out_of_range", "1 out_of_range", "root too_large"]
    );

    let none_kept = u8::from_reply_with("-1", &ReadOptions::new().max_issues(0)).unwrap_err();
    assert_eq!(listed(&none_kept), ["root too_large"]);

    let found = issues::<Vec<u8>>(&format!("[{}]", megabyte_of("-1,")));
    assert_eq!(found.len(), 1001);
    assert_eq!(found.iter().last().unwrap().code(), Code::TooLarge);
}

#[test]
fn fixable_issues_never_hide_those_for_a_person() {
    #[derive(Debug, Extractable)]
    struct Ledger {
        rows: Vec<u8>,
        total: u8,
        #[extract(conflict)]
        conflict: bool,
    }
    let rows = vec!["-1"; 1001].join(",");
    let reply = format!(r#"{{"rows": [{rows}], "total": null, "conflict": true}}"#);
    assert_eq!(
        listed(&issues::<Ledger>(&reply))[1000..],
        ["total absent", "conflict conflict", "root too_large"]
    );

    let reply = r#"[{"rows": [], "total": null, "conflict": false},
                    {"rows": [], "total": null, "conflict": true}]"#;
    let under = |limit| {
        let options = ReadOptions::new().max_issues(limit);
        listed(&Vec::<Ledger>::from_reply_with(reply, &options).unwrap_err())
    };
    assert_eq!(
        under(2),
        ["0.total absent", "1.total absent", "1.conflict conflict"]
    );
    assert_eq!(
        under(1),
        ["0.total absent", "1.conflict conflict", "root absent"]
    );
    assert_eq!(under(0), ["root absent", "root conflict"]);
}

#[test]
fn a_megabyte_of_prose_is_skipped() {
    for piece in [
        "see {note} and [2] ",
        "{ a ",
        "} ",
        "\"a\n\"\n",
        "{\"unit\":1} ",
        "</think>1",
    ] {
        let reply = format!("{} {ITEM}", megabyte_of(piece));
        assert_eq!(value::<Item>(&reply), item(), "{piece}");
    }
}

#[test]
fn a_megabyte_of_openings_is_refused() {
    for piece in [
        "{",
        "{\"",
        "[/*",
        "[/*</think>\n",
        "{'a ",
        "“\n",
        "<think>",
        "[a,[1],",
        "{a b",
    ] {
        assert_eq!(issues::<Item>(&megabyte_of(piece)).len(), 1, "{piece}");
    }
}

#[test]
fn a_megabyte_of_candidates_is_compared() {
    assert_eq!(value::<Item>(&megabyte_of(ITEM)), item());
}

#[test]
fn many_mends_under_a_long_key_share_it() {
    let reply = format!(
        "{{\"{}\": [{}]}}",
        megabyte_of("k"),
        "True,".repeat(100_000)
    );
    assert_eq!(
        parsed::<BTreeMap<String, Vec<bool>>>(&reply).mends.len(),
        100_001
    );
}
