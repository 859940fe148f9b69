//! Inputs on which work once grew faster than the input, each at one and ten times the size; the
//! delay that judging gives other tasks; and the memory that a large reply takes.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use repair_core::provider::Scripted;
use repair_core::{Extractable, Extractor, Repair, Step};
use serde_json::{Value, json};

/// A document, and the replies to it.
type Input = (String, Vec<Value>);

#[derive(Extractable)]
struct Texts {
    #[extract(grounded)]
    texts: Vec<String>,
}

#[derive(Extractable)]
#[extract(check(amount == quantity * price))]
struct Priced {
    quantity: usize,
    price: usize,
    amount: usize,
}

#[derive(Extractable)]
#[extract(check(computed == 2 * price))]
#[extract(check(printed == computed))]
struct Doubled {
    price: usize,
    computed: usize,
    printed: Option<usize>,
}

#[derive(Extractable)]
#[extract(check(total == sum(prices)))]
struct Prices {
    #[extract(each(grounded))]
    prices: BTreeMap<String, usize>,
    total: usize,
}

fn price_list(rows: usize) -> String {
    (0..rows).fold(String::new(), |mut text, row| {
        _ = writeln!(text, "Item K{row}, 2 at {}", row + 3);
        text
    })
}

fn paraphrases(clauses: usize) -> Input {
    let texts = (0..5).map(|n| format!("The buyer shall return {n} samples within ten days"));
    let reply = json!({"texts": texts.collect::<Value>()});
    let document = "The buyer shall return all samples within ten days. ".repeat(clauses);
    (document, vec![reply.clone(), reply])
}

fn failing_map(rows: usize) -> Input {
    let map = |slip: usize| {
        let line = |row| json!({"quantity": 2, "price": row + 3, "amount": 2 * (row + 3) + slip});
        (0..rows)
            .map(|row| (format!("K{row}"), line(row)))
            .collect()
    };
    (price_list(rows), vec![map(1_000_000), map(0)])
}

fn computed_lines(rows: usize) -> Input {
    let list = |slip: usize| {
        let line =
            |row| json!({"price": row + 3, "computed": 2 * (row + 3) + slip, "printed": null});
        (0..rows).map(line).collect()
    };
    (price_list(rows), vec![list(1_000_000), list(0)])
}

fn prices(rows: std::ops::Range<usize>, prefix: &str) -> Value {
    rows.map(|row| (format!("{prefix}K{row}"), row + 3))
        .collect()
}

fn grounded_map(rows: usize) -> Input {
    let total: usize = (3..rows + 3).sum();
    let record = |total| json!({"prices": prices(0..rows, ""), "total": total});
    (price_list(rows), vec![record(1), json!({"total": total})])
}

fn patch_of_new_keys(rows: usize) -> Input {
    let total: usize = (3..rows + 3).sum();
    let first = json!({"prices": prices(0..500, ""), "total": total});
    (price_list(rows), vec![first, prices(500..rows, "prices.")])
}

/// The median time of the loop on this input.
fn time<T: Extractable>((document, replies): &Input) -> Duration {
    let replies: Vec<_> = replies.iter().map(Value::to_string).collect();
    let mut times = [(); 3].map(|()| {
        let start = Instant::now();
        let mut step = Step::Ask(Repair::<T>::new(document));
        for reply in &replies {
            let Step::Ask(repair) = step else {
                panic!("the loop ended before its last reply")
            };
            step = repair.reply(reply);
        }
        start.elapsed()
    });
    times.sort();
    times[1]
}

fn growth<T: Extractable>(name: &str, input: fn(usize) -> Input, size: usize) {
    let [small, large] = [size, 10 * size].map(|size| time::<T>(&input(size)));
    let ratio = large.div_duration_f64(small);
    println!("{name}: {size} take {small:.1?}, ten times as many {large:.1?}: {ratio:.1} times");
}

/// How late a 10 ms timer is at worst, while four documents of 2 MB are extracted and repaired.
async fn lateness() -> Duration {
    let document = price_list(85_000);
    let [wrong, right] =
        ["Item K7, 3", "Item K7, 2"].map(|text| json!({"texts": [text]}).to_string());
    let extract = |_| {
        let extractor = Extractor::new(Scripted::new([&wrong, &right]));
        tokio::spawn(extractor.extract::<Texts>(document.clone()))
    };
    let tasks: Vec<_> = (0..4).map(extract).collect();
    let timer = tokio::spawn(async move {
        let mut worst = Duration::ZERO;
        while !tasks.iter().all(tokio::task::JoinHandle::is_finished) {
            let due = Instant::now() + Duration::from_millis(10);
            tokio::time::sleep_until(due.into()).await;
            worst = worst.max(due.elapsed());
        }
        worst
    });
    timer.await.unwrap()
}

/// Extracts from a reply of 16 MB, given up to twice, and prints the process's peak memory.
async fn large_reply(kind: &str, is_streamed: bool) {
    #[derive(Extractable)]
    struct Numbers {
        #[extract(each(range = ..=9))]
        numbers: Vec<u32>,
        #[extract(range = 1..)]
        count: u32,
    }
    let reply = |count| {
        format!(
            r#"{{"numbers":[{}0],"count":{count}}}"#,
            "0,".repeat(7_999_980)
        )
    };
    let counts: &[u32] = match kind {
        "valid" => &[1],
        "repaired" => &[0, 1],
        _ => &[0, 0],
    };
    let extractor = Extractor::new(Scripted::new(counts.iter().map(reply)));
    if is_streamed {
        extractor
            .stream::<Numbers>("zeros")
            .for_each(async |event| drop(event.unwrap()))
            .await;
    } else {
        drop(extractor.extract::<Numbers>("zeros").await.unwrap());
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    println!(
        "A 16 MB reply, {kind}, streamed {is_streamed}: {}",
        peak.unwrap_or("unknown").trim()
    );
}

#[tokio::main(worker_threads = 2)]
async fn main() {
    if let [_, kind, is_streamed] = &std::env::args().collect::<Vec<_>>()[..] {
        return large_reply(kind, is_streamed == "true").await;
    }
    growth::<Texts>("Five paraphrases of a repeated clause", paraphrases, 4_000);
    growth::<BTreeMap<String, Priced>>("A map whose checks fail", failing_map, 2_000);
    growth::<Vec<Doubled>>("Computed amounts, none printed", computed_lines, 2_000);
    growth::<Prices>("A grounded map", grounded_map, 8_000);
    growth::<Prices>("A patch of new keys", patch_of_new_keys, 4_000);
    println!("A timer was at most {:.1?} late", lateness().await);
    // A process has only one peak, so each reply gets its own.
    for kind in ["valid", "repaired", "failing twice"] {
        for is_streamed in ["false", "true"] {
            let mut child = Command::new(std::env::current_exe().unwrap());
            assert!(child.args([kind, is_streamed]).status().unwrap().success());
        }
    }
}
