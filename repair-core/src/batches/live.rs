//! Sends a small round live. Its responses are stored as a batch's are.

use futures_util::{StreamExt, TryStreamExt, stream};

use super::BatchError;
use super::session::BatchSession;
use super::submit::UnsentBatch;
use crate::provider::ModelError;
use crate::provider::batch::BatchResult;

impl BatchSession {
    pub async fn send_live(&mut self, batches: &[UnsentBatch]) -> Result<(), BatchError> {
        let mut failures = Vec::new();
        for batch in batches {
            let calls = stream::iter(0..batch.keys.len()).map(|at| self.send_one(batch, at));
            let calls = calls.buffer_unordered(self.batches.concurrency);
            failures.extend(calls.try_collect::<Vec<_>>().await?.into_iter().flatten());
        }
        // The driver repeats them in the next round, which would otherwise follow at once.
        let passing = failures.into_iter().filter(ModelError::is_passing);
        match passing.max_by_key(ModelError::retry_after) {
            Some(error) if self.live_retries.wait_after(&error).await => {}
            _ => self.live_retries = self.retries(),
        }
        Ok(())
    }

    /// Gives the error, if the call ended in one.
    async fn send_one(
        &self,
        batch: &UnsentBatch,
        position: usize,
    ) -> Result<Option<ModelError>, BatchError> {
        let api = self.api(&batch.model)?;
        let models = &self.batches.job.extractor.driver.models;
        if let Some(rate_limiter) = &models.rate_limiter {
            rate_limiter.wait().await;
        }
        let body = batch.draft.body(position)?;
        let (result, failure) = match api.send_live(batch.draft.path(), body).await {
            Ok(response) => {
                let failure = (response.status >= 300).then(|| api.client().error_in(&response));
                (BatchResult::Live(response), failure)
            }
            Err(error) if error.is_passing() => {
                (BatchResult::Unanswered(error.message().into()), Some(error))
            }
            Err(error) => (BatchResult::Unreadable(error.message().into()), Some(error)),
        };
        self.ledger.put_result(&batch.keys[position], &result)?;
        self.ledger.sync().await?;
        Ok(failure)
    }
}
