//! What the parser mends, and what it will not guess.

use repair_core::{Code, Extractable, ReadOptions};
use repair_tests::cases::{Amount, Item, Note};
use serde_json::{Value, json};

use crate::reading::support::{assert_mended, assert_refused, issues, item, listed, value};

const MENDABLE: &[&str] = &[
    r#"{"sku":"K2","qty":3,}"#,
    "{\"sku\":\"K2\",\"qty\":3 ,\r\n}",
    "{\"sku\":\"K2\", // the \"code\"\n\"qty\":3}",
    "{\"sku\":\"K2\", # the code\r\"qty\":3 // }\n}",
    r#"{/**/"sku"/* a */:/* } */"K2","qty":3}"#,
    r#"{sku:"K2",qty :3}"#,
    "{'sku': 'K2', 'qty': 3}",
    "{“sku”: “K2”, ‘qty’: 3}",
    "{”sku”: ”K2”, \"qty\": 3}",
    "\u{feff}{\"sku\":\"K2\",\"qty\":3}",
    "{\u{a0}\"sku\":\u{3000}\"K2\",\u{200b}\"qty\":3}",
];

#[test]
fn flaws_with_one_reading_are_mended() {
    assert_mended::<Item>(&item(), MENDABLE);
    let literals = json!([true, false, null, true, false, null]);
    assert_mended::<Value>(&literals, &["[True, False, None, TRUE, FALSE, NULL]"]);
    let keys = json!({"größe": 1, "$a-b_c": 2, "7": 3});
    assert_mended::<Value>(&keys, &["{größe: 1, $a-b_c: 2, 7: 3}"]);
}

#[test]
fn strict_reading_mends_none_of_them() {
    let strings = ["\"a\nb\"", r#""\d""#, r#""it\'s""#, "[True]"];
    for reply in MENDABLE.iter().chain(&strings) {
        let issues = Value::from_reply_with(reply, &ReadOptions::new().strict()).unwrap_err();
        assert_eq!(listed(&issues), ["root syntax"], "{reply}");
    }
}

#[test]
fn strings_keep_what_they_hold() {
    for (written, meant) in [
        ("\"a\r\n\tb\"", "a\r\n\tb"),
        (r#""^\d+\.\d+$""#, r"^\d+\.\d+$"),
        (r#""C:\Users\ann""#, r"C:\Users\ann"),
        (r#""C:\users""#, r"C:\users"),
        (r#""\"\é\" \u00e9""#, r#""\é" é"#),
        (r#""it\'s""#, "it's"),
        (r#"'it\'s "so"'"#, r#"it's "so""#),
        (r#"“a "b" c”"#, r#"a "b" c"#),
        (
            r#""True, // None,} /* 'x' */""#,
            "True, // None,} /* 'x' */",
        ),
        (r#""\ud83d\ude00""#, "😀"),
    ] {
        let reply = format!("{{text: {written},}}");
        assert_eq!(value::<Note>(&reply), json!({"text": meant}), "{written}");
    }
}

#[test]
fn strings_with_two_readings_are_refused() {
    assert_refused::<Note>(
        "syntax",
        &[
            r#"{"text":"a 3" nail"}"#,
            r#"{"text":"he said "no", twice"}"#,
            "{\"text\":\"use \"//\" for comments\"\n}",
            "{'text':'it's'}",
            "{“text”: “the “blue” one”}",
            r#"{"text": “a", "other": "b”}"#,
            r#"{"text":"C:\temp\sub"}"#,
            r#"{"text":"\frac{\sigma}{2}"}"#,
            r"{'text':'a\xa0b'}",
            "{\"text\":\"a\\\nb\"}",
            r#"{"text":"\u00g9"}"#,
            r#"{"text":"\ud83d"}"#,
            r#"{"text":"\ud83d\u0041"}"#,
            r#"{"text":"\ude00"}"#,
            r#"{"text":"a" + "b"}"#,
            r#"{"text":"""a"""}"#,
            r#"{"text":blue}"#,
        ],
    );
}

#[test]
fn numbers_that_are_not_json_are_refused() {
    for number in [
        "10 + 2",
        "3*4",
        "1/2",
        "NaN",
        "Infinity",
        "-Infinity",
        "007",
        "0x1f",
        "1_000",
        "1,250.75",
        "1 250",
        "1.",
        ".5",
        "+1",
        "1e",
        "12kg",
        "12%",
        "$12",
        "1.2.3",
        "...",
        "undefined",
        "",
    ] {
        assert_refused::<Amount>("syntax", &[&format!(r#"{{"total": {number}}}"#)]);
    }
}

#[test]
fn broken_structure_is_refused() {
    assert_refused::<Item>(
        "syntax",
        &[
            r#"{"sku":"K2" "qty":3}"#,
            "{\"sku\":\"K2\"\n\"qty\":3}",
            r#"{"sku":"K2",,"qty":3}"#,
            r#"{,"sku":"K2","qty":3}"#,
            r#"{"sku" "K2","qty":3}"#,
            r#"{"sku"="K2","qty"=3}"#,
            r#"{"sku":"K2";"qty":3}"#,
            r#"{"sku":"K2","qty":3]"#,
            r#"{"sku":"K2","qty":3, ...}"#,
        ],
    );
    assert_refused::<Vec<String>>("syntax", &["[\n#fff,\n#000\n]"]);
}

#[test]
fn a_list_that_admits_to_a_gap_is_refused() {
    assert_refused::<Vec<Item>>(
        "syntax",
        &[
            "[@, ...]",
            "[@, …, @]",
            "[@,\n// ... 20 more rows\n]",
            "[@, /* and so on… */]",
            "[@,, @]",
            "[@ @]",
        ],
    );
}

#[test]
fn what_is_cut_off_is_truncated() {
    assert_refused::<Item>(
        "truncated",
        &[
            "{",
            "{sk",
            r#"{"sku":"K2","qty":3"#,
            "{\"sku\":\"K2\",\"qty\":3,\n",
            r#"{"sku":"K\"#,
            r#"{"sku":"\ud83d\ud"#,
            "{'sku': Tru",
            r#"{"qty":1e"#,
            r#"{"sku":"K2","qty":3 /* }"#,
            r#"{"sku":"K2","qty":3 // }"#,
            "Here:\n```json\n{\"sku\":\"K2\",\"qty\":3",
            "```json\n{\"sku\":\"K2\",\"qty\":3\n```",
        ],
    );
    assert_refused::<String>("truncated", &["\"half a sent"]);
}

#[test]
fn a_syntax_issue_says_what_was_expected_and_where() {
    let reply = "Voilà:\n{\n  \"sku\": \"é\" oops,\n  \"qty\": 3\n}";
    let issue = issues::<Item>(reply).into_iter().next().unwrap();
    assert_eq!(issue.code(), Code::Syntax);
    assert_eq!(issue.expected(), "expected `,` or `}` at line 3, column 14");
    assert_eq!(&reply[issue.span().unwrap()], "oops");
    assert!(issue.received().unwrap().starts_with("\"oops,"));
}
