//! How the time and memory of a listing grow: `cargo bench -p repair-measure --bench long`.
//!
//! The model reads the rows in this process, and stops after 60 of them.

use std::process::Command;
use std::time::Instant;

use repair_core::Extractor;
use repair_tests::statement::{Reader, Row, print, read, rows};

const SIZES: [usize; 2] = [10_000, 100_000];
const ROUNDS: usize = 5;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    if let Some(count) = std::env::args().nth(1).and_then(|it| it.parse().ok()) {
        return list(count).await;
    }
    let rounds: Vec<_> = (0..ROUNDS).map(|_| SIZES.map(in_own_process)).collect();
    println!("| Measure | 10,000 rows | 100,000 rows | Ratio |\n| --- | --- | --- | --- |");
    for (figure, (name, unit)) in [("Time", "ms"), ("Memory", "MB")].into_iter().enumerate() {
        let [small, large] = [0, 1].map(|size| {
            let mut all: Vec<_> = rounds.iter().map(|round| round[size][figure]).collect();
            all.sort_by(f64::total_cmp);
            all[ROUNDS / 2]
        });
        println!(
            "| {name} | {small:.0} {unit} | {large:.0} {unit} | {:.1} |",
            large / small
        );
    }
}

/// A process has only one peak of memory.
fn in_own_process(count: usize) -> Vec<f64> {
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child.arg(count.to_string()).output().unwrap();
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
async fn list(count: usize) {
    let text = print(&rows(1, count, 130, 0.02));
    let model = Reader::listing(|text| read(text).into_iter().take(60).collect());
    let (before, start) = (megabytes("VmRSS:"), Instant::now());
    let listing = Extractor::new(model)
        .extract_all::<Row>(&text)
        .await
        .unwrap();
    let time = start.elapsed().as_secs_f64() * 1000.0;
    assert!(listing.is_complete() && listing.items.len() == count);
    println!("{time} {}", megabytes("VmHWM:") - before);
}

/// Not a number where the system does not tell.
fn megabytes(field: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix(field));
    let kilobytes = line.and_then(|line| line.split_whitespace().next()?.parse().ok());
    kilobytes.unwrap_or(f64::NAN) / 1000.0
}
