mod pass;
mod topic;

use std::fmt;
use std::time::Duration;

use rdkafka::producer::{FutureRecord, Producer};

use self::topic::Topic;
use super::blocking::unblock;
use super::ledger::key_of;
use super::link::{Link, StoreServer};
use super::{Error, Filter, Letter, Pass, Store};
use crate::provider::BoxFuture;

/// The client counts milliseconds in 32 bits.
const MAX_CLIENT_TIMEOUT: Duration = Duration::from_hours(24);

/// Keeps letters in a Kafka topic, keyed by their ids and acknowledged by all in-sync replicas.
///
/// It needs the feature `kafka`, which builds librdkafka from source with a C compiler, make and
/// the headers of OpenSSL. That has TLS, SASL PLAIN and SCRAM, and gzip, snappy, lz4 and zstd.
///
/// A message may have 1,000,000 bytes, unless you [set](Self::set) `message.max.bytes` and the topic's
/// `max.message.bytes`. The key of a letter with the status `error` is `ID.error`.
///
/// Settling a letter writes a tombstone for its key, and a short settlement under `ID.settled`.
/// Create the topic with `cleanup.policy=compact`: Kafka then keeps unsettled letters for good and
/// removes settled ones.
/// A pass reads the whole topic twice and takes no lease, so run one replay at a time.
///
/// ```no_run
/// # async fn run() -> Result<(), repair_core::dead_letter::Error> {
/// use repair_core::dead_letter::Kafka;
///
/// let store = Kafka::new("kafka-1:9093,kafka-2:9093", "dlq_events").set("security.protocol", "ssl");
/// store.connect().await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Kafka {
    link: Link<Topic>,
}

impl Kafka {
    /// A store for `topic` on the cluster with these bootstrap servers. It connects when first
    /// used.
    pub fn new(brokers: &str, topic: &str) -> Self {
        let link = Link::new(Topic::new(brokers, topic));
        let timeout = link.timeout;
        Self { link }.timeout(timeout)
    }

    /// Sets a property of librdkafka, as for TLS and SASL. Those that a write's durability rests
    /// on, `acks` and `enable.idempotence`, stay as they are.
    ///
    /// Kerberos and OIDC also need the feature `gssapi` or `curl` of `rdkafka`, which your own
    /// `Cargo.toml` can turn on.
    #[must_use]
    pub fn set(mut self, property: impl Into<String>, value: impl Into<String>) -> Self {
        self.link.reconfigure().config.set(property, value);
        self
    }

    /// How long one call may take, connecting included. The default is 10 seconds.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.link.timeout = timeout;
        // librdkafka must time out first, since its error names the cause. It checks once a second.
        let sooner = timeout.saturating_sub(Duration::from_secs(2));
        self.link.reconfigure().client_timeout = sooner.max(timeout / 2).min(MAX_CLIENT_TIMEOUT);
        self
    }

    /// Connects and looks the topic up now, so that a wrong setting shows at start-up.
    pub async fn connect(&self) -> Result<(), Error> {
        let topic = self.link.server.clone();
        let look = |producer: std::sync::Arc<topic::Producer>| {
            unblock(move || topic.partitions(producer.client()).map(drop))
        };
        self.link.run(look).await
    }

    async fn send(&self, record: FutureRecord<'_, str, str>) -> Result<(), Error> {
        let topic = &self.link.server;
        let sent = self.link.run(|producer| async move {
            let delivery = producer.send(record, topic.client_timeout).await;
            delivery.map_err(|(cause, _)| topic.failed("cannot write", &cause))
        });
        sent.await.map(drop)
    }
}

impl Store for Kafka {
    fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async {
            let (key, json) = (key_of(letter), letter.to_json());
            let record = FutureRecord::to(&self.link.server.name).key(key.as_str());
            let sent = self.send(record.payload(json.as_str())).await;
            sent.map_err(|error| error.for_letter_of(json.len()))
        })
    }

    fn pending(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        let store = self.clone();
        Box::pin(unblock(move || pass::start(store, filter)))
    }
}

impl fmt::Debug for Kafka {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.link.server.name())
    }
}
