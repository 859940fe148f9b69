//! What the example programs share: their records, their input, and their output in a terminal.

#[path = "../../repair-cli/src/escape.rs"]
mod escape;
pub mod european_invoice;
pub mod input;
pub mod records;
pub mod report;
pub mod show;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use repair_core::dead_letter::Jsonl;
use repair_core::provider::{Client, Recorder};
use repair_core::{Document, Extractable, Extractor, Part};
use serde::Serialize;

/// Where the examples keep their dead letters.
pub const DEAD_LETTERS: &str = "dlq_events.jsonl";

/// The model that `REPAIR_MODEL` names.
pub fn model() -> anyhow::Result<Client> {
    let name = std::env::var("REPAIR_MODEL")
        .ok()
        .filter(|name| !name.trim().is_empty());
    let name = name.context(
        "set REPAIR_MODEL to provider/model, as in anthropic/claude-sonnet-5-5, \
         or use examples/run, which sets up a local model",
    )?;
    Ok(Client::from_env(&name)?)
}

/// The arguments of a program that extracts one record.
#[derive(clap::Args)]
pub struct OneDocument {
    /// A text, image or PDF file [default: standard input]
    pub file: Option<PathBuf>,
    /// Send the file as a PDF, and not its text, to a model that reads scans
    #[arg(long, requires = "file")]
    pub scan: bool,
    /// The file that escalated and quarantined cases are added to
    #[arg(long, value_name = "FILE", default_value = DEAD_LETTERS)]
    pub dead_letters: PathBuf,
    /// Keep the model's replies in this file, for the `offline` example
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
}

impl OneDocument {
    /// Extracts a `T` and shows each attempt. Only a valid record goes to standard output.
    pub async fn extract<T: Extractable + Serialize>(self) -> anyhow::Result<ExitCode> {
        let extractor = match &self.record {
            Some(path) => Extractor::new(Recorder::create(path, model()?)?),
            None => Extractor::new(model()?),
        };
        let document = match self.file.as_deref() {
            Some(path) if self.scan => {
                let name = path.display().to_string();
                let pdf = std::fs::read(path).with_context(|| format!("cannot read {name}"))?;
                Document::from(Part::pdf(pdf)).with_id(name)
            }
            file => input::document(file)?,
        };
        let extractor = extractor
            .dead_letters(Jsonl::open(&self.dead_letters)?)
            .on_attempt(|_, attempt| show::attempt(attempt));

        show::document(&document);
        let outcome = show::waiting(extractor.extract::<T>(document)).await?;
        let code = show::outcome(&outcome)?;
        if outcome.case().is_some() {
            eprintln!("The case is in {}.", self.dead_letters.display());
        }
        Ok(code)
    }
}
