//! The time and memory of training and ranking: `cargo bench -p repair-measure --bench training`.
//!
//! The receipts are made up, with as many lines and words as real ones. The model answers at once,
//! and gives the subtotal for the total on every other receipt.

use std::collections::HashMap;
use std::fmt::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use jiff::civil::Date;
use repair_core::evaluate::Labelled;
use repair_core::provider::{BoxFuture, Model, ModelError};
use repair_core::{Extractable, Extractor, Gate, ReadOptions, Reply, Request};
use serde_json::json;

const ROUNDS: usize = 11;

#[derive(Extractable)]
#[allow(dead_code, reason = "only the time is looked at")]
struct Receipt {
    #[extract(grounded)]
    company: String,
    #[extract(grounded)]
    date: Date,
    #[extract(grounded)]
    address: String,
    #[extract(grounded)]
    total: f64,
}

/// Its answers are by the document's id.
struct Prepared(HashMap<String, String>);

impl Model for Prepared {
    fn name(&self) -> &'static str {
        "bench/prepared"
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
        let answer = &self.0[request.document.id.as_deref().unwrap_or_default()];
        Box::pin(async move { Ok(Reply::new(answer)) })
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let mut arguments = std::env::args().skip(1);
    if let Some(pages) = arguments.next().and_then(|it| it.parse().ok()) {
        return long_document(pages, arguments.next()).await;
    }
    let (mut receipts, mut answers) = (Vec::new(), HashMap::new());
    for number in 0..10_100 {
        let (receipt, subtotal) = receipt(number, 1 + number % 9);
        let mut answer = receipt.record.clone();
        if number % 2 == 0 && number >= 100 {
            answer["total"] = json!(subtotal);
        }
        answers.insert(receipt.id.clone(), answer.to_string());
        receipts.push(receipt);
    }
    let (unseen, labels) = receipts.split_at(100);
    let plain = Extractor::new(Prepared(answers));

    let started = Instant::now();
    let gate = plain.train::<Receipt>(&labels[..1000], 0.1).await.unwrap();
    let thousand = started.elapsed();
    println!("Training on 1,000 labels: {thousand:.1?}");

    let path = std::env::temp_dir().join(format!("gate-{}.json", std::process::id()));
    gate.save(&path).unwrap();
    let gated = plain.clone().gate(gate);
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let without = extraction(&plain, unseen).await;
        let ranking = extraction(&gated, unseen).await.saturating_sub(without);
        rounds.push((ranking / 100, grounding(unseen) / 100));
    }
    let ratio = |(ranking, grounding): &(Duration, Duration)| ranking.div_duration_f64(*grounding);
    rounds.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
    let median = &rounds[ROUNDS / 2];
    println!(
        "Ranking a receipt: {:.0?}, {:.1} times its grounding ({:.0?})",
        median.0,
        ratio(median),
        median.1
    );

    // A process has only one peak of memory.
    for pages in ["20", "200"] {
        for gate in [None, Some(&path)] {
            let mut child = Command::new(std::env::current_exe().unwrap());
            assert!(child.arg(pages).args(gate).status().unwrap().success());
        }
    }
    std::fs::remove_file(path).unwrap();

    let started = Instant::now();
    plain.train::<Receipt>(labels, 0.1).await.unwrap();
    let time = started.elapsed();
    println!(
        "Training on 10,000 labels: {time:.1?}, {:.1} times as long",
        time.div_duration_f64(thousand)
    );
}

async fn long_document(pages: u32, gate: Option<String>) {
    let (receipt, _) = receipt(20_000, pages * 30);
    let answers = [(receipt.id.clone(), receipt.record.to_string())];
    let mut extractor = Extractor::new(Prepared(answers.into()));
    let name = if gate.is_some() {
        "the gate"
    } else {
        "no gate"
    };
    if let Some(path) = gate {
        extractor = extractor.gate(Gate::open(path).unwrap());
    }
    let before = megabytes("VmRSS:");
    let time = extraction(&extractor, &[receipt]).await;
    let grown = megabytes("VmHWM:") - before;
    println!("{pages} pages with {name}: {time:.0?}, and {grown:.0} MB");
}

