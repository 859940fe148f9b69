//! Attempts and outcomes in a terminal. All but the valid record goes to standard error.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::Duration;

use console::{style, truncate_str};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use repair_core::{Attempt, Document, Outcome, Transcript};
use serde::Serialize;

/// Keeps printed lines from running into a bar.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Shows a spinner until the work is done.
pub async fn waiting<T>(work: impl Future<Output = T>) -> T {
    let spinner = bar(
        ProgressBar::new_spinner(),
        "{spinner} waiting for the model ({elapsed})",
    );
    let done = work.await;
    spinner.finish_and_clear();
    done
}

/// A progress bar over this many documents.
pub fn progress(documents: usize) -> ProgressBar {
    bar(
        ProgressBar::new(documents as u64),
        "{bar:32.cyan} {pos}/{len}  {elapsed}, {eta} left  {msg}",
    )
}

fn bar(bar: ProgressBar, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| bar.style());
    let bar = BARS.add(bar.with_style(style));
    bar.enable_steady_tick(Duration::from_millis(120));
    bar
}

/// Prints a line above any progress bar.
pub fn note(line: impl std::fmt::Display) {
    BARS.suspend(|| eprintln!("{line}"));
}

/// Shows the start of a document.
pub fn document(document: &Document) {
    let text = document.text().unwrap_or("(an image or a PDF)".into());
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
        note(format!("{report:?}").trim_end());
    }
    for mend in &attempt.mends {
        note(style(format!("  mended {mend}")).for_stderr().dim());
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
                        format!("stands on line {line}: {:?}", &source[span])
                    }
                    _ => "is unverified, as the document is not text".to_owned(),
                };
                eprintln!("  {} {}", evidence.path(), style(place).for_stderr().dim());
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

/// Text from a model or a document, with JSON escapes for whatever could steer a terminal.
pub fn plain(text: &str) -> String {
    let shown = |c: char| match c {
        c if c.is_control() && !matches!(c, '\n' | '\t') => format!("\\u{:04x}", u32::from(c)),
        c => c.to_string(),
    };
    text.chars().map(shown).collect()
}
