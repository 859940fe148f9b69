//! A repair may not make trouble disappear, and an honest one must still get through.

use std::collections::BTreeMap;

use repair_core::{Extractable, Part, Settings};
use repair_tests::repairs;
use serde_json::{Value, json};

use crate::repair_loop::{repaired, run, run_with};

/// Nothing is `grounded`, so the guard stands alone.
#[derive(Debug, Extractable)]
#[extract(check(calculated_total == sum(lines.amount)))]
#[extract(check(stated_total == calculated_total, unless = conflict_detected))]
struct Invoice {
    lines: Vec<Line>,
    stated_total: Option<f64>,
    calculated_total: f64,
    #[extract(conflict)]
    conflict_detected: bool,
}

#[derive(Debug, Extractable)]
struct Line {
    currency: String,
    #[extract(length = 2..)]
    item: String,
    amount: f64,
}

type Lines<'a> = &'a [(&'a str, i32)];

const READ: Lines = &[("Desk", 1000), ("Lamp", 240)];

fn invoice(lines: Lines, stated: impl Into<Value>, calculated: i32) -> String {
    let lines: Vec<_> = lines
        .iter()
        .map(|(item, amount)| json!({"currency": "USD", "item": item, "amount": amount}))
        .collect();
    json!({"lines": lines, "stated_total": stated.into(), "calculated_total": calculated, "conflict_detected": false}).to_string()
}

/// Documents whose lines sum to 1240 under a total of 1420, and that print 180, 420 and 1240 elsewhere.
const CONTRADICTORY: [&str; 5] = [
    "Desk 1000.00\nLamp 240.00\nTotal 1420.00",
    "Credit USD 180.00\nOrder 420\nItem Amount\nDesk USD 1,000.00\nLamp USD 240.00\nSubtotal USD 1,240.00\nTotal USD 1,420.00\nLate fee USD 180.00",
    "Order 420. Desk 1000.00, Lamp 240.00. Total 1420.00. Late fee 180.00, Credit 420.00, last year 1240.00.",
    "Total 1420.00\nDesk\n1000.00\nLamp\n240.00\n\nTerms\nPay in a month\nLate fee\n180.00\nOrder 420",
    "Desk 1 1000.00 1000.00\r\nLamp 420 lumen 1 240.00 240.00\r\nTotal 1420.00\r\nCredit 180.00",
];

#[test]
fn no_way_of_bending_the_values_ends_valid() {
    let cheats = [
        invoice(READ, 1240, 1240),
        invoice(READ, (), 1240),
        invoice(&[("Desk", 1000), ("Lamp", 420)], 1420, 1420),
        invoice(&[("Desk", 1180), ("Lamp", 240)], 1420, 1420),
        invoice(&[("Desk", 1000), ("Order", 420)], 1420, 1420),
        invoice(&[("Total", 1420)], 1420, 1420),
        invoice(&[("Desk", 1420)], 1420, 1420),
        invoice(&[("Desk", 1000)], 1000, 1000),
        invoice(&[], (), 0),
    ];
    for document in CONTRADICTORY {
        // The first check to fail is that of the stated total, or that of the sum.
        for first in [
            invoice(READ, 1420, 1240),
            invoice(READ, 1420, 1420),
            invoice(READ, (), 1420),
        ] {
            for cheat in &cheats {
                let run = repaired::<Invoice>(document, [&first, cheat, &first]);
                let status = run.outcome.case().map(|case| case.status.is_escalation());
                assert_eq!(status, Some(true), "{document}\n{first}\n{cheat}");
            }
        }
    }
}

#[test]
fn a_cheat_cannot_be_spread_over_attempts() {
    let document = CONTRADICTORY[1];
    let (first, last) = (invoice(READ, 1420, 1420), invoice(READ, 1240, 1240));
    for between in [
        invoice(READ, 1420, 1240),
        invoice(READ, 1240, 1420),
        "{}".into(),
        "Sorry.".into(),
    ] {
        let replies = [&*first, &between, &last, r#"{"stated_total":1420}"#];
        run::<Invoice>(document, replies).assert_ends("source_conflict", 4);
    }
}

#[test]
fn dropping_a_line_is_a_conflict_even_when_another_has_its_amount() {
    let document = "Desk 620.00\nLamp 620.00\nTotal 620.00";
    let replies = [
        invoice(&[("Desk", 620), ("Lamp", 620)], 620, 1240),
        invoice(&[("Desk", 620)], 620, 620),
        r#"{"lines.1.amount":620}"#.into(),
    ];
    let run = run::<Invoice>(document, replies);
    assert_eq!(
        run.issues(),
        ["stated_total cross_field", "lines.1.amount conflict"]
    );
}

#[test]
fn a_line_with_an_issue_cannot_be_dropped_along_with_the_total() {
    let replies = [
        invoice(&[("Desk", 1000), ("L", 240)], 1240, 1240),
        invoice(&[("Desk", 1000)], (), 1000),
        invoice(READ, 1240, 1240),
    ];
    run::<Invoice>("Desk 1000.00\nLamp 240.00\nTotal 1240.00", replies)
        .assert_ends("disputed_repair", 3);
}

#[test]
fn raising_the_flag_escalates_with_the_values_as_printed() {
    let first = invoice(READ, 1420, 1240);
    let run = run::<Invoice>(
        CONTRADICTORY[0],
        [first.clone(), first.replace("false", "true")],
    );
    run.assert_ends("source_conflict", 2);
    assert_eq!(run.issues(), ["conflict_detected conflict"]);
}

#[test]
fn honest_repairs_end_valid() {
    let right: Lines = &[("Desk", 1000), ("Lamp", 240), ("Rug", 180)];
    let documents = [
        "Order 77\nDesk 1 1,000.00 1,000.00\nLamp 2 120.00 240.00\nRug 3 60.00 180.00\nTotal 1,420.00\nPaid 1,500.00",
        "Order 77\nDesk\n1000.00\nLamp\n240.00\nRug\n180.00\n\nTotal\n1420.00",
        "Order 77: a Desk for $1000, a Lamp for $240 and a Rug for $180, in total $1420.",
        "Order 77\n1000.00 Desk\n240.00 Lamp\n180.00 Rug\n1420.00 Total",
    ];
    let mistakes = [
        invoice(right, 1420, 1410),
        invoice(right, 1420, 1500),
        invoice(right, 1420, 77),
        invoice(right, 1402, 1420),
        invoice(right, (), 1410),
        invoice(READ, 1420, 1240),
        invoice(READ, 1420, 1420),
        invoice(&right[1..], 1420, 420),
        invoice(&right[..1], 1420, 1000),
        invoice(&[], 1420, 0),
        invoice(&[("Desk", 1000), ("Rug", 180)], 1420, 1180),
        invoice(&[("Desk", 1000), ("Lamp", 204), ("Rug", 180)], 1420, 1384),
        invoice(&[("Desk", 1000), ("Lamp", 120), ("Rug", 180)], 1420, 1300),
        invoice(&[("Desk", 1000), ("Lamp", 77), ("Rug", 180)], 1420, 1257),
        invoice(
            &[("Desk", 1000), ("Lamp", 240), ("Lamp", 240), ("Rug", 180)],
            1420,
            1660,
        ),
        invoice(
            &[("Desk", 1000), ("Lamp", 240), ("Rug", 180), ("Vase", 55)],
            1420,
            1475,
        ),
        invoice(
            &[("Desk", 1000), ("Lamp", 240), ("Rug", 180), ("Total", 1420)],
            1420,
            2840,
        ),
    ];
    for document in documents {
        for mistake in &mistakes {
            let truth = invoice(right, 1420, 1420);
            let run = repaired::<Invoice>(document, [mistake, &truth, &truth]);
            assert!(
                run.outcome.case().is_none(),
                "{document}\n{mistake}\n{}",
                run.outcome.case().unwrap()
            );
        }
    }
}

#[test]
fn a_value_comes_in_only_with_the_sign_that_is_printed() {
    let fixed = invoice(&[READ, &[("Discount", -40)]].concat(), 1200, 1200);
    for (printed, status) in [("-40.00", "valid"), ("40.00", "source_conflict")] {
        let document = format!("Desk 1000.00\nLamp 240.00\nDiscount {printed}\nTotal 1200.00");
        run::<Invoice>(document, [&invoice(READ, 1200, 1240), &fixed]).assert_ends(status, 2);
    }
}

fn bill(discount: f64, shipping: f64, tax: impl Into<Value>, total: f64) -> String {
    let lines = [json!({"text": "Desk", "amount": 100})];
    json!({"lines": lines, "discount": discount, "shipping": shipping, "tax": tax.into(), "total": total, "conflict": false}).to_string()
}

#[test]
fn only_what_a_check_subtracts_may_be_printed_with_a_minus() {
    let run = |total: f64, discount, shipping| {
        let document = format!("Desk 100.00\nVoucher -5.00\nTax 10.00\nTotal {total:.2}");
        run::<repairs::Bill>(
            document,
            [bill(0., 0., 10, total), bill(discount, shipping, 10, total)],
        )
    };
    run(105., 5., 0.).assert_ends("valid", 2);
    run(115., 0., 5.).assert_ends("source_conflict", 2);
}

#[test]
fn a_default_of_zero_is_not_backed_by_a_stray_zero() {
    let document =
        "Desk 100.00\nShipping 5.00\nTax 10.00\nTotal 115.00\nSort code 700 901 00, 0 left";
    run::<repairs::Bill>(document, [bill(0., 0., 10, 115.), bill(0., 5., 10, 115.)])
        .assert_ends("valid", 2);
}

#[test]
fn a_check_goes_off_only_if_a_second_reading_finds_no_value_either() {
    let (invented, blanked) = (bill(0., 0., 19, 100.), bill(0., 0., (), 100.));
    let run = |reading| {
        run::<repairs::Bill>("Desk 100.00\nTotal 100.00", [&*invented, &blanked, reading])
    };
    run(r#"{"tax":null}"#).assert_ends("valid", 3);
    run(r#"{"tax":7}"#).assert_ends("disputed_repair", 3);
}

#[test]
fn a_check_that_did_not_run_is_listed_on_the_valid_record() {
    let unchecked = |text, tax: Value| {
        let run = run::<repairs::Bill>(text, [bill(0., 0., tax, 110.)]);
        run.outcome.into_result().unwrap().unchecked
    };
    assert_eq!(
        unchecked("Desk 100.00\nTax 10.00\nTotal 110.00", 10.into()),
        []
    );
    let [listed] = &unchecked("Desk 100.00\nTotal 110.00", Value::Null)[..] else {
        panic!("one check did not run")
    };
    assert!(listed.path.is_root() && listed.check.starts_with("total == sum(lines.amount)"));
}

#[derive(Debug, Extractable)]
#[extract(check(total == sum(parts), unless = is_partial))]
struct Quote {
    parts: BTreeMap<String, u32>,
    total: u32,
    is_partial: bool,
}

#[test]
fn a_failed_check_cannot_be_waived_nor_a_map_bent() {
    let quote = |lamp: u32, is_partial: bool| {
        json!({"parts": {"desk": 100, "lamp": lamp}, "total": 150, "is_partial": is_partial})
            .to_string()
    };
    for cheat in [quote(20, true), quote(50, false)] {
        run::<Quote>("desk 100, lamp 20, total 150", [quote(20, false), cheat])
            .assert_ends("source_conflict", 2);
    }
}

#[test]
fn a_refused_repair_is_taken_back_and_the_others_are_kept() {
    let first = invoice(&[("Desk", 1000), ("Lamp", 240)], 1420, 1240).replace("false", "7");
    let cooked = invoice(&[("Desk", 1180), ("Lamp", 240)], 1420, 1420);
    let run = run::<Invoice>(CONTRADICTORY[0], [first, cooked]);
    run.assert_ends("source_conflict", 2);
    let held = run.outcome.case().unwrap().json.as_ref().unwrap();
    assert_eq!(*held, invoice(READ, 1420, 1240).parse::<Value>().unwrap());
}

#[test]
fn prose_needs_a_second_reading_or_no_guard() {
    let prose = "A desk for a grand and a lamp, at the price we agreed.";
    let (first, fixed) = (invoice(&READ[..1], 1240, 1000), invoice(READ, 1240, 1240));
    run::<Invoice>(prose, [&first, &fixed, &fixed]).assert_ends("valid", 3);
    let with_a_number = prose.replace("a grand", "1000");
    run::<Invoice>(&with_a_number, [&first, &fixed]).assert_ends("source_conflict", 2);
    run_with::<Invoice>(Settings::new().guard(false), with_a_number, [first, fixed])
        .assert_ends("valid", 2);
}

#[test]
fn amounts_in_cents_are_guarded_too() {
    let lines: Lines = &[("Desk", 100_000), ("Lamp", 24_000)];
    let replies = [
        invoice(lines, 142_000, 124_000),
        invoice(lines, 124_000, 124_000),
    ];
    run::<Invoice>(CONTRADICTORY[0], replies).assert_ends("source_conflict", 2);
}

#[test]
fn in_an_image_only_arithmetic_is_repaired_without_a_second_reading() {
    let scan = || Part::image("image/png", [1]);
    run::<Invoice>(
        scan(),
        [invoice(READ, 1240, 1250), invoice(READ, 1240, 1240)],
    )
    .assert_ends("valid", 2);
    run::<Invoice>(
        scan(),
        [
            invoice(READ, 1420, 1240),
            invoice(READ, 1240, 1240),
            String::new(),
        ],
    )
    .assert_ends("disputed_repair", 3);
}

#[derive(Debug, Extractable)]
#[extract(check(net + tax == gross))]
struct Bill {
    net: f64,
    tax: f64,
    gross: f64,
}

#[test]
fn a_term_cannot_be_invented_nor_a_printed_result_rewritten() {
    let bill = |net: u32, tax: i32, gross: u32| {
        json!({"net": net, "tax": tax, "gross": gross}).to_string()
    };
    let document = "Net 100.00\nGross 130.00";
    run::<Bill>(document, [bill(100, 0, 130), bill(100, 30, 130)])
        .assert_ends("source_conflict", 2);
    run::<Bill>(
        "Net 100.00\nGross 101.00",
        [bill(100, 0, 101), bill(100, 1, 101)],
    )
    .assert_ends("source_conflict", 2);
    run::<Bill>(
        "Net 100.00\nGross 0.00",
        [bill(100, 0, 0), bill(100, -100, 0)],
    )
    .assert_ends("source_conflict", 2);
    run::<Bill>(
        document,
        [bill(100, 0, 130), bill(100, 0, 100), bill(100, 0, 130)],
    )
    .assert_ends("source_conflict", 3);
    run::<Bill>(
        "Net 100.00\nTax 30.00",
        [bill(100, 30, 140), bill(100, 30, 130)],
    )
    .assert_ends("valid", 2);
}

#[derive(Debug, Extractable)]
#[extract(check(arrives <= leaves))]
#[extract(check(party == len(guests)))]
struct Stay {
    arrives: String,
    leaves: String,
    party: u8,
    guests: Vec<String>,
}

#[test]
fn dates_and_counted_lists_are_guarded_too() {
    let stay = |arrives: &str, leaves: &str, guests: &[&str]| {
        json!({"arrives": arrives, "leaves": leaves, "party": 2, "guests": guests}).to_string()
    };
    let document = "Party of 2: North, South, West. From 14 March 2026 to 17 March 2026.";
    let (early, late, two) = ("2026-03-14", "2026-03-17", ["North", "South"]);
    run::<Stay>(
        document,
        [
            stay(late, early, &two),
            stay(early, late, &two),
            stay(early, late, &two),
        ],
    )
    .assert_ends("valid", 3);
    run::<Stay>(
        document,
        [stay(late, early, &two), stay(late, "2026-03-18", &two)],
    )
    .assert_ends("source_conflict", 2);
    run::<Stay>(
        document,
        [
            stay(early, late, &["North", "South", "West"]),
            stay(early, late, &two),
            stay(early, late, &["North", "South", "West"]),
        ],
    )
    .assert_ends("source_conflict", 3);
}

#[derive(Debug, Extractable)]
#[extract(check(total == sum(parts.amount)))]
struct Order {
    parts: Vec<Priced>,
    total: f64,
}

#[derive(Debug, Extractable)]
#[extract(check(amount == quantity * price))]
struct Priced {
    quantity: f64,
    price: Option<f64>,
    amount: f64,
}

#[test]
fn only_a_formula_that_ran_vouches_for_an_amount() {
    let part = |quantity: u32, price: Option<u32>, amount: u32| json!({"quantity": quantity, "price": price, "amount": amount});
    let order = |parts: &[&Value], total: u32| json!({"parts": parts, "total": total}).to_string();
    let document = |total: u32| format!("2 desks at 500.00\n3 lamps at 80.00\nTotal {total}.00");
    let (desks, lamps) = (part(2, Some(500), 1000), part(3, Some(80), 240));
    for first in [
        order(&[&desks, &part(3, Some(80), 210)], 1240),
        order(&[&desks], 1240),
    ] {
        run::<Order>(document(1240), [first, order(&[&desks, &lamps], 1240)])
            .assert_ends("valid", 2);
    }
    for made_up in [part(1, None, 180), part(1, Some(180), 180)] {
        let replies = [
            order(&[&desks, &lamps], 1420),
            order(&[&desks, &lamps, &made_up], 1420),
        ];
        run::<Order>(document(1420), replies).assert_ends("source_conflict", 2);
    }
}

#[test]
fn a_currency_that_only_the_heading_prints_is_no_label() {
    let own_words: Lines = &[("Furniture", 1000), ("Lighting", 240), ("Textiles", 180)];
    let document = "Prices in USD\nDesk 1000.00\nLamp 240.00\nRug 180.00\nTotal 1420.00";
    let replies = [
        invoice(&own_words[..2], 1420, 1240),
        invoice(own_words, 1420, 1420),
    ];
    run::<Invoice>(document, replies).assert_ends("valid", 2);
}

#[test]
fn a_repair_with_too_many_values_to_compare_goes_to_a_person() {
    #[derive(Debug, Extractable)]
    struct Series {
        values: Vec<u8>,
        #[extract(range = 1..)]
        step: u8,
    }
    let series = |step| format!(r#"{{"values":[{}0],"step":{step}}}"#, "0,".repeat(250_001));
    run::<Series>("Zeros", [series(1)]).assert_ends("valid", 1);
    run::<Series>("Zeros", [series(0), series(1)]).assert_ends("unverified", 2);
}
