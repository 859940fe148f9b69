use std::{fmt, io};

use crate::provider::ModelError;

/// Why a run in batches cannot go on. What befalls one document is in its
/// [result](super::Ended::result) instead.
///
/// Nothing is lost by it: once the cause is gone, a run on the same journal goes on.
#[derive(Debug)]
pub struct BatchError {
    kind: BatchErrorKind,
    message: String,
    cause: Option<ModelError>,
}

/// What stopped a run in batches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BatchErrorKind {
    /// The job has no journal, or a model has no batch API. No call was made.
    Unsupported,
    /// The provider failed or refused: see [`BatchError::model_error`].
    Provider,
    /// The answer to the call that creates a batch was lost, and it cannot be told whether the batch
    /// exists. To send it again could be to pay twice.
    Uncertain,
    /// The journal, or a file beside it, could not be read or written.
    Storage,
}

impl BatchError {
    pub(super) fn new(kind: BatchErrorKind, message: impl fmt::Display) -> Self {
        Self {
            kind,
            message: message.to_string(),
            cause: None,
        }
    }

    /// `what` says which step failed.
    pub(super) fn provider(what: impl fmt::Display, cause: ModelError) -> Self {
        Self::new(BatchErrorKind::Provider, what).because(cause)
    }

    pub(super) fn because(mut self, cause: ModelError) -> Self {
        self.cause = Some(cause);
        self
    }

    /// What stopped the run.
    pub fn kind(&self) -> BatchErrorKind {
        self.kind
    }

    /// The provider's fault, status and request id, if a call failed.
    pub fn model_error(&self) -> Option<&ModelError> {
        self.cause.as_ref()
    }
}

impl From<io::Error> for BatchError {
    fn from(error: io::Error) -> Self {
        Self::new(BatchErrorKind::Storage, error)
    }
}

impl fmt::Display for BatchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        match &self.cause {
            Some(cause) => write!(f, ": {cause}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for BatchError {}
