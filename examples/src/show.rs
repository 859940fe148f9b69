//! Attempts and outcomes in a terminal. All but the valid record goes to standard error.

use std::io::{self, Write};
use std::process::{ExitCode, Termination};
use std::sync::LazyLock;
use std::time::Duration;

use console::{style, truncate_str};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use repair_core::{Attempt, Document, Outcome, Transcript};
use serde::Serialize;

pub use crate::escape::plain;

/// Keeps printed lines from running into the spinner.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Shows a spinner until the work is done.
pub async fn waiting<T>(work: impl Future<Output = T>) -> T {
    let style = ProgressStyle::with_template("{spinner} waiting for the model ({elapsed})");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_spinner());
    let spinner = BARS.add(ProgressBar::new_spinner().with_style(style));
    spinner.enable_steady_tick(Duration::from_millis(120));
    let done = work.await;
    spinner.finish_and_clear();
    done
}

/// Prints a line above the spinner.
fn note(line: impl std::fmt::Display) {
    BARS.suspend(|| eprintln!("{line}"));
}

/// Ends a program. An error may quote a document or a file's name, so it is made safe.
pub fn ending(result: anyhow::Result<impl Termination>) -> ExitCode {
    result.map_or_else(
        |error| {
            eprintln!("Error: {}", plain(&format!("{error:#}")));
            ExitCode::FAILURE
        },
        Termination::report,
    )
}

/// Shows the start of a document.
pub fn document(document: &Document) {
    let text = document.text().unwrap_or("(an image or a PDF)".into());
    let text = text.replace('\x0c', "\n");
    let mut lines: Vec<_> = text
        .lines()
        .take(13)
        .map(|line| truncate_str(line, 100, "…"))
        .collect();
    if let Some(last) = lines.get_mut(12) {
        *last = "…".into();
    }
    eprintln!(
        "\n{}\n{}",
        style("Document").for_stderr().bold(),
        indented(&lines.join("\n"))
    );
}

/// Shows a reply, with its issues underlined, and what was mended without asking.
pub fn attempt(attempt: &Attempt) {
    let reply = &attempt.reply;
    let details = format!(
        "{}, {}, {} tokens in, {} out",
        reply.model.as_deref().unwrap_or("the model"),
        if attempt.patched.is_empty() {
            format!("{} mode", reply.mode)
        } else {
            "patch".to_owned()
        },
        reply.usage.input_tokens,
        reply.usage.output_tokens,
    );
    let title = style(format!("Attempt {}", attempt.number))
        .for_stderr()
        .bold();
    note(format_args!(
        "\n{title}  {}",
        style(plain(&details)).for_stderr().dim()
    ));
    if attempt.issues.iter().all(|issue| issue.span().is_none()) {
        note(indented(&reply.text));
    }
    if !attempt.issues.is_empty() {
        let report = miette::Report::new(attempt.issues.diagnostic(&reply.text));
        // The report has escaped the reply's controls, and its own give it colour.
        let report = format!("{report:?}");
        let pieces: Vec<_> = report.trim_end().split('\x1b').map(plain).collect();
        note(pieces.join("\x1b"));
    }
    for mend in &attempt.mends {
        note(style(plain(&format!("  mended {mend}"))).for_stderr().dim());
    }
}

/// Shows how a document ended. The exit code is 0 if valid, 3 if escalated and 4 if quarantined.
pub fn outcome<T: Serialize>(outcome: &Outcome<T>) -> anyhow::Result<ExitCode> {
    let cost = cost(outcome.transcript());
    let (title, case, code) = match outcome {
        Outcome::Valid(done) => {
            eprintln!("\n{} {cost}", style("Valid").for_stderr().green().bold());
            let source = done.transcript.source();
            for evidence in &done.evidence {
                let place = match (&source, evidence.span()) {
                    (Some(source), Some(span)) => {
                        let line = source[..span.start].matches('\n').count() + 1;
                        match evidence.page().filter(|_| source.contains('\x0c')) {
                            Some(page) => format!("stands on page {page}: {:?}", &source[span]),
                            None => format!("stands on line {line}: {:?}", &source[span]),
                        }
                    }
                    _ => "is unverified, as the document is not text".to_owned(),
                };
                let path = plain(&evidence.path().to_string());
                eprintln!("  {path} {}", style(place).for_stderr().dim());
            }
            writeln!(
                io::stdout(),
                "{}",
                plain(&serde_json::to_string_pretty(&done.value)?)
            )?;
            return Ok(ExitCode::SUCCESS);
        }
        Outcome::Escalated(case) => (style("Escalated").yellow(), case, 3),
        Outcome::Quarantined(case) => (style("Quarantined").red(), case, 4),
    };
    eprintln!("\n{} ({}) {cost}", title.for_stderr().bold(), case.status);
    eprintln!("{}", indented(&case.reason));
    Ok(ExitCode::from(code))
}

fn cost(transcript: &Transcript) -> String {
    let attempts = transcript.attempts().len();
    let plural = if attempts == 1 { "" } else { "s" };
    format!(
        "after {attempts} attempt{plural} and {} tokens",
        transcript.usage().total()
    )
}

/// The text, made safe, with each line moved in.
pub fn indented(text: &str) -> String {
    let lines: Vec<_> = text
        .lines()
        .map(|line| format!("  {}", plain(line)))
        .collect();
    lines.join("\n")
}
