use crate::provider::ModelError;
use crate::provider::batch::BatchCounts;

/// What a run in batches is doing, for [`Batches::on_event`](super::Batches::on_event).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum BatchEvent<'a> {
    /// The provider has taken a batch.
    #[non_exhaustive]
    Submitted {
        /// The provider's id for it.
        id: &'a str,
        /// How many requests it has.
        requests: usize,
    },
    /// The provider was asked how far the batches of this round have come.
    Polled(BatchCounts),
    /// A small round is [sent live](super::Batches::finish_live).
    #[non_exhaustive]
    SendingLive {
        /// How many requests it has.
        requests: usize,
    },
    /// A file or a batch is still with the provider. The next run on this journal tries again.
    #[non_exhaustive]
    NotDeleted {
        /// Its address in the provider's API, as in `files/file-1`.
        path: &'a str,
        /// Why it was not deleted.
        error: &'a ModelError,
    },
}
