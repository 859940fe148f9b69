//! How the work of an evaluation grows: each input at one and ten times the size.

use std::fmt::Write;
use std::time::{Duration, Instant};

use repair_core::evaluate::Labelled;
use repair_core::provider::Scripted;
use repair_core::{Extractable, Extractor};
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Extractable, Serialize)]
struct Row {
    name: String,
    quantity: usize,
    amount: usize,
}

#[derive(Extractable, Serialize)]
struct Receipt {
    #[extract(grounded)]
    shop: String,
    #[extract(grounded)]
    total: usize,
}

/// The median time to evaluate the labels and print the report.
async fn time<T: Extractable + Serialize>(
    labelled: &[Labelled],
    extractor: impl Fn() -> Extractor,
) -> Duration {
    let mut times = Vec::new();
    for _ in 0..5 {
        let start = Instant::now();
        let report = extractor().evaluate::<T>(labelled, 1).await.unwrap();
        assert_eq!(report.valid(), labelled.len(), "{report}");
        std::hint::black_box(report.to_string());
        times.push(start.elapsed());
    }
    times.sort();
    times[times.len() / 2]
}

/// One label of many rows. The reply has them backwards, with each amount off by `slip`.
async fn rows(count: usize, slip: usize) -> Duration {
    let row = |row: usize, slip: usize| json!({"name": format!("Item K{row}"), "quantity": row % 3, "amount": 2 * row + slip});
    let label: Value = (0..count).map(|it| row(it, 0)).collect();
    let reply: Value = (0..count).rev().map(|it| row(it, slip)).collect();
    let extractor = || Extractor::new(Scripted::new([reply.to_string()]));
    time::<Vec<Row>>(&[Labelled::new("a", "", label)], extractor).await
}

/// Receipts of five shops, each of which is an approved example for the others.
async fn approved(count: usize) -> Duration {
    let receipt = |number: usize| {
        let (shop, total) = (format!("Shop S{}", number % 5), 100 + number);
        let mut text = format!("{shop}\nReceipt R{number}\n");
        for line in 0..40 {
            _ = writeln!(text, "Article A{} for the road", (number + line) % 50);
        }
        _ = write!(text, "TOTAL {total}");
        Labelled::new(
            number.to_string(),
            text,
            json!({"shop": shop, "total": total}),
        )
    };
    let labelled: Vec<_> = (0..count).map(receipt).collect();
    let extractor = || {
        let replies = labelled.iter().map(|it| it.record.to_string());
        Extractor::new(Scripted::new(replies)).approved(&labelled)
    };
    time::<Receipt>(&labelled, extractor).await
}

async fn growth(name: &str, size: usize, time: impl AsyncFn(usize) -> Duration) {
    let (small, large) = (time(size).await, time(10 * size).await);
    let ratio = large.div_duration_f64(small);
    println!("{name}: {size} take {small:.1?}, ten times as many {large:.1?}: {ratio:.1} times");
}

#[tokio::main(worker_threads = 2)]
async fn main() {
    for size in [100, 2_000] {
        growth("Rows in a label, all right", size, async |it| {
            rows(it, 0).await
        })
        .await;
        growth("Rows in a label, none right", size, async |it| {
            rows(it, 1).await
        })
        .await;
    }
    growth("Labels that are approved examples too", 200, approved).await;
}
