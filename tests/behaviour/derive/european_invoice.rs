//! The example of a European invoice, on its sample.

#[path = "../../../examples/src/european_invoice.rs"]
mod example;

use example::EuropeanInvoice;
use repair_core::{Extractable, ReadOptions, Schema};
use serde_json::{Value, json};

const SAMPLE: &str = include_str!("../../../examples/samples/european_invoice.txt");

fn record() -> Value {
    json!({
        "number": "R-2026-0417", "issued": "2026-04-14", "currency": "EUR",
        "seller": {"name": "Lindenhof Bürobedarf GmbH", "country": "DE", "vat_id": "DE811234567",
                   "iban": "DE89 3704 0044 0532 0130 00"},
        "lines": [
            {"description": "Desk lamp", "quantity": 3, "price": 42.5, "discount": 4.25, "vat_rate": 19, "amount": 114.75},
            {"description": "Envelopes", "quantity": 1500, "price": 3.7, "price_per": 100, "vat_rate": 19, "amount": 55.5},
            {"description": "Coffee, 1 kg", "quantity": 7, "price": 12.35, "vat_rate": 7, "amount": 86.45},
        ],
        "allowances": [{"reason": "Loyalty discount", "vat_rate": 19, "amount": -5.75}],
        "charges": [{"reason": "Shipping", "vat_rate": 19, "amount": 6}],
        // 19% of 170.50 is 32.395, and a half is rounded up.
        "taxes": [{"rate": 19, "basis": 170.5, "amount": 32.4}, {"rate": 7, "basis": 86.45, "amount": 6.05}],
        "net": 256.95, "tax": 38.45, "gross": 295.4, "prepaid": 100, "due": 195.4,
    })
}

#[test]
fn the_right_record_is_valid_with_no_code_left_behind() {
    let options = ReadOptions::new().source(SAMPLE);
    let parsed = EuropeanInvoice::from_reply_with(&record().to_string(), &options).unwrap();
    assert_eq!(parsed.value.lines.len(), 3);
    assert!(Schema::of::<EuropeanInvoice>().left_behind().is_empty());
}

#[test]
fn one_changed_value_is_reported_where_it_shows() {
    let changes = json!([
        ["/lines/0/quantity", 2, ["lines.0.amount"]],
        ["/lines/0/discount", null, ["lines.0.amount"]],
        ["/lines/1/price_per", null, ["lines.1.amount"]],
        ["/lines/2/amount", 86.46, ["net", "taxes.1.basis"]],
        [
            "/lines/2/amount",
            68.45,
            ["lines.2.amount", "net", "taxes.1.basis"]
        ],
        ["/lines/2/vat_rate", 19, ["taxes.0.basis", "taxes.1.basis"]],
        ["/allowances/0/amount", 7.55, ["net", "taxes.0.basis"]],
        ["/charges", [], ["net", "taxes.0.basis"]],
        ["/taxes/0/amount", 32.39, ["tax", "taxes.0.amount"]],
        ["/gross", 295.04, ["due", "gross"]],
        ["/prepaid", null, ["due"]],
        ["/currency", "EUO", ["currency"]],
        ["/seller/country", "AT", ["seller.vat_id"]],
        [
            "/seller/iban",
            "DE89 3704 0044 0532 0130 01",
            ["seller.iban"]
        ],
    ]);
    let changes: Vec<(String, Value, Vec<String>)> = serde_json::from_value(changes).unwrap();
    for (pointer, value, expected) in changes {
        let mut misread = record();
        *misread.pointer_mut(&pointer).unwrap() = value;
        let issues = EuropeanInvoice::from_reply(&misread.to_string()).unwrap_err();
        let mut paths: Vec<_> = issues.iter().map(|it| it.path().to_string()).collect();
        paths.sort();
        assert_eq!(paths, expected, "{pointer}: {issues}");
    }
}
