use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rdkafka::client::Client;
use rdkafka::consumer::{BaseConsumer, ConsumerContext};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::metadata::MetadataPartition;
use rdkafka::producer::FutureProducer;
use rdkafka::{ClientConfig, ClientContext};

use crate::dead_letter::link::StoreServer;
use crate::dead_letter::{Error, ErrorKind};

pub(super) type Producer = FutureProducer<LastFault>;
pub(super) type Consumer = BaseConsumer<LastFault>;

#[derive(Clone)]
pub(super) struct Topic {
    pub name: String,
    pub config: ClientConfig,
    pub client_timeout: Duration,
    last_fault: LastFault,
}

/// What librdkafka last said about a broker. A failed call itself says only that time ran out.
#[derive(Clone, Default)]
pub(super) struct LastFault(Arc<Mutex<Option<String>>>);

impl Topic {
    pub fn new(brokers: &str, name: &str) -> Self {
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", brokers);
        Self {
            name: name.to_owned(),
            config,
            client_timeout: Duration::ZERO,
            last_fault: LastFault::default(),
        }
    }

    pub fn consumer(&self) -> Result<Consumer, Error> {
        let mut config = self.config.clone();
        if config.get("group.id").is_none() {
            // The client wants a group even though it joins none and commits nothing.
            config.set("group.id", "repair");
        }
        config
            .set("enable.auto.commit", "false")
            .set("enable.partition.eof", "true")
            .set("auto.offset.reset", "earliest")
            .set("fetch.wait.max.ms", "50")
            .create_with_context(self.last_fault.clone())
            .map_err(misconfigured)
    }

    /// Blocks while it asks the cluster.
    pub fn partitions(&self, client: &Client<impl ClientContext>) -> Result<Vec<i32>, Error> {
        let failed = |cause| self.failed("cannot look the topic up", &cause);
        let metadata = client.fetch_metadata(Some(&self.name), self.client_timeout);
        let metadata = metadata.map_err(failed)?;
        let mut partitions = Vec::new();
        for topic in metadata.topics() {
            if let Some(code) = topic.error() {
                return Err(failed(KafkaError::MetadataFetch(code.into())));
            }
            partitions.extend(topic.partitions().iter().map(MetadataPartition::id));
        }
        Ok(partitions)
    }

    pub fn failed(&self, doing: &str, cause: &KafkaError) -> Error {
        use RDKafkaErrorCode::{MessageBatchTooLarge, MessageSizeTooLarge};
        if let Some(MessageSizeTooLarge | MessageBatchTooLarge) = cause.rdkafka_error_code() {
            return Error::new(ErrorKind::TooLarge, cause);
        }
        let error = Error::unavailable(doing, cause);
        match self.last_fault.replace(None) {
            Some(fault) => Error::new(error.kind(), format_args!("{error}, after: {fault}")),
            None => error,
        }
    }
}

impl StoreServer for Topic {
    type Connection = Producer;

    fn name(&self) -> String {
        let brokers = self.config.get("bootstrap.servers").unwrap_or_default();
        format!("Kafka topic {} at {brokers}", self.name)
    }

    async fn connect(&self) -> Result<Producer, Error> {
        let client_timeout = self.client_timeout.as_millis().max(10);
        let mut config = self.config.clone();
        config
            .remove("request.required.acks")
            .set("acks", "all")
            .set("enable.idempotence", "true")
            .set("delivery.report.only.error", "false")
            .set("message.timeout.ms", client_timeout.to_string())
            .create_with_context(self.last_fault.clone())
            .map_err(misconfigured)
    }

    fn is_open(_: &Producer) -> bool {
        true
    }
}

fn misconfigured(cause: KafkaError) -> Error {
    let needs_feature = |what: &str| {
        let advice = "turn on rdkafka's feature `gssapi` for Kerberos, or `curl` for OIDC";
        let message = format_args!("{what} is not in this build of librdkafka: {advice}");
        Error::new(ErrorKind::Invalid, message)
    };
    match cause {
        KafkaError::ClientConfig(_, why, property, _) if why.contains("in this build") => {
            needs_feature(&property)
        }
        KafkaError::ClientCreation(why) if why.contains("SASL mechanism GSSAPI") => {
            needs_feature("GSSAPI")
        }
        // The client's own message has the value, which may be a password under a mistyped name.
        KafkaError::ClientConfig(_, _, property, _) => {
            let message = format_args!("the property {property} is unknown or has a wrong value");
            Error::new(ErrorKind::Invalid, message)
        }
        cause => Error::new(ErrorKind::Invalid, cause),
    }
}

impl LastFault {
    fn replace(&self, fault: Option<String>) -> Option<String> {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut last, fault)
    }
}

impl ClientContext for LastFault {
    fn error(&self, error: KafkaError, reason: &str) {
        if error.rdkafka_error_code() != Some(RDKafkaErrorCode::AllBrokersDown) {
            self.replace(Some(reason.to_owned()));
        }
    }
}

impl ConsumerContext for LastFault {}
