//! What workers on several machines share: a queue of documents, and a table of their results.
//!
//! The queue gives each document at least once, and the table takes one result for each
//! [identity](crate::run::DocumentIdentity). So a worker acknowledges a document only when its result
//! is stored, and may be killed at any moment. `repair worker` is such a worker.
//!
//! | Type | Feature |
//! | --- | --- |
//! | `DocumentQueue` | `amqp` |
//! | `ResultTable` | `postgres` |

#[cfg(feature = "amqp")]
mod message;
#[cfg(feature = "amqp")]
mod queue;
#[cfg(feature = "postgres")]
mod results;

#[cfg(feature = "amqp")]
pub use message::QueuedDocument;
#[cfg(feature = "amqp")]
pub use queue::{DocumentQueue, HeldDocument};
#[cfg(feature = "postgres")]
pub use results::{DocumentResult, ResultTable};
