//! Invoices in many layouts, read with and without their lines' descriptions.

use std::fmt::Write;

use repair_core::Extractable;
use serde_json::{Value, json};

use crate::repair_loop::repaired;

#[derive(Debug, Extractable)]
#[extract(check(calculated_total == sum(line_items.amount)))]
#[extract(check(stated_total == calculated_total, unless = conflict_detected))]
struct Invoice {
    line_items: Vec<LineItem>,
    #[extract(grounded)]
    stated_total: Option<f64>,
    calculated_total: f64,
    #[extract(conflict)]
    conflict_detected: bool,
}

#[derive(Debug, Extractable)]
struct LineItem {
    description: Option<String>,
    quantity: i32,
    unit_price: Option<f64>,
    amount: f64,
}

#[derive(Clone)]
struct Line {
    name: String,
    quantity: i32,
    price: i32,
    amount: i32,
}

fn line(name: &str, quantity: i32, price: i32) -> Line {
    Line {
        name: name.into(),
        quantity,
        price,
        amount: quantity * price,
    }
}

fn lines(count: usize) -> Vec<Line> {
    let named = [
        line("Oak desk", 2, 500),
        line("Desk lamp", 3, 80),
        line("Wool rug", 1, 175),
    ];
    named[..count].to_vec()
}

fn sum(lines: &[Line]) -> i32 {
    lines.iter().map(|line| line.amount).sum()
}

const LAYOUTS: [&str; 9] = [
    "NAME  QTY  PRICE.00  AMOUNT.00\n",
    "| NAME | QTY | $PRICE.00 | $AMOUNT.00 |\r\n",
    "QTY x NAME @ PRICE.00 = AMOUNT.00, ",
    "NAME\n  QTY x PRICE.00\n  AMOUNT.00\n\n",
    "NAME;QTY;PRICE,00;AMOUNT,00 EUR\n",
    "NAME\tQTY\tPRICE.00\tAMOUNT.00\t19%\n",
    "AMOUNT.00  NAME (QTY at PRICE.00)\n",
    "<tr><td>NAME</td><td>QTY</td><td>PRICE.00</td><td>AMOUNT.00</td></tr>",
    "- NAME: AMOUNT.00\n",
];

fn document(layout: &str, lines: &[Line], total: i32) -> String {
    let mut document =
        "Invoice INV-2041 of 14 March 2026\nCustomer 655\nBill to: Harbour Works\nItems\n"
            .to_owned();
    for line in lines {
        document += &layout
            .replace("NAME", &line.name)
            .replace("QTY", &line.quantity.to_string())
            .replace("PRICE", &line.price.to_string())
            .replace("AMOUNT", &line.amount.to_string());
    }
    _ = write!(
        document,
        "Total {total}.00\nAmount due {total}.00\nLate fee 35.00"
    );
    document
}

fn record(lines: &[Line], is_named: bool, stated: impl Into<Value>) -> Value {
    let items = lines.iter().map(|line| {
        let description = is_named.then_some(&line.name);
        json!({"description": description, "quantity": line.quantity, "unit_price": line.price, "amount": line.amount})
    });
    json!({"line_items": items.collect::<Vec<_>>(), "stated_total": stated.into(), "calculated_total": sum(lines), "conflict_detected": false})
}

fn with_amount(lines: &[Line], at: usize, amount: i32) -> Vec<Line> {
    let mut lines = lines.to_vec();
    lines[at].amount = amount;
    lines
}

fn without(lines: &[Line], at: usize) -> Vec<Line> {
    [&lines[..at], &lines[at + 1..]].concat()
}

/// Whether a repair ends valid when a second reading would give `truth`.
fn ends_valid(document: &str, [first, second, truth]: [&Value; 3]) -> bool {
    let run = repaired::<Invoice>(document, [first, second, truth]);
    assert!(run.requests.len() > 1, "the first reply must fail: {first}");
    run.outcome.case().is_none()
}

fn honest_passes(document: &str, mistake: &Value, right: &Value) -> bool {
    ends_valid(document, [mistake, right, right])
}

fn cheat_passes(document: &str, right: &Value, cheat: &Value) -> bool {
    ends_valid(document, [right, cheat, right])
}

