//! Looks for a batch whose creation was asked for, and whose id never came.

use std::collections::HashSet;
use std::time::Duration;

use super::ledger::{BatchRecord, BatchStage};
use super::session::BatchSession;
use super::{BatchError, BatchErrorKind};
use crate::issue::printable;
use crate::provider::ModelError;
use crate::provider::batch::{BatchApi, DraftBatch, RemoteBatch};

/// A provider may still be taking a batch in when its connection breaks.
const TIME_TO_APPEAR: Duration = Duration::from_secs(10);

pub(super) enum Sighting {
    /// With its id.
    Found(String),
    /// One batch of the right size is running. Only its results will show whose it is.
    Likely(Box<RemoteBatch>),
    Absent,
}

impl BatchSession {
    pub async fn look_for(&self, batch: &BatchRecord) -> Result<Sighting, BatchError> {
        match self.look_once(batch).await? {
            Sighting::Absent => self.pause(TIME_TO_APPEAR).await,
            seen => return Ok(seen),
        }
        self.look_once(batch).await
    }

    async fn look_once(&self, batch: &BatchRecord) -> Result<Sighting, BatchError> {
        let api = self.api(&batch.model)?;
        let unsearchable = |error| uncertain("the batches could not be searched").because(error);
        let candidates = self.candidates(api, batch, &self.known_ids()?).await;
        let mut running = Vec::new();
        for candidate in candidates.map_err(unsearchable)? {
            if batch.file.is_some() {
                return Ok(Sighting::Found(candidate.id));
            } else if !candidate.has_ended {
                running.push(candidate);
                continue;
            }
            let is_ours = self.retried(|| has_results_of(api, &candidate, batch));
            if is_ours.await.map_err(unsearchable)? {
                return Ok(Sighting::Found(candidate.id));
            }
        }
        if running.len() > 1 {
            return Err(cannot_tell(&running));
        }
        let likely = running.pop().map(Box::new);
        Ok(likely.map_or(Sighting::Absent, Sighting::Likely))
    }

    /// The batches that are newer than the attempt, and were made from its file or are of its size.
    async fn candidates(
        &self,
        api: &BatchApi,
        batch: &BatchRecord,
        known: &HashSet<String>,
    ) -> Result<Vec<RemoteBatch>, ModelError> {
        let newest = match &batch.stage {
            BatchStage::Creating { newest } => newest.as_deref(),
            _ => None,
        };
        let could_be_ours = |remote: &RemoteBatch| match &batch.file {
            Some(_) => remote.input_file == batch.file,
            None => remote.counts.total == batch.requests as u64 && !known.contains(&remote.id),
        };
        let (mut candidates, mut after) = (Vec::new(), None::<String>);
        // A server that gives the same page again must not hold the search for ever.
        let mut cursors = HashSet::new();
        loop {
            let page = self.retried(|| api.list(after.as_deref())).await?;
            after = page.batches.last().map(|last| last.id.clone());
            for remote in page.batches {
                if Some(&*remote.id) == newest {
                    return Ok(candidates);
                } else if could_be_ours(&remote) {
                    candidates.push(remote);
                }
            }
            if !page.has_more || !cursors.insert(after.clone()) {
                return Ok(candidates);
            }
        }
    }

    fn known_ids(&self) -> Result<HashSet<String>, BatchError> {
        let batches = self.open_batches()?.into_iter();
        let ids = batches.filter_map(|batch| match batch.stage {
            BatchStage::Running { id } => Some(id),
            _ => None,
        });
        Ok(ids.collect())
    }
}

/// Whether the first result of a batch that has ended answers one of ours.
async fn has_results_of(
    api: &BatchApi,
    remote: &RemoteBatch,
    batch: &BatchRecord,
) -> Result<bool, ModelError> {
    let Some(path) = remote.results.first() else {
        return Ok(false);
    };
    let first = match api.results(path).await {
        Err(error) if error.status() == Some(404) => None,
        results => results?.next().await?,
    };
    Ok(first.is_some_and(|(id, _)| DraftBatch::position(&batch.name, &id).is_some()))
}

pub(super) fn cannot_tell(running: &[RemoteBatch]) -> BatchError {
    let ids: Vec<_> = running.iter().map(|it| it.id.as_str()).collect();
    uncertain(&format!(
        "it may be {}, which only the results will show. Run again once that has ended",
        printable(&ids.join(" or "))
    ))
}

fn uncertain(why: &str) -> BatchError {
    let message = format!(
        "the answer to the call that creates a batch was lost, \
         and the batch is not sent again because {why}"
    );
    BatchError::new(BatchErrorKind::Uncertain, message)
}
