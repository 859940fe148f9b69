//! Waits for the batches that are under way, and stores their results.

use std::collections::HashMap;
use std::time::Duration;

use super::ledger::{BatchRecord, BatchStage};
use super::lost::{Sighting, cannot_tell};
use super::session::BatchSession;
use super::{BatchError, BatchEvent};
use crate::issue::printable;
use crate::provider::ModelError;
use crate::provider::batch::{
    BatchApi, BatchCounts, BatchRefusal, BatchResult, DraftBatch, RemoteBatch,
};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A wait of hours outlasts an outage of so many looks, each with its retries.
const MAX_FAILED_POLLS: u32 = 10;
/// A download may end early with no sign of it, so one that lacks a result is made once more.
const MAX_DOWNLOADS: u32 = 2;

/// What the looks at the batches of one round have shown.
#[derive(Default)]
struct RoundProgress {
    /// By the batch's name.
    counts: HashMap<String, BatchCounts>,
    /// The requests of the batches that were run.
    accepted: usize,
    /// The requests of a batch that the account had no room for, and the provider's words.
    without_room: Option<(usize, ModelError)>,
}

impl BatchSession {
    /// Returns once no batch is under way.
    pub async fn wait(&mut self) -> Result<(), BatchError> {
        let mut progress = RoundProgress::default();
        let (mut pause, mut failures) = (FIRST_PAUSE, 0);
        while !self.open_batches()?.is_empty() {
            self.pause(pause).await;
            pause = pause.saturating_add(pause / 2);
            match self.poll(&mut progress).await {
                Ok(()) => failures = 0,
                Err(error) if is_passing(&error) && failures < MAX_FAILED_POLLS => failures += 1,
                Err(error) => return Err(error),
            }
        }
        self.make_room(progress)
    }

    pub async fn poll_once(&mut self) -> Result<(), BatchError> {
        let mut progress = RoundProgress::default();
        self.poll(&mut progress).await?;
        self.make_room(progress)
    }

    /// Cancels the batches that are under way, and stores what they have answered.
    pub async fn cancel(&mut self) -> Result<(), BatchError> {
        for mut batch in self.open_batches()? {
            match self.locate(&mut batch).await {
                Ok(Some(remote)) if !matches!(batch.stage, BatchStage::Running { .. }) => {
                    return Err(cannot_tell(&[remote]));
                }
                Ok(Some(remote)) if !remote.has_ended => {
                    let api = self.api(&batch.model)?;
                    // It is refused if the batch has ended meanwhile, or is being cancelled.
                    if let Err(error) = self.retried(|| api.cancel(&remote.id)).await
                        && !matches!(error.status(), Some(400 | 409))
                    {
                        return Err(failed("cancelled", &remote.id, error));
                    }
                }
                Ok(_) => {}
                Err(error) if is_gone(&error) => self.delete_with_upload(Vec::new(), batch).await?,
                Err(error) => return Err(error),
            }
        }
        self.wait().await
    }

    async fn poll(&self, progress: &mut RoundProgress) -> Result<(), BatchError> {
        for mut batch in self.open_batches()? {
            let Some(remote) = self.locate(&mut batch).await? else {
                continue;
            };
            // OpenAI counts nothing until it has checked the file.
            let counts = BatchCounts {
                total: batch.requests as u64,
                ..remote.counts
            };
            progress.counts.insert(batch.name.clone(), counts);
            let mut total = BatchCounts::default();
            progress.counts.values().for_each(|it| total += *it);
            self.batches.report(&BatchEvent::Polled(total));
            if remote.has_ended {
                self.close(batch, remote, progress).await?;
            }
        }
        Ok(())
    }

    /// The batch as its provider has it, or `None` if it was never created. It stays in its stage if
    /// it is only likely to be ours.
    async fn locate(&self, batch: &mut BatchRecord) -> Result<Option<RemoteBatch>, BatchError> {
        let id = match &batch.stage {
            BatchStage::Running { id } => id.clone(),
            _ => match self.look_for(batch).await? {
                Sighting::Found(id) => {
                    self.mark_running(batch, id.clone()).await?;
                    id
                }
                Sighting::Likely(remote) => return Ok(Some(*remote)),
                Sighting::Absent => return self.abandon(batch.clone()).await.map(|()| None),
            },
        };
        let api = self.api(&batch.model)?;
        let remote = self.retried(|| api.get(&id)).await;
        remote.map(Some).map_err(|it| failed("looked up", &id, it))
    }

