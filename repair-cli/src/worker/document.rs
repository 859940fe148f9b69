//! What a worker does with one document.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use repair_core::dead_letter::{Error, Letter, Store};
use repair_core::provider::BoxFuture;
use repair_core::run::{DocumentIdentity, Job};
use repair_core::worker::{DocumentResult, HeldDocument, QueuedDocument, ResultTable};
use repair_core::{Extractor, Schema};

use super::retrying;
use crate::rows::{DocumentRows, ERROR};
use crate::terminal::note;

pub struct Worker {
    pub extractor: Extractor,
    pub schema: Schema,
    pub results: ResultTable,
    /// How long the database may be away.
    pub wait: Duration,
}

pub struct Finished {
    pub status: &'static str,
    pub tokens: u64,
}

/// Keeps a document's letter back, to be committed with its result.
#[derive(Default)]
struct LetterSlot(Mutex<Option<Letter>>);

impl Worker {
    /// After an error the document goes back to the queue, and the worker should stop.
    pub async fn finish(self: Arc<Self>, held: HeldDocument) -> Result<Finished> {
        let queued = held.queued();
        let identity = result_identity(queued);
        let finished = if retrying(self.wait, || self.results.is_done(identity)).await? {
            Finished {
                status: "done earlier",
                tokens: 0,
            }
        } else {
            let (result, finished) = self.result_of(queued).await?;
            retrying(self.wait, || self.results.store(&result)).await?;
            finished
        };
        if let Some(place) = queued.place.filter(|place| *place != identity) {
            retrying(self.wait, || self.results.remove_error(place)).await?;
        }
        // If this fails the document comes again, and is then found to be done.
        _ = held.acknowledge().await;
        Ok(finished)
    }

    async fn result_of(&self, queued: &QueuedDocument) -> Result<(DocumentResult, Finished)> {
        let slot = Arc::new(LetterSlot::default());
        let extractor = self.extractor.clone().dead_letters(Arc::clone(&slot));
        let job = Job::start(&extractor, None).await?;
        let id = queued.document.id.clone();
        let id = id.unwrap_or_else(|| queued.identity.to_string());
        let read = self.rows_of(&job, queued, &id).await?;
        let row = read.rows.first().context("a document gave no row")?;
        if let (ERROR, Some(reason)) = (row.status, &row.reason) {
            note(format_args!("error: {id}: {reason}"));
        }
        let mut letter = slot.replace(None);
        // A panic is reported as an unreadable input is, but the table must know its letter's id.
        if let (ERROR, None, Some(letter)) = (row.status, &queued.unreadable, &mut letter) {
            letter.event_id = queued.identity.error_letter_id();
        }
        let result = DocumentResult {
            identity: result_identity(queued),
            document_id: queued.document.id.clone(),
            status: row.status.to_owned(),
            json: row.to_json(&self.schema)?,
            letter,
        };
        let (status, tokens) = (row.status, read.usage.total());
        Ok((result, Finished { status, tokens }))
    }

    async fn rows_of(&self, job: &Job, queued: &QueuedDocument, id: &str) -> Result<DocumentRows> {
        let identity = queued.identity;
        let reason = match &queued.unreadable {
            Some(reason) => reason.clone(),
            None => {
                let (job, schema, document) =
                    (job.clone(), self.schema.clone(), queued.document.clone());
                // In a task, so that a document which causes a panic does not stop each worker in turn.
                let extraction = async move { job.extract_json(&schema, identity, document).await };
                match tokio::spawn(extraction).await {
                    Ok(Ok(outcome)) => return Ok(DocumentRows::of_outcome(id, outcome)),
                    Ok(Err(error)) if error.would_fail_every_document() => return Err(error.into()),
                    Ok(Err(error)) => return Ok(DocumentRows::of_error(id, error)),
                    Err(panic) => panic.to_string(),
                }
            }
        };
        job.report_unreadable(&self.schema, result_identity(queued), identity, id, &reason)
            .await?;
        Ok(DocumentRows::of_unreadable(id, reason))
    }
}

fn result_identity(queued: &QueuedDocument) -> DocumentIdentity {
    let place = queued.place.filter(|_| queued.unreadable.is_some());
    place.unwrap_or(queued.identity)
}

impl LetterSlot {
    fn replace(&self, letter: Option<Letter>) -> Option<Letter> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut slot, letter)
    }
}

impl Store for LetterSlot {
    fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), Error>> {
        self.replace(Some(letter.clone()));
        Box::pin(async { Ok(()) })
    }
}
