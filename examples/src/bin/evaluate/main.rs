//! Scores a model on labelled receipts. For another record, change `Receipt` and `score.rs`.

mod score;
mod tally;

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::{Parser, ValueEnum};
use futures_util::{StreamExt, stream};
use jiff::civil::Date;
use repair_core::{DateOrder, Document, Extractable, Extractor, Mode, Outcome};
use repair_examples::{input, show};
use serde::{Deserialize, Serialize};
use serde_json::json;

use score::Gold;
use tally::Tally;

#[derive(Debug, Extractable, Serialize)]
struct Receipt {
    #[extract(grounded)]
    company: String,
    #[extract(grounded)]
    date: Date,
    #[extract(grounded)]
    address: String,
    #[extract(range = 0.., grounded)]
    total: f64,
}

#[derive(Deserialize)]
struct Row {
    #[serde(default, deserialize_with = "input::text_or_number")]
    id: Option<String>,
    text: String,
    gold: Gold,
}

/// Scores the model that `REPAIR_MODEL` names on labelled receipts.
#[derive(Parser)]
struct Arguments {
    /// A JSONL file of {"id", "text", "gold": {"company", "date", "address", "total"}}
    file: PathBuf,
    /// Pass over this many receipts first
    #[arg(long, default_value_t = 0)]
    skip: usize,
    /// Score at most this many receipts
    #[arg(long)]
    limit: Option<usize>,
    /// How the model is held to the schema [default: the library's choice]
    #[arg(long, value_enum)]
    mode: Option<ModeName>,
    /// The receipts print the month before the day
    #[arg(long)]
    month_first: bool,
    /// How many receipts are under way at once
    #[arg(long, default_value_t = 1)]
    concurrency: usize,
    /// Write each receipt's record and attempts to this JSONL file
    #[arg(long, value_name = "FILE")]
    results: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ModeName {
    Prompt,
    Native,
    Tool,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let order = if arguments.month_first {
        DateOrder::MonthFirst
    } else {
        DateOrder::DayFirst
    };
    let rows = input::rows::<Row>(&arguments.file)?.skip(arguments.skip);
    let rows = rows
        .take(arguments.limit.unwrap_or(usize::MAX))
        .map(|(line, row)| {
            row.map(|row| {
                (
                    row.id.clone().unwrap_or_else(|| format!("line {line}")),
                    row,
                )
            })
        });
    let rows: Vec<_> = rows.collect::<anyhow::Result<_>>()?;
    ensure!(
        !rows.is_empty(),
        "{} has no receipts to score",
        arguments.file.display()
    );
    let create = |path: &PathBuf| {
        File::create(path).with_context(|| format!("cannot write {}", path.display()))
    };
    let mut results = arguments.results.as_ref().map(create).transpose()?;

    let model = repair_examples::model()?;
    let model = match arguments.mode {
        Some(ModeName::Prompt) => model.mode(Mode::Prompt),
        Some(ModeName::Native) => model.mode(Mode::Native),
        Some(ModeName::Tool) => model.mode(Mode::Tool),
        None => model,
    };
    let extractor = Extractor::new(model)
        .instructions("Extract the company, date, address and total from the receipt.")
        .date_order(order)
        .max_tokens(300);

    let bar = show::progress(rows.len());
    let mut tally = Tally::default();
    let documents = stream::iter(&rows).map(|(_, row)| Document::from(&row.text));
    let mut outcomes = extractor.batch::<Receipt>(documents, arguments.concurrency);
    while let Some((position, outcome)) = outcomes.next().await {
        let (id, row) = &rows[position.parse::<usize>()?];
        // A failure of the server says nothing about the model, so it must not be scored.
        let outcome = outcome.with_context(|| format!("receipt {id:?}"))?;
        tally.add(id, row, &outcome, order);
        if let Some(file) = &mut results {
            writeln!(file, "{}", result(id, &outcome))?;
        }
        bar.inc(1);
    }
    bar.finish_and_clear();
    print!("{tally}");
    Ok(())
}

fn result(id: &str, outcome: &Outcome<Receipt>) -> serde_json::Value {
    let attempts = outcome.transcript().attempts().iter();
    let attempts =
        attempts.map(|attempt| json!({ "reply": attempt.reply.text, "issues": attempt.issues }));
    json!({
        "id": id,
        "status": outcome.case().map_or("valid", |case| case.status.as_str()),
        "record": if let Outcome::Valid(done) = outcome { Some(&done.value) } else { None },
        "attempts": attempts.collect::<Vec<_>>(),
        "usage": outcome.transcript().usage(),
    })
}
