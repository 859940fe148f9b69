//! One extraction as a stream of events.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Poll, ready};

use futures_util::Stream;

use super::Extractor;
use crate::driver::{Error, Event, Events};
use crate::message::Document;
use crate::schema::Schema;
use crate::validate::{ErasedSchema, Extractable, erased_schema_of};

impl Extractor {
    /// Extracts as [`extract`](Self::extract) does, and reports the reply as the model writes it.
    ///
    /// The stream ends with one [`Event::Done`] or one error, and takes time linear in the reply.
    /// Of a reply with more than 250,000 values, only the first are reported on the way.
    pub fn stream<T: Extractable + Send>(
        &self,
        document: impl Into<Document>,
    ) -> Pin<Box<dyn Stream<Item = Result<Event<T>, Error>> + Send>> {
        self.stream_as(erased_schema_of::<T>(), document.into())
    }

    /// A [`stream`](Self::stream) for a schema that is known only at run time.
    pub fn stream_json(
        &self,
        schema: &Schema,
        document: impl Into<Document>,
    ) -> Pin<Box<dyn Stream<Item = Result<Event<serde_json::Value>, Error>> + Send>> {
        self.stream_as(schema.erased(), document.into())
    }

    fn stream_as<T: Extractable + Send>(
        &self,
        erased: Arc<dyn ErasedSchema>,
        document: Document,
    ) -> Pin<Box<dyn Stream<Item = Result<Event<T>, Error>> + Send>> {
        let (events, mut receiver) = Events::channel();
        let mut running = Some(Box::pin(self.extract_as(erased, document, Some(events))));
        let mut last_event = None;
        // Boxed, since an `impl Stream` would count as borrowing the extractor and the document.
        Box::pin(futures_util::stream::poll_fn(move |context| {
            if receiver.is_empty()
                && let Some(extraction) = &mut running
                && let Poll::Ready(result) = extraction.as_mut().poll(context)
            {
                // Dropping the extraction closes the channel.
                running = None;
                last_event = Some(result.map(Event::Done));
            }
            Poll::Ready(match ready!(receiver.poll_recv(context)) {
                Some(event) => Some(Ok(event.into_event())),
                None => last_event.take(),
            })
        }))
    }
}
