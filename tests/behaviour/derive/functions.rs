//! The functions of a check, `if`, `matches!` and computed tolerances.

use std::time::{Duration, UNIX_EPOCH};

use jiff::civil::Date;
use repair_core::{Extractable, ReadOptions};
use rust_decimal::Decimal;
use serde_json::json;

use crate::derive::{NONE, both, complaint};

#[test]
fn rounding_is_decimal_with_halves_away_from_zero() {
    #[derive(Debug, Extractable)]
    #[extract(check(tax == round(net * rate / 100, 2)))]
    struct Taxed<T> {
        net: T,
        rate: u8,
        tax: T,
    }
    for (net, right, wrong) in [
        (10.05, 1.01, 1.0),
        (-10.05, -1.01, -1.0),
        (26.75, 2.68, 2.67),
        (10.04, 1.0, 1.01),
        (10.049_999, 1.0, 1.01),
        (0.04, 0.0, 0.01),
    ] {
        let [right, wrong] = [right, wrong].map(|tax| json!({"net": net, "rate": 10, "tax": tax}));
        assert_eq!(both::<Taxed<f64>>(&right), NONE, "{net}");
        assert_eq!(both::<Taxed<Decimal>>(&right), NONE, "{net}");
        assert_eq!(both::<Taxed<f64>>(&wrong), ["tax cross_field"], "{net}");
        assert_eq!(both::<Taxed<Decimal>>(&wrong), ["tax cross_field"], "{net}");
    }
}

#[test]
fn a_value_may_depend_on_a_condition() {
    #[derive(Debug, Extractable)]
    #[extract(check(due == if credit { -abs(net) } else if net > 100 { max(net - 5, 100) } else { net }))]
    struct Note {
        credit: Option<bool>,
        net: f64,
        due: f64,
    }
    let note = |credit: Option<bool>, net: i32, due: i32| json!({"credit": credit, "net": net, "due": due});
    for (credit, net, due) in [
        (Some(true), 40, -40),
        (None, 40, 40),
        (None, 102, 100),
        (Some(false), 200, 195),
    ] {
        assert_eq!(both::<Note>(&note(credit, net, due)), NONE);
        assert_eq!(
            both::<Note>(&note(credit, net, due + 1)),
            ["due cross_field"]
        );
    }
}

#[test]
fn a_pattern_matches_a_variant_whatever_it_holds() {
    #[derive(Debug, Extractable)]
    #[serde(tag = "by", rename_all = "kebab-case")]
    enum Pay {
        CreditCard { last_digits: String },
        Voucher { code: String },
        Cash,
    }

    #[derive(Debug, Extractable)]
    #[extract(check(fee == 0, unless = matches!(pay, Pay::CreditCard { .. } | Pay::Voucher { .. })))]
    #[extract(check(starts_with(vat_id, country), when = !matches!(country, "GR" | "CH")))]
    struct Sale {
        pay: Pay,
        fee: f64,
        country: String,
        vat_id: String,
    }
    let sale = |pay, country| json!({"pay": pay, "fee": 1, "country": country, "vat_id": "EL1"});
    let card = || json!({"by": "credit-card", "last_digits": "1"});
    assert_eq!(both::<Sale>(&sale(card(), "GR")), NONE);
    assert_eq!(both::<Sale>(&sale(card(), "EL")), NONE);
    assert_eq!(
        both::<Sale>(&sale(json!({"by": "cash"}), "DE")),
        ["fee cross_field", "vat_id cross_field"]
    );
}

#[test]
fn a_tolerance_may_be_any_expression() {
    const CENT: f64 = 0.01;

    #[derive(Debug, Extractable)]
    #[extract(check(gross == shares * price, tolerance = shares * 0.005))]
    #[extract(check(price == 12.4, tolerance = CENT / 2.0))]
    struct Trade {
        shares: f64,
        price: f64,
        gross: f64,
    }
    let trade = |shares: f64, gross: f64| json!({"shares": shares, "price": 12.4, "gross": gross});
    assert_eq!(both::<Trade>(&trade(100.0, 1240.5)), NONE);
    assert_eq!(both::<Trade>(&trade(-100.0, -1240.5)), NONE);
    assert_eq!(both::<Trade>(&trade(100.0, 1240.51)), ["gross cross_field"]);
    assert!(
        complaint::<Trade>(&trade(100.0, 1.0).to_string()).ends_with("tolerance comes to 0.50")
    );
}

#[test]
fn today_is_the_day_of_a_clock_that_can_be_set() {
    #[derive(Debug, Extractable)]
    #[extract(check(issued <= today()))]
    struct Note {
        issued: Date,
    }
    assert_eq!(both::<Note>(&json!({"issued": "2020-05-01"})), NONE);
    assert_eq!(
        both::<Note>(&json!({"issued": "2706-06-20"})),
        ["issued cross_field"]
    );

    let first_of_may = UNIX_EPOCH + Duration::from_hours(441_192);
    let at = |time| ReadOptions::new().now(time);
    let reply = r#"{"issued": "2020-05-01"}"#;
    assert!(Note::from_reply_with(reply, &at(first_of_may)).is_ok());
    let issues =
        Note::from_reply_with(reply, &at(first_of_may - Duration::from_secs(1))).unwrap_err();
    assert!(
        issues
            .to_string()
            .contains("today() is 2020-04-30 but issued is 2020-05-01"),
        "{issues}"
    );
}
