//! Choosing among the values of a reply, and looking through a wrapper.

use std::collections::BTreeMap;

use repair_core::{Extractable, ReadOptions, Schema};
use repair_tests::cases::{Amount, Filter, Id, Item, Order, Payment, Status, Tree};
use serde::Serialize;
use serde_json::{Value, json};

use crate::reading::support::{
    assert_mended, assert_refused, issues, item, listed, parsed, value, with_item,
};

#[test]
fn the_value_with_the_keys_is_chosen() {
    assert_mended::<Item>(
        &item(),
        &[
            r#"@ with {"unit":"kg"} and ["a","b"]"#,
            r#"From {"sku":"K9","colour":"red","size":2} I made @"#,
            r#"@ where {"qty": 3} is the count"#,
            r#"Not {} but {"SKU":"K2","Qty":3}"#,
            r#"{"unit":"kg"} {"item":@}"#,
        ],
    );
    assert_mended::<Vec<Item>>(
        &json!([item()]),
        &["Per [1, 2], not [] but each like @: [@]"],
    );
    let cash = json!({"kind": "cash"});
    assert_mended::<Payment>(&cash, &[r#"{"unit":"kg"} {"kind":"cash"}"#]);
}

#[test]
fn the_same_answer_twice_is_one_answer() {
    assert_mended::<Item>(
        &item(),
        &["@\n@", "@ or {'qty': 30e-1, sku: 'K2'}", r#"@ {"item":@}"#],
    );
}

#[test]
fn two_answers_that_differ_are_ambiguous() {
    assert_refused::<Item>(
        "ambiguous",
        &[
            r#"@, {"sku":"K3","qty":3}"#,
            r#"@ @ {"sku":"K2","qty":4}"#,
            r#"@ Correction: {"qty":8}"#,
            r#"{"sku":"K9"} @"#,
            r#"@ {"item":{"sku":"K2","qty":4}}"#,
        ],
    );
    assert_refused::<Vec<Item>>("ambiguous", &["[@]\n[@,@]", "[]\n[@]"]);
    assert_refused::<Vec<u8>>("ambiguous", &["Per [2]: [1, 2, 3]"]);
    assert_refused::<Id>(
        "ambiguous",
        &[r#"{"id":9007199254740992} {"id":9007199254740993}"#],
    );
    assert_refused::<Value>("ambiguous", &[r#"{"a":1} {"b":1}"#]);
}

#[test]
fn passing_the_rules_does_not_win_the_choice() {
    assert_refused::<Item>(
        "ambiguous",
        &[r#"{"sku":"K2","qty":0} @"#, r#"@ {"sku":[],"qty":"x"}"#],
    );
    let found = issues::<Item>(r#"{"unit":"kg"} {"sku":"K2","qty":0}"#);
    assert_eq!(listed(&found), ["qty out_of_range"]);
}

#[test]
fn a_single_unknown_key_is_unwrapped() {
    assert_mended::<Item>(
        &item(),
        &[r#"{"result":@}"#, "```json\n{properties:@,}\n```"],
    );
    assert_mended::<Vec<Item>>(&json!([item()]), &[r#"{"items":[@]}"#]);
    assert_mended::<Vec<Item>>(&json!([]), &[r#"{"items":[]}"#]);
    assert_mended::<Amount>(&json!({"total": 2.0}), &[r#"{"data":"{\"total\":2}"}"#]);
    assert_mended::<Status>(&json!("stopped"), &[r#"{"status":"stopped"}"#]);
    assert_mended::<u8>(&json!(7), &[r#"{"answer":7}"#]);

    let found = issues::<Item>(r#"{"item":{"sku":"K2","qty":0}}"#);
    assert_eq!(listed(&found), ["qty out_of_range"]);
}

#[test]
fn nothing_else_is_unwrapped() {
    issues::<Item>(&with_item(r#"{"a":@,"b":1}"#));
    issues::<Item>(&with_item(r#"{"a":{"b":@}}"#));
    issues::<Item>(&with_item("[@]"));
    issues::<Vec<Item>>(&with_item("@"));
    issues::<Order>(r#"{"Lines":{"lines":[],"memo":""}}"#);
    issues::<Tree>(r#"{"kids":{"name":"leaf"}}"#);
    issues::<Filter>(r#"{"error":{}}"#);
    issues::<String>(r#"{"error":"no such order"}"#);
    issues::<Vec<String>>(r#"{"error":["no such order"]}"#);
    issues::<Vec<Item>>(r#"{"error":[]}"#);
    let strict = ReadOptions::new().strict();
    assert!(Item::from_reply_with(&with_item(r#"{"item":@}"#), &strict).is_err());

    let map = with_item(r#"{"first":@}"#);
    assert_eq!(
        value::<BTreeMap<String, Item>>(&map),
        json!({"first": item()})
    );
    assert_eq!(value::<Value>(&map), json!({"first": item()}));
}

/// Its fields are also keywords of JSON Schema.
#[derive(Debug, Extractable, Serialize)]
struct Page {
    r#type: String,
    title: Option<String>,
}

#[test]
fn a_schema_sent_back_is_refused() {
    let schema = Schema::of::<Page>().json_schema().to_string();
    let bare = r#"{"type":"object","title":"Page","properties":{}}"#;
    assert_refused::<Page>(
        "type_mismatch",
        &[&schema, bare, &format!("```\n{schema}\n```")],
    );

    let both = format!("For {schema} I get {{\"type\":\"memo\"}}");
    assert_eq!(value::<Page>(&both), json!({"type": "memo", "title": null}));
}

#[test]
fn a_schema_is_data_to_a_type_that_asks_for_one() {
    #[derive(Extractable)]
    struct Tool {
        r#type: String,
        properties: BTreeMap<String, Value>,
    }
    let tool = parsed::<Tool>(r#"{"type":"object","properties":{"a":{"type":"string"}}}"#).value;
    assert_eq!((tool.r#type.as_str(), tool.properties.len()), ("object", 1));
}
