//! Tells a replay which letters a person has decided.

use std::sync::Arc;

use super::journal::{Journal, Stage};
use super::untyped::UntypedReview;
use super::{Error, Review};
use crate::dead_letter::{self, ErrorKind, Filter, Letter, Pass, Store};
use crate::provider::BoxFuture;

type StoreFuture<'a, T> = BoxFuture<'a, Result<T, dead_letter::Error>>;

/// A store whose marks are the decisions of a journal.
struct ReviewedStore {
    store: Arc<dyn Store>,
    journal: Arc<Journal>,
}

impl<T> Review<T> {
    /// The review's store, in a form that knows its decisions.
    ///
    /// A replay leaves a decided letter alone. `Jsonl` and `Postgres` tell it of those by
    /// themselves. A broker cannot, so replay this store in its place.
    pub fn store(&self) -> impl Store + use<T> {
        ReviewedStore {
            store: Arc::clone(&self.untyped.index.store),
            journal: Arc::clone(&self.untyped.journal),
        }
    }
}

impl UntypedReview {
    /// Brings the store's mark of a letter in line with the journal.
    ///
    /// A failure is only logged, since the decision is durable by now. A letter is settled once in
    /// any case, by the replay or by the delivery.
    pub(super) async fn mark(&self, event_id: &str) {
        if let Err(error) = self.try_mark(event_id).await {
            tracing::warn!(%error, event_id, "the store was not told of a decision");
        }
    }

    async fn try_mark(&self, event_id: &str) -> Result<(), Error> {
        let mut marked = None;
        // Another process may decide or undo while the mark is written.
        loop {
            let staged = self.staged_decision_on(event_id).await?;
            let is_due = staged.is_some_and(|it| it.stage != Stage::Settled);
            if marked.replace(is_due) == Some(is_due) {
                return Ok(());
            }
            self.index.store.mark_decided(event_id, is_due).await?;
        }
    }
}

impl Store for ReviewedStore {
    fn write<'a>(&'a self, letter: &'a Letter) -> StoreFuture<'a, ()> {
        self.store.write(letter)
    }

    fn pending(&self, filter: Filter) -> StoreFuture<'_, Box<dyn Pass>> {
        self.store.pending(filter)
    }

    fn browse(&self, filter: Filter) -> StoreFuture<'_, Box<dyn Pass>> {
        self.store.browse(filter)
    }

    fn settle<'a>(&'a self, event_ids: &'a [String]) -> StoreFuture<'a, ()> {
        self.store.settle(event_ids)
    }

    fn is_decided<'a>(&'a self, event_id: &'a str) -> StoreFuture<'a, bool> {
        Box::pin(async {
            match self.journal.read().await {
                Ok(journal) => Ok(journal.decision_on(event_id).is_some()),
                Err(error) => Err(dead_letter::Error::new(ErrorKind::Unavailable, error)),
            }
        })
    }
}
