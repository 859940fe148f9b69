//! One run's dealings with the providers. `submit`, `live`, `lost` and `collect` have its steps.

use std::time::Duration;

use super::ledger::{BatchLedger, BatchRecord, BatchStage};
use super::{BatchError, BatchErrorKind, BatchEvent, Batches};
use crate::provider::batch::BatchApi;
use crate::provider::{ApiPath, ModelError, RetryBudget};

pub(super) struct BatchSession {
    pub batches: Batches,
    pub ledger: BatchLedger,
    /// How many requests a round may have. It falls when the account has no room for them.
    pub room: usize,
    /// The waits between live rounds in a row that meet a passing fault.
    pub live_retries: RetryBudget,
}

impl BatchSession {
    pub fn new(batches: Batches, ledger: BatchLedger) -> Self {
        Self {
            live_retries: batches.job.extractor.driver.models.retries.budget(),
            batches,
            ledger,
            room: usize::MAX,
        }
    }

    /// Clears away what an earlier run could not, and reads the batches that have ended since.
    pub async fn resume(&mut self) -> Result<(), BatchError> {
        for batch in self.ledger.batches()? {
            match &batch.stage {
                BatchStage::Creating { .. } | BatchStage::Running { .. } => {}
                // What only another model's key could delete does not hold this run up.
                _ if !self.batches.apis.contains_key(&batch.model) => {}
                BatchStage::Uploading => self.abandon(batch).await?,
                BatchStage::Deleting { paths } => self.delete(paths.clone(), batch).await?,
            }
        }
        if self.batches.is_cancelling {
            return self.cancel().await;
        }
        self.poll_once().await
    }

    pub fn api(&self, model: &str) -> Result<&BatchApi, BatchError> {
        self.batches.apis.get(model).ok_or_else(|| {
            let message = format!(
                "the journal has a batch of {model} under way: finish or cancel it with that model"
            );
            BatchError::new(BatchErrorKind::Unsupported, message)
        })
    }

    pub fn open_batches(&self) -> Result<Vec<BatchRecord>, BatchError> {
        let mut batches = self.ledger.batches()?;
        batches.retain(BatchRecord::is_open);
        Ok(batches)
    }

    pub fn retries(&self) -> RetryBudget {
        self.batches.job.extractor.driver.models.retries.budget()
    }

    /// Makes a call that does no harm if it is made twice, while the extractor's retries last.
    pub async fn retried<T, F>(&self, call: impl Fn() -> F) -> Result<T, ModelError>
    where
        F: Future<Output = Result<T, ModelError>>,
    {
        let mut retries = self.retries();
        loop {
            match call().await {
                Err(error) if retries.wait_after(&error).await => {}
                result => return result,
            }
        }
    }

    pub async fn pause(&self, pause: Duration) {
        tokio::time::sleep(pause.min(self.batches.longest_pause)).await;
    }

    /// Gives up a batch that was never created, and deletes what was uploaded for it.
    pub async fn abandon(&self, batch: BatchRecord) -> Result<(), BatchError> {
        let mut paths = Vec::new();
        let api = self.api(&batch.model)?;
        if api.takes_files() && batch.file.is_none() {
            paths = self.stray_uploads(api, &batch).await;
        }
        self.delete_with_upload(paths, batch).await
    }

    /// The files of uploads whose answer was lost. If they cannot be found, the provider deletes them
    /// after 30 days.
    pub async fn stray_uploads(&self, api: &BatchApi, batch: &BatchRecord) -> Vec<ApiPath> {
        let uploads = api.uploads_of(&batch.name).await;
        uploads.unwrap_or_else(|error| {
            if error.is_passing() {
                let (path, error) = ("files", &error);
                self.batches.report(&BatchEvent::NotDeleted { path, error });
            }
            Vec::new()
        })
    }

    /// Closes a batch whose results are all stored.
    pub async fn delete_with_upload(
        &self,
        mut paths: Vec<ApiPath>,
        mut batch: BatchRecord,
    ) -> Result<(), BatchError> {
        paths.extend(batch.file.take().as_deref().map(BatchApi::file_path));
        batch.stage = BatchStage::Deleting {
            paths: paths.clone(),
        };
        self.ledger.put_batch(&batch).await?;
        self.delete(paths, batch).await
    }

    async fn delete(&self, paths: Vec<ApiPath>, batch: BatchRecord) -> Result<(), BatchError> {
        if self.try_to_delete(self.api(&batch.model)?, &paths).await {
            self.ledger.remove_batch(&batch)?;
        }
        Ok(())
    }

    /// Whether all are gone.
    pub async fn try_to_delete(&self, api: &BatchApi, paths: &[ApiPath]) -> bool {
        let mut are_gone = true;
        for path in paths {
            if let Err(error) = self.retried(|| api.delete(path)).await {
                let (path, error) = (&path.join("/"), &error);
                tracing::warn!(path, %error, "not deleted from the provider");
                self.batches.report(&BatchEvent::NotDeleted { path, error });
                are_gone = false;
            }
        }
        are_gone
    }
}
