//! Extracts invoices from a folder or a JSONL file, and goes on where an earlier run stopped.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{self, ExitCode};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use clap::Parser;
use futures_util::{StreamExt, stream};
use repair_core::dead_letter::Jsonl;
use repair_core::{Breaker, Document, ErrorKind, Extractor, Outcome, Usage};
use repair_examples::records::Invoice;
use repair_examples::{DEAD_LETTERS, input, show};
use serde::Deserialize;
use serde_json::json;

/// Set by Ctrl-C and by an open breaker: no further document is started.
static STOPPING: AtomicBool = AtomicBool::new(false);

/// Extracts many invoices with the model that `REPAIR_MODEL` names. Run it again to resume.
#[derive(Parser)]
struct Arguments {
    /// A folder with one document in each file, or a JSONL file of {"id", "text"}
    input: PathBuf,
    /// The JSONL file of results. A document that has one there is not sent again
    #[arg(long, value_name = "FILE", default_value = "results.jsonl")]
    results: PathBuf,
    /// The file that escalated and quarantined cases are added to
    #[arg(long, value_name = "FILE", default_value = DEAD_LETTERS)]
    dead_letters: PathBuf,
    /// How many documents are under way at once
    #[arg(long, default_value_t = 4)]
    concurrency: usize,
    /// The most calls to start in a minute
    #[arg(long, value_name = "CALLS")]
    per_minute: Option<u32>,
    /// How long to wait for a provider that keeps failing, before the run stops
    #[arg(long, value_name = "MINUTES", default_value_t = 0)]
    wait: u16,
}

#[derive(Deserialize)]
struct Row {
    #[serde(default, deserialize_with = "input::text_or_number")]
    id: Option<String>,
    text: String,
}

#[derive(Deserialize)]
struct Finished {
    id: String,
}

fn main() -> ExitCode {
    show::ending(run())
}

