//! The README's first example, whose types are in `readme/invoice.rs` word for word.

use repair_core::{Repair, Step};

include!("readme/invoice.rs");

#[track_caller]
fn assert_shown(language: &str, block: &str) {
    let readme = include_str!("../../../README.md").replace('\r', "");
    let block = format!("```{language}\n{}\n```", block.replace('\r', "").trim());
    assert!(readme.contains(&block), "the README lacks\n{block}");
}

#[test]
fn the_readme_shows_these_types_and_the_feedback_that_a_model_gets() {
    assert_shown("rust", include_str!("readme/invoice.rs"));

    let document = "Invoice INV-2041\n2 desks 1,000.00\n1 chair 240.00\nTotal 1,240.00";
    let reply = r#"{"invoice_number": "2041", "total": 1240, "conflict_detected": false,
        "line_items": [{"quantity": 0, "amount": 1000}, {"quantity": 1, "amount": 420}]}"#;
    let Step::Ask(repair) = Repair::<Invoice>::new(document).reply(reply) else {
        panic!("no repair was asked for")
    };
    assert_shown("text", &repair.request().turns[2].text());
}
