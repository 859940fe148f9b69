use std::fmt;
use std::sync::Arc;

use lapin::BasicProperties;
use lapin::types::ShortString;

use super::QueuedDocument;
use crate::dead_letter::amqp::broker::{Broker, HeldMessage};
use crate::dead_letter::link::{Link, StoreServer};
use crate::dead_letter::size::SHRINKINGS;
use crate::dead_letter::{Error, ErrorKind};
use crate::schema::Schema;

/// The `type` of our messages.
const MESSAGE_TYPE: &str = "repair.document";

/// The documents of one schema that wait for workers, in a `RabbitMQ` queue.
///
/// It declares a durable queue unless one of that name exists. Other programs may publish to it
/// too: their message is a document's text in UTF-8, and its `message_id` is that document's id.
///
/// A message of [`push`](Self::push) has the type `repair.document`. It is JSON, which every later release
/// opens: `version` (1), the `schema` as in a letter, and the fields of [`QueuedDocument`].
///
/// Clones share one connection, which is made again when it breaks. A call fails after 10 seconds.
#[derive(Clone)]
pub struct DocumentQueue {
    link: Link<Broker>,
    schema: Arc<Schema>,
}

/// A document that no other worker gets for now. It goes back to the queue if this is dropped, or if
/// the process or its connection ends.
pub struct HeldDocument {
    queued: QueuedDocument,
    message: HeldMessage,
    link: Link<Broker>,
}

impl DocumentQueue {
    /// The queue of this name on the broker at an `amqp://` or `amqps://` URL. It connects when first
    /// used.
    pub fn new(url: &str, queue: &str, schema: &Schema) -> Result<Self, Error> {
        Ok(Self {
            link: Link::new(Broker::parse(url, queue)?),
            schema: Arc::new(schema.clone()),
        })
    }

    /// Connects and declares the queue now, so that a wrong setting shows at start-up.
    pub async fn connect(&self) -> Result<(), Error> {
        self.link.run(|_| async { Ok(()) }).await
    }

    /// Adds a document, and returns once the broker has confirmed it. After an error it is safe to
    /// add it again.
    ///
    /// If it is too large for the broker, it goes without its original file, and then without the
    /// boxes of its words, before the error is [`TooLarge`](ErrorKind::TooLarge).
    pub async fn push(&self, mut queued: QueuedDocument) -> Result<(), Error> {
        let mut shrinkings = SHRINKINGS.into_iter();
        loop {
            let properties = BasicProperties::default()
                .with_type(MESSAGE_TYPE.into())
                .with_content_type("application/json".into())
                .with_message_id(queued.identity.to_string().into());
            let json = queued.to_json(&self.schema);
            let published = self.link.publish(json.as_bytes(), properties).await;
            let files = &mut queued.document.files.0;
            match (published, shrinkings.next()) {
                (Err(error), Some(shrink)) if error.kind() == ErrorKind::TooLarge => {
                    files.iter_mut().for_each(shrink);
                }
                (published, _) => return published,
            }
        }
    }

    /// Takes the next document, or gives `None` if none is ready.
    ///
    /// An [`Unavailable`](ErrorKind::Unavailable) error may pass. Any other means that the next
    /// document was queued for another schema or by a later release, and it stays in the queue.
    pub async fn take(&self) -> Result<Option<HeldDocument>, Error> {
        let Some(message) = self.link.take().await? else {
            return Ok(None);
        };
        let (body, properties) = (&message.delivery.data, &message.delivery.properties);
        let id = properties.message_id().as_ref().map(ShortString::as_str);
        let queued = if properties.kind().as_ref().map(ShortString::as_str) == Some(MESSAGE_TYPE) {
            let read = QueuedDocument::from_json(body, id, &self.schema);
            read.map_err(|error| error.at(self.link.server.name()))?
        } else {
            QueuedDocument::from_text(body, id, &self.schema)
        };
        Ok(Some(HeldDocument {
            queued,
            message,
            link: self.link.clone(),
        }))
    }
}

impl HeldDocument {
    /// The document and its identity.
    pub fn queued(&self) -> &QueuedDocument {
        &self.queued
    }

    /// Removes the document from the queue. If this fails, or the broker then crashes, the document
    /// is given again.
    pub async fn acknowledge(self) -> Result<(), Error> {
        let acknowledged = self.message.acknowledge();
        self.link.call("cannot acknowledge", acknowledged).await
    }
}

impl fmt::Debug for DocumentQueue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.link.server.name())
    }
}

impl fmt::Debug for HeldDocument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HeldDocument")
            .field("identity", &self.queued.identity)
            .finish_non_exhaustive()
    }
}