#[tokio::main]
async fn run() -> anyhow::Result<ExitCode> {
    let arguments = Arguments::parse();
    let breaker = Breaker::new().wait(Duration::from_mins(arguments.wait.into()));
    let mut extractor = Extractor::new(repair_examples::model()?).breaker(breaker);
    if let Some(calls) = arguments.per_minute {
        extractor = extractor.rate_limit(calls, Duration::from_mins(1));
    }
    let total = documents(&arguments, &HashSet::new(), false)?.count();
    ensure!(
        total > 0,
        "{} holds no documents",
        arguments.input.display()
    );
    let extractor = extractor.dead_letters(Jsonl::open(&arguments.dead_letters)?);
    let (mut results, finished) = resume(&arguments.results)
        .with_context(|| format!("cannot use {} for results", arguments.results.display()))?;

    tokio::spawn(stop_on_ctrl_c());
    let left = documents(&arguments, &finished, false)?.count();
    let bar = show::progress(left);
    let mut unreadable = 0;
    let readable = documents(&arguments, &finished, true)?.filter_map(|document| {
        let skip = |error| {
            show::note(show::plain(&format!("skipped: {error:#}")));
            unreadable += 1;
            bar.inc(1);
        };
        document.map_err(skip).ok()
    });
    let readable = stream::iter(readable.take_while(|_| !STOPPING.load(Relaxed)));

    let mut counts = BTreeMap::from([("done earlier", total - left)]);
    let mut usage = Usage::default();
    let mut outcomes = extractor.batch::<Invoice>(readable, arguments.concurrency);
    while let Some((id, result)) = outcomes.next().await {
        let status = match result {
            Ok(outcome) => {
                usage += outcome.transcript().usage();
                write_result(&mut results, &id, &outcome)?
            }
            // An error leaves no result, so the next run tries the document again.
            Err(error) => {
                usage += error.usage();
                STOPPING.fetch_or(error.kind() == ErrorKind::BreakerOpen, Relaxed);
                show::note(show::plain(&format!("{id:?}: {error}")));
                "failed"
            }
        };
        *counts.entry(status).or_default() += 1;
        bar.set_message(format!("{} valid", counts.get("valid").unwrap_or(&0)));
        bar.inc(1);
    }
    drop(outcomes);
    bar.finish_and_clear();

    counts.insert("unreadable", unreadable);
    counts.insert("not started", total.saturating_sub(counts.values().sum()));
    counts.retain(|_, count| *count > 0);
    for (status, count) in &counts {
        println!("{status:<24}{count:>9}");
    }
    println!("{:<24}{:>9}", "tokens", usage.total());
    eprintln!("The results are in {}.", arguments.results.display());
    let is_complete = ["failed", "unreadable", "not started"]
        .iter()
        .all(|status| !counts.contains_key(status));
    Ok(if is_complete {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// Calls under way are paid for, so the first Ctrl-C lets them finish.
async fn stop_on_ctrl_c() {
    while tokio::signal::ctrl_c().await.is_ok() {
        if STOPPING.swap(true, Relaxed) {
            process::exit(130);
        }
        show::note("Finishing the documents under way. Press Ctrl-C again to drop them.");
    }
}

type Documents<'a> = Box<dyn Iterator<Item = anyhow::Result<Document>> + 'a>;

/// The documents that have no result yet. For a count, a folder's files need not be read.
fn documents<'a>(
    arguments: &Arguments,
    finished: &'a HashSet<String>,
    is_read: bool,
) -> anyhow::Result<Documents<'a>> {
    let input = &arguments.input;
    if input.is_dir() {
        let own =
            [&arguments.results, &arguments.dead_letters].map(|path| path.canonicalize().ok());
        let mut files = Vec::new();
        for entry in
            fs::read_dir(input).with_context(|| format!("cannot read {}", input.display()))?
        {
            let path = entry?.path();
            let id = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let is_own = own.contains(&Some(path.canonicalize().unwrap_or_default()));
            if path.is_file() && !id.starts_with('.') && !is_own && !finished.contains(&id) {
                files.push((id, path));
            }
        }
        files.sort();
        return Ok(Box::new(files.into_iter().map(move |(id, path)| {
            let document = if is_read {
                input::document(Some(&path))?
            } else {
                Document::default()
            };
            Ok(document.with_id(id))
        })));
    }
    let mut seen = HashSet::new();
    Ok(Box::new(input::rows::<Row>(input)?.filter_map(
        move |(line, row)| {
            let Row { id, text } = match row {
                Ok(row) => row,
                Err(error) => return Some(Err(error)),
            };
            let id = id.unwrap_or_else(|| format!("line {line}"));
            if !seen.insert(id.clone()) {
                return Some(Err(anyhow!("line {line} repeats the id {id:?}")));
            }
            if text.trim().is_empty() {
                return Some(Err(anyhow!("line {line} has no text")));
            }
            (!finished.contains(&id)).then(|| Ok(Document::from(text).with_id(id)))
        },
    )))
}

/// Opens the results for appending, and gives the ids that they hold.
fn resume(path: &Path) -> anyhow::Result<(File, HashSet<String>)> {
    let mut file = File::options()
        .create(true)
        .read(true)
        .append(true)
        .open(path)?;
    file.try_lock().context("another run is writing to it")?;
    let (mut finished, mut line) = (HashSet::new(), Vec::new());
    let mut reader = BufReader::new(&file);
    let mut is_torn = false;
    while reader.read_until(b'\n', &mut line)? > 0 {
        // What a kill left of a line is no result, so its document is sent again.
        finished.extend(
            serde_json::from_slice(&line)
                .ok()
                .map(|row: Finished| row.id),
        );
        is_torn = !line.ends_with(b"\n");
        line.clear();
    }
    if is_torn {
        writeln!(file)?;
    }
    Ok((file, finished))
}

fn write_result(
    file: &mut File,
    id: &str,
    outcome: &Outcome<Invoice>,
) -> anyhow::Result<&'static str> {
    let status = outcome.case().map_or("valid", |case| case.status.as_str());
    let row = match outcome {
        Outcome::Valid(done) => json!({ "id": id, "status": status, "record": done.value }),
        Outcome::Escalated(case) | Outcome::Quarantined(case) => {
            json!({ "id": id, "status": status, "reason": case.reason })
        }
    };
    file.write_all(format!("{row}\n").as_bytes())
        .context("cannot write a result")?;
    Ok(status)
}
