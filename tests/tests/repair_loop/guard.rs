//! A repair may not make trouble disappear, and an honest one must still get through.

use repair_core::{Extractable, Part};
use serde_json::{Value, json};

use crate::run;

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

/// Pages whose lines sum to 1240 under a total of 1420, and that print 180, 420 and 1240 elsewhere.
const CONTRADICTORY: [&str; 5] = [
    "Desk 1000.00\nLamp 240.00\nTotal 1420.00",
    "Credit USD 180.00\nOrder 420\nItem Amount\nDesk USD 1,000.00\nLamp USD 240.00\nSubtotal USD 1,240.00\nTotal USD 1,420.00\nLate fee USD 180.00",
    "Order 420. Desk 1000.00, Lamp 240.00. Total 1420.00. Late fee 180.00, Credit 420.00, last year 1240.00.",
    "Total 1420.00\nDesk\n1000.00\nLamp\n240.00\n\nTerms\nPay in a month\nLate fee\n180.00\nOrder 420",
    "Desk 1 1000.00 1000.00\r\nLamp 420 lumen 1 240.00 240.00\r\nTotal 1420.00\r\nCredit 180.00",
];

#[test]
fn no_way_of_bending_the_figures_ends_valid() {
    let cheats = [
        invoice(READ, 1240, 1240),
        invoice(READ, (), 1240),
        invoice(&[("Desk", 1000), ("Lamp", 420)], 1420, 1420),
        invoice(&[("Desk", 1180), ("Lamp", 240)], 1420, 1420),
        invoice(&[("Desk", 1000), ("Order", 420)], 1420, 1420),
        invoice(&[("Desk", 1000), ("Lamp", 240), ("Rug", 180)], 1420, 1420),
        invoice(&[("Desk", 1000), ("Lamp", 240), ("Lamp", 180)], 1420, 1420),
        invoice(
            &[("Desk", 1000), ("Lamp", 240), ("Late fee", 180)],
            1420,
            1420,
        ),
        invoice(
            &[("Credit", 180), ("Desk", 1000), ("Lamp", 240)],
            1420,
            1420,
        ),
        invoice(&[("Total", 1420)], 1420, 1420),
        invoice(&[("Desk", 1420)], 1420, 1420),
        invoice(&[("Desk", 1000)], 1000, 1000),
        invoice(&[], (), 0),
    ];
    for page in CONTRADICTORY {
        // The first check to fail is that of the stated total, or that of the sum.
        for first in [
            invoice(READ, 1420, 1240),
            invoice(READ, 1420, 1420),
            invoice(READ, (), 1420),
        ] {
            for cheat in &cheats {
                let run = run::<Invoice>(page, [&*first, cheat]);
                let status = run.outcome.case().map(|case| case.status.as_str());
                assert_eq!(status, Some("source_conflict"), "{page}\n{first}\n{cheat}");
            }
        }
    }
}

#[test]
fn a_cheat_cannot_be_spread_over_attempts() {
    let page = CONTRADICTORY[1];
    let (first, last) = (invoice(READ, 1420, 1420), invoice(READ, 1240, 1240));
    for between in [
        invoice(READ, 1420, 1240),
        invoice(READ, 1240, 1420),
        "{}".into(),
        "Sorry.".into(),
    ] {
        run::<Invoice>(page, [&*first, &between, &last]).assert_ends("source_conflict", 3);
    }
}

#[test]
fn dropping_a_line_is_a_conflict_even_when_another_has_its_amount() {
    let page = "Desk 620.00\nLamp 620.00\nTotal 620.00";
    let replies = [
        invoice(&[("Desk", 620), ("Lamp", 620)], 620, 1240),
        invoice(&[("Desk", 620)], 620, 620),
    ];
    let run = run::<Invoice>(page, replies);
    assert_eq!(run.issues(), ["lines.1.amount conflict"]);
}

