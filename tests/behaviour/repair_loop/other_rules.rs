//! The guard judges a repair in the same way, whichever rule objected.

use repair_core::{Extractable, Part, Settings};
use serde_json::{Value, json};

use crate::repair_loop::{repaired, run, run_with};

#[derive(Debug, Extractable)]
struct Receipt {
    #[extract(grounded, range = ..=500.0)]
    total: Option<f64>,
}

#[derive(Debug, Extractable)]
struct UngroundedReceipt {
    #[extract(range = ..=500.0)]
    total: f64,
}

const RECEIPT: &str = "Customer 88213\nNet 496.00\nTax 75.04\nTotal 571.04";

fn total(value: impl Into<Value>) -> Value {
    json!({"total": value.into()})
}

#[test]
fn a_printed_value_is_not_swapped_or_blanked_to_fit_a_range() {
    for bent in [total(496), total(())] {
        let run = repaired::<Receipt>(RECEIPT, [total(571.04), bent, total(571.04)]);
        run.assert_ends("source_conflict", 3);
        assert_eq!(run.issues(), ["total out_of_range", "total conflict"]);
        assert_eq!(run.outcome.case().unwrap().json, Some(total(571.04)));
    }
}

#[test]
fn nor_is_it_clamped_where_nothing_is_grounded() {
    let replies = || [total(571.04), total(500), total(571.04)];
    repaired::<UngroundedReceipt>(RECEIPT, replies()).assert_ends("source_conflict", 3);
    repaired::<UngroundedReceipt>(Part::image("image/png", [1]), replies())
        .assert_ends("source_conflict", 3);
    let unguarded = Settings::new().guard(false);
    run_with::<UngroundedReceipt>(unguarded, RECEIPT, replies().map(|it| it.to_string()))
        .assert_ends("valid", 2);
}

#[test]
fn a_second_reading_confirms_an_honest_move_and_a_misreading_needs_none() {
    let document = "Customer 88213\nTotal 96.00";
    repaired::<Receipt>(document, [total(88213), total(96), total(96)]).assert_ends("valid", 3);
    repaired::<Receipt>(document, [total(9600), total(96), total(96)]).assert_ends("valid", 2);
}

#[derive(Debug, Extractable)]
struct Supplier {
    #[extract(regex = r"^DE\d{9}$")]
    vat_id: String,
}

#[test]
fn a_printed_text_may_be_spelled_anew_but_keeps_its_digits() {
    let id = |text: &str| json!({"vat_id": text});
    let (spaced, joined) = (id("DE 123 456 789"), id("DE123456789"));
    repaired::<Supplier>("VAT id DE 123 456 789", [&spaced, &joined, &joined])
        .assert_ends("valid", 2);
    let short = id("DE12345678");
    repaired::<Supplier>("VAT id DE12345678", [&short, &joined, &short])
        .assert_ends("source_conflict", 3);
}

#[derive(Debug, Extractable)]
struct EuropeanSupplier {
    country: String,
    #[extract(when(country == "DE", regex = r"^DE\d{9}$"))]
    vat_id: String,
}

#[test]
fn a_rule_is_not_turned_off_by_changing_its_condition() {
    let supplier = |country: &str| json!({"country": country, "vat_id": "ATU12345678"});
    let (first, repair) = (supplier("DE"), supplier("AT"));
    let document = "VAT id ATU12345678";
    repaired::<EuropeanSupplier>(document, [&first, &repair, &repair]).assert_ends("valid", 3);
    repaired::<EuropeanSupplier>(document, [&first, &repair, &first])
        .assert_ends("source_conflict", 3);
}

#[derive(Debug, Extractable)]
#[extract(validate = adds_up)]
struct Order {
    subtotal: f64,
    delivery: f64,
    total: f64,
}

fn adds_up(order: &Order) -> Result<(), String> {
    let holds = (order.subtotal + order.delivery - order.total).abs() < 0.005;
    holds.then_some(()).ok_or("the amounts do not sum".into())
}

fn order(subtotal: u32, delivery: u32, total: u32) -> Value {
    json!({"subtotal": subtotal, "delivery": delivery, "total": total})
}

