//! One extraction as a stream of events.

use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;

use futures_util::Stream;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::{Error, Extractor, Snapshot};
use crate::issue::{Issues, Path};
use crate::message::Document;
use crate::repair::{Attempt, Outcome};
use crate::schema::Schema;
use crate::validate::{Contract, Extractable, contract_of};

/// What [`Extractor::stream`] reports. Only [`Event::Done`] is a verdict on the record.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event<T> {
    /// The model has finished one more value, which nothing has checked yet.
    Unvalidated(Snapshot),
    /// An element of a list is finished and has passed its own rules.
    Element(Element),
    /// This attempt failed, and another starts. Forget its snapshots and elements.
    Repairing(Attempt),
    /// The reply broke off or was not the answer, and starts again. Forget what it gave so far.
    Restarted,
    /// The outcome, which is the last event.
    Done(Outcome<T>),
}

/// A list element that is valid by itself. The record that holds it may still fail.
#[derive(Clone, Debug)]
pub struct Element {
    pub(super) path: Path,
    pub(super) json: String,
}

impl Element {
    /// Its place in the record, as in `line_items.3`.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The element as JSON, with its mends made.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// The element as `E`, which should be the type of the list's elements.
    pub fn read<E: Extractable>(&self) -> Result<E, Issues> {
        E::from_reply(&self.json).map(|parsed| parsed.value)
    }
}

/// An event before the outcome. It holds no record, so it can be sent whatever the record's type.
pub(super) enum News {
    Unvalidated(Snapshot),
    Element(Element),
    Repairing(Box<Attempt>),
    Restarted,
}

impl News {
    fn into_event<T>(self) -> Event<T> {
        match self {
            Self::Unvalidated(snapshot) => Event::Unvalidated(snapshot),
            Self::Element(element) => Event::Element(element),
            Self::Repairing(failed) => Event::Repairing(*failed),
            Self::Restarted => Event::Restarted,
        }
    }
}

/// Where an extraction sends its news. It runs only while none is waiting, so little ever is.
pub(super) struct Events(UnboundedSender<News>);

impl Events {
    pub fn send(&self, news: News) {
        // The receiver is dropped only together with the extraction.
        _ = self.0.send(news);
    }
}

impl Extractor {
    /// Extracts as [`extract`](Self::extract) does, and reports the reply as the model writes it.
    ///
    /// The stream ends with one [`Event::Done`] or one error, and takes time linear in the reply.
    /// Of a reply with more than 250,000 values, only the first are reported on the way.
    pub fn stream<T: Extractable + Send>(
        &self,
        document: impl Into<Document>,
    ) -> Pin<Box<dyn Stream<Item = Result<Event<T>, Error>> + Send>> {
        self.stream_by(contract_of::<T>(), document.into())
    }

    /// A [`stream`](Self::stream) for a schema that is known only at run time.
    pub fn stream_json(
        &self,
        schema: &Schema,
        document: impl Into<Document>,
    ) -> Pin<Box<dyn Stream<Item = Result<Event<serde_json::Value>, Error>> + Send>> {
        self.stream_by(schema.contract(), document.into())
    }

    fn stream_by<T: Extractable + Send>(
        &self,
        contract: Arc<dyn Contract>,
        document: Document,
    ) -> Pin<Box<dyn Stream<Item = Result<Event<T>, Error>> + Send>> {
        let (sender, mut receiver) = unbounded_channel();
        let extraction = self
            .clone()
            .extract_owned(contract, document, Some(Events(sender)));
        let (mut running, mut last) = (Some(Box::pin(extraction)), None);
        // Boxed, since an `impl Stream` would count as borrowing the extractor and the document.
        Box::pin(futures_util::stream::poll_fn(move |context| {
            if receiver.is_empty()
                && let Some(extraction) = &mut running
                && let Poll::Ready(result) = extraction.as_mut().poll(context)
            {
                (running, last) = (None, Some(result.map(Event::Done)));
            }
            let news = std::task::ready!(receiver.poll_recv(context));
            Poll::Ready(
                news.map(|news| Ok(news.into_event()))
                    .or_else(|| last.take()),
            )
        }))
    }
}
