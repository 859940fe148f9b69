use std::collections::BTreeMap;

use jiff::civil::Date;
use repair_core::{Extractable, Schema};
use rust_decimal::Decimal;

use crate::derive::{NONE, complaint, faults, listed};

mod billing {
    use repair_core::Extractable;

    #[derive(Debug, Extractable)]
    #[serde(rename_all = "camelCase")]
    pub struct Line<T = f64> {
        net_amount: T,
    }
}

#[derive(Debug, Extractable)]
#[serde(rename_all = "camelCase")]
#[extract(check(grand_total == sum(line_items.net_amount)))]
struct Bill {
    line_items: Vec<billing::Line>,
    grand_total: f64,
    #[extract(length = 1..)]
    payer: Option<String>,
}

#[test]
fn a_wrong_total_is_told_with_both_values_in_wire_names() {
    let reply = r#"{"lineItems": [{"netAmount": 1000}, {"netAmount": 240}], "grandTotal": 1420}"#;
    assert_eq!(faults::<Bill>(reply), ["grandTotal cross_field"]);
    assert_eq!(
        complaint::<Bill>(reply),
        "lineItems.netAmount sums to 1240.00 but grandTotal is 1420.00"
    );
    assert!(
        Schema::of::<Bill>()
            .prompt()
            .contains("grandTotal == sum(lineItems.netAmount)")
    );
}