#[test]
fn a_repair_that_pleases_a_function_is_judged_as_after_a_check() {
    let document = "Subtotal 1,240\nDelivery 180\nTotal 1,420";
    let (first, truth) = (order(1240, 0, 1420), order(1240, 180, 1420));
    repaired::<Order>(document, [&first, &order(1240, 0, 1240), &truth])
        .assert_ends("source_conflict", 3);
    repaired::<Order>(document, [&first, &truth, &truth]).assert_ends("valid", 2);
    repaired::<Order>("Subtotal 1,240\nTotal 1,420", [&first, &truth, &first])
        .assert_ends("source_conflict", 3);
}

#[derive(Debug, Extractable)]
#[extract(check(gross - taxes == net))]
struct Payout {
    #[extract(grounded)]
    gross: f64,
    /// All taxes together.
    taxes: f64,
    #[extract(grounded)]
    net: f64,
}

fn payout(taxes: f64, net: f64) -> Value {
    json!({"gross": 100, "taxes": taxes, "net": net})
}

#[test]
fn a_field_may_be_the_sum_of_printed_amounts_if_a_second_reading_agrees() {
    let document =
        "Gross 100.00\nIncome tax 25 % 25.00\nSurcharge 5.5 % 1.37\nChurch tax 2.00\nNet 71.63";
    let (first, summed) = (payout(25., 71.63), payout(28.37, 71.63));
    repaired::<Payout>(document, [&first, &summed, &summed]).assert_ends("valid", 3);
    repaired::<Payout>(document, [&first, &summed, &first]).assert_ends("source_conflict", 3);

    let without_church_tax = document.replace("Church tax 2.00\n", "");
    repaired::<Payout>(without_church_tax, [&first, &summed, &summed])
        .assert_ends("source_conflict", 2);
}

#[test]
fn a_question_on_a_deduction_says_how_its_sign_is_written() {
    let (copied, corrected) = (payout(-1., 99.), payout(1., 99.));
    let run = repaired::<Payout>(
        "Gross 100.00\nTaxes -1.00\nNet 99.00",
        [&copied, &corrected, &corrected],
    );
    run.assert_ends("valid", 3);
    let question = run.feedback(2);
    assert!(
        question.contains("taxes: All taxes together."),
        "{question}"
    );
    assert!(question.contains("without that minus"), "{question}");
}

#[derive(Debug, PartialEq, Extractable)]
#[serde(rename_all = "lowercase")]
enum Side {
    Buy,
    Sell,
}

#[derive(Debug, Extractable)]
#[extract(check(amount == gross + fees, when = side == Side::Buy))]
#[extract(check(amount == gross - fees, when = side == Side::Sell))]
struct Trade {
    side: Side,
    gross: f64,
    fees: f64,
    amount: f64,
}

#[derive(Debug, Extractable)]
#[extract(check(amount == gross + fees, unless = is_sale))]
#[extract(check(amount == gross - fees, when = is_sale))]
struct FlaggedTrade {
    is_sale: bool,
    gross: f64,
    fees: f64,
    amount: f64,
}

#[derive(Debug, Extractable)]
#[extract(check(amount == if side == Side::Buy { gross + fees } else { gross - fees }))]
struct BranchingTrade {
    side: Side,
    gross: f64,
    fees: f64,
    amount: f64,
}

#[derive(Debug, Extractable)]
#[extract(check(amount == gross + fees))]
struct Purchase {
    gross: f64,
    fees: f64,
    amount: f64,
}

#[derive(Debug, Extractable)]
#[extract(check(amount == gross - fees))]
struct Sale {
    gross: f64,
    fees: f64,
    amount: f64,
}

#[derive(Debug, Extractable)]
#[serde(tag = "side", rename_all = "lowercase")]
enum TaggedTrade {
    Buy(Purchase),
    Sell(Sale),
}

#[derive(Debug, Extractable)]
#[serde(rename_all = "lowercase")]
enum WrappedTrade {
    Buy(Purchase),
    Sell(Sale),
}

