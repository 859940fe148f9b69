//! `repair replay`.

use std::future::ready;
use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use repair_core::dead_letter::Letter;
use repair_core::provider::{Model, Scripted};
use repair_core::replay::{Reextract, Replay, Replayed};
use repair_core::{Extracted, Outcome};
use serde_json::Value;

use crate::output::{Destination, Earlier, Output};
use crate::rows::DocumentRows;
use crate::setup::{Setup, with};
use crate::store::StoreAddress;
use crate::terminal::note;
use crate::{Exit, files};

#[derive(clap::Args)]
pub struct ReplayArgs {
    /// The file or URL that `--dead-letters` named
    letters: StoreAddress,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    destination: Destination,
    /// Which letters go to the model again, if their stored replies are still not valid
    #[arg(long, value_name = "WHICH", default_value = "quarantined")]
    reextract: ReextractName,
    /// Take only the letter with this id
    #[arg(long, value_name = "ID")]
    letter: Option<String>,
    /// Take the letters that were written under this name, for a schema whose title has changed
    #[arg(long, value_name = "NAME")]
    old_name: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ReextractName {
    /// None, so no model is needed
    Never,
    /// Those where only the model or a call failed
    Quarantined,
    /// Also those that wait for a person
    All,
}

impl From<ReextractName> for Reextract {
    fn from(name: ReextractName) -> Self {
        match name {
            ReextractName::Never => Self::Never,
            ReextractName::Quarantined => Self::Quarantined,
            ReextractName::All => Self::All,
        }
    }
}

impl ReplayArgs {
    pub async fn run(self) -> Result<Exit> {
        let schema = files::schema(&self.setup.schema)?;
        self.check_files()?;
        let model: Box<dyn Model> = match self.reextract {
            ReextractName::Never => Box::new(Scripted::default()),
            _ => self.setup.model()?,
        };
        let extractor = self.setup.extractor(model, false)?;
        let store = self.letters.open_existing().await?;
        let mut output = self.destination.open(&schema, Earlier::Keep)?;

        let replay = extractor.replay_json(&schema, &store);
        let replay = with(replay, self.letter.as_deref(), Replay::event_id);
        let replay = with(replay, self.old_name.as_deref(), Replay::schema);
        let mut failure = None;
        let replayed = replay.reextract(self.reextract.into()).run(|letter, done| {
            let written = write(&mut output, letter, done);
            ready(written.map_err(|error| failure.insert(error).to_string().into()))
        });
        match replayed.await {
            Ok(replayed) => Ok(self.report(&replayed)),
            Err(error) => {
                if let Some(replayed) = error.replayed() {
                    self.report(replayed);
                }
                // Only the output's own error tells that its reader has gone.
                Err(failure.unwrap_or_else(|| error.into()))
            }
        }
    }

    fn check_files(&self) -> Result<()> {
        let written = [
            self.destination.output.as_deref(),
            self.setup.file_written(),
        ];
        let written: Vec<&Path> = written.into_iter().flatten().collect();
        let read: Vec<_> = self.setup.files_read().chain(self.letters.path()).collect();
        files::check_writable(&written, &read)
    }

    fn report(&self, replayed: &Replayed) -> Exit {
        for error in &replayed.unreadable {
            note(format_args!("error: {error}"));
        }
        if !self.setup.quiet {
            replayed.unsettled.iter().for_each(note);
            note(format_args!(
                "{replayed}; {} tokens",
                replayed.usage.total()
            ));
        }
        let settled = replayed.reread + replayed.extracted;
        match &self.letter {
            _ if !replayed.unreadable.is_empty() => Exit::Failed,
            _ if !replayed.unsettled.is_empty() => Exit::NeedsPerson,
            Some(id) if settled == 0 => {
                note(format_args!("error: no letter {id} of this schema waits"));
                Exit::Failed
            }
            _ => Exit::Success,
        }
    }
}

/// The row is on the disk before its letter is settled.
fn write(output: &mut Output, letter: Letter, done: Extracted<Value>) -> Result<()> {
    let id = letter.document.id.as_ref().unwrap_or(&letter.event_id);
    let mut rows = DocumentRows::of_outcome(id, Outcome::Valid(done)).rows;
    if let Some(row) = rows.first_mut() {
        row.details.insert("letter".into(), letter.event_id.into());
    }
    output.write(&rows)?;
    output.sync()
}
