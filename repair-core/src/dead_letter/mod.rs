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

#[cfg(feature = "amqp")]
mod amqp;
mod blocking;
pub mod conformance;
mod error;
mod jsonl;
#[cfg(feature = "kafka")]
mod kafka;
mod ledger;
mod letter;
#[cfg(any(feature = "amqp", feature = "kafka", feature = "postgres"))]
mod link;
#[cfg(feature = "postgres")]
mod postgres;
mod redacted;
pub(crate) mod replayed;
mod settlement;
mod size;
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
