//! `kafka://HOST:PORT,HOST:PORT/TOPIC?PROPERTY=VALUE`.

use anyhow::{Context, Result, ensure};
use repair_core::dead_letter::Kafka;

use super::url::ServerUrl;

pub async fn open(url: &ServerUrl) -> Result<Kafka> {
    let (place, properties) = url.split()?;
    ensure!(
        !place.contains('@'),
        "give Kafka a login as the options sasl.username and sasl.password"
    );
    let named = place.split_once('/').filter(|(_, topic)| !topic.is_empty());
    let (brokers, topic) =
        named.context("name the topic, as in kafka://localhost:9092/dlq_events")?;
    let set = |store: Kafka, (property, value): (String, String)| store.set(property, value);
    let store = properties.into_iter().fold(Kafka::new(brokers, topic), set);
    store.connect().await?;
    Ok(store)
}