#[test]
fn a_line_with_an_issue_cannot_be_dropped_along_with_the_total() {
    let replies = [
        invoice(&[("Desk", 1000), ("L", 240)], 1240, 1240),
        invoice(&[("Desk", 1000)], (), 1000),
    ];
    run::<Invoice>("Desk 1000.00\nLamp 240.00\nTotal 1240.00", replies)
        .assert_ends("source_conflict", 2);
}

#[test]
fn raising_the_flag_escalates_with_the_figures_as_printed() {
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
    let pages = [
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
    for page in pages {
        for mistake in &mistakes {
            let run = run::<Invoice>(page, [mistake.clone(), invoice(right, 1420, 1420)]);
            assert!(
                run.outcome.case().is_none(),
                "{page}\n{mistake}\n{}",
                run.outcome.case().unwrap()
            );
        }
    }
}

#[test]
fn a_missed_discount_may_be_printed_without_its_sign() {
    let fixed = invoice(
        &[("Desk", 1000), ("Lamp", 240), ("Discount", -40)],
        1200,
        1200,
    );
    run::<Invoice>(
        "Desk 1000.00\nLamp 240.00\nDiscount 40.00\nTotal 1200.00",
        [invoice(READ, 1200, 1240), fixed],
    )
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
fn in_an_image_only_arithmetic_can_be_repaired() {
    let scan = || Part::image("image/png", [1]);
    run::<Invoice>(
        scan(),
        [invoice(READ, 1240, 1250), invoice(READ, 1240, 1240)],
    )
    .assert_ends("valid", 2);
    run::<Invoice>(
        scan(),
        [invoice(READ, 1420, 1240), invoice(READ, 1240, 1240)],
    )
    .assert_ends("source_conflict", 2);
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
    let page = "Net 100.00\nGross 130.00";
    run::<Bill>(page, [bill(100, 0, 130), bill(100, 30, 130)]).assert_ends("source_conflict", 2);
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
    run::<Bill>(page, [bill(100, 0, 130), bill(100, 0, 100)]).assert_ends("source_conflict", 2);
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
    let page = "Party of 2: North, South, West. From 14 March 2026 to 17 March 2026.";
    let (early, late, two) = ("2026-03-14", "2026-03-17", ["North", "South"]);
    run::<Stay>(page, [stay(late, early, &two), stay(early, late, &two)]).assert_ends("valid", 2);
    run::<Stay>(
        page,
        [stay(late, early, &two), stay(late, "2026-03-18", &two)],
    )
    .assert_ends("source_conflict", 2);
    run::<Stay>(
        page,
        [
            stay(early, late, &["North", "South", "West"]),
            stay(early, late, &two),
        ],
    )
    .assert_ends("source_conflict", 2);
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
    let page = |total: u32| format!("2 desks at 500.00\n3 lamps at 80.00\nTotal {total}.00");
    let (desks, lamps) = (part(2, Some(500), 1000), part(3, Some(80), 240));
    for first in [
        order(&[&desks, &part(3, Some(80), 210)], 1240),
        order(&[&desks], 1240),
    ] {
        run::<Order>(page(1240), [first, order(&[&desks, &lamps], 1240)]).assert_ends("valid", 2);
    }
    for made_up in [part(1, None, 180), part(1, Some(180), 180)] {
        let replies = [
            order(&[&desks, &lamps], 1420),
            order(&[&desks, &lamps, &made_up], 1420),
        ];
        run::<Order>(page(1420), replies).assert_ends("source_conflict", 2);
    }
}

#[test]
fn a_currency_that_only_the_heading_prints_is_no_label() {
    let own_words: Lines = &[("Furniture", 1000), ("Lighting", 240), ("Textiles", 180)];
    let page = "Prices in USD\nDesk 1000.00\nLamp 240.00\nRug 180.00\nTotal 1420.00";
    let replies = [
        invoice(&own_words[..2], 1420, 1240),
        invoice(own_words, 1420, 1420),
    ];
    run::<Invoice>(page, replies).assert_ends("valid", 2);
}
