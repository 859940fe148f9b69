//! `unwrap_or` in a check.

use repair_core::{Extractable, Schema};

use crate::derive::{NONE, complaint, faults, listed};

const USUAL_QUANTITY: u32 = 1;

#[derive(Debug, Extractable)]
struct Line {
    tax: Option<f64>,
    quantity: Option<u32>,
}

#[test]
fn a_null_operand_no_longer_turns_the_check_off() {
    #[derive(Debug, Extractable)]
    #[extract(check(total == sum(amounts) + tax.unwrap_or(0) - discount.unwrap_or_default()))]
    struct Bill {
        amounts: Vec<f64>,
        tax: Option<f64>,
        discount: Option<f64>,
        total: f64,
    }
    let bill = |rest| format!(r#"{{"amounts": [10, 20], {rest}}}"#);
    assert_eq!(faults::<Bill>(&bill(r#""tax": null, "total": 30"#)), NONE);
    assert_eq!(
        faults::<Bill>(&bill(r#""tax": 3, "discount": 1, "total": 32"#)),
        NONE
    );
    assert_eq!(
        faults::<Bill>(&bill(r#""tax": 3, "total": 30"#)),
        ["total cross_field"]
    );
    assert_eq!(
        complaint::<Bill>(&bill(r#""tax": null, "total": 45"#)),
        "sum(amounts) + (tax ?? 0) - (discount ?? 0) is 30.00 but total is 45.00"
    );
    // A value that could not be read is not a null.
    assert_eq!(
        faults::<Bill>(&bill(r#""tax": "?", "total": 45"#)),
        ["tax type_mismatch"]
    );

    let built = Bill {
        amounts: vec![1.0],
        tax: None,
        discount: None,
        total: 2.0,
    };
    assert_eq!(
        listed(&built.check_rules().unwrap_err()),
        ["total cross_field"]
    );
}

#[test]
fn it_stands_for_a_null_anywhere_on_the_way() {
    #[derive(Debug, Extractable)]
    #[extract(check(tax == freight.tax.unwrap_or(0)), check(notes.len().unwrap_or(0) == count))]
    struct Order {
        freight: Option<Line>,
        tax: f64,
        notes: Option<Vec<String>>,
        count: u8,
    }
    for (freight, tax) in [("null", 0), (r#"{"tax": null}"#, 0), (r#"{"tax": 2}"#, 2)] {
        let order = |tax| format!(r#"{{"freight": {freight}, "tax": {tax}, "count": 0}}"#);
        assert_eq!(faults::<Order>(&order(tax)), NONE);
        assert_eq!(faults::<Order>(&order(tax + 1)), ["tax cross_field"]);
    }
    assert_eq!(
        faults::<Order>(r#"{"tax": 0, "count": 1}"#),
        ["notes cross_field"]
    );
}

#[test]
fn in_a_sum_it_stands_for_each_null_term() {
    #[derive(Debug, Extractable)]
    #[extract(
        check(tax == sum(lines.tax.unwrap_or(0))),
        check(again == sum(lines.tax).unwrap_or(0)),
        check(items == sum(lines.quantity.unwrap_or(USUAL_QUANTITY))),
    )]
    struct Order {
        lines: Vec<Line>,
        tax: f64,
        again: f64,
        items: u32,
    }
    let order = |tax, items| {
        let lines = r#"[{"tax": 1.5, "quantity": 3}, {"tax": null}, {"tax": 2}]"#;
        format!(r#"{{"lines": {lines}, "tax": {tax}, "again": {tax}, "items": {items}}}"#)
    };
    assert_eq!(faults::<Order>(&order(3.5, 5)), NONE);
    assert_eq!(
        faults::<Order>(&order(0.0, 3)),
        ["tax cross_field", "again cross_field", "items cross_field"]
    );
    let prompt = Schema::of::<Order>().prompt();
    assert!(
        prompt.contains("items == sum(lines.quantity ?? 1)"),
        "{prompt}"
    );
}

#[test]
fn it_takes_any_value_of_the_fields_type() {
    #[derive(Debug, Extractable)]
    enum State {
        Open,
        Paid,
    }
    #[derive(Debug, Extractable)]
    #[extract(
        check(due.unwrap_or(issued) - issued <= 30),
        check(sent.unwrap_or("2020-01-01") + 1 > issued, when = posted.unwrap_or(true)),
        check(state.unwrap_or(State::Open) == "Open", unless = posted.unwrap_or(true)),
    )]
    struct Letter {
        #[extract(format = "date")]
        issued: String,
        #[extract(format = "date")]
        due: Option<String>,
        #[extract(format = "date")]
        sent: Option<String>,
        posted: Option<bool>,
        state: Option<State>,
    }
    let letter = |rest| faults::<Letter>(&format!(r#"{{"issued": "2020-06-01", {rest}}}"#));
    assert_eq!(letter(r#""sent": "2020-06-01""#), NONE);
    assert_eq!(letter(r#""posted": false"#), NONE);
    assert_eq!(letter(r#""posted": null"#), ["sent cross_field"]);
    assert_eq!(
        letter(r#""posted": false, "due": "2020-08-01", "state": "Paid""#),
        ["due cross_field", "state cross_field"]
    );
}
