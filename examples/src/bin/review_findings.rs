//! Reviews code, and learns from the findings that you dismiss what not to report next time.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::Parser;
use console::style;
use repair_core::patterns::{DismissalReport, Finding};
use repair_core::{Extractable, Extractor, Repair, Settings};
use repair_examples::report::{one_line, share_bar};
use repair_examples::{input, show};
use serde::{Deserialize, Serialize};

const NEGATIVE_EXAMPLES: usize = 5;

/// A review of the code in the document.
#[derive(Extractable)]
struct Review {
    /// The faults in the code, each told once. Empty if there are none.
    findings: Vec<Reported>,
}

#[derive(Extractable, Serialize, Deserialize)]
struct Reported {
    /// The function that has the fault.
    location: String,
    category: Category,
    severity: Severity,
    /// What is wrong, in one sentence.
    #[extract(length = 1..)]
    issue: String,
    suggested_fix: String,
    /// A short name for the construct that caused the finding, the same wherever it occurs.
    #[extract(length = 1..=60, example = "sql_string_concat")]
    detected_pattern: String,
}

#[derive(Debug, Extractable, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Category {
    Bug,
    Security,
    Performance,
    Style,
}

#[derive(Debug, Extractable, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Severity {
    Low,
    Medium,
    High,
}

/// A finding with its reader's verdict, which the model is never asked for.
#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    reported: Reported,
    /// `None` until someone has read the finding.
    dismissed: Option<bool>,
    dismissal_reason: Option<String>,
}

impl Finding for Entry {
    fn detected_pattern(&self) -> Cow<'_, str> {
        Cow::from(&self.reported.detected_pattern)
    }

    fn issue(&self) -> Cow<'_, str> {
        Cow::from(&self.reported.issue)
    }

    fn dismissed(&self) -> bool {
        self.dismissed == Some(true)
    }

    fn dismissal_reason(&self) -> Option<Cow<'_, str>> {
        self.dismissal_reason.as_ref().map(Cow::from)
    }
}

/// Reviews code with the model that `REPAIR_MODEL` names, and learns from your dismissals.
#[derive(Parser)]
struct Arguments {
    /// The JSONL file that keeps the findings and your verdicts
    #[arg(
        long,
        global = true,
        value_name = "FILE",
        default_value = "findings.jsonl"
    )]
    findings: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Review a source file or a diff [default: standard input]
    Extract { file: Option<PathBuf> },
    /// List the findings that have no verdict yet
    List,
    /// Agree with a finding
    Accept { number: usize },
    /// Dismiss a finding
    Dismiss { number: usize, reason: String },
    /// Show which patterns are dismissed
    Report,
    /// Show the system prompt of the next review
    Prompt,
}

fn main() -> ExitCode {
    show::ending(run())
}

#[tokio::main]
async fn run() -> anyhow::Result<()> {
    let Arguments {
        findings: path,
        command,
    } = Arguments::parse();
    let is_first_review = matches!(command, Command::Extract { .. }) && !path.exists();
    let mut entries = if is_first_review {
        Vec::new()
    } else {
        load(&path)?
    };
    let report: DismissalReport = entries.iter().filter(|it| it.dismissed.is_some()).collect();
    let examples = report.negative_examples(NEGATIVE_EXAMPLES);

    let (number, reason) = match command {
        Command::Extract { file } => {
            let extractor = Extractor::new(repair_examples::model()?).examples(examples);
            let found = review(extractor, file.as_deref()).await?;
            // Verdicts may have been given while the model was at work.
            entries = if path.exists() {
                load(&path)?
            } else {
                Vec::new()
            };
            entries.extend(found);
            save(&path, &entries)?;
            return list(&entries);
        }
        Command::List => return list(&entries),
        Command::Report => return print_report(&report),
        Command::Prompt => {
            let repair = Repair::<Review>::with_settings("", Settings::new().examples(examples));
            return Ok(writeln!(
                io::stdout(),
                "{}",
                show::plain(&repair.request().system)
            )?);
        }
        Command::Accept { number } => (number, None),
        Command::Dismiss { number, reason } => (number, Some(reason)),
    };
    let entry = number
        .checked_sub(1)
        .and_then(|index| entries.get_mut(index));
    let entry = entry.with_context(|| format!("there is no finding {number}"))?;
    (entry.dismissed, entry.dismissal_reason) = (Some(reason.is_some()), reason);
    save(&path, &entries)
}

async fn review(extractor: Extractor, file: Option<&Path>) -> anyhow::Result<Vec<Entry>> {
    let extractor = extractor.on_attempt(|_, attempt| show::attempt(attempt));
    let outcome = show::waiting(extractor.extract::<Review>(input::document(file)?)).await?;
    let unread = |reported| Entry {
        reported,
        dismissed: None,
        dismissal_reason: None,
    };
    match outcome.into_result() {
        Ok(done) => Ok(done.value.findings.into_iter().map(unread).collect()),
        Err(case) => bail!("the model gave no valid review: {case}"),
    }
}

fn load(path: &Path) -> anyhow::Result<Vec<Entry>> {
    input::rows(path)?.map(|(_, entry)| entry).collect()
}

/// Replaces the file in one step, so that a crash cannot cost the verdicts so far.
fn save(path: &Path, entries: &[Entry]) -> anyhow::Result<()> {
    let draft = path.with_added_extension("new");
    let write = || {
        let mut file = fs::File::create(&draft)?;
        for entry in entries {
            writeln!(file, "{}", serde_json::to_string(entry)?)?;
        }
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn list(entries: &[Entry]) -> anyhow::Result<()> {
    let mut out = io::stdout();
    let unread = (1..)
        .zip(entries)
        .filter(|(_, entry)| entry.dismissed.is_none());
    for (number, Entry { reported: it, .. }) in unread.clone() {
        let title = style(format!("{number}. {}", one_line(&it.location))).bold();
        let pattern = style(one_line(&it.detected_pattern)).cyan();
        writeln!(
            out,
            "\n{title}  {:?}, {:?}  {pattern}",
            it.category, it.severity
        )?;
        writeln!(
            out,
            "   {}\n   fix: {}",
            one_line(&it.issue),
            one_line(&it.suggested_fix)
        )?;
    }
    Ok(writeln!(out, "\n{} to accept or dismiss", unread.count())?)
}

fn print_report(report: &DismissalReport) -> anyhow::Result<()> {
    let mut out = io::stdout();
    writeln!(
        out,
        "Each bar is the share of a pattern's findings that were dismissed."
    )?;
    for pattern in report.patterns() {
        writeln!(
            out,
            "\n{}  {}  {} of {}, {:.0}% of all dismissals",
            share_bar(pattern.dismissal_rate),
            style(one_line(&pattern.name)).bold(),
            pattern.dismissed,
            pattern.findings,
            pattern.share_of_dismissals * 100.0,
        )?;
        for reason in pattern.reasons.iter().take(3) {
            writeln!(
                out,
                "    {} × {}",
                reason.count,
                style(one_line(&reason.text)).dim()
            )?;
        }
    }
    Ok(())
}