async fn extraction(extractor: &Extractor, receipts: &[Labelled]) -> Duration {
    let started = Instant::now();
    for receipt in receipts {
        _ = extractor
            .extract::<Receipt>(&receipt.document)
            .await
            .unwrap();
    }
    started.elapsed()
}

/// The time to read each right reply against its document.
fn grounding(receipts: &[Labelled]) -> Duration {
    let replies: Vec<_> = receipts.iter().map(|it| it.record.to_string()).collect();
    let started = Instant::now();
    for (receipt, reply) in receipts.iter().zip(&replies) {
        let options = ReadOptions::new().for_document(&receipt.document);
        assert!(Receipt::from_reply_with(reply, &options).is_ok());
    }
    started.elapsed()
}

/// A receipt of one of 200 shops, each with words of its own, and its subtotal. 30 items fill a page.
fn receipt(number: u32, items: u32) -> (Labelled, f64) {
    let mut own = fastrand::Rng::with_seed(number.into());
    let mut shop = fastrand::Rng::with_seed(own.u64(..200) + (1 << 32));
    let words = |rng: &mut fastrand::Rng, count: usize| {
        let word = |_| {
            (0..rng.usize(3..9))
                .map(|_| rng.uppercase())
                .collect::<String>()
        };
        (0..count).map(word).collect::<Vec<_>>().join(" ")
    };
    let company = words(&mut shop, 3) + " LTD";
    let street = format!("NO {}, {},", shop.u32(1..99), words(&mut shop, 4));
    let town = format!("{} {}", shop.u32(10_000..99_999), words(&mut shop, 3));
    let date = format!("2025-{:02}-{:02}", own.u8(1..13), own.u8(1..29));
    let mut text = format!(
        "{company}\n({}-W)\n{street}\n{town}\nTEL: 03-{}\nTAX INVOICE\nNO: CS{number:08}\n\
         DATE: {date} 14:05\nCASHIER: USER\nITEM QTY PRICE AMOUNT\n",
        shop.u32(100_000..999_999),
        shop.u32(1_000_000..9_999_999),
    );
    let mut cents = 0;
    for item in 1..=items {
        let (count, price) = (own.u32(1..4), own.u32(100..3000));
        cents += count * price;
        let [price, amount] = [price, count * price].map(|it| f64::from(it) / 100.0);
        let end = if item % 30 == 0 { '\x0c' } else { '\n' };
        _ = write!(
            text,
            "{}\n{count} X {price:.2} {amount:.2} SR{end}",
            words(&mut own, 4)
        );
    }
    let [subtotal, tax, total] =
        [cents, cents / 16, cents + cents / 16].map(|it| f64::from(it) / 100.0);
    let label = ["TOTAL", "GRAND TOTAL", "AMOUNT DUE", "NET PAYABLE"][shop.usize(..4)];
    _ = write!(
        text,
        "SUBTOTAL {subtotal:.2}\nTAX 6% {tax:.2}\n{label}: {total:.2}\nCASH {:.2}\nCHANGE {:.2}\n{}\n{}\n{}",
        total.ceil() + 5.0,
        total.ceil() + 5.0 - total,
        words(&mut shop, 6),
        words(&mut shop, 6),
        words(&mut shop, 5),
    );
    let record = json!({"company": company, "date": date, "address": format!("{street} {town}"), "total": total});
    (Labelled::new(number.to_string(), text, record), subtotal)
}

/// Not a number where the system does not tell.
fn megabytes(field: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix(field));
    let kilobytes = line.and_then(|line| line.split_whitespace().next()?.parse().ok());
    kilobytes.unwrap_or(f64::NAN) / 1000.0
}