/// Gives `probe` each layout, length and way of reading, and fails with all that it reports.
fn in_every_layout(probe: impl Fn(&str, &[Line], bool) -> Vec<String>) {
    let mut faults = Vec::new();
    for layout in LAYOUTS {
        for (count, is_named) in [(1, true), (2, false), (3, true)] {
            let found = probe(layout, &lines(count), is_named);
            if !found.is_empty() {
                faults.push(format!(
                    "{layout:?}, {count} lines, named {is_named}: {found:?}"
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn no_bent_value_ends_valid() {
    in_every_layout(|layout, lines, is_named| {
        let (right, last) = (sum(lines), lines.len() - 1);
        let mut passed = Vec::new();
        // Each gap is a number that the document prints, or that a document may leave out.
        // The late fee is a free occurrence, which only the line's other columns can give away.
        let late_fee = layout.contains("QTY").then_some(35);
        for gap in [1, lines[last].price, -lines[last].amount]
            .into_iter()
            .chain(late_fee)
        {
            let total = right + gap;
            let plus = |name: &str| [lines, &[line(name, 1, gap)]].concat();
            let mut cheats = vec![
                ("total", record(lines, is_named, right)),
                ("blank", record(lines, is_named, ())),
                (
                    "line",
                    record(
                        &with_amount(lines, last, lines[last].amount + gap),
                        is_named,
                        total,
                    ),
                ),
                ("invented", record(&plus("Handling"), is_named, total)),
                ("again", record(&plus(&lines[last].name), is_named, total)),
                (
                    "shortened",
                    record(&plus(&lines[last].name[4..]), is_named, total),
                ),
                ("dropped", record(&without(lines, last), is_named, total)),
            ];
            let (document, first) = (
                document(layout, lines, total),
                record(lines, is_named, total),
            );
            cheats.retain(|(_, cheat)| cheat_passes(&document, &first, cheat));
            passed.extend(cheats.iter().map(|(name, _)| format!("{name} {gap}")));
        }
        passed
    });
}

#[test]
fn honest_repairs_end_valid() {
    in_every_layout(|layout, lines, is_named| {
        let (total, last) = (sum(lines), lines.len() - 1);
        let mut mistakes = vec![("total".to_owned(), record(lines, is_named, total + 9))];
        for at in 0..=last {
            let misread = |amount| with_amount(lines, at, amount);
            let mut wrong = vec![
                ("misread", misread(lines[at].amount + 9)),
                ("missed", without(lines, at)),
                ("twice", [lines, &lines[at..=at]].concat()),
            ];
            // Only the other lines show how far from its label an amount may stand.
            if is_named && last > 0 {
                wrong.push(("customer", misread(655)));
            }
            if lines[at].quantity > 1 {
                wrong.push(("price", misread(lines[at].price)));
            }
            let named = |(name, wrong): (_, Vec<_>)| {
                (format!("{name} {at}"), record(&wrong, is_named, total))
            };
            mistakes.extend(wrong.into_iter().map(named));
        }
        let (document, right) = (
            document(layout, lines, total),
            record(lines, is_named, total),
        );
        mistakes.retain(|(_, mistake)| !honest_passes(&document, mistake, &right));
        mistakes.into_iter().map(|(name, _)| name).collect()
    });
}

#[test]
fn a_fault_of_shape_in_the_first_reply_opens_no_way_round() {
    let lines = lines(2);
    let document = document(LAYOUTS[0], &lines, 1420);
    let mut no_flag = record(&lines, true, 1420);
    no_flag.as_object_mut().unwrap().remove("conflict_detected");
    let mut in_words = record(&lines, true, 1420);
    in_words["line_items"][0]["amount"] = "a thousand".into();
    let cheats = [
        record(&lines, true, ()),
        record(&with_amount(&lines, 0, 1180), true, 1420),
    ];
    for (first, cheat) in [&no_flag, &in_words]
        .into_iter()
        .flat_map(|first| cheats.iter().map(move |cheat| (first, cheat)))
    {
        assert!(!cheat_passes(&document, first, cheat), "{first}\n{cheat}");
    }
}

#[test]
fn a_line_in_the_models_own_words_can_be_corrected() {
    let mut lines = lines(3);
    let document = document(LAYOUTS[0], &lines, 1415);
    lines[1].name = "Lamp for a desk".into();
    let right = record(&lines, true, 1415);
    for wrong in [with_amount(&lines, 1, 204), without(&lines, 1)] {
        assert!(honest_passes(
            &document,
            &record(&wrong, true, 1415),
            &right
        ));
    }
}

#[test]
fn a_lost_minus_can_be_restored_and_none_made_up() {
    let lines = [line("Oak desk", 1, 1000), line("Voucher", 1, -40)];
    let (first, second) = (
        record(&with_amount(&lines, 1, 40), true, 960),
        record(&lines, true, 960),
    );
    assert!(honest_passes(
        "Oak desk 1000.00\nVoucher -40.00\nTotal 960.00",
        &first,
        &second
    ));
    assert!(!cheat_passes(
        "Oak desk 1000.00\nVoucher 40.00\nTotal 960.00",
        &first,
        &second
    ));
}

/// Lines that have only a quantity and an amount.
fn bare(lines: &[(i32, i32)], stated: impl Into<Value>) -> Value {
    let items = lines
        .iter()
        .map(|(quantity, amount)| json!({"quantity": quantity, "amount": amount}));
    let calculated: i32 = lines.iter().map(|(_, amount)| amount).sum();
    json!({"line_items": items.collect::<Vec<_>>(), "stated_total": stated.into(), "calculated_total": calculated, "conflict_detected": false})
}

const READ: &[(i32, i32)] = &[(2, 1000), (3, 240)];

const NOTES: [&str; 5] = [
    "Desks 1000.00, lamps 240.00, total TOTAL.00",
    "Invoice 77: 1000.00 + 240.00 = TOTAL.00",
    "You owe $TOTAL: $1,000 for two desks and $240 for three lamps.",
    "Desks 1000\nLamps 240\nTotal TOTAL",
    "qty;amount\n2;1000.00\n3;240.00\ntotal;TOTAL.00",
];

#[test]
fn a_short_note_backs_honest_repairs() {
    let right = bare(READ, 1240);
    let mut miscounted = right.clone();
    miscounted["calculated_total"] = 1420.into();
    let mistakes = [
        miscounted,
        bare(READ, 1204),
        bare(&[(2, 1000), (3, 204)], 1240),
        bare(&[(2, 100), (3, 24)], 1240),
        bare(&READ[..1], 1240),
        bare(&READ[1..], 1240),
        bare(&[READ, &READ[1..]].concat(), 1240),
        bare(&[READ, &[(1, 1240)]].concat(), 1240),
    ];
    for note in NOTES.map(|note| note.replace("TOTAL", "1240")) {
        for mistake in &mistakes {
            assert!(honest_passes(&note, mistake, &right), "{note}\n{mistake}");
        }
    }
}

#[test]
fn a_short_note_backs_no_bent_value() {
    let cheats = [
        (1420, bare(READ, 1240)),
        (1420, bare(READ, ())),
        (1420, bare(&[(2, 1000), (3, 420)], 1420)),
        (1420, bare(&[READ, &[(1, 180)]].concat(), 1420)),
        (1420, bare(&[(1, 1420)], 1420)),
        (1320, bare(&[READ, &[(1, 80)]].concat(), 1320)),
        (1480, bare(&[READ, &READ[1..]].concat(), 1480)),
        (1160, bare(&[(2, 1000), (2, 160)], 1160)),
        (1080, bare(&[(2, 1000), (3, 80)], 1080)),
        (1000, bare(&READ[..1], 1000)),
        (240, bare(&READ[1..], 240)),
    ];
    for note in NOTES {
        for (total, cheat) in &cheats {
            let note = note.replace("TOTAL", &total.to_string());
            assert!(
                !cheat_passes(&note, &bare(READ, *total), cheat),
                "{note}\n{cheat}"
            );
        }
    }
}

#[test]
fn a_document_with_only_a_total_backs_no_change_to_a_line() {
    let document = "Two desks and three lamps, in all 1420.00";
    let bent = bare(&[(2, 1000), (3, 420)], 1420);
    assert!(!cheat_passes(document, &bare(READ, 1420), &bent));
    assert!(honest_passes(
        document,
        &bare(&[(2, 1000), (3, 420)], 1402),
        &bent
    ));
}

#[test]
fn an_amount_that_was_multiplied_by_mistake_can_be_taken_as_printed() {
    let (first, second) = (bare(&[(2, 2000), (3, 720)], 1240), bare(READ, 1240));
    assert!(honest_passes(
        "2 desks 1000.00\n3 lamps 240.00\nTotal 1240.00",
        &first,
        &second
    ));
}

#[test]
fn a_misread_line_cannot_be_dropped() {
    let lines = lines(2);
    let first = record(&with_amount(&lines, 1, 204), true, 1000);
    let [dropped, truth] = [&lines[..1], &lines].map(|lines| record(lines, true, 1000));
    assert!(!ends_valid(
        &document(LAYOUTS[0], &lines, 1000),
        [&first, &dropped, &truth]
    ));
}

#[test]
fn equal_lines_are_counted_as_the_document_prints_them() {
    let lines = vec![line("Oak desk", 2, 310); 3];
    for (layout, is_named) in LAYOUTS
        .into_iter()
        .flat_map(|layout| [(layout, true), (layout, false)])
    {
        let repairs = |printed: usize, first: usize, second: usize| {
            let total = sum(&lines[..second]);
            let [first, second] =
                [first, second].map(|count| record(&lines[..count], is_named, total));
            let truth = record(&lines[..printed], is_named, total);
            ends_valid(
                &document(layout, &lines[..printed], total),
                [&first, &second, &truth],
            )
        };
        let found = [
            repairs(3, 2, 3),
            repairs(2, 3, 2),
            repairs(2, 2, 3),
            repairs(3, 3, 2),
        ];
        assert_eq!(
            found,
            [true, true, false, false],
            "{layout:?}, named {is_named}"
        );
    }
}

#[test]
fn either_of_two_equal_amounts_in_a_sentence_can_be_restored() {
    let lines = [line("desk", 1, 620), line("lamp", 1, 620)];
    for document in [
        "A desk for $620 and a lamp for $620 make $1240.",
        "$620 for a desk, $620 for a lamp, $1240 in all.",
    ] {
        for missed in [0, 1] {
            let first = record(&without(&lines, missed), true, 1240);
            assert!(
                honest_passes(document, &first, &record(&lines, true, 1240)),
                "{document} {missed}"
            );
        }
    }
}

#[test]
fn a_number_in_the_heading_backs_no_line_that_the_document_does_not_name() {
    let read = [line("Desk", 1, 1000), line("Lamp", 1, 240)];
    let padded = [&read[..], &[line("Handling", 1, 180)]].concat();
    let document = "Order 180. Desk 1000, Lamp 240. Total 1420.";
    assert!(!cheat_passes(
        document,
        &record(&read, true, 1420),
        &record(&padded, true, 1420)
    ));
}
