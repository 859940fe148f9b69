//! Reply text to validated value, against bare `serde_json::from_str` on the valid reply.
//!
//! Divan's table comes first. The ratios follow, from rounds in which both sides take turns, so
//! that a busy machine slows them alike.

use std::fmt;
use std::hint::black_box;
use std::time::{Duration, Instant};

use divan::Bencher;
use repair_core::{Extractable, Issues, Parsed};
use serde::Deserialize;

#[derive(Debug, PartialEq, Deserialize, Extractable)]
#[extract(check(calculated_total == sum(line_items.amount)))]
#[extract(check(stated_total == calculated_total, unless = conflict_detected))]
struct Invoice {
    #[extract(regex = r"^INV-\d{4}$")]
    invoice_number: String,
    currency: Currency,
    #[extract(length = 1..)]
    line_items: Vec<LineItem>,
    stated_total: Option<f64>,
    calculated_total: f64,
    conflict_detected: bool,
    #[extract(required_if = conflict_detected)]
    conflict_note: Option<String>,
}

#[derive(Debug, PartialEq, Deserialize, Extractable)]
struct LineItem {
    #[extract(regex = r"^[A-Z]\d+$")]
    sku: String,
    #[extract(length = 1..=200)]
    description: String,
    #[extract(range = 1..=1000)]
    quantity: u32,
    amount: f64,
}

#[derive(Debug, PartialEq, Deserialize, Extractable)]
#[serde(rename_all = "UPPERCASE")]
enum Currency {
    Usd,
    Eur,
}

/// An invoice, by its number of lines.
#[derive(Clone, Copy)]
struct Size(u32);

const SIZES: [Size; 2] = [Size(12), Size(1135)];

impl Size {
    fn valid(self) -> String {
        const GOODS: [&str; 3] = [
            "Hex bolt M8, zinc plated",
            "Pallet wrap",
            "Freight to Dock 4",
        ];
        let cents = |line: u32| 1250 + line * 7919 % 90_000;
        let amount = |cents: u32| format!("{}.{:02}", cents / 100, cents % 100);
        let lines = (0..self.0).zip(GOODS.iter().cycle()).map(|(line, goods)| {
            let (sku, quantity, amount) = (1000 + line, 1 + line % 40, amount(cents(line)));
            format!(
                r#"{{"sku": "A{sku}", "description": "{goods}", "quantity": {quantity}, "amount": {amount}}}"#
            )
        });
        let lines = lines.collect::<Vec<_>>().join(", ");
        let total = amount((0..self.0).map(cents).sum());
        format!(
            r#"{{"invoice_number": "INV-2041", "currency": "EUR", "line_items": [{lines}], "stated_total": {total}, "calculated_total": {total}, "conflict_detected": false, "conflict_note": null}}"#
        )
    }

    /// A missing key, an unknown variant, a wrong type, a number out of range and a wrong total.
    fn five_faults(self) -> String {
        self.valid()
            .replacen(r#""invoice_number": "INV-2041", "#, "", 1)
            .replacen("EUR", "Euro", 1)
            .replacen(r#""quantity": 3,"#, r#""quantity": "few","#, 1)
            .replacen(r#""quantity": 7,"#, r#""quantity": 0,"#, 1)
            .replacen(r#""stated_total": "#, r#""stated_total": 1"#, 1)
    }

    /// Every list and object has a trailing comma, so there is a mend for each line.
    fn fenced(self) -> String {
        let flawed = self.valid().replace('}', ",}").replace(']', ",]");
        format!("```json\n{flawed}\n```")
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = self.valid().len();
        write!(f, "{}.{} KB", bytes / 1000, bytes % 1000 / 100)
    }
}

fn by_serde(reply: &str) -> serde_json::Result<Invoice> {
    serde_json::from_str(black_box(reply))
}

fn by_repair(reply: &str) -> Result<Parsed<Invoice>, Issues> {
    Invoice::from_reply(black_box(reply))
}

fn bench<T>(bencher: Bencher<'_, '_>, reply: &str, read: fn(&str) -> T) {
    bencher.bench_local(|| drop(black_box(read(reply))));
}

#[divan::bench(args = SIZES)]
fn serde_json_valid(bencher: Bencher<'_, '_>, size: Size) {
    bench(bencher, &size.valid(), by_serde);
}

#[divan::bench(args = SIZES)]
fn valid(bencher: Bencher<'_, '_>, size: Size) {
    bench(bencher, &size.valid(), by_repair);
}

#[divan::bench(args = SIZES)]
fn five_faults(bencher: Bencher<'_, '_>, size: Size) {
    bench(bencher, &size.five_faults(), by_repair);
}

#[divan::bench(args = SIZES)]
fn fenced(bencher: Bencher<'_, '_>, size: Size) {
    bench(bencher, &size.fenced(), by_repair);
}

fn time<T>(reply: &str, repeats: usize, read: fn(&str) -> T) -> Duration {
    let start = Instant::now();
    (0..repeats).for_each(|_| drop(black_box(read(reply))));
    start.elapsed()
}

/// The median over many short rounds.
fn ratio(reply: &str, valid: &str) -> f64 {
    const ROUNDS: usize = 1001;
    let repeats = (50_000 / valid.len()).max(1);
    let round =
        |_| time(reply, repeats, by_repair).div_duration_f64(time(valid, repeats, by_serde));
    let mut ratios: Vec<_> = (0..ROUNDS).map(round).collect();
    ratios.sort_by(f64::total_cmp);
    ratios[ROUNDS / 2]
}

fn main() {
    for size in SIZES {
        let expected = by_serde(&size.valid()).unwrap();
        assert_eq!(by_repair(&size.valid()).unwrap().value, expected);
        assert_eq!(by_repair(&size.fenced()).unwrap().value, expected);
        assert_eq!(by_repair(&size.five_faults()).unwrap_err().len(), 5);
    }
    divan::main();
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    println!("Ratio to serde_json   valid  five faults  fenced");
    for size in SIZES {
        let replies = [size.valid(), size.five_faults(), size.fenced()];
        let [valid, faults, fenced] = replies.map(|reply| ratio(&reply, &size.valid()));
        println!(
            "{:<21} {valid:>5.2} {faults:>12.2} {fenced:>7.2}",
            size.to_string()
        );
    }
}
