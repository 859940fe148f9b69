//! A document that holds two records does not pass as the first of them.

use std::fmt::Display;

use repair_core::Extractable;
use serde_json::{Value, json};

use crate::repair_loop::run;

#[derive(Debug, Extractable)]
struct Invoice {
    #[extract(grounded)]
    seller: String,
    #[extract(grounded)]
    number: String,
    #[extract(grounded)]
    total: f64,
}

fn invoice(number: &str, total: u32) -> Value {
    json!({"seller": "Oak Ltd", "number": number, "total": total})
}

#[track_caller]
fn assert_escalated(document: &str, reply: impl Display) {
    let run = run::<Invoice>(document, [reply.to_string()]);
    run.assert_ends("source_conflict", 1);
    let case = run.outcome.case().unwrap();
    assert!(case.reason.contains("extract_all"), "{case}");
    assert!(case.value.is_some());
}

#[test]
fn a_reply_with_both_records_is_escalated_and_not_cut_down_to_one() {
    let document = "Oak Ltd bills 120.00 in A-17, and in A-18 another 75.00.";
    let (first, second) = (invoice("A-17", 120), invoice("A-18", 75));
    assert_escalated(document, json!([first, second]));
    assert_escalated(document, json!({"invoices": [first, second]}));
    assert_escalated(document, format!("{first}\n{second}"));
}

#[test]
fn a_draft_or_an_invented_second_record_is_repaired() {
    let document = "Oak Ltd\nInvoice A-17\nNet 100.00\nTotal 120.00";
    let right = invoice("A-17", 120);
    for other in [invoice("A-17", 100), invoice("A-18", 75)] {
        let replies = [format!("{other}\n{right}"), right.to_string()];
        run::<Invoice>(document, replies).assert_ends("valid", 2);
    }
}

#[test]
fn labels_that_come_again_with_other_values_show_a_second_record() {
    for layout in [
        "Seller: Oak Ltd\nInvoice no. NUMBER\nDesk  1\nTotal EUR TOTAL\n\x0c",
        "Oak Ltd\nRechnung\nNUMBER\nSumme\nTOTAL\n\n",
    ] {
        let page = |number, total| layout.replace("NUMBER", number).replace("TOTAL", total);
        let document = page("A-17", "120.00") + &page("A-18", "75.00");
        assert_escalated(&document, invoice("A-17", 120));
        assert_escalated(&document, invoice("A-18", 75));
    }
}

#[test]
fn one_record_may_repeat_its_labels() {
    for document in [
        // A copy, a total on each page, and a mention of an earlier invoice.
        "Oak Ltd\nInvoice A-17\nTotal 120.00\n\x0cOak Ltd\nInvoice A-17\nTotal 120.00",
        "Oak Ltd\nInvoice A-17\nTotal 45.00\n\x0cInvoice A-17\nTotal 120.00",
        "Oak Ltd\nInvoice A-17\nTotal 120.00\nStill open:\nInvoice A-11",
    ] {
        run::<Invoice>(document, [invoice("A-17", 120).to_string()]).assert_ends("valid", 1);
    }
}
