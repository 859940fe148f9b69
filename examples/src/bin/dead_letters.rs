//! Lists, shows, reports on and replays the dead letters that the other examples leave.

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::Parser;
use console::{style, truncate_str};
use repair_core::dead_letter::{Jsonl, Letter, Letters};
use repair_core::patterns::IssueReport;
use repair_core::provider::Scripted;
use repair_core::replay::{Correction, Reextract};
use repair_core::{Extractable, Extractor, Schema};
use repair_examples::records::{Deployment, Invoice};
use repair_examples::report::{one_line, share_bar};
use repair_examples::show::{self, indented, plain};
use repair_examples::{DEAD_LETTERS, input};
use serde::Serialize;

/// Works on a JSONL file of dead letters.
#[derive(Parser)]
struct Arguments {
    /// The file of dead letters
    #[arg(long, global = true, default_value = DEAD_LETTERS)]
    file: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the letters that are not settled
    List,
    /// Show one letter, with its conversation
    Show { event_id: String },
    /// Show which fields fail most often, settled letters included
    Report {
        /// How many groups to show
        #[arg(long, default_value_t = 15)]
        top: usize,
    },
    /// Try the invoices and deployments again, and print each valid record as a line of JSON
    Replay {
        /// Only read the stored replies under today's rules, and call no model
        #[arg(long)]
        no_model: bool,
    },
    /// Settle a letter with a record that you have corrected
    Correct {
        event_id: String,
        /// A JSON file [default: standard input]
        record: Option<PathBuf>,
    },
}

fn main() -> ExitCode {
    show::ending(run())
}

#[tokio::main]
async fn run() -> anyhow::Result<()> {
    let Arguments { file, command } = Arguments::parse();
    let letters = Jsonl::read(&file)?;
    match command {
        Command::List => list(letters.unsettled()?),
        Command::Show { event_id } => show(&find(letters, &event_id)?),
        Command::Report { top } => report(letters, top),
        Command::Replay { no_model } => {
            let (extractor, which) = if no_model {
                (Extractor::new(Scripted::default()), Reextract::Never)
            } else {
                (
                    Extractor::new(repair_examples::model()?),
                    Reextract::Quarantined,
                )
            };
            let store = Jsonl::open(&file)?;
            replay::<Invoice>(&extractor, &store, which).await?;
            replay::<Deployment>(&extractor, &store, which).await
        }
        Command::Correct { event_id, record } => {
            let (store, record) = (Jsonl::open(&file)?, record.as_deref());
            match find(letters, &event_id)?.schema.name.as_str() {
                "Invoice" => correct::<Invoice>(&store, &event_id, record).await,
                "Deployment" => correct::<Deployment>(&store, &event_id, record).await,
                other => bail!("this program has no type {other:?}"),
            }
        }
    }
}

/// Names each line that is not a letter, and goes on.
fn readable(letters: Letters) -> impl Iterator<Item = anyhow::Result<Letter>> {
    letters.filter_map(|letter| match letter {
        Err(error) if error.is_unreadable_letter() => {
            let error = one_line(&error.to_string());
            eprintln!("{} {error}", style("skipped").for_stderr().yellow());
            None
        }
        letter => Some(letter.map_err(Into::into)),
    })
}

fn find(letters: Letters, event_id: &str) -> anyhow::Result<Letter> {
    let is_other =
        |it: &anyhow::Result<Letter>| it.as_ref().is_ok_and(|it| it.event_id != event_id);
    let found = readable(letters).find(|letter| !is_other(letter));
    found.with_context(|| format!("no letter has the id {event_id}"))?
}

fn heading(letter: &Letter) -> String {
    let status = style(format!("{:23}", letter.status));
    let status = if letter.status.is_escalation() {
        status.yellow()
    } else {
        status.red()
    };
    let document = letter.document.id.as_deref().unwrap_or_default();
    let [id, time, schema, document] = [
        &*letter.event_id,
        &letter.timestamp,
        &letter.schema.name,
        document,
    ]
    .map(one_line);
    format!(
        "{}  {time}  {status}  {schema}  {document}",
        style(id).bold()
    )
}

