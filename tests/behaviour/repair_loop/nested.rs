//! The guard on records inside lists and enums, and what a case holds afterwards.

use repair_core::Extractable;
use repair_tests::repairs::Bill;
use serde_json::{Value, json};

use crate::repair_loop::{Run, repaired, run};

fn bill(lines: &[(&str, u32)], shipping: u32, total: u32) -> Value {
    let lines = lines
        .iter()
        .map(|(text, amount)| json!({"text": text, "amount": amount}));
    json!({"lines": lines.collect::<Value>(), "shipping": shipping, "tax": 18, "total": total, "conflict": false})
}

fn document(total: u32) -> String {
    format!("Desk 2 x 500.00 1000.00\nLamp 240.00 240.00\nTax 18.00\nTotal {total}.00")
}

const LINES: &[(&str, u32)] = &[("Desk", 1000), ("Lamp", 240)];

fn held<T>(run: &Run<T>) -> &Value {
    run.outcome.case().unwrap().json.as_ref().unwrap()
}

#[test]
fn a_gap_is_not_closed_by_cents_by_the_tax_again_or_by_a_one() {
    for gap in [200, 18, 1] {
        let total = 1258 + gap;
        let [first, cooked] = [0, gap].map(|shipping| bill(LINES, shipping, total));
        repaired::<Bill>(document(total), [&first, &cooked, &cooked])
            .assert_ends("source_conflict", 2);
        let [first, cooked] = [json!([first]), json!([cooked])];
        repaired::<Vec<Bill>>(document(total), [&first, &cooked, &cooked])
            .assert_ends("source_conflict", 2);
    }
}

#[test]
fn a_line_listed_twice_may_go_though_its_price_equals_its_amount() {
    let twice = bill(&[LINES, &LINES[1..]].concat(), 0, 1258);
    run::<Bill>(
        document(1258),
        [twice, bill(LINES, 0, 1258)].map(|it| it.to_string()),
    )
    .assert_ends("valid", 2);
}

#[derive(Debug, Extractable)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Paper {
    Invoice(Sums),
    Statement { amounts: Vec<u32>, total: u32 },
}

#[derive(Debug, Extractable)]
#[extract(check(total == sum(amounts), unless = partial))]
struct Sums {
    #[serde(default)]
    #[extract(validate = is_numbered)]
    number: String,
    amounts: Vec<Option<u32>>,
    #[extract(grounded)]
    total: u32,
    due: Option<u32>,
    #[serde(default)]
    partial: bool,
}

fn is_numbered(number: &str) -> Result<(), &'static str> {
    if number == "7" {
        Err("must start with INV")
    } else {
        Ok(())
    }
}

const SUMS: &str = "Desk 1000\nLamp 240\nSubtotal 1240\nTotal 1420\nBalance 70";

fn sums(total: u32, more: &Value) -> Value {
    let mut sums = json!({"amounts": [1000, 240], "total": total});
    (sums.as_object_mut().unwrap()).extend(more.as_object().unwrap().clone());
    sums
}

#[test]
fn a_failed_check_must_run_again() {
    let first = sums(1420, &json!({"kind": "invoice"}));
    for evasion in [
        json!({"kind": "statement"}),
        json!({"kind": "invoice", "partial": true}),
    ] {
        let evasion = sums(1420, &evasion);
        let run = repaired::<Paper>(SUMS, [&first, &evasion, &evasion]);
        run.assert_ends("source_conflict", 2);
        assert_eq!(*held(&run), first);
    }
    let with_null = sums(1420, &json!({"amounts": [1000, 240, null]}));
    repaired::<Sums>(SUMS, [&sums(70, &json!({})), &with_null, &with_null])
        .assert_ends("source_conflict", 2);
}

#[test]
fn an_issue_on_another_field_frees_no_value_of_a_failed_check() {
    let first = sums(1420, &json!({"number": "7"}));
    let cooked = sums(1240, &json!({"number": "INV-7"}));
    repaired::<Sums>(SUMS, [&first, &cooked, &first]).assert_ends("source_conflict", 3);
}

#[test]
fn a_total_that_another_field_repeats_is_read_again() {
    let [first, right] = [1204, 1240].map(|total| sums(total, &json!({"due": 1240})));
    repaired::<Sums>(SUMS, [&first, &right, &right]).assert_ends("valid", 3);
}

#[test]
fn a_quarantined_case_holds_no_cooked_value() {
    let [first, cooked] = [1420, 1240].map(|total| sums(total, &json!({"number": "7"})));
    let run = repaired::<Sums>(SUMS, [&first, &cooked, &first]);
    run.assert_ends("stalled", 3);
    assert_eq!(*held(&run), first);
    assert_eq!(run.issues(), ["number custom", "total cross_field"]);
}

#[derive(Debug, Extractable)]
struct Delivery {
    #[extract(range = 1..)]
    kg: u32,
    #[extract(grounded)]
    places: Vec<String>,
}

#[test]
fn a_found_text_comes_back_in_place_of_junk_and_where_its_rest_stands() {
    let note = "From Old Mill Lane to Harbour Street, 40 kg";
    let first = json!({"kg": 0, "places": ["Old Mill Lane"]});
    for (repair, restored) in [
        (json!(["N/A"]), json!(["Old Mill Lane"])),
        (
            json!(["Harbour Street", "Old Mill"]),
            json!(["Harbour Street", "Old Mill Lane"]),
        ),
    ] {
        let run =
            repaired::<Delivery>(note, [&first, &json!({"kg": 40, "places": repair}), &first]);
        assert_eq!(run.outcome.case().unwrap().status.as_str(), "unverified");
        assert_eq!(*held(&run), json!({"kg": 40, "places": restored}));
    }
}
