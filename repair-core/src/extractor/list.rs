//! Every item of a list, however long its document is.

use std::pin::Pin;
use std::sync::Arc;

use futures_util::{Stream, TryStreamExt, stream};

use super::Extractor;
use crate::chunked::{List, ListEvent, Listing};
use crate::driver::{Error, ErrorKind};
use crate::issue::Issues;
use crate::message::Document;
use crate::repair::{Abort, Input, Status, Transcript};
use crate::schema::Schema;
use crate::validate::{ErasedSchema, Extractable, erased_schema_of};

/// Each line costs a few hundred bytes to account for, however short it is.
const MAX_LINES: usize = 1_000_000;

impl Extractor {
    /// Extracts every `T` that a document lists, however long it is.
    ///
    /// Each item is judged and repaired by itself, and each line that could be a row is accounted for.
    /// A failed call leaves its stretch [missed](Listing::missed), and is an `Err` only if no call
    /// succeeded. A document of over a million lines is [too large](ErrorKind::DocumentTooLarge).
    ///
    /// ```
    /// # use repair_core::{Extractable, Extractor};
    /// #[derive(Extractable)]
    /// struct Payment {
    ///     #[extract(grounded)]
    ///     payee: String,
    ///     #[extract(grounded)]
    ///     amount: f64,
    /// }
    ///
    /// # async fn run(extractor: Extractor, statement: &str) -> Result<(), repair_core::Error> {
    /// let listing = extractor.extract_all::<Payment>(statement).await?;
    /// let sum: f64 = listing.items.iter().map(|item| item.value.amount).sum();
    /// assert!(listing.is_complete());
    /// # Ok(()) }
    /// ```
    pub fn extract_all<T: Extractable>(
        &self,
        document: impl Into<Document>,
    ) -> impl Future<Output = Result<Listing<T>, Error>> + 'static {
        self.clone()
            .extract_all_as(erased_schema_of::<T>(), document.into())
    }

    /// [`extract_all`](Self::extract_all), for items of a schema that is known only at run time.
    pub fn extract_all_json(
        &self,
        item: &Schema,
        document: impl Into<Document>,
    ) -> impl Future<Output = Result<Listing<serde_json::Value>, Error>> + 'static {
        self.clone().extract_all_as(item.erased(), document.into())
    }

    /// Extracts as [`extract_all`](Self::extract_all) does, and gives the items of each part when
    /// it and those before it are done.
    ///
    /// So they come in the document's order, but for any that a last look for missed rows finds.
    /// The stream ends with one [`ListEvent::Done`] or one error. Dropping it cancels the run.
    pub fn stream_all<T: Extractable + Send>(
        &self,
        document: impl Into<Document>,
    ) -> Pin<Box<dyn Stream<Item = Result<ListEvent<T>, Error>> + Send>> {
        self.stream_all_as(erased_schema_of::<T>(), document.into())
    }

    /// [`stream_all`](Self::stream_all), for items of a schema that is known only at run time.
    pub fn stream_all_json(
        &self,
        item: &Schema,
        document: impl Into<Document>,
    ) -> Pin<Box<dyn Stream<Item = Result<ListEvent<serde_json::Value>, Error>> + Send>> {
        self.stream_all_as(item.erased(), document.into())
    }

    fn stream_all_as<T: Extractable + Send>(
        &self,
        item: Arc<dyn ErasedSchema>,
        document: Document,
    ) -> Pin<Box<dyn Stream<Item = Result<ListEvent<T>, Error>> + Send>> {
        let step = |list: Option<List>| async move {
            let Some(mut list) = list else {
                return Ok::<_, Error>(None);
            };
            let Some(items) = list.next().await? else {
                let done = ListEvent::Done(list.finish(Vec::new()));
                return Ok(Some((stream::iter(vec![Ok(done)]), None)));
            };
            let items = items.into_iter().filter_map(|(_, item)| list.build(item));
            let events: Vec<Result<_, Error>> = items.map(ListEvent::Item).map(Ok).collect();
            Ok(Some((stream::iter(events), Some(list))))
        };
        let list = stream::once(self.clone().start_list(item, document));
        let parts = list.map_ok(move |list| stream::try_unfold(Some(list), step));
        Box::pin(parts.try_flatten().try_flatten())
    }

    async fn extract_all_as<T: Extractable>(
        self,
        item: Arc<dyn ErasedSchema>,
        document: Document,
    ) -> Result<Listing<T>, Error> {
        let mut list = self.start_list(item, document).await?;
        let mut all = Vec::new();
        while let Some(items) = list.next().await? {
            let built = items
                .into_iter()
                .filter_map(|(at, item)| Some((at, list.build(item)?)));
            all.extend(built);
        }
        all.retain(|(at, _)| !list.is_withdrawn(*at));
        all.sort_by_key(|(at, _)| *at);
        Ok(list.finish(all.into_iter().map(|(_, item)| item).collect()))
    }

    async fn start_list(
        self,
        item: Arc<dyn ErasedSchema>,
        document: Document,
    ) -> Result<List, Error> {
        if let Some(error) = self.refusal_to_list(&document) {
            let list = Arc::new(Schema::list_of(item.schema()));
            let transcript = Transcript::new(&list, document, &self.driver.settings);
            return Err(error.with_transcript(transcript));
        }
        self.store_unread(&item, &document).await?;
        List::start(&self.driver, item, document).await
    }

    fn refusal_to_list(&self, document: &Document) -> Option<Error> {
        if self.scoring.gate.is_some() {
            let cause = "the items of a listing have no scores";
            return Some(Error::new(ErrorKind::Gate, cause));
        }
        let text = document.text()?;
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\x0c');
        let lines = text.as_bytes().split_inclusive(is_break).count();
        (lines > MAX_LINES).then(|| {
            let cause = format!("it has {lines} lines, and a list may have {MAX_LINES}");
            Error::new(ErrorKind::DocumentTooLarge, cause)
        })
    }

    /// Writes one letter for the pages that could not be read, since they may hold items.
    async fn store_unread(
        &self,
        item: &Arc<dyn ErasedSchema>,
        document: &Document,
    ) -> Result<(), Error> {
        let driver = &self.driver;
        let pages: Vec<_> = document.unread().map(ToString::to_string).collect();
        if pages.is_empty() || driver.store.is_none() {
            return Ok(());
        }
        let machine = driver.start(item, document.clone()).await?;
        let abort = Abort::new(Status::Unreadable, pages.join("; "));
        let machine = driver.step(machine, Input::Abort(abort, Issues::new()));
        let outcome = machine.await?.conclude().into_outcome_with(None::<String>);
        driver.store(outcome).await.map(drop)
    }
}
