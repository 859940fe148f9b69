//! Checks over the rows of a list.

use std::collections::BTreeMap;

use jiff::civil::Date;
use repair_core::{Extractable, Schema};
use rust_decimal::Decimal;
use serde_json::json;

use crate::derive::{NONE, both, complaint};

#[derive(Debug, Extractable)]
#[serde(rename_all = "snake_case")]
enum Side {
    Debit,
    Credit,
}

#[derive(Debug, Extractable)]
#[serde(rename_all = "camelCase")]
struct Line {
    qty: u32,
    unit_price: Decimal,
    discount: Option<Decimal>,
}

#[test]
fn a_sum_takes_an_expression_of_each_row_and_of_fields_outside_it() {
    #[derive(Debug, Extractable)]
    #[extract(check(net == sum((lines.qty * lines.unit_price - lines.discount.unwrap_or(0)) * rate)))]
    struct Bill {
        lines: Vec<Line>,
        rate: f64,
        net: f64,
    }
    let bill = |net: f64| {
        let lines =
            json!([{"qty": 3, "unitPrice": 1.1}, {"qty": 2, "unitPrice": 0.6, "discount": 0.5}]);
        json!({"lines": lines, "rate": 2, "net": net})
    };
    assert_eq!(both::<Bill>(&bill(8.0)), NONE);
    assert_eq!(both::<Bill>(&bill(8.01)), ["net cross_field"]);
    assert_eq!(
        both::<Bill>(&json!({"lines": [], "rate": 2, "net": 0})),
        NONE
    );
    let sum = "sum((lines.qty * lines.unitPrice - (lines.discount ?? 0)) * rate)";
    assert_eq!(
        complaint::<Bill>(&bill(9.0).to_string()),
        format!("{sum} is 8.00 but net is 9.00")
    );
    assert!(
        Schema::of::<Bill>()
            .prompt()
            .contains(&format!("net == {sum}"))
    );
}

#[test]
fn a_null_term_skips_the_check_unless_it_counts_as_zero() {
    #[derive(Debug, Extractable)]
    #[extract(check(skipped == sum(lines.qty * lines.discount)))]
    #[extract(check(counted == sum(lines.qty * lines.discount).unwrap_or(0)))]
    struct Bill {
        lines: Option<Vec<Line>>,
        skipped: f64,
        counted: f64,
    }
    let lines = json!([{"qty": 3, "unitPrice": 1}, {"qty": 2, "unitPrice": 1, "discount": 5}]);
    assert_eq!(
        both::<Bill>(&json!({"lines": lines, "skipped": 1, "counted": 10})),
        NONE
    );
    assert_eq!(
        both::<Bill>(&json!({"lines": lines, "skipped": 1, "counted": 0})),
        ["counted cross_field"]
    );
    assert_eq!(
        both::<Bill>(&json!({"lines": null, "skipped": 1, "counted": 1})),
        ["counted cross_field"]
    );
}

#[derive(Debug, Extractable)]
struct Row {
    side: Side,
    amount: f64,
    balance: f64,
}

fn rows(rows: &[(&str, f64, f64)]) -> serde_json::Value {
    let row =
        |&(side, amount, balance)| json!({"side": side, "amount": amount, "balance": balance});
    rows.iter().map(row).collect()
}

#[test]
fn a_filter_chooses_the_rows() {
    #[derive(Debug, Extractable)]
    #[extract(check(spent == sum(rows.amount, when = rows.side == Side::Debit)))]
    #[extract(check(credits == count(rows, when = matches!(rows.side, Side::Credit))))]
    #[extract(check(largest == max(rows.amount, when = rows.side == "debit")))]
    struct Statement {
        rows: Vec<Row>,
        spent: f64,
        credits: u8,
        largest: f64,
    }
    let rows = rows(&[
        ("debit", 5.0, 0.0),
        ("credit", 9.0, 0.0),
        ("debit", 2.0, 0.0),
    ]);
    let right = json!({"rows": rows, "spent": 7, "credits": 1, "largest": 5});
    let wrong = json!({"rows": rows, "spent": 16, "credits": 3, "largest": 9});
    assert_eq!(both::<Statement>(&right), NONE);
    assert_eq!(
        both::<Statement>(&wrong),
        [
            "spent cross_field",
            "credits cross_field",
            "largest cross_field"
        ]
    );
}

#[derive(Debug, Extractable)]
#[extract(check(all(
    rows.balance == previous(rows.balance).unwrap_or(opening)
        + if rows.side == Side::Debit { -rows.amount } else { rows.amount }
)))]
#[extract(check(closing == last(rows.balance).unwrap_or(opening)))]
struct Account {
    opening: f64,
    rows: Vec<Row>,
    closing: f64,
}

