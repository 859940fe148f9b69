//! A document as a message of the queue. That is a stored format, which every later release opens.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::dead_letter::{Error, ErrorKind, SchemaId};
use crate::message::Document;
use crate::run::DocumentIdentity;
use crate::schema::Schema;
use crate::storage::version::{self, StoredError};

const VERSION: u32 = 1;

/// A document that waits for a worker.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct QueuedDocument {
    /// What its result is stored under, if it can be read.
    pub identity: DocumentIdentity,
    /// If it is unreadable, this has only an id.
    pub document: Document,
    /// Why the input gave no document. It is queued all the same, so that it ends in a result.
    pub unreadable: Option<String>,
    /// An identity of where the input stands, as made from its path. Mending a file changes its content,
    /// so the error of an unreadable one is stored under this, and removed once it can be read.
    pub place: Option<DocumentIdentity>,
}

#[derive(Serialize, Deserialize)]
struct StoredMessage<'a> {
    #[serde(deserialize_with = "version::up_to::<VERSION, _>")]
    version: u32,
    identity: DocumentIdentity,
    schema: SchemaId,
    document: Cow<'a, Document>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unreadable: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    place: Option<DocumentIdentity>,
}

impl QueuedDocument {
    /// A document, with its identity under the queue's schema.
    pub fn new(identity: DocumentIdentity, document: Document) -> Self {
        Self {
            identity,
            document,
            unreadable: None,
            place: None,
        }
    }

    /// An input that gave no document, such as a damaged file.
    pub fn unreadable(
        identity: DocumentIdentity,
        id: Option<&str>,
        reason: impl Into<String>,
    ) -> Self {
        let document = Document {
            id: id.map(str::to_owned),
            ..Document::default()
        };
        Self {
            unreadable: Some(reason.into()),
            ..Self::new(identity, document)
        }
    }

    pub(super) fn to_json(&self, schema: &Schema) -> String {
        let stored = StoredMessage {
            version: VERSION,
            identity: self.identity,
            schema: SchemaId::of(schema),
            document: Cow::Borrowed(&self.document),
            unreadable: self.unreadable.clone(),
            place: self.place,
        };
        serde_json::to_string(&stored).expect("a document holds only text, numbers and lists")
    }

    /// The error means that another worker could do the document, and that this one must not.
    pub(super) fn from_json(json: &[u8], id: Option<&str>, schema: &Schema) -> Result<Self, Error> {
        let stored: StoredMessage = match version::parse(json, VERSION) {
            Ok(stored) => stored,
            Err(newer @ StoredError::Newer { .. }) => {
                return Err(Error::new(ErrorKind::NewerVersion, newer));
            }
            Err(fault) => {
                let identity = DocumentIdentity::new(schema, json, id);
                let reason = format!("the message is damaged: {fault}");
                return Ok(Self::unreadable(identity, id, reason));
            }
        };
        let (queued, own) = (stored.schema, SchemaId::of(schema));
        if queued != own {
            let message = format_args!(
                "a document was queued for the schema {} ({}), and this is {} ({}): \
                 use one schema for a queue",
                queued.name, queued.fingerprint, own.name, own.fingerprint
            );
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        Ok(Self {
            identity: stored.identity,
            document: stored.document.into_owned(),
            unreadable: stored.unreadable,
            place: stored.place,
        })
    }

    /// What another program has published: a document's text.
    pub(super) fn from_text(bytes: &[u8], id: Option<&str>, schema: &Schema) -> Self {
        let identity = DocumentIdentity::new(schema, bytes, id);
        match str::from_utf8(bytes).map(|text| text.trim_start_matches('\u{feff}')) {
            Err(_) => Self::unreadable(identity, id, "the message is not text in UTF-8"),
            Ok(text) if text.trim().is_empty() => {
                Self::unreadable(identity, id, "the message is empty")
            }
            Ok(text) => {
                let mut document = Document::from(text);
                document.id = id.map(str::to_owned);
                Self::new(identity, document)
            }
        }
    }
}
