pub(crate) mod broker;
mod pass;
mod settled;

use std::fmt;
use std::time::Duration;

use self::broker::Broker;
use super::link::{Link, StoreServer};
use super::{Error, Filter, Letter, Pass, Store};
use crate::provider::BoxFuture;

/// Keeps letters in a `RabbitMQ` queue, as persistent messages with publisher confirms.
///
/// It needs the feature `amqp`.
///
/// It declares a durable queue unless one of that name exists, so declare a quorum queue yourself
/// if you want one. A pass moves each letter that it does not settle to the back of the queue.
/// So replays do not use up a delivery limit, but one letter's replay must end within the broker's
/// `consumer_timeout`. A message may have 16 MiB, unless the broker's `max_message_size` says otherwise.
///
/// It keeps the settled ids in a second queue, whose name is the same with `.settled` after it. A
/// pass declares, reads and writes that one, which must be a classic queue with no other consumer.
/// Purge it to forget those ids.
///
/// Clones share their connections, which are made again when they break.
///
/// ```no_run
/// # async fn run() -> Result<(), repair_core::dead_letter::Error> {
/// use repair_core::dead_letter::Amqp;
///
/// let store = Amqp::new("amqps://app:password@mq.internal/%2f", "dlq_events")?;
/// store.connect().await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Amqp {
    letters: Link<Broker>,
    settlements: Link<Broker>,
}

impl Amqp {
    /// A store for `queue` on the broker at an `amqp://` URL, or `amqps://` for TLS. It connects
    /// when first used.
    pub fn new(url: &str, queue: &str) -> Result<Self, Error> {
        let broker = Broker::parse(url, queue)?;
        Ok(Self {
            settlements: Link::new(broker.for_settlements()),
            letters: Link::new(broker),
        })
    }

    /// Trusts these certificate authorities, in PEM, beside the system's.
    #[must_use]
    pub fn root_certificates(mut self, pem: impl Into<String>) -> Self {
        let pem = pem.into();
        for link in [&mut self.letters, &mut self.settlements] {
            link.reconfigure().root_certificates = Some(pem.clone());
        }
        self
    }

    /// How long one call may take, connecting included. The default is 10 seconds.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.letters.timeout = timeout;
        self.settlements.timeout = timeout;
        self
    }

    /// Connects and declares the queue now, so that a wrong setting shows at start-up.
    pub async fn connect(&self) -> Result<(), Error> {
        self.letters.run(|_| async { Ok(()) }).await
    }

    async fn publish(&self, body: &[u8], properties: lapin::BasicProperties) -> Result<(), Error> {
        let published = self.letters.publish(body, properties).await;
        published.map_err(|error| error.for_letter_of(body.len()))
    }
}

impl Store for Amqp {
    fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), Error>> {
        let properties = lapin::BasicProperties::default()
            .with_content_type("application/json".into())
            .with_message_id(letter.event_id.as_str().into());
        Box::pin(async { self.publish(letter.to_json().as_bytes(), properties).await })
    }

    fn pending(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        Box::pin(pass::start(self.clone(), filter))
    }
}

impl fmt::Debug for Amqp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.letters.server.name())
    }
}
