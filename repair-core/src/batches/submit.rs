//! Divides a round's requests into batches, and sends each of them once.

use std::collections::HashSet;

use super::ledger::{BatchRecord, BatchStage};
use super::lost::Sighting;
use super::session::BatchSession;
use super::stand_in::DeferredRequest;
use super::{BatchError, BatchEvent};
use crate::provider::batch::{BatchApi, DraftBatch};
use crate::provider::{Fault, ModelError};

/// The requests of one round.
pub(super) struct RoundRequests {
    batches: Vec<UnsentBatch>,
    count: usize,
    /// The keys of the results that an earlier run has asked for, and that are still to come.
    under_way: HashSet<String>,
}

pub(super) struct UnsentBatch {
    pub model: String,
    pub draft: DraftBatch,
    /// Where the result of each request belongs.
    pub keys: Vec<String>,
}

impl RoundRequests {
    pub fn new(session: &BatchSession) -> Result<Self, BatchError> {
        let mut under_way = HashSet::new();
        for batch in session.open_batches()? {
            under_way.extend(session.ledger.requests(&batch)?);
        }
        Ok(Self {
            batches: Vec::new(),
            count: 0,
            under_way,
        })
    }

    /// Requests that find no room are made again in the next round.
    pub fn add(
        &mut self,
        session: &BatchSession,
        requests: Vec<DeferredRequest>,
    ) -> Result<(), BatchError> {
        for request in requests {
            if self.count < session.room && !self.under_way.contains(&request.key) {
                let batch = self.batch_for(session, &request)?;
                batch.draft.add(&request.body)?;
                batch.keys.push(request.key);
                self.count += 1;
            }
        }
        Ok(())
    }

    fn batch_for(
        &mut self,
        session: &BatchSession,
        request: &DeferredRequest,
    ) -> Result<&mut UnsentBatch, BatchError> {
        let found = self.batches.iter().rposition(|batch| {
            batch.model == request.model
                && *batch.draft.path() == request.path
                && batch.keys.len() < session.batches.max_requests
                && batch.draft.has_room_for(&request.body)
        });
        let position = found.unwrap_or(self.batches.len());
        if found.is_none() {
            let (api, folder) = (session.api(&request.model)?, session.ledger.folder());
            self.batches.push(UnsentBatch {
                model: request.model.clone(),
                draft: DraftBatch::new(api, request.path.clone(), folder)?,
                keys: Vec::new(),
            });
        }
        Ok(&mut self.batches[position])
    }
}

impl BatchSession {
    pub async fn send(&mut self, round: RoundRequests) -> Result<(), BatchError> {
        let requests = round.count;
        if (1..=self.batches.max_live).contains(&requests) && round.under_way.is_empty() {
            self.batches.report(&BatchEvent::SendingLive { requests });
            return self.send_live(&round.batches).await;
        }
        for batch in round.batches {
            self.submit(&batch).await?;
        }
        Ok(())
    }

    async fn submit(&self, unsent: &UnsentBatch) -> Result<(), BatchError> {
        let api = self.api(&unsent.model)?;
        let mut batch = BatchRecord {
            name: unsent.draft.name().to_owned(),
            model: unsent.model.clone(),
            requests: unsent.keys.len(),
            file: None,
            stage: BatchStage::Uploading,
        };
        self.ledger.put_requests(&batch, &unsent.keys)?;
        if api.takes_files() {
            self.ledger.put_batch(&batch).await?;
            match self.upload(api, &unsent.draft, &batch).await {
                Ok(file) => batch.file = Some(file),
                Err(error) => {
                    self.abandon(batch).await?;
                    return Err(BatchError::provider("a batch was not uploaded", error));
                }
            }
        }
        self.create(api, &unsent.draft, batch).await
    }

    async fn upload(
        &self,
        api: &BatchApi,
        draft: &DraftBatch,
        batch: &BatchRecord,
    ) -> Result<String, ModelError> {
        let mut retries = self.retries();
        loop {
            match api.upload(draft).await {
                Err(error) if retries.wait_after(&error).await => {
                    let strays = self.stray_uploads(api, batch).await;
                    self.try_to_delete(api, &strays).await;
                }
                result => return result,
            }
        }
    }

    /// The one call that costs money each time that it is made.
    async fn create(
        &self,
        api: &BatchApi,
        draft: &DraftBatch,
        mut batch: BatchRecord,
    ) -> Result<(), BatchError> {
        // It only narrows a search that is seldom needed, so a failure here stops nothing.
        let page = api.list(None).await.ok();
        let newest = page.and_then(|page| Some(page.batches.into_iter().next()?.id));
        batch.stage = BatchStage::Creating { newest };
        self.ledger.put_batch(&batch).await?;

        let mut retries = self.retries();
        let id = loop {
            let error = match api.create(draft, batch.file.as_deref()).await {
                Ok(id) => break id,
                Err(error) => error,
            };
            if !is_surely_refused(&error) {
                match self.look_for(&batch).await? {
                    Sighting::Found(id) => break id,
                    Sighting::Likely(_) => return Ok(()),
                    Sighting::Absent => {}
                }
            }
            if !retries.wait_after(&error).await {
                self.abandon(batch).await?;
                return Err(BatchError::provider("a batch was not created", error));
            }
        };
        self.mark_running(&mut batch, id).await
    }

    pub async fn mark_running(
        &self,
        batch: &mut BatchRecord,
        id: String,
    ) -> Result<(), BatchError> {
        batch.stage = BatchStage::Running { id: id.clone() };
        self.ledger.put_batch(batch).await?;
        let (id, requests) = (&id, batch.requests);
        self.batches.report(&BatchEvent::Submitted { id, requests });
        Ok(())
    }
}

/// Whether the provider is known not to have acted on the call. A server that fails, or a gateway
/// that times out, may have.
fn is_surely_refused(error: &ModelError) -> bool {
    match error.status() {
        Some(408) => false,
        Some(status) => (300..500).contains(&status),
        None => matches!(error.fault(), Fault::Unreachable | Fault::Configuration),
    }
}
