//! How time and memory grow with the rows of a listing, and of one record:
//! `cargo bench -p repair-measure --bench long`.
//!
//! The model reads the rows in this process, and stops after 60 of them.

use std::process::Command;
use std::time::Instant;

use repair_core::{Extractable, Extractor};
use repair_tests::statement::{Reader, Row, print, read, rows};
use serde_json::{Value, json};

const FORMS: [&str; 2] = ["listing", "record"];
const SIZES: [usize; 2] = [10_000, 100_000];
const ROUNDS: usize = 5;

#[derive(Debug, Extractable)]
struct Statement {
    rows: Vec<Row>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    if let [_, form, count] = &std::env::args().collect::<Vec<_>>()[..]
        && let Ok(count) = count.parse()
    {
        return measure(form, count).await;
    }
    println!("| Measure | 10,000 rows | 100,000 rows | Ratio |\n| --- | --- | --- | --- |");
    for form in FORMS {
        let round = |_| SIZES.map(|count| in_own_process(form, count));
        let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
        for (figure, (name, unit)) in [("time", "ms"), ("memory", "MB")].into_iter().enumerate() {
            let [small, large] = [0, 1].map(|size| {
                let mut all: Vec<_> = rounds.iter().map(|round| round[size][figure]).collect();
                all.sort_by(f64::total_cmp);
                all[ROUNDS / 2]
            });
            let ratio = large / small;
            println!("| A {form}'s {name} | {small:.0} {unit} | {large:.0} {unit} | {ratio:.1} |");
        }
    }
}

/// A process has only one peak of memory.
fn in_own_process(form: &str, count: usize) -> Vec<f64> {
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child.arg(form).arg(count.to_string()).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let figures = String::from_utf8(output.stdout).unwrap();
    figures
        .split_whitespace()
        .map(|it| it.parse().unwrap())
        .collect()
}

/// Prints the milliseconds that it took, and the megabytes that it added to the peak.
async fn measure(form: &str, count: usize) {
    let text = print(&rows(1, count, 130, 0.02));
    let (before, start) = (megabytes("VmRSS:"), Instant::now());
    let found = match form {
        "listing" => rows_of_listing(&text).await,
        _ => rows_of_record(&text).await,
    };
    let time = start.elapsed().as_secs_f64() * 1000.0;
    assert_eq!(found, count);
    println!("{time} {}", megabytes("VmHWM:") - before);
}

fn first_rows(text: &str) -> Vec<Value> {
    read(text).into_iter().take(60).collect()
}

async fn rows_of_listing(text: &str) -> usize {
    let extractor = Extractor::new(Reader::listing(first_rows));
    let listing = extractor.extract_all::<Row>(text).await.unwrap();
    assert!(listing.is_complete());
    listing.items.len()
}

async fn rows_of_record(text: &str) -> usize {
    let model = Reader::new(|text, _| Ok(json!({"rows": first_rows(text)}).to_string().into()));
    let outcome = Extractor::new(model).extract::<Statement>(text).await;
    outcome.unwrap().into_result().unwrap().value.rows.len()
}

/// Not a number where the system does not tell.
fn megabytes(field: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix(field));
    let kilobytes = line.and_then(|line| line.split_whitespace().next()?.parse().ok());
    kilobytes.unwrap_or(f64::NAN) / 1000.0
}
