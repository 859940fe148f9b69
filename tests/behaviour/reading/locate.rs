//! Finding the answer among prose, fences and reasoning.

use std::collections::BTreeMap;

use repair_core::{Extractable, ReadOptions};
use repair_tests::cases::{Filter, Item, Note, Status, Tree};
use serde_json::json;

use crate::reading::support::{assert_mended, assert_refused, issues, item, listed, with_item};

const SURROUNDED: &[&str] = &[
    "```\n@\n```",
    "```JSON\r\n@\r\n```\r\n",
    "```json @```",
    "~~~json\n@\n~~~",
    "```json\n@",
    "`@`",
    "<answer>@</answer>",
    "const item = @;",
    "# Result\n@",
    "@ // done",
    "@}",
    "It's the 3\" one, isn't it? @",
    "Here is the JSON for \"order 5\": @",
    "See [the note](https://example.com/{id}) and [[wiki]]: @ [3] {ok}",
    "- [x] counted\n- [ ] packed\n@",
    "Sorry :-[ but within [0, 1) it is @",
    "Sorry :-{ but it is @",
    "It opens with \"{\" and closes with '}': @",
    "Lines:\n2\n\"two\"\n@",
    "```rust\nfn main() { let a = [1, 2]; }\n```\n```json\n@\n```",
    "Units look like {\"unit\": kg}. Result: @",
    "@\nSee [3",
    "@ I read \"K2\", not \"K7\": see [the note] and {the label}",
];

#[test]
fn prose_and_fences_are_skipped() {
    assert_mended::<Item>(&item(), SURROUNDED);
}

#[test]
fn strict_reading_skips_nothing() {
    for template in SURROUNDED {
        let read = Item::from_reply_with(&with_item(template), &ReadOptions::new().strict());
        assert_eq!(listed(&read.unwrap_err()), ["root syntax"], "{template}");
    }
}

#[test]
fn reasoning_is_skipped() {
    assert_mended::<Item>(
        &item(),
        &[
            "<think>\n{\"sku\":\"K2\",\"qty\":1}\n</think>\n\n```json\n@\n```",
            r#"<THINKING>{"sku": "K</THINKING>@"#,
            r#"<think>a</think>Hm.<reasoning>{"sku":"K2","qty":1}</reasoning>@"#,
            r#"@<think>or {"sku":"K2","qty":1}?</think>"#,
            r#"perhaps {"sku":"K2","qty":1}? No.</think>@"#,
            r#"{"sku":"K2","qty":1}</think>@"#,
            r#"perhaps {"sku":"K2","qty": no wait</think>@"#,
            r#"perhaps {"sku":"K</think>@"#,
            "perhaps [{\"sku\":\"K\n</think>\nHere: @",
        ],
    );
}

#[test]
fn reasoning_is_never_the_answer() {
    assert_refused::<Item>("syntax", &["<think>@</think>", "@</think>I cannot tell."]);
    assert_refused::<Item>("truncated", &["<thinking>@</think>", "@<think>or rather"]);
}