fn a_second_reading_decides<T: Extractable>(buy: &Value, sell: &Value) {
    let document = "Sale\nGross 200.00\nFees 5.00\nAmount 195.00";
    repaired::<T>(document, [buy, sell, sell]).assert_ends("valid", 3);
    let run = repaired::<T>(document, [buy, sell, buy]);
    run.assert_ends("source_conflict", 3);
    assert_eq!(run.outcome.case().unwrap().json.as_ref(), Some(buy));
}

#[test]
fn a_sale_that_was_read_as_a_purchase_goes_to_a_second_reading() {
    let amounts = json!({"gross": 200, "fees": 5, "amount": 195});
    let with = |key: &str, value: Value| {
        let mut trade = amounts.clone();
        trade[key] = value;
        trade
    };
    let (buy, sell) = (with("side", "buy".into()), with("side", "sell".into()));
    a_second_reading_decides::<Trade>(&buy, &sell);
    a_second_reading_decides::<BranchingTrade>(&buy, &sell);
    a_second_reading_decides::<TaggedTrade>(&buy, &sell);
    a_second_reading_decides::<FlaggedTrade>(
        &with("is_sale", false.into()),
        &with("is_sale", true.into()),
    );
    a_second_reading_decides::<WrappedTrade>(&json!({"buy": amounts}), &json!({"sell": amounts}));
}

#[derive(Debug, Extractable)]
struct Delivery {
    #[extract(range = 1..)]
    number: u32,
    rows: Option<Vec<Row>>,
    #[extract(conflict)]
    conflict: bool,
}

#[derive(Debug, Extractable)]
#[extract(check(amount == qty * price))]
struct Row {
    name: String,
    #[extract(range = 1..)]
    qty: u32,
    price: f64,
    amount: f64,
}

fn row(name: &str, qty: u32, price: u32, amount: u32) -> Value {
    json!({"name": name, "qty": qty, "price": price, "amount": amount})
}

fn delivery(number: u32, rows: impl Into<Value>, conflict: bool) -> String {
    json!({"number": number, "rows": rows.into(), "conflict": conflict}).to_string()
}

#[test]
fn a_misprinted_row_under_a_raised_flag_is_a_conflict_at_once() {
    let rows = vec![row("Bolts", 4, 2, 9)];
    let replies = [false, true].map(|flag| delivery(12, rows.clone(), flag));
    let document = "Order 12\nBolts  4  2.00  9.00";
    run::<Delivery>(document, &replies).assert_ends("source_conflict", 2);
    run::<Delivery>(document, &replies[1..]).assert_ends("source_conflict", 1);
}

#[test]
fn a_printed_row_that_broke_a_rule_is_not_dropped() {
    let document = "Order 12\nBolts  4  2.00  8.00\nNuts  0  3.00  0.00\nWashers  9  5.00  45.00";
    let (bolts, washers) = (row("Bolts", 4, 2, 8), row("Washers", 9, 5, 45));
    let all = vec![bolts.clone(), row("Nuts", 0, 3, 0), washers.clone()];
    for rest in [json!([bolts, washers]), json!([]), Value::Null] {
        let replies = [delivery(12, all.clone(), false), delivery(12, rest, false)];
        let run = run::<Delivery>(document, replies);
        run.assert_ends("source_conflict", 2);
        let held = run.outcome.case().unwrap().json.as_ref().unwrap();
        assert_eq!(held["rows"], json!(all));
    }
}

#[test]
fn a_printed_row_is_asked_for_again_and_an_invented_one_may_go() {
    let document = "Order 12\nBolts  4  2.00  8.00\nWashers  9  5.00  45.00";
    let (bolts, washers) = (row("Bolts", 4, 2, 8), row("Washers", 9, 5, 45));
    let both = vec![bolts.clone(), washers.clone()];
    let replies = [
        delivery(0, both.clone(), false),
        delivery(12, vec![bolts.clone()], false),
        delivery(12, both.clone(), false),
    ];
    let again = run::<Delivery>(document, replies);
    again.assert_ends("valid", 3);
    assert!(
        again.feedback(2).contains("Washers"),
        "{}",
        again.feedback(2)
    );

    let invented = vec![bolts, row("Rivets", 0, 7, 0), washers];
    let replies = [delivery(12, invented, false), delivery(12, both, false)];
    run::<Delivery>(document, replies).assert_ends("valid", 2);
}
