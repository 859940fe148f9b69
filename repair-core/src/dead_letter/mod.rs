//! Where escalated and quarantined cases wait for a person or a replay.
//!
//! A [`Letter`] is the envelope of one case, and a [`Store`] keeps letters until they are settled.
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

mod blocking;
mod error;
mod jsonl;
mod letter;
mod redacted;
mod spooled;
mod store;

pub use error::{Error, ErrorKind};
pub use jsonl::{Jsonl, Letters};
pub use letter::{Answer, Letter, Message, SchemaId};
pub use redacted::Redacted;
pub use spooled::{Drained, Spooled};
pub use store::{Filter, Pass, Store};
