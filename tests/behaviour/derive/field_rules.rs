//! `when`, `unique = key`, `grounded` on a type, and the formats of codes.

use repair_core::{Cited, Extractable, ReadOptions, Schema};
use serde_json::json;

use crate::derive::{NONE, both, both_with, complaint};

#[test]
fn rules_under_when_hold_only_then() {
    #[derive(Debug, Extractable)]
    struct Code(String);

    #[derive(Debug, Extractable)]
    #[serde(rename_all = "camelCase")]
    struct Party {
        #[extract(length = 4.., when(country == "DE", regex = "^DE[0-9]{9}$"))]
        vat_id: Option<Code>,
        #[extract(each(when(country == "DE", length = 5)), when(country == "US", length = ..=1))]
        zips: Vec<String>,
        #[extract(when(country == "DE", when(len(zips) > 1, range = 2..)))]
        sites: Cited<u8>,
        country: Option<String>,
    }
    let party = |country: Option<&str>, vat_id: &str| {
        let sites = json!({"quote": "one site", "value": 1});
        json!({"vatId": vat_id, "zips": ["10115", "750"], "sites": sites, "country": country})
    };
    assert_eq!(both::<Party>(&party(Some("FR"), "FR40")), NONE);
    assert_eq!(both::<Party>(&party(None, "FR40")), NONE);
    assert_eq!(
        both::<Party>(&party(Some("US"), "US")),
        ["vatId length", "zips length"]
    );
    assert_eq!(
        both::<Party>(&party(Some("DE"), "FR40")),
        [
            "vatId regex_failed",
            "zips.1 length",
            "sites.value out_of_range"
        ]
    );
    assert_eq!(
        complaint::<Party>(&party(Some("US"), "US12").to_string()),
        r#"must have at most 1 item, not 2 when country == "US""#
    );
    let prompt = Schema::of::<Party>().prompt();
    assert!(
        prompt.contains(r#"(if country == "DE": matches /^DE[0-9]{9}$/)"#),
        "{prompt}"
    );
}

#[test]
fn no_two_rows_share_their_key() {
    #[derive(Debug, Extractable)]
    struct Article {
        #[serde(rename = "SKU")]
        sku: Option<String>,
    }

    #[derive(Debug, Extractable)]
    struct Line {
        #[serde(flatten)]
        article: Article,
        qty: u8,
    }

    #[derive(Debug, Extractable)]
    struct Order {
        #[extract(unique = article.sku)]
        lines: Option<Vec<Line>>,
    }
    let order = |skus: &[Option<&str>]| {
        let lines = skus
            .iter()
            .zip(1..)
            .map(|(sku, qty)| json!({"SKU": sku, "qty": qty}));
        json!({"lines": lines.collect::<Vec<_>>()})
    };
    assert_eq!(
        both::<Order>(&order(&[Some("A"), None, Some("B"), None])),
        NONE
    );
    let twice = order(&[Some("A"), Some("B"), Some("A")]);
    assert_eq!(both::<Order>(&twice), ["lines not_unique"]);
    assert_eq!(
        complaint::<Order>(&twice.to_string()),
        "must not have two items with the same SKU, as 0 and 2 do"
    );
    assert!(
        Schema::of::<Order>()
            .prompt()
            .contains("no two with the same SKU")
    );
}

#[test]
fn grounded_on_a_type_reaches_each_field_that_it_fits() {
    #[derive(Debug, Extractable)]
    struct Credit(#[extract(grounded(abs))] f64);

    #[derive(Debug, Extractable)]
    #[extract(grounded)]
    struct Receipt {
        #[extract(length = 1..)]
        shop: String,
        amounts: Vec<f64>,
        tip: Option<f64>,
        credit: Credit,
        #[extract(grounded = false)]
        summary: String,
        kind: Cited<String>,
        paid: bool,
        #[extract(computed = sum(amounts))]
        total: f64,
    }
    let options = ReadOptions::new().source("Oak Cafe\nTea 4.00\nCake 5.50\nVoucher 2.00");
    let mut receipt = json!({
        "shop": "Oak Cafe", "amounts": [4, 5.5], "tip": null, "credit": -2, "summary": "a snack",
        "kind": {"quote": "Cafe", "value": "food"}, "paid": true,
    });
    assert_eq!(both_with::<Receipt>(&receipt, &options), NONE);
    receipt["shop"] = "Elm Bar".into();
    receipt["amounts"][1] = 7.into();
    receipt["tip"] = 1.into();
    assert_eq!(
        both_with::<Receipt>(&receipt, &options),
        ["shop ungrounded", "amounts.1 ungrounded", "tip ungrounded"]
    );
}

#[test]
fn codes_are_held_to_their_standards() {
    #[derive(Debug, Extractable)]
    struct Trade {
        #[extract(format = "isin", example = "DE0007164600")]
        isin: String,
        #[extract(format = "currency")]
        currency: String,
        #[extract(format = "country")]
        country: String,
    }
    let trade = |[isin, currency, country]: [&str; 3]| json!({"isin": isin, "currency": currency, "country": country});
    for right in [
        ["US0378331005", "USD", "US"],
        ["AU0000XVGZA3", "ZWG", "ZW"],
        ["GB00B03MLX29", "AED", "AD"],
    ] {
        assert_eq!(both::<Trade>(&trade(right)), NONE);
    }
    for wrong in [
        ["US0378331006", "EUX", "UK"],
        ["AU0000VXGZA4", "eur", "de"],
        ["US037833100", "EU", "DEU"],
    ] {
        assert_eq!(
            both::<Trade>(&trade(wrong)),
            ["isin format", "currency format", "country format"]
        );
    }
}
