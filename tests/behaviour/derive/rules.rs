use std::collections::{BTreeMap, BTreeSet};

use repair_core::{Class, Code, DateOrder, Extractable, ReadOptions};
use rust_decimal::Decimal;

use crate::derive::{NONE, complaint, faults, issues, listed};

/// Declares a newtype with the rules, and expects each reply to pass or to fail with the code.
macro_rules! rule {
    ($name:ident: ($($rule:tt)*) $ty:ty, pass [$($good:expr),*], $code:literal [$($bad:expr),*]) => {
        #[test]
        fn $name() {
            #[derive(Debug, Extractable)]
            struct Subject {
                #[extract($($rule)*)]
                value: $ty,
            }
            $(
                let parsed = Subject::from_reply(&format!(r#"{{"value": {}}}"#, $good));
                assert_eq!(parsed.map(|parsed| parsed.value.check_rules()), Ok(Ok(())), "{}", $good);
            )*
            $(assert_eq!(faults::<Subject>(&format!(r#"{{"value": {}}}"#, $bad)), [$code], "{}", $bad);)*
        }
    };
}

const LIMIT: u16 = 500;
const HALF: f32 = 0.5;
const CENT: Decimal = Decimal::from_parts(1, 0, 0, false, 2);

rule!(closed_range: (range = 1..=10) u8, pass [1, 10], "value out_of_range" [0, 11, 256, -1, "1e40"]);
rule!(half_open_range: (range = -5..5) i64, pass [-5, 4], "value out_of_range" [-6, 5]);
rule!(range_up_to_the_end_of_the_type: (range = 1..256) u8, pass [255], "value out_of_range" [0, 256]);
rule!(range_of_constants: (range = ..=LIMIT * 2) u64, pass [1000], "value out_of_range" [1001]);
rule!(range_of_literal_arithmetic: (range = ..1 << 40) u64, pass ["1099511627775"], "value out_of_range" ["1099511627776"]);
rule!(integer_range_on_a_float: (range = 0..=1) f64, pass [0, 0.5, 1], "value out_of_range" [-0.001, "1.0000001"]);
rule!(bound_is_met_at_the_precision_of_f32: (range = 0.1..=HALF) f32, pass [0.1, 0.5], "value out_of_range" [0.09, 0.51]);
rule!(range_on_a_decimal_is_exact: (range = CENT..=0.3) Decimal, pass [0.01, "0.300"], "value out_of_range" [0.009, "0.30000000000000000001"]);
rule!(range_keeps_128_bits: (range = ..u128::MAX) u128, pass [u128::MAX - 1], "value out_of_range" [u128::MAX]);
rule!(positive: (positive) Option<f64>, pass ["1e-9", "null"], "value out_of_range" [0, "-0.0", -2]);
rule!(multiple_of_an_integer: (multiple_of = 5) i32, pass [0, -15], "value out_of_range" [7]);
rule!(multiple_of_a_cent: (multiple_of = 0.01) f64, pass [19.99, 0.07, "98765432.11"], "value out_of_range" [0.005, "98765432.111"]);
rule!(length_of_a_string: (length = 2..4) String, pass [r#""żó""#, r#""abc""#], "value length" [r#""a""#, r#""abcd""#]);
rule!(exact_length: (length = 2) Vec<u8>, pass ["[1, 2]"], "value length" ["[]", "[1, 2, 3]"]);
rule!(length_of_a_map: (length = 1..) BTreeMap<String, u8>, pass [r#"{"a": 1}"#], "value length" ["{}"]);
rule!(regex_is_unanchored: (regex = "[A-Z]{2}") Box<String>, pass [r#""xxABxx""#], "value regex_failed" [r#""A-B""#]);
rule!(regex_classes_are_ascii: (regex = r"^\d[\w-]\b") String, pass [r#""1aé""#], "value regex_failed" [r#""٣a""#, r#""1é""#]);
rule!(regex_end_is_the_end: (regex = r"^\d$") String, pass [r#""1""#], "value regex_failed" [r#""1\n""#]);
rule!(email: (format = "email") String, pass [r#""a.b+c@example.com""#], "value format" [r#""a@""#, r#""a b@example.com""#, r#""a..b@example.com""#]);
rule!(uri: (format = "uri") String, pass [r#""https://example.com/a%20b?q=1""#], "value format" [r#""example.com""#, r#""http://a b""#]);
rule!(uuid: (format = "uuid") String, pass [r#""123e4567-e89b-12d3-a456-426614174000""#], "value format" [r#""123e4567""#]);
rule!(date: (format = "date") String, pass [r#""2024-02-29""#, r#""27/06/2018""#], "value format" [r#""2023-02-29""#, r#""03/04/2018""#, r#""soon""#]);
rule!(time: (format = "time") String, pass [r#""23:59:59""#, r#""08:00:00Z""#, r#""8:01 PM""#], "value format" [r#""24:00:01""#]);
rule!(date_time: (format = "date-time") String, pass [r#""2024-01-31T09:30:00+01:00""#, r#""2024-01-31T09:30:00""#], "value format" [r#""2024-01-31T09:30:00+01""#, r#""2024-01-31""#]);
rule!(one_of_strings: (one_of("kg", "lb")) String, pass [r#""lb""#], "value enum_violation" [r#""g""#]);
rule!(one_of_numbers: (one_of(7, 19.5, LIMIT)) f64, pass ["7.0", 19.5, 500], "value enum_violation" [8]);
rule!(unique_numbers: (unique) Vec<Decimal>, pass ["[1, 10]"], "value not_unique" ["[1, 2, 1.00]"]);
rule!(unique_maps: (unique) Vec<BTreeMap<String, u8>>, pass [r#"[{"a": 1}, {"a": 2}]"#], "value not_unique" [r#"[{"a": 1, "b": 2}, {"b": 2, "a": 1}]"#]);
rule!(a_set_drops_no_repeat: (length = 1..) BTreeSet<u8>, pass ["[2, 1]"], "value not_unique" ["[1, 1]"]);
rule!(each_element: (each(range = 1..)) Option<Vec<Option<u8>>>, pass ["[1, null]", "null"], "value.1 out_of_range" ["[1, 0]"]);
rule!(each_of_each: (each(each(positive))) Vec<[i8; 2]>, pass ["[[1, 2]]"], "value.0.1 out_of_range" ["[[1, 0]]"]);
rule!(each_value_of_a_map: (each(length = 1..)) BTreeMap<String, String>, pass [r#"{"": "x"}"#], "value.k length" [r#"{"k": ""}"#]);

#[derive(Debug, Extractable)]
#[extract(length = 3, regex = "^[A-Z]+$", hint = "Use the IATA code.")]
struct Airport(String);

#[derive(Debug, Extractable)]
struct Trip {
    #[extract(regex = "^[^X]")]
    from: Airport,
    #[extract(length = 2.., unique)]
    stops: Option<Vec<Airport>>,
}

#[test]
fn rules_of_a_newtype_a_field_and_a_list_all_report_in_one_pass() {
    let found = faults::<Trip>(r#"{"from": "Xy", "stops": [7]}"#);
    assert_eq!(
        found,
        [
            "from regex_failed",
            "from length",
            "from regex_failed",
            "stops.0 type_mismatch",
            "stops length"
        ]
    );
}

#[test]
fn a_hint_joins_the_feedback_of_its_field() {
    let feedback = issues::<Trip>(r#"{"from": "Oslo"}"#).feedback();
    assert!(feedback.contains("Use the IATA code."), "{feedback}");
}

#[test]
fn check_rules_finds_what_reading_finds() {
    let trip = Trip {
        from: Airport("Xy".into()),
        stops: Some(vec![Airport("OSL".into()), Airport("OSL".into())]),
    };
    let found = listed(&trip.check_rules().unwrap_err());
    assert_eq!(
        found,
        faults::<Trip>(r#"{"from": "Xy", "stops": ["OSL", "OSL"]}"#)
    );
    assert_eq!(found.len(), 4);
}

#[test]
fn nan_built_in_code_is_in_no_range() {
    #[derive(Extractable)]
    struct Share(#[extract(range = 0..=1)] f64);
    assert_eq!(
        listed(&Share(f64::NAN).check_rules().unwrap_err()),
        ["root out_of_range"]
    );
}

#[test]
fn a_number_beyond_its_type_is_told_the_declared_range() {
    #[derive(Extractable)]
    struct Stars(#[extract(range = 1..=5)] u8);
    assert_eq!(complaint::<Stars>("300"), complaint::<Stars>("6"));
}

#[test]
fn a_default_must_keep_the_rules_too() {
    #[derive(Debug, Extractable)]
    struct Review {
        #[serde(default)]
        #[extract(range = 1..=5)]
        stars: u8,
    }
    assert_eq!(faults::<Review>("{}"), ["stars out_of_range"]);
    assert_eq!(faults::<Review>(r#"{"stars": null}"#), ["stars absent"]);
}

#[derive(Debug, Extractable)]
struct Receipt {
    #[extract(grounded)]
    shop: String,
    #[extract(grounded, format = "date")]
    day: String,
    #[extract(grounded)]
    prices: Vec<f64>,
    #[extract(conflict)]
    disputed: bool,
}

const RECEIPT: &str =
    r#"{"shop": "Corner Cafe", "day": "03/04/2025", "prices": [4.5, 1200], "disputed": false}"#;

#[test]
fn grounded_values_give_their_spans() {
    let source = "CORNER CAFE\n3 Apr 2025\ntea 4.50\nurn 1,200.00";
    let options = ReadOptions::new()
        .source(source)
        .date_order(DateOrder::DayFirst);
    let parsed = Receipt::from_reply_with(RECEIPT, &options).unwrap();
    let spelled: Vec<_> = parsed
        .evidence
        .iter()
        .map(|found| &source[found.span().unwrap()])
        .collect();
    assert_eq!(spelled, ["CORNER CAFE", "3 Apr 2025", "4.50", "1,200.00"]);
    assert_eq!(parsed.value.day, "2025-04-03");

    let found = Receipt::from_reply_with(
        RECEIPT,
        &options.source("Corner Cafeteria, 4 Mar 2025, 4.50"),
    )
    .unwrap_err();
    assert_eq!(
        listed(&found),
        ["shop ungrounded", "day ungrounded", "prices.1 ungrounded"]
    );
}

#[test]
fn without_a_source_grounded_values_are_unverified() {
    let parsed =
        Receipt::from_reply_with(RECEIPT, &ReadOptions::new().date_order(DateOrder::DayFirst))
            .unwrap();
    assert_eq!(
        parsed
            .evidence
            .iter()
            .filter(|found| !found.is_verified())
            .count(),
        4
    );
}

#[test]
fn a_raised_conflict_flag_is_not_for_the_model_to_fix() {
    let reply = r#"{"shop": "a", "day": "2025-04-03", "prices": [], "disputed": true}"#;
    let found: Vec<_> = issues::<Receipt>(reply)
        .iter()
        .map(|issue| (issue.code(), issue.class()))
        .collect();
    assert_eq!(found, [(Code::Conflict, Class::AbsentFromSource)]);
    assert_eq!(faults::<Receipt>(&reply.replace("true", "false")), NONE);
}

#[test]
fn a_lists_rules_see_its_unread_elements_in_their_places() {
    #[derive(Debug, Extractable)]
    #[extract(unique, length = 5)]
    struct Codes(Vec<u8>);

    let issues = crate::derive::issues::<Codes>(r#"["a", 1, "b", 2, 1]"#);
    assert_eq!(
        crate::derive::listed(&issues),
        ["0 type_mismatch", "2 type_mismatch", "root not_unique"]
    );
    assert!(issues.to_string().contains("as item 4 does"), "{issues}");
}