#[test]
fn tags_inside_a_string_are_text() {
    let text = json!({"text": "a </think> b <think>"});
    assert_mended::<Note>(&text, &["Here: {\"text\":\"a </think> b <think>\"}"]);
    assert_refused::<Note>("truncated", &[r#"{"text":"a </think> {'text':'b'} and"#]);
}

#[test]
fn nothing_is_taken_from_inside_an_unfinished_value() {
    assert_refused::<Item>(
        "truncated",
        &[
            "[@",
            "[@,",
            "{\"result\": @",
            "Here: {\"a\": [@, @], \"b",
            "\"a {sku:'K2',qty:3} b",
        ],
    );
    assert_refused::<Vec<Item>>("truncated", &["{\"items\": [@]", "[[@]"]);
}

#[test]
fn nothing_is_taken_from_inside_a_broken_value() {
    assert_refused::<Item>(
        "syntax",
        &[
            "{@}",
            "{@",
            "[oops, @]",
            "[oops, @",
            "[1, 2 @]",
            "[1, 2 @",
            "{my result: @}",
            r#"{"a": oops, "b": @}"#,
            r#"{"a": "3" } nail", "b": @}"#,
            r#"{"a": "3"} nail", "b": @}"#,
            r#"{"a": "x", oops}, "b": @"#,
            r#""a": 1, "b": @}"#,
            r#""qty": 1}, @]"#,
        ],
    );
    assert_refused::<Tree>("syntax", &[r#"{"name":"root" "kids":[{"name":"leaf"}]}"#]);
}

#[test]
fn a_value_that_closed_too_early_is_refused() {
    assert_refused::<Tree>(
        "syntax",
        &[
            r#"{"name":"root"}, "kids":[{"name":"leaf"}]}"#,
            r#"{"name":"root"}, "kids":[]"#,
            r#"{"name":"root","kids":[]}], "note":"x"}"#,
            r#"{"name":"root"}, "ki"#,
            "{name:'root'}, kids:[]}",
            r#"{"name":"say "} now"}"#,
            r#"{"name":"a"} b } c", "kids":[]}"#,
            "{'name':'a'} b', 'kids':[]}",
            "{\"name\":\"root\"} // more\n\"kids\":[]}",
        ],
    );
    assert_refused::<Vec<String>>("syntax", &[r#"["use row["] here", "b"]"#]);
    assert_refused::<Vec<u8>>("syntax", &["[1, 2], 3]", "[1, 2] 3]"]);
    issues::<Vec<Item>>(&with_item("[@], @]"));
    issues::<Vec<Item>>(&with_item("[@]\n@"));
}

#[test]
fn a_broken_rival_spoils_a_good_value() {
    assert_refused::<Item>(
        "truncated",
        &["@\n{\"sku\":\"K3\",\"q", "@ Correction: {", "@ [{\"s"],
    );
    assert_refused::<Item>(
        "syntax",
        &[
            r#"@ or rather {"sku":"K2","qty":2+2}"#,
            "{SKU: K3, Qty: 1} @",
        ],
    );
    assert_refused::<Vec<Item>>("truncated", &["[@]\n["]);
    assert_refused::<Vec<u8>>("syntax", &["[1, 2] or [1, 2 3]"]);
    assert_refused::<BTreeMap<String, u8>>("syntax", &[r#"{"a":1} {"b":?}"#]);
}

#[test]
fn a_scalar_is_found_on_a_line_of_its_own() {
    let replies = [
        "```json\n42\n```",
        "`42`",
        "\u{feff}42",
        "<think>41</think>42",
        "Of 50:\r\n42\r\n",
    ];
    assert_mended::<u8>(&json!(42), &replies);
    assert_mended::<Status>(&json!("healthy"), &["```\n\"healthy\"\n```", "'healthy'"]);
    assert_mended::<bool>(&json!(true), &["True"]);
    assert_refused::<u8>("syntax", &["It is not 42", "42 or so", "4 + 2"]);
    assert_refused::<u8>("ambiguous", &["41\n42"]);
}

#[test]
fn punctuation_is_not_an_answer() {
    assert_refused::<Vec<Item>>(
        "syntax",
        &["- [ ] find the items", "I could not fill [] in."],
    );
    assert_refused::<Vec<u8>>("syntax", &["No data, see note [2].", "[1] Smith, 2020"]);
    assert_refused::<Filter>("syntax", &["I cannot fill {} in."]);
    assert_mended::<Vec<Item>>(&json!([]), &["None found: []", "```json\n[]\n```"]);
    assert_mended::<Vec<u8>>(&json!([2]), &["The pages: [2]."]);
}

#[test]
fn a_number_that_ends_an_open_fence_may_be_cut_off() {
    assert_refused::<f64>("truncated", &["```json\n12", "Total:\n```\n12.5"]);
    assert_mended::<u8>(&json!(12), &["```json\n12\n", "```\nx\n```\n12"]);
}
