//! Scores a model on labelled receipts. For another record, change `Receipt`.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::{Parser, ValueEnum};
use jiff::civil::Date;
use repair_core::evaluate::{Labelled, Options, Report};
use repair_core::provider::{Recorder, Recording};
use repair_core::{DateOrder, Extractable, Extractor, Mode};
use repair_examples::show;
use serde::Serialize;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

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

/// Scores the model that `REPAIR_MODEL` names on labelled receipts.
#[derive(Parser)]
struct Arguments {
    /// A JSONL file of {"id", "text", "record": {"company", "date", "address", "total"}}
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
    /// Add the model's replies to this file, and do not ask again for those that are in it
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Take every reply from this recording, and call no model
    #[arg(long, value_name = "FILE", conflicts_with_all = ["record", "mode"])]
    replay: Option<PathBuf>,
    /// Show the model the most similar of these labelled receipts
    #[arg(long, value_name = "FILE")]
    approved: Option<PathBuf>,
    /// Score each value by its log-probabilities
    #[arg(long)]
    confidence: bool,
    /// Calibrate gates on every other receipt, and try them on the rest
    #[arg(long, requires = "confidence")]
    calibrate: bool,
    /// Write the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the report as a page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Compare with the JSON of an earlier report
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ModeName {
    Prompt,
    Native,
    Tool,
}

#[tokio::main]
async fn main() -> anyhow::Result<ExitCode> {
    let arguments = Arguments::parse();
    let labelled = Labelled::read(&arguments.file)?
        .into_iter()
        .skip(arguments.skip);
    let labelled: Vec<_> = labelled
        .take(arguments.limit.unwrap_or(usize::MAX))
        .collect();
    let earlier = arguments.against.as_deref().map(read_report).transpose()?;
    let extractor = extractor(&arguments)?;

    let bar = show::progress(labelled.len());
    let shown = bar.clone();
    let options = Options::new()
        .compare("company", has_same_letters)
        .compare("address", has_same_letters)
        .on_progress(move |done, _| shown.set_position(done as u64));
    let report = extractor.evaluate_with::<Receipt>(&labelled, arguments.concurrency, options);
    let report = report.await.inspect_err(|_| bar.finish_and_clear())?;
    bar.finish_and_clear();

    print!("{report}");
    if let Some(earlier) = earlier {
        print!("\n{}", report.compare(&earlier));
    }
    if arguments.calibrate {
        calibrate(&report, &labelled)?;
    }
    write(arguments.json, serde_json::to_string(&report)?)?;
    write(arguments.html, report.to_html())?;
    Ok(ExitCode::from(u8::from(report.errors() > 0)))
}

fn extractor(arguments: &Arguments) -> anyhow::Result<Extractor> {
    let model = || {
        repair_examples::model().map(|model| match arguments.mode {
            Some(ModeName::Prompt) => model.mode(Mode::Prompt),
            Some(ModeName::Native) => model.mode(Mode::Native),
            Some(ModeName::Tool) => model.mode(Mode::Tool),
            None => model,
        })
    };
    let extractor = match (&arguments.replay, &arguments.record) {
        (Some(path), _) => Extractor::new(Recording::open(path)?),
        (None, Some(path)) => Extractor::new(Recorder::resume(path, model()?)?),
        (None, None) => Extractor::new(model()?),
    };
    let extractor = match &arguments.approved {
        Some(path) => extractor.approved(Labelled::read(path)?),
        None => extractor,
    };
    let order = if arguments.month_first {
        DateOrder::MonthFirst
    } else {
        DateOrder::DayFirst
    };
    Ok(extractor
        .date_order(order)
        .max_tokens(300)
        .confidence(arguments.confidence))
}

/// Those who labelled the receipts did not keep to their punctuation.
fn has_same_letters(label: &Value, value: &Value) -> bool {
    let letters = |value: &Value| {
        let text = value.as_str()?.to_uppercase();
        Some(
            text.nfc()
                .filter(|c| c.is_alphanumeric())
                .collect::<String>(),
        )
    };
    letters(label) == letters(value)
}

/// Finds the strictest gates that one half allows, and shows what they do on the other.
fn calibrate(report: &Report, labelled: &[Labelled]) -> anyhow::Result<()> {
    let ids: HashSet<_> = labelled.iter().step_by(2).map(|it| &*it.id).collect();
    let seen = report.filter(|id| ids.contains(id));
    let unseen = report.filter(|id| !ids.contains(id));
    println!(
        "\nCalibrated on {} receipts, tried on {}:",
        seen.documents(),
        unseen.documents()
    );
    for calibrate in [Report::calibrate, Report::calibrate_values] {
        let at = |percent: u8| calibrate(&seen, f64::from(percent) / 100.0);
        match (1..99)
            .find_map(|percent| at(percent).ok())
            .map_or_else(|| at(99), Ok)
        {
            Ok(gate) => println!("{gate}\n  {}", unseen.coverage(&gate)?),
            Err(error) => println!("{error}"),
        }
    }
    Ok(())
}

fn read_report(path: &Path) -> anyhow::Result<Report> {
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
    read().with_context(|| format!("cannot read the report {}", path.display()))
}

fn write(path: Option<PathBuf>, text: String) -> anyhow::Result<()> {
    let Some(path) = path else { return Ok(()) };
    fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))
}