#[test]
fn a_running_balance_is_reported_at_each_row_that_breaks_it() {
    let account =
        |all: &[_], closing: f64| json!({"opening": 10, "rows": rows(all), "closing": closing});
    let [first, second] = [("credit", 5.0, 15.0), ("debit", 3.0, 12.0)];
    assert_eq!(both::<Account>(&account(&[first, second], 12.0)), NONE);
    assert_eq!(both::<Account>(&account(&[], 10.0)), NONE);
    assert_eq!(
        both::<Account>(&account(&[], 11.0)),
        ["closing cross_field"]
    );
    assert_eq!(
        both::<Account>(&account(&[("debit", 5.0, 15.0), second, second], 12.0)),
        ["rows.0.balance cross_field", "rows.2.balance cross_field"]
    );
    let told = complaint::<Account>(&account(&[first, ("credit", 3.0, 12.0)], 12.0).to_string());
    assert!(
        told.ends_with("is 18.00 but rows.balance is 12.00"),
        "{told}"
    );
}

#[test]
fn the_first_row_has_none_before_it_and_a_bad_row_hides_no_other() {
    #[derive(Debug, Extractable)]
    #[extract(check(all(end >= days && days >= previous(days))), check(first(days) == start))]
    struct Diary {
        start: Date,
        end: Date,
        #[extract(each(format = "date"))]
        days: Vec<String>,
    }
    let diary = |days: &[&str]| json!({"start": "2026-01-02", "end": "2026-01-31", "days": days});
    assert_eq!(both::<Diary>(&diary(&["2026-01-02", "2026-01-30"])), NONE);
    assert_eq!(both::<Diary>(&diary(&[])), NONE);
    assert_eq!(
        both::<Diary>(&diary(&["2026-01-02", "2026-01-01", "soon", "2026-02-01"])),
        ["days.2 format", "days.1 cross_field", "days.3 cross_field"]
    );
    assert_eq!(both::<Diary>(&diary(&["2026-01-03"])), ["days cross_field"]);
}

#[test]
fn aggregates_nest_through_nested_lists_and_maps() {
    #[derive(Debug, Extractable)]
    struct Order {
        lines: Vec<Line>,
        total: Decimal,
    }

    #[derive(Debug, Extractable)]
    #[extract(check(all(orders.total == sum(orders.lines.qty * orders.lines.unit_price))))]
    #[extract(check(all(orders.lines.qty <= 9), message = "nine to a box"))]
    #[extract(check(most == max(count(orders.lines))), check(any(len(orders.lines) == 1)))]
    #[extract(check(all(orders.total * 2 <= sum(orders.total) * 1.5)))]
    struct Day {
        orders: BTreeMap<String, Order>,
        most: u8,
    }
    let line = |qty: u8| json!({"qty": qty, "unitPrice": 2});
    let day = |qty: u8, total: u8, most: u8| {
        let a = json!({"lines": [line(1), line(qty)], "total": total});
        json!({"orders": {"a": a, "b": {"lines": [line(4)], "total": 8}}, "most": most})
    };
    assert_eq!(both::<Day>(&day(2, 6, 2)), NONE);
    assert_eq!(
        both::<Day>(&day(2, 7, 3)),
        ["orders.a.total cross_field", "most cross_field"]
    );
    assert_eq!(
        both::<Day>(&day(12, 26, 2)),
        [
            "orders.a.lines.1.qty cross_field",
            "orders.a.total cross_field"
        ]
    );
}

#[test]
fn an_inner_aggregate_may_name_the_row_of_another_list() {
    #[derive(Debug, Extractable)]
    struct Taxed {
        rate: u8,
        amount: f64,
    }

    #[derive(Debug, Extractable)]
    #[extract(check(
        all(taxes.amount == sum(lines.amount, when = lines.rate == taxes.rate) * taxes.rate / 100),
        tolerance = taxes.rate * 0.001
    ))]
    struct Invoice {
        lines: Vec<Taxed>,
        taxes: Vec<Taxed>,
    }
    let invoice = |low: f64, high: f64| {
        let lines = [(7, 100), (19, 50), (7, 100)]
            .map(|(rate, amount)| json!({"rate": rate, "amount": amount}));
        json!({"lines": lines, "taxes": [{"rate": 7, "amount": low}, {"rate": 19, "amount": high}]})
    };
    assert_eq!(both::<Invoice>(&invoice(14.0, 9.51)), NONE);
    assert_eq!(
        both::<Invoice>(&invoice(14.01, 9.51)),
        ["taxes.0.amount cross_field"]
    );
}

#[test]
fn rows_are_reached_through_flattened_fields_and_newtypes() {
    #[derive(Debug, Extractable)]
    struct Grid(Vec<Vec<u8>>);

    #[derive(Debug, Extractable)]
    struct Body {
        #[serde(rename = "cells")]
        grid: Grid,
    }

    #[derive(Debug, Extractable)]
    #[extract(check(all(body.grid < limit)), check(any(body.grid == 0)))]
    struct Sheet {
        #[serde(flatten)]
        body: Body,
        limit: u8,
    }
    assert_eq!(
        both::<Sheet>(&json!({"cells": [[0], [1, 2]], "limit": 3})),
        NONE
    );
    assert_eq!(
        both::<Sheet>(&json!({"cells": [[1], [1, 3]], "limit": 3})),
        ["cells.1.1 cross_field", "cells cross_field"]
    );
}