    async fn close(
        &self,
        batch: BatchRecord,
        remote: RemoteBatch,
        progress: &mut RoundProgress,
    ) -> Result<(), BatchError> {
        let api = self.api(&batch.model)?;
        let mut refused = None;
        if remote.refusals.is_empty() || !remote.results.is_empty() {
            progress.accepted += batch.requests;
            match self.store_results(api, &batch, &remote).await {
                Err(error) if self.batches.is_cancelling && self.is_lost(&batch, &error) => {}
                stored => stored?,
            }
        } else if let Some(refusal) = self.store_refusals(&batch, remote.refusals)? {
            let error = api.client().error_in(&refusal.response);
            if refusal.is_queue_full {
                progress.without_room = Some((batch.requests, error));
            } else {
                refused = Some(failed("run", &remote.id, error));
            }
        }
        self.delete_with_upload(remote.stored, batch).await?;
        refused.map_or(Ok(()), Err)
    }

    /// Stores a result for each request, in whatever order they come.
    async fn store_results(
        &self,
        api: &BatchApi,
        batch: &BatchRecord,
        remote: &RemoteBatch,
    ) -> Result<(), BatchError> {
        let keys = self.ledger.requests(batch)?;
        let missing = || keys.iter().filter(|key| !self.ledger.has_result(key));
        let (mut retries, mut downloads) = (self.retries(), 0);
        while missing().next().is_some() && downloads < MAX_DOWNLOADS {
            match self.download(api, batch, remote, &keys).await {
                Ok(()) => downloads += 1,
                Err(error) => match error.model_error() {
                    Some(cause) if retries.wait_after(cause).await => {}
                    _ => return Err(error),
                },
            }
        }
        for key in missing() {
            self.ledger.put_result(key, &BatchResult::missing())?;
        }
        Ok(())
    }

    async fn download(
        &self,
        api: &BatchApi,
        batch: &BatchRecord,
        remote: &RemoteBatch,
        keys: &[String],
    ) -> Result<(), BatchError> {
        let unread = |error| failed("read", &remote.id, error);
        for path in &remote.results {
            let mut results = api.results(path).await.map_err(unread)?;
            while let Some((id, result)) = results.next().await.map_err(unread)? {
                let key = DraftBatch::position(&batch.name, &id).and_then(|at| keys.get(at));
                if let Some(key) = key.filter(|key| !self.ledger.has_result(key)) {
                    self.ledger.put_result(key, &result)?;
                }
            }
        }
        Ok(())
    }

    /// Makes each refusal that blames a request the result of that request, so that the others go
    /// into the next round without it. If none does, gives the first.
    fn store_refusals(
        &self,
        batch: &BatchRecord,
        refusals: Vec<BatchRefusal>,
    ) -> Result<Option<BatchRefusal>, BatchError> {
        let keys = self.ledger.requests(batch)?;
        let (mut general, mut has_culprit) = (None, false);
        for refusal in refusals {
            let key = refusal.request.and_then(|at| keys.get(at));
            match key.filter(|_| !refusal.is_queue_full) {
                Some(key) => {
                    let result = BatchResult::Batched(refusal.response);
                    self.ledger.put_result(key, &result)?;
                    has_culprit = true;
                }
                None => general = general.or(Some(refusal)),
            }
        }
        Ok(general.filter(|_| !has_culprit))
    }

    /// Makes the next rounds smaller if the account had no room for this one.
    fn make_room(&mut self, progress: RoundProgress) -> Result<(), BatchError> {
        let Some((requests, error)) = progress.without_room else {
            return Ok(());
        };
        self.room = progress.accepted.max(requests / 2);
        if self.room == 0 {
            let what = "the account has no room for a batch";
            return Err(BatchError::provider(what, error));
        }
        Ok(())
    }

    /// Whether the results can never be read.
    fn is_lost(&self, batch: &BatchRecord, error: &BatchError) -> bool {
        is_gone(error) || self.ledger.requests(batch).is_err()
    }
}

fn failed(how: &str, id: &str, error: ModelError) -> BatchError {
    let mut what = format!("the batch {} could not be {how}", printable(id));
    if error.status() == Some(404) {
        what += " (if it is gone for good, cancel the batches to send its requests again)";
    }
    BatchError::provider(what, error)
}

fn is_passing(error: &BatchError) -> bool {
    error.model_error().is_some_and(ModelError::is_passing)
}

fn is_gone(error: &BatchError) -> bool {
    error.model_error().and_then(ModelError::status) == Some(404)
}
