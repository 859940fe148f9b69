//! What the driver needs so that a document can wait for a provider's batch.
//!
//! A call that is deferred never returns. The document's future is dropped once it can do nothing
//! else, and a later round starts it again, on the replies that have come by then.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::provider::Model;

tokio::task_local! {
    /// In the task of a document that may be dropped, how many [`Busy`] there are.
    pub(crate) static BUSY: Arc<AtomicUsize>;
}

/// Takes over the calls of one document whose replies the journal lacks.
pub(crate) trait Deferral: Send + Sync {
    /// The model to ask in place of `model`, for the call that the journal knows by `key`.
    fn stand_in(self: Arc<Self>, model: &dyn Model, key: String) -> Option<Box<dyn Model>>;
}

/// Marks a wait that will end by itself, such as that for another thread or for a user's hook. The
/// document is not dropped during it, since more requests may follow that belong in the same round.
pub(crate) struct Busy(Option<Arc<AtomicUsize>>);

impl Busy {
    pub async fn during<T>(work: impl Future<Output = T>) -> T {
        let busy = Self(BUSY.try_with(Arc::clone).ok());
        if let Some(count) = &busy.0 {
            count.fetch_add(1, Ordering::Relaxed);
        }
        work.await
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        if let Some(count) = &self.0 {
            count.fetch_sub(1, Ordering::Relaxed);
        }
    }
}
