//! Language models: the [`Model`] trait, a client for hosted and local ones, and models for tests.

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
pub use error::{Fault, ModelError};
pub use model::{BoxFuture, Model};
pub(crate) use random::random;
pub use recording::{Recorder, Recording};
/// The version of reqwest whose client [`Client::http_client`] takes.
#[cfg(feature = "http")]
pub use reqwest;
pub use retry::Retries;
pub use scripted::Scripted;
