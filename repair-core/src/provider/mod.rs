//! Language models: the [`Model`] trait, a client for hosted and local ones, and models for tests.

#[cfg(feature = "http")]
pub(crate) mod batch;
#[cfg(feature = "http")]
mod client;
mod error;
mod model;
mod random;
mod recording;
mod retry;
mod scripted;
#[cfg(feature = "http")]
mod wire;

#[cfg(feature = "http")]
pub use client::Client;
#[cfg(feature = "http")]
pub(crate) use client::{ApiPath, PlainResponse, Relay};
pub use error::{Fault, ModelError};
pub use model::{BoxFuture, Model};
pub(crate) use random::random;
pub use recording::{Recorder, Recording};
/// The version of reqwest whose client [`Client::http_client`] takes.
#[cfg(feature = "http")]
pub use reqwest;
pub use retry::Retries;
#[cfg(feature = "http")]
pub(crate) use retry::RetryBudget;
pub use scripted::Scripted;
