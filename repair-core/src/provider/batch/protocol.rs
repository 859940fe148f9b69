//! What the batch APIs have in common.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::provider::client::{ApiPath, PlainResponse};

/// One provider's batch API. Nothing in it does I/O.
pub(super) struct BatchProtocol {
    /// Where batches are created and listed.
    pub path: &'static [&'static str],
    /// The query parameter that names the last batch of the page before.
    pub page_cursor: &'static str,
    pub takes_files: bool,
    pub max_requests: usize,
    pub max_bytes: u64,
    /// What stands before a request's body, given its id and its path. A `}` follows the body.
    pub opening: fn(&str, &ApiPath) -> String,
    /// What stands between two requests.
    pub separator: &'static str,
    pub read_batch: fn(&str) -> serde_json::Result<RemoteBatch>,
    pub read_result: fn(&str) -> serde_json::Result<(String, BatchResult)>,
}

/// A batch as its provider describes it.
pub(crate) struct RemoteBatch {
    pub id: String,
    pub has_ended: bool,
    pub counts: BatchCounts,
    /// The file that it was created from.
    pub input_file: Option<String>,
    /// Where its results are, once it has ended.
    pub results: Vec<ApiPath>,
    /// What to delete once they are read.
    pub stored: Vec<ApiPath>,
    /// Why none of it was run. Empty for a batch that was accepted.
    pub refusals: Vec<BatchRefusal>,
}

/// A reason why a provider did not run a batch.
pub(crate) struct BatchRefusal {
    /// The position of the request that is at fault, if one is.
    pub request: Option<usize>,
    /// Whether the account has no room for so many tokens at once.
    pub is_queue_full: bool,
    /// The reason, as the same request would have been refused by itself.
    pub response: PlainResponse,
}

/// What came of one request. The journal stores it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BatchResult {
    Batched(PlainResponse),
    /// It was sent by itself, at the full price.
    Live(PlainResponse),
    /// It got no response for this reason, and may get one the next time.
    Unanswered(String),
    /// Its response could not be read for this reason, and would not be the next time.
    Unreadable(String),
}

/// How far batches have come, by their provider's counts of requests.
///
/// Anthropic counts every request as under way until its whole batch has ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BatchCounts {
    /// All the requests.
    pub total: u64,
    /// Those that the model has answered.
    pub succeeded: u64,
    /// Those that failed, expired or were cancelled.
    pub failed: u64,
}

impl BatchResult {
    pub(super) fn expired() -> Self {
        Self::Unanswered("the batch expired before this request was run".to_owned())
    }

    pub(super) fn cancelled() -> Self {
        Self::Unanswered("the batch was cancelled before this request was run".to_owned())
    }

    pub fn missing() -> Self {
        Self::Unanswered("the batch has no result for this request".to_owned())
    }
}

// The counts come from a server, so they may be anything.
impl AddAssign for BatchCounts {
    fn add_assign(&mut self, other: Self) {
        self.total = self.total.saturating_add(other.total);
        self.succeeded = self.succeeded.saturating_add(other.succeeded);
        self.failed = self.failed.saturating_add(other.failed);
    }
}
