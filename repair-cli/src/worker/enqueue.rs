//! `repair enqueue`.

use std::fmt;
use std::path::PathBuf;
use std::pin::pin;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::StreamExt;
use repair_core::dead_letter::ErrorKind;
use repair_core::worker::{DocumentQueue, QueuedDocument};

use super::{QueueOption, retrying};
use crate::documents::{Content, Input, Inputs};
use crate::terminal::{self, note};
use crate::{Exit, files};

/// The broker confirms many messages with one write to its disk.
const PUSHES_AT_ONCE: usize = 16;
/// Long enough for a broker to restart.
const WAIT_FOR_BROKER: Duration = Duration::from_mins(1);

#[derive(clap::Args)]
pub struct EnqueueArgs {
    #[command(flatten)]
    inputs: Inputs,
    /// The schema that the workers have
    #[arg(short, long, value_name = "FILE")]
    schema: PathBuf,
    #[command(flatten)]
    queue: QueueOption,
    /// Show no progress and no summary
    #[arg(short, long)]
    quiet: bool,
}

enum Pushed {
    Document,
    Copy,
    Unreadable,
}

#[derive(Default)]
struct EnqueueSummary {
    documents: u64,
    copies: u64,
    unreadable: u64,
}

impl EnqueueArgs {
    pub async fn run(self) -> Result<Exit> {
        let schema = files::schema(&self.schema)?;
        let inputs = self.inputs.listed(&[&self.schema])?;
        let queue = self.queue.open(&schema).await?;

        let bar = terminal::progress(inputs.count(), self.quiet);
        let pushes = inputs.read(schema, false, |_| false);
        let pushes = pushes.map(|input| push(&queue, input));
        let mut pushes = pin!(pushes.buffer_unordered(PUSHES_AT_ONCE));
        let mut summary = EnqueueSummary::default();
        while let Some(pushed) = pushes.next().await {
            match pushed? {
                Pushed::Document => summary.documents += 1,
                Pushed::Copy => summary.copies += 1,
                Pushed::Unreadable => summary.unreadable += 1,
            }
            bar.inc(1);
        }
        bar.finish_and_clear();

        ensure!(
            summary.documents + summary.unreadable > 0,
            "the input holds no documents"
        );
        if !self.quiet {
            note(&summary);
        }
        Ok(match summary.unreadable {
            0 => Exit::Success,
            _ => Exit::Failed,
        })
    }
}

/// What cannot be read or sent is queued as an error, so that it has a result and a letter too.
async fn push(queue: &DocumentQueue, input: Input) -> Result<Pushed> {
    let send = async |mut queued: QueuedDocument| {
        queued.place = Some(input.place);
        retrying(WAIT_FOR_BROKER, || queue.push(queued.clone())).await
    };
    let reason = match input.content {
        Content::Known => return Ok(Pushed::Copy),
        Content::Unreadable(reason) => reason,
        Content::Document(document) => {
            match send(QueuedDocument::new(input.identity, document)).await {
                Ok(()) => return Ok(Pushed::Document),
                Err(error) if error.kind() == ErrorKind::TooLarge => {
                    format!("it is too large for the broker's max_message_size: {error}")
                }
                Err(error) => return Err(error.into()),
            }
        }
    };
    note(format_args!("error: {}: {reason}", input.id));
    send(QueuedDocument::unreadable(
        input.identity,
        Some(&input.id),
        reason,
    ))
    .await?;
    Ok(Pushed::Unreadable)
}

impl fmt::Display for EnqueueSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} queued", self.documents)?;
        if self.unreadable > 0 {
            write!(f, ", {} queued as errors", self.unreadable)?;
        }
        if self.copies > 0 {
            write!(f, ", {} left out as copies", self.copies)?;
        }
        Ok(())
    }
}
