//! `format = "iban"`.

use repair_core::{Extractable, Schema};
use serde_json::json;

use crate::derive::{NONE, faults};

#[derive(Debug, Extractable)]
#[extract(format = "iban", example = "NL91 ABNA 0417 1643 00")]
struct Account(String);

fn faults_of(iban: &str) -> Vec<String> {
    faults::<Account>(&json!(iban).to_string())
}

#[test]
fn an_iban_is_taken_as_it_is_printed() {
    for iban in [
        "DE89370400440532013000",
        "DE89 3704 0044 0532 0130 00",
        "DE 89 37040044 0532013000",
        "GB82 WEST 1234 5698 7654 32",
        "FR14\u{a0}2004\u{a0}1010\u{202f}0505 0001 3M02 606",
        "NO9386011117947",
        "MT84MALT011000012345MTLCAST001S",
    ] {
        assert_eq!(
            Account::from_reply(&json!(iban).to_string())
                .unwrap()
                .value
                .0,
            iban
        );
    }
}

#[test]
fn every_wrong_digit_and_every_swap_is_refused() {
    let iban = *b"DE89370400440532013000";
    let mut wrong = Vec::new();
    for at in 2..iban.len() {
        for digit in b'0'..=b'9' {
            let mut changed = iban;
            changed[at] = digit;
            wrong.push(changed);
        }
        let mut swapped = iban;
        swapped.swap(at - 1, at);
        wrong.push(swapped);
    }
    for wrong in wrong.iter().filter(|wrong| **wrong != iban) {
        assert_eq!(faults_of(str::from_utf8(wrong).unwrap()), ["root format"]);
    }
}

#[test]
fn what_only_looks_like_an_iban_is_refused() {
    // DE99 leaves the same remainder as this, but check digits end at 98.
    assert_eq!(faults_of("DE02120300000000202051"), NONE);
    for text in [
        "",
        "DE89",
        "de89370400440532013000",
        "IBAN DE89370400440532013000",
        "DE89-3704-0044-0532-0130-00",
        "DE89370400440532013000 ",
        "DE99120300000000202051",
    ] {
        assert_eq!(faults_of(text), ["root format"], "{text}");
    }
}

#[test]
fn json_schema_gets_a_pattern_and_no_format_that_it_does_not_know() {
    let schema = serde_json::to_value(Schema::of::<Account>().json_schema()).unwrap();
    assert!(schema["pattern"].is_string() && schema.get("format").is_none());
    assert!(Schema::of::<Account>().prompt().contains("IBAN"));
}
