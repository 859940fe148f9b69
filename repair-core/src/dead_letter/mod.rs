//! Where escalated and quarantined cases wait for a person or a replay.
//!
//! A [`Letter`] is the envelope of one case, and a [`Store`] keeps letters until they are settled.
//! An id has one letter, however often it is written.
//!
//! | Store | Feature | A write returns once |
//! | --- | --- | --- |
//! | [`Jsonl`] | default | the line is synced to disk |
//! | `Postgres` | `postgres` | the row is committed |
//! | `Amqp` | `amqp` | the broker has confirmed it |
//! | `Kafka` | `kafka` | all in-sync replicas have it |
//! | `Sqs` | `sqs` | the queue has accepted it |
//!
//! [`Spooled`] backs any store with a local file, and [`Redacted`] edits letters on their way in.
//! A store of your own can run the test that these pass, in [`conformance`].
//!
//! A store on a server connects when first used, and again after a failure. Its errors and its
//! `Debug` name the server, and never the password.
//!
//! # Size
//!
//! A letter holds a document's text three times, each reply twice, and each image or PDF in base64,
//! which adds a third. So a limit of 1 MB takes about 0.3 MB of text, or a scan of 0.7 MB. A letter
//! also holds the [original file](crate::Original) and the boxes of its words, unless the store
//! refuses it for its size. One that is too large even without them fails as
//! [`TooLarge`](ErrorKind::TooLarge).
//!
//! # Stored forms
//!
//! A letter is one JSON object, with the fields of [`Letter`]. Unknown fields are passed over, a status
//! or an issue's code from a later release is read as `Unknown`, and a letter of a newer version is
//! refused with an error that names the version.
//!
//! | Field | Holds |
//! | --- | --- |
//! | `issues`, `warnings` | `path` (a list of keys and indexes), `code`, `expected`, and any `received`, `span` and `hint` |
//! | `document` | Any `id`, and `parts`: each a `text`, or an `image` or `pdf` in base64 |
//! | `document.files` | For each opened file, any `original` (`name`, `path`, `size`, `digest`, and `data` in base64), `unread` (`page`, `cause`), `ocr_pages` and `words`. `is_sent_instead` says that the model got the file in place of its text, and `is_excerpt` that the text is only some of its lines |
//! | A word | `[start, end, page, [left, top, right, bottom], confidence, doubtful]`, with edges in ten-thousandths of the page, and bytes of the part that `text` names by `size` and `digest` |
//! | `origin` | If present, the type's `path` with its module, and its `keys` |
//! | `second_readings` | For a second reading and for each question on lines, its `paths`, `question` and `reply` |
//!
//! A *settlement* is `{"version":1,"event_id":"..","timestamp":".."}`. A file and the queues keep one
//! for each settled id. One that a later release wrote stops a pass, which could otherwise give a
//! letter twice.

#[cfg(feature = "amqp")]
pub(crate) mod amqp;
mod blocking;
pub mod conformance;
mod error;
mod jsonl;
#[cfg(feature = "kafka")]
mod kafka;
mod ledger;
mod letter;
#[cfg(any(feature = "amqp", feature = "kafka", feature = "postgres"))]
pub(crate) mod link;
#[cfg(feature = "postgres")]
pub(crate) mod postgres;
mod redacted;
pub(crate) mod replayed;
mod settlement;
pub(crate) mod size;
mod spooled;
#[cfg(feature = "sqs")]
mod sqs;
mod store;

#[cfg(feature = "amqp")]
pub use amqp::Amqp;
pub(crate) use blocking::unblock;
pub use error::{Error, ErrorKind};

pub use jsonl::{Jsonl, Letters};
#[cfg(feature = "kafka")]
pub use kafka::Kafka;
pub use letter::{Answer, Letter, Message, SchemaId};
pub(crate) use letter::{Origin, new_id, now};
#[cfg(feature = "postgres")]
pub use postgres::Postgres;
pub use redacted::Redacted;
pub(crate) use replayed::Replayed;
pub(crate) use size::write_within_limit;
pub use spooled::{Drained, Spooled};
#[cfg(feature = "sqs")]
pub use sqs::Sqs;
pub use store::{Filter, Pass, Store};
