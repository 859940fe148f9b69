//! Many documents, a bounded number at a time.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::stream::FuturesUnordered;
use futures_util::{Stream, StreamExt};
use tokio::task::{JoinError, JoinHandle};
use tracing::Instrument;

use super::Extractor;
use crate::driver::{Error, ErrorKind};
use crate::message::Document;
use crate::repair::Outcome;
use crate::schema::Schema;
use crate::validate::{ErasedSchema, Extractable, erased_schema_of};

impl Extractor {
    /// Extracts from many documents, at most `concurrency` at a time, and gives each one's id and
    /// result as it ends. A document without an id gets its position, counted from 0.
    ///
    /// A document is taken only when a result has been, so a slow consumer slows the source. Each
    /// runs as a tokio task, and its error or panic stops no other. Dropping the stream cancels
    /// those under way; to finish them instead, end `documents`. To pause while the breaker is
    /// open, and not fail each document, set [`Breaker::wait`](crate::Breaker::wait).
    ///
    /// ```
    /// use futures_util::{StreamExt, stream};
    /// # use repair_core::{Extractable, Extractor};
    /// # #[derive(Extractable)] struct Crate { kg: u32 }
    ///
    /// # async fn run(extractor: Extractor) {
    /// let documents = stream::iter(["crate 7 weighs 40 kg", "crate 8 weighs 12 kg"]);
    /// let mut results = extractor.batch::<Crate>(documents, 8);
    /// while let Some((id, result)) = results.next().await {
    ///     println!("{id}: {}", result.is_ok());
    /// }
    /// # }
    /// ```
    pub fn batch<'a, T: Extractable + Send>(
        &self,
        documents: impl Stream<Item = impl Into<Document>> + 'a,
        concurrency: usize,
    ) -> impl Stream<Item = (String, Result<Outcome<T>, Error>)> + Unpin + 'a {
        Batch::new(self, erased_schema_of::<T>(), documents, concurrency)
    }

    /// A [`batch`](Self::batch) for a schema that is known only at run time.
    pub fn batch_json<'a>(
        &self,
        schema: &Schema,
        documents: impl Stream<Item = impl Into<Document>> + 'a,
        concurrency: usize,
    ) -> impl Stream<Item = (String, Result<Outcome<serde_json::Value>, Error>)> + Unpin + 'a {
        Batch::new(self, schema.erased(), documents, concurrency)
    }
}

// With `map` and a closure, rustc cannot prove that a batch over `&str` is `Send`.
struct Batch<S, T> {
    extractor: Extractor,
    erased: Arc<dyn ErasedSchema>,
    /// `None` once it has ended.
    documents: Option<Pin<Box<S>>>,
    taken: u64,
    tasks: FuturesUnordered<DocumentTask<T>>,
    concurrency: usize,
}

impl<S: Stream<Item: Into<Document>>, T: Extractable + Send> Stream for Batch<S, T> {
    type Item = (String, Result<Outcome<T>, Error>);

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        while self.tasks.len() < self.concurrency
            && let Some(documents) = &mut self.documents
            && let Poll::Ready(next) = documents.poll_next_unpin(context)
        {
            match next {
                Some(document) => self.start(document.into()),
                None => self.documents = None,
            }
        }
        match self.tasks.poll_next_unpin(context) {
            Poll::Ready(None) if self.documents.is_some() => Poll::Pending,
            polled => polled,
        }
    }
}

impl<S, T: Extractable + Send> Batch<S, T> {
    fn new(
        extractor: &Extractor,
        erased: Arc<dyn ErasedSchema>,
        documents: S,
        concurrency: usize,
    ) -> Self {
        Self {
            extractor: extractor.clone(),
            erased,
            documents: Some(Box::pin(documents)),
            taken: 0,
            tasks: FuturesUnordered::new(),
            concurrency: concurrency.max(1),
        }
    }

    fn start(&mut self, mut document: Document) {
        let id = document
            .id
            .get_or_insert_with(|| self.taken.to_string())
            .clone();
        let erased = Arc::clone(&self.erased);
        let extraction = self.extractor.extract_as(erased, document, None);
        let handle = tokio::spawn(extraction.in_current_span());
        self.tasks.push(DocumentTask { id, handle });
        self.taken += 1;
    }
}

/// One document's extraction, which is cancelled when this is dropped.
struct DocumentTask<T> {
    id: String,
    handle: JoinHandle<Result<Outcome<T>, Error>>,
}

impl<T> Future for DocumentTask<T> {
    type Output = (String, Result<Outcome<T>, Error>);

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let failed = |cause: JoinError| Err(Error::new(ErrorKind::Task, cause.to_string()));
        let joined = Pin::new(&mut self.handle).poll(context);
        joined.map(|joined| (std::mem::take(&mut self.id), joined.unwrap_or_else(failed)))
    }
}

impl<T> Drop for DocumentTask<T> {
    fn drop(&mut self) {
        self.handle.abort();
    }
}
