//! `computed` fields.

use jiff::civil::{Date, date};
use repair_core::{Dialect, Extractable, MendKind, ReadOptions, Schema};
use rust_decimal::Decimal;
use serde_json::json;

use crate::derive::{NONE, both, complaint, issues, listed};

#[derive(Debug, Extractable)]
struct Line {
    #[extract(computed = qty * price)]
    extension: Decimal,
    qty: u32,
    price: Decimal,
}

#[derive(Debug, Extractable)]
#[extract(check(printed == payable))]
struct Bill {
    #[extract(computed = subtotal + round(subtotal * 0.1, 2))]
    payable: f64,
    lines: Vec<Line>,
    #[extract(computed = sum(lines.extension))]
    subtotal: f64,
    printed: f64,
}

const BILL: &str =
    r#"{"lines": [{"qty": 3, "price": 1.10}, {"qty": 1, "price": 0.75}], "printed": 4.46}"#;

#[test]
fn fields_are_worked_out_in_the_order_of_their_needs() {
    let parsed = Bill::from_reply_with(BILL, &ReadOptions::new().strict()).unwrap();
    assert_eq!(parsed.value.lines[0].extension.to_string(), "3.30");
    assert_eq!((parsed.value.subtotal, parsed.value.payable), (4.05, 4.46));
    assert_eq!(parsed.mends, []);

    let record = Schema::of::<Bill>()
        .read(BILL, &ReadOptions::new())
        .unwrap()
        .value;
    assert_eq!(
        (&record["subtotal"], &record["payable"]),
        (&json!(4.05), &json!(4.46))
    );
}

#[test]
fn the_model_is_told_the_formula_and_never_the_field() {
    let schema = Schema::of::<Bill>();
    let wrong = [
        BILL.replace("4.46", "5"),
        r#"{"lines": [], "printed": 1}"#.to_owned(),
    ];
    let mut told = vec![schema.prompt(), schema.json_schema().to_string()];
    told.push(
        schema
            .strict(Dialect::OpenAi)
            .unwrap()
            .json_schema()
            .to_string(),
    );
    told.extend(wrong.map(|reply| issues::<Bill>(&reply).feedback()));
    for text in &told {
        for field in ["extension", "subtotal", "payable"] {
            assert!(!text.contains(field), "{text}");
        }
    }
    assert!(
        told[0].contains("printed == sum(lines.qty * lines.price) + round("),
        "{}",
        told[0]
    );
    assert!(
        told[3].contains("is 4.46 but printed is 5.00"),
        "{}",
        told[3]
    );
}

#[test]
fn what_a_reply_gives_for_the_field_is_passed_over() {
    let read = |extension: f64| {
        Line::from_reply(&json!({"qty": 2, "price": 4, "extension": extension}).to_string())
            .unwrap()
    };
    assert_eq!(read(8.0).mends, []);
    assert_eq!(read(9.0).value.extension, Decimal::from(8));
    assert_eq!(read(9.0).mends[0].kind(), MendKind::DroppedKey);
}

#[test]
fn dates_flags_names_and_options_can_be_computed() {
    #[derive(Debug, PartialEq, Extractable)]
    #[serde(rename_all = "snake_case")]
    enum Term {
        Short,
        Long,
    }

    #[derive(Debug, Extractable)]
    struct Terms {
        issued: Date,
        days: u8,
        fee: Option<f64>,
        #[extract(computed = issued + days)]
        due: Date,
        #[extract(computed = if is_long { Term::Long } else { Term::Short })]
        term: Term,
        #[extract(computed = days > 30)]
        is_long: bool,
        #[extract(computed = fee * 2)]
        double: Option<u8>,
    }
    let terms = Terms::from_reply(r#"{"issued": "2024-02-01", "days": 31}"#)
        .unwrap()
        .value;
    assert_eq!(
        (terms.due, terms.term, terms.double),
        (date(2024, 3, 3), Term::Long, None)
    );
    let terms = Terms::from_reply(r#"{"issued": "2024-02-01", "days": 1, "fee": 1.5}"#)
        .unwrap()
        .value;
    assert_eq!((terms.term, terms.double), (Term::Short, Some(3)));
}

#[test]
fn a_result_that_cannot_be_had_is_an_issue_at_a_field_that_the_model_gave() {
    #[derive(Debug, Extractable)]
    struct Split {
        total: u32,
        heads: Option<u32>,
        #[extract(computed = total / heads, range = ..=100)]
        each: u32,
    }
    let split =
        |total: serde_json::Value, heads: Option<u8>| json!({"total": total, "heads": heads});
    assert_eq!(both::<Split>(&split(10.into(), Some(2))), NONE);
    assert_eq!(
        both::<Split>(&split(10.into(), Some(0))),
        ["total cross_field"]
    );
    assert_eq!(both::<Split>(&split(10.into(), None)), ["heads absent"]);
    assert_eq!(
        both::<Split>(&split("?".into(), Some(2))),
        ["total type_mismatch"]
    );
    assert_eq!(
        both::<Split>(&split(999.into(), Some(1))),
        ["each needs_review"]
    );
    assert_eq!(
        both::<Split>(&split(10.into(), Some(4))),
        ["total cross_field"]
    );
    assert_eq!(
        complaint::<Split>(r#"{"total": 10, "heads": 4}"#),
        "total / heads is 2.50, but must be an integer"
    );
}

#[test]
fn a_recursive_type_sums_its_own_kind() {
    #[derive(Debug, Extractable)]
    #[extract(check(total <= 10))]
    struct Team {
        own: u32,
        teams: Vec<Self>,
        #[extract(computed = own + sum(teams.total))]
        total: u32,
    }
    let team =
        |own: u8| json!({"own": own, "teams": [{"own": 2, "teams": [{"own": 3, "teams": []}]}]});
    assert_eq!(
        Team::from_reply(&team(1).to_string()).unwrap().value.total,
        6
    );
    assert_eq!(both::<Team>(&team(6)), ["own cross_field"]);
}

#[test]
fn a_value_that_was_edited_in_code_may_be_out_of_date() {
    let mut line = Line::from_reply(r#"{"qty": 2, "price": 4}"#).unwrap().value;
    assert_eq!(line.check_rules(), Ok(()));
    line.qty = 3;
    assert_eq!(
        listed(&line.check_rules().unwrap_err()),
        ["extension cross_field"]
    );
}