#[test]
fn a_check_runs_beside_a_bad_sibling_but_not_on_a_bad_operand() {
    assert_eq!(
        faults::<Bill>(r#"{"lineItems": [], "grandTotal": 1, "payer": 7}"#),
        ["payer type_mismatch", "grandTotal cross_field"]
    );
    assert_eq!(
        faults::<Bill>(r#"{"lineItems": [{"netAmount": "?"}], "grandTotal": 1}"#),
        ["lineItems.0.netAmount type_mismatch"]
    );
}

#[test]
fn noise_grows_with_the_terms_and_never_hides_a_cent() {
    let lines = vec![r#"{"netAmount": 0.1}"#; 10_000].join(",");
    assert_eq!(
        faults::<Bill>(&format!(
            r#"{{"lineItems": [{lines}], "grandTotal": 1000}}"#
        )),
        NONE
    );
    let reply = format!(r#"{{"lineItems": [{lines}], "grandTotal": 1000.01}}"#);
    assert_eq!(
        complaint::<Bill>(&reply),
        "lineItems.netAmount sums to 1000.00 but grandTotal is 1000.01"
    );
}

#[test]
fn terms_that_cancel_leave_their_noise() {
    let reply =
        r#"{"lineItems": [{"netAmount": 1000000.1}, {"netAmount": -1000000}], "grandTotal": 0.1}"#;
    assert_eq!(faults::<Bill>(reply), NONE);
}

#[test]
fn a_sum_that_overflows_is_an_issue() {
    let reply = r#"{"lineItems": [{"netAmount": 1e308}, {"netAmount": 1e308}], "grandTotal": 1}"#;
    assert!(complaint::<Bill>(reply).contains("cannot be computed"));
}

#[test]
fn check_rules_runs_checks_on_an_edited_value() {
    let mut bill = Bill::from_reply(r#"{"lineItems": [{"netAmount": 5}], "grandTotal": 5}"#)
        .unwrap()
        .value;
    assert_eq!(bill.check_rules(), Ok(()));
    bill.grand_total = 6.0;
    assert_eq!(
        listed(&bill.check_rules().unwrap_err()),
        ["grandTotal cross_field"]
    );
}

#[test]
fn integers_and_decimals_are_exact() {
    #[derive(Debug, Extractable)]
    #[extract(check(gross == net * (1 + rate / 100)), check(big > small))]
    struct Price {
        gross: Decimal,
        net: Decimal,
        rate: u8,
        big: u128,
        small: i128,
    }
    let reply = |gross: &str, big: u128, small: i128| {
        format!(r#"{{"gross": {gross}, "net": 0.10, "rate": 19, "big": {big}, "small": {small}}}"#)
    };
    assert_eq!(faults::<Price>(&reply("0.119", u128::MAX, i128::MIN)), NONE);
    assert_eq!(
        faults::<Price>(&reply("0.1190000000000000001", 1 << 100, 1 << 100)),
        ["gross cross_field", "big cross_field"]
    );
    assert_eq!(
        complaint::<Price>(&reply("0.12", 1, 0)),
        "net * (1 + rate / 100) is 0.119 but gross is 0.12"
    );
}

#[test]
fn division_by_zero_is_an_issue_and_tolerance_is_inclusive() {
    #[derive(Debug, Extractable)]
    #[extract(check(each == total / count, tolerance = 0.01, message = "the split is uneven"))]
    struct Split {
        each: f64,
        total: f64,
        count: u32,
    }
    assert_eq!(
        faults::<Split>(r#"{"each": 5.01, "total": 10, "count": 2}"#),
        NONE
    );
    assert!(
        complaint::<Split>(r#"{"each": 4.98, "total": 10, "count": 2}"#)
            .starts_with("the split is uneven: ")
    );
    assert_eq!(
        faults::<Split>(r#"{"each": 0, "total": 0, "count": 0}"#),
        ["each cross_field"]
    );
}

const TERM_DAYS: u8 = 30;

#[derive(Debug, Extractable)]
#[extract(check(due >= issued), check(due - issued <= TERM_DAYS), check(issued > "2020-01-01"))]
#[extract(check(reminder <= due + 7))]
struct Terms {
    issued: Date,
    due: Date,
    #[extract(format = "date")]
    reminder: Option<String>,
}

#[test]
fn dates_compare_and_count_in_days() {
    let reply = |issued: &str, due: &str, reminder: &str| {
        format!(r#"{{"issued": "{issued}", "due": "{due}", "reminder": {reminder}}}"#)
    };
    assert_eq!(
        faults::<Terms>(&reply("2024-02-01", "2024-03-02", r#""2024-03-09""#)),
        NONE
    );
    assert_eq!(
        faults::<Terms>(&reply("2024-02-01", "2024-01-31", "null")),
        ["due cross_field"]
    );
    assert_eq!(
        faults::<Terms>(&reply("2024-02-01", "2024-03-03", r#""2024-03-11""#)),
        ["due cross_field", "reminder cross_field"]
    );
    assert_eq!(
        faults::<Terms>(&reply("2019-12-01", "2019-12-02", "null")),
        ["issued cross_field"]
    );
}

#[test]
fn instants_compare_across_offsets() {
    #[derive(Debug, Extractable)]
    #[extract(check(departs < arrives))]
    struct Flight {
        #[extract(format = "date-time")]
        departs: String,
        arrives: jiff::Timestamp,
    }
    assert_eq!(
        faults::<Flight>(
            r#"{"departs": "2024-01-01T10:00:00+09:00", "arrives": "2024-01-01T08:00:00Z"}"#
        ),
        NONE
    );
    assert_eq!(
        faults::<Flight>(
            r#"{"departs": "2024-01-01T07:00:00-05:00", "arrives": "2024-01-01T08:00:00Z"}"#
        ),
        ["departs cross_field"]
    );
}

#[derive(Debug, Extractable)]
#[serde(rename_all = "snake_case")]
enum State {
    Open,
    PaidInFull,
}

#[derive(Debug, Extractable)]
#[extract(check(owed == 0, when = state == State::PaidInFull, unless = disputed))]
#[extract(check(email.is_some() || phone.is_some()))]
struct Account {
    state: State,
    owed: u32,
    disputed: Option<bool>,
    #[extract(required_if = state == "open" && owed > 100)]
    email: Option<String>,
    phone: Option<String>,
}

#[test]
fn conditions_decide_whether_a_rule_applies() {
    let reply =
        |state: &str, rest: &str| format!(r#"{{"state": "{state}", "phone": "1", {rest}}}"#);
    assert_eq!(faults::<Account>(&reply("open", r#""owed": 100"#)), NONE);
    assert_eq!(
        faults::<Account>(&reply("open", r#""owed": 101, "email": null"#)),
        ["email missing"]
    );
    assert_eq!(
        faults::<Account>(&reply("paid_in_full", r#""owed": 1, "disputed": true"#)),
        NONE
    );
    assert_eq!(
        faults::<Account>(&reply("paid_in_full", r#""owed": 1"#)),
        ["owed cross_field"],
        "null waives nothing"
    );
    assert_eq!(
        faults::<Account>(&reply("closed", r#""owed": 1"#)),
        ["state enum_violation"]
    );
    assert_eq!(
        faults::<Account>(r#"{"state": "open", "owed": 0}"#),
        ["email cross_field"]
    );
}

#[test]
fn a_check_reaches_through_options_newtypes_maps_and_nested_lists() {
    #[derive(Debug, Extractable)]
    struct Cents(u64);

    #[derive(Debug, Extractable)]
    struct Crate {
        weights: Vec<Cents>,
    }

    #[derive(Debug, Extractable)]
    struct Summary {
        weight: Cents,
        count: usize,
    }

    #[derive(Debug, Extractable)]
    #[extract(check(summary.weight == sum(crates.weights)), check(len(crates) == summary.count))]
    struct Shipment {
        summary: Option<Box<Summary>>,
        crates: BTreeMap<String, Crate>,
    }
    let reply = |summary: &str| {
        format!(
            r#"{{"summary": {summary}, "crates": {{"a": {{"weights": [1, 2]}}, "b": {{"weights": [4]}}}}}}"#
        )
    };
    assert_eq!(
        faults::<Shipment>(&reply(r#"{"weight": 7, "count": 2}"#)),
        NONE
    );
    assert_eq!(faults::<Shipment>(&reply("null")), NONE);
    assert_eq!(
        faults::<Shipment>(&reply(r#"{"weight": 8, "count": 3}"#)),
        ["summary.weight cross_field", "crates cross_field"]
    );
    assert_eq!(
        faults::<Shipment>(&reply(r#"{"weight": 8, "count": []}"#)),
        ["summary.count type_mismatch", "summary.weight cross_field"]
    );
}

#[test]
fn variants_tuples_and_generic_types_have_checks() {
    #[derive(Debug, Extractable)]
    enum Span {
        #[extract(check(from <= to))]
        Pages { from: u8, to: u8 },
    }

    #[derive(Debug, Extractable)]
    #[extract(check(self.0 < self.1))]
    struct Pair<T>(T, T);

    assert_eq!(
        faults::<Span>(r#"{"Pages": {"from": 2, "to": 1}}"#),
        ["Pages.from cross_field"]
    );
    assert_eq!(
        listed(&Span::Pages { from: 2, to: 1 }.check_rules().unwrap_err()),
        ["Pages.from cross_field"]
    );
    assert_eq!(faults::<Pair<String>>(r#"["b", "a"]"#), ["0 cross_field"]);
    assert_eq!(faults::<Pair<f32>>("[0.1, 0.2]"), NONE);
}

#[test]
fn a_recursive_type_checks_against_its_own_kind() {
    #[derive(Debug, Extractable)]
    #[extract(check(budget >= sum(teams.budget)))]
    struct Team {
        budget: u32,
        #[serde(default)]
        teams: Vec<Self>,
    }
    assert_eq!(
        faults::<Team>(r#"{"budget": 9, "teams": [{"budget": 1, "teams": [{"budget": 2}]}]}"#),
        ["teams.0.budget cross_field"]
    );
}