fn list(letters: Letters) -> anyhow::Result<()> {
    let mut count = 0_u64;
    for letter in readable(letters) {
        let letter = letter?;
        let error = one_line(&letter.last_error);
        let error = style(truncate_str(&error, 110, "…")).dim();
        writeln!(io::stdout(), "{}\n  {error}", heading(&letter))?;
        count += 1;
    }
    Ok(writeln!(io::stdout(), "{count} unsettled")?)
}

fn show(letter: &Letter) -> anyhow::Result<()> {
    let mut out = io::stdout();
    let model = one_line(letter.model.as_deref().unwrap_or("no model"));
    let (attempts, tokens) = (letter.attempts, letter.usage.total());
    writeln!(
        out,
        "{}\n{model}, attempts: {attempts}, tokens: {tokens}",
        heading(letter)
    )?;
    let turns = letter
        .history
        .iter()
        .map(|turn| (&*turn.role, &*turn.content));
    let record = letter.record.as_deref().map(|json| ("last record", json));
    for (title, text) in turns
        .chain([("last error", &*letter.last_error)])
        .chain(record)
    {
        writeln!(
            out,
            "\n{}\n{}",
            style(one_line(title)).cyan(),
            indented(text)
        )?;
    }
    Ok(())
}

fn report(letters: Letters, top: usize) -> anyhow::Result<()> {
    let mut report = IssueReport::new();
    for letter in readable(letters) {
        report.add_letter(&letter?);
    }
    let (mut out, groups) = (io::stdout(), report.groups());
    writeln!(
        out,
        "Letters: {}. Each bar is a share of its type's letters.",
        report.records()
    )?;
    for group in groups.iter().take(top) {
        let field = style(one_line(&format!("{}: {}", group.schema, group.path))).bold();
        let counts = format!("in {}, repaired in {}", group.records, group.repaired);
        writeln!(
            out,
            "\n{}  {field} [{}]  {counts}",
            share_bar(group.share),
            group.code
        )?;
        for sample in &group.samples {
            writeln!(
                out,
                "    {}",
                style(one_line(&sample.issue.to_string())).dim()
            )?;
        }
    }
    if groups.len() > top {
        writeln!(
            out,
            "\nand {} more: raise --top to see them",
            groups.len() - top
        )?;
    }
    Ok(())
}

async fn replay<T: Extractable + Serialize>(
    extractor: &Extractor,
    store: &Jsonl,
    which: Reextract,
) -> anyhow::Result<()> {
    let replay = extractor.replay::<T>(store).reextract(which);
    let replayed = replay
        .run(async |letter, done| print(&letter, &done.value))
        .await?;
    eprintln!("{}: {replayed}", Schema::of::<T>().name());
    let unsettled = replayed.unsettled.iter().map(ToString::to_string);
    let unreadable = replayed.unreadable.iter().map(|it| format!("skipped {it}"));
    for line in unsettled.chain(unreadable) {
        eprintln!("  {}", one_line(&line));
    }
    Ok(())
}

async fn correct<T: Extractable + Serialize>(
    store: &Jsonl,
    event_id: &str,
    record: Option<&Path>,
) -> anyhow::Result<()> {
    let record = input::document(record)?;
    let record = record.text().context("the record must be JSON")?;
    let extractor = Extractor::new(Scripted::default());
    let replay = extractor.replay::<T>(store);
    match replay
        .correct(event_id, &record, async |letter, value| {
            print(&letter, &value)
        })
        .await?
    {
        Correction::Settled => eprintln!("The letter is settled."),
        Correction::Invalid(issues) => bail!("the record is not valid:\n{issues}"),
        _ => bail!("the letter is settled already"),
    }
    Ok(())
}

/// Hands a record over. A pipeline would commit it to its database here.
fn print(letter: &Letter, record: &impl Serialize) -> Result<(), Box<dyn Error + Send + Sync>> {
    let record = serde_json::to_value(record)?;
    let row = serde_json::json!({ "event_id": letter.event_id, "id": letter.document.id, "record": record });
    Ok(writeln!(io::stdout(), "{}", plain(&row.to_string()))?)
}
