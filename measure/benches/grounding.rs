//! How the time of grounding grows: `cargo bench -p repair-measure --bench grounding`.
//!
//! Each case runs at one size and at ten times that, in turns, and reads its document anew each time.

use std::time::{Duration, Instant};

use repair_core::{Extractable, ReadOptions};
use repair_tests::grounded::AnyValue;
use serde_json::{Value, json};

const ROUNDS: usize = 11;

struct Job {
    source: String,
    reply: String,
    is_grounded: bool,
}

type Case = fn(usize) -> Job;

fn main() {
    let cases: [(&str, Case); 6] = [
        ("100 values in 200 KB of fixed columns", |scale| {
            statement(scale, columns, true)
        }),
        ("The same, with every text wrapped", |scale| {
            statement(scale, wrapped, true)
        }),
        ("The same, as an HTML table", |scale| {
            statement(scale, html, true)
        }),
        ("The same, with no value in the document", |scale| {
            statement(scale, columns, false)
        }),
        ("2,000 texts that share their first 64 letters", |scale| {
            alike(scale, true)
        }),
        ("2,000 equal texts", |scale| alike(scale, false)),
    ];
    println!("| Case | Time | At ten times both | Ratio |\n| --- | --- | --- | --- |");
    for (name, case) in cases {
        let jobs = [case(1), case(10)];
        let rounds: Vec<_> = (0..ROUNDS).map(|_| jobs.each_ref().map(time)).collect();
        let [small, large] = [0, 1].map(|size| {
            let mut times: Vec<_> = rounds.iter().map(|round| round[size]).collect();
            times.sort_unstable();
            times[ROUNDS / 2].as_secs_f64() * 1000.0
        });
        println!(
            "| {name} | {small:.1} ms | {large:.0} ms | {:.1} |",
            large / small
        );
    }
}

fn time(job: &Job) -> Duration {
    let start = Instant::now();
    let options = ReadOptions::new().source(&job.source);
    let parsed = Vec::<AnyValue>::from_reply_with(&job.reply, &options);
    assert_eq!(parsed.is_ok(), job.is_grounded);
    start.elapsed()
}

/// Rows of a date, five words and an amount. The reply takes one value from rows spread evenly.
fn statement(scale: usize, layout: fn(&str, &[String], &str) -> String, is_grounded: bool) -> Job {
    let mut rng = fastrand::Rng::with_seed(1);
    let words: Vec<String> = (0..2000)
        .map(|_| (0..rng.usize(3..10)).map(|_| rng.lowercase()).collect())
        .collect();
    let (mut source, mut rows) = (String::new(), Vec::new());
    while source.len() < 200_000 * scale {
        let (day, month, cents) = (rng.u8(1..29), rng.u8(1..13), rng.u32(100..1_000_000));
        let text: Vec<_> = (0..5)
            .map(|_| words[rng.usize(..words.len())].clone())
            .collect();
        let amount = format!("{}.{:02}", cents / 100, cents % 100);
        source += &layout(&format!("{day:02}.{month:02}.2025"), &text, &amount);
        let (year, more, sign) = if is_grounded {
            (2025, "", 1.0)
        } else {
            (2015, " and more", -1.0)
        };
        rows.push([
            json!({"text": text.join(" ") + more}),
            json!({"number": sign * f64::from(cents) / 100.0}),
            json!({"date": format!("{year}-{month:02}-{day:02}")}),
        ]);
    }
    let count = 100 * scale;
    let reply: Value = (0..count)
        .map(|value| rows[value * rows.len() / count][value % 3].clone())
        .collect();
    Job {
        source,
        reply: reply.to_string(),
        is_grounded,
    }
}

fn columns(date: &str, words: &[String], amount: &str) -> String {
    format!("{date}   {:50}{amount:>10}\n", words.join(" "))
}

fn wrapped(date: &str, words: &[String], amount: &str) -> String {
    let (first, rest) = (words[..3].join(" "), words[3..].join(" "));
    format!("{date}   {first:30}{amount:>10}\n{:13}{rest}\n", "")
}

fn html(date: &str, words: &[String], amount: &str) -> String {
    format!(
        "<tr><td>{date}</td><td><b>{}</b></td><td>&euro;{amount}</td></tr>\n",
        words.join(" ")
    )
}

fn alike(scale: usize, is_numbered: bool) -> Job {
    let start = "Replacement part for the packing machine that stands in the northern hall, number";
    let texts =
        (0..2000 * scale).map(|row| format!("{start} {}", if is_numbered { row } else { 0 }));
    let texts: Vec<_> = texts.collect();
    let reply: Value = texts.iter().map(|text| json!({"text": text})).collect();
    Job {
        source: texts.join("   12.50\n"),
        reply: reply.to_string(),
        is_grounded: true,
    }
}
