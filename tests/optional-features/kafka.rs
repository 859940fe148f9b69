use rdkafka::ClientConfig;
use rdkafka::mocking::MockCluster;
use rdkafka::producer::{DefaultProducerContext, FutureProducer, FutureRecord};
use repair_core::Part;
use repair_core::dead_letter::{ErrorKind, Filter, Kafka, Spooled, Store};

use crate::checks::{PASSWORD, SHORT, check_outage, check_size_limit};
use crate::command::{self, url::ServerUrl};
use crate::support::{
    SETTLEMENT_1, assert_says, check_conformance, letter, pending_ids, scratch_store,
};

const TOPIC: &str = "dlq_events";

fn cluster() -> (MockCluster<'static, DefaultProducerContext>, Kafka) {
    let cluster = MockCluster::new(3).unwrap();
    cluster.create_topic(TOPIC, 3, 3).unwrap();
    let store = Kafka::new(&cluster.bootstrap_servers(), TOPIC);
    (cluster, store)
}

#[tokio::test]
async fn conforms() {
    let (cluster, store) = cluster();
    store.connect().await.unwrap();
    let mut config = ClientConfig::new();
    let producer: FutureProducer = config
        .set("bootstrap.servers", cluster.bootstrap_servers())
        .create()
        .unwrap();
    let plant = async |body: &str| {
        let record = FutureRecord::<str, _>::to(TOPIC).payload(body);
        producer.send(record, SHORT).await.unwrap();
    };
    check_conformance(store, plant).await;
}

#[tokio::test]
async fn a_letter_that_is_too_large_is_spooled() {
    let (_cluster, store) = cluster();
    check_size_limit(store, 2 << 20).await;
}

#[tokio::test]
async fn an_outage_is_named_and_spooled() {
    check_outage(|port| {
        let store = Kafka::new(&format!("127.0.0.1:{port}"), TOPIC).timeout(3 * SHORT);
        store
            .set("security.protocol", "ssl")
            .set("sasl.password", PASSWORD)
    })
    .await;
}

#[tokio::test]
async fn the_spool_drains_when_the_brokers_are_back() {
    let ((cluster, store), (_folder, spool)) = (cluster(), scratch_store());
    let store = Spooled::new(store.set("acks", "0").timeout(4 * SHORT), spool);
    store.write(&letter("a")).await.unwrap();
    (1..=3).for_each(|broker| cluster.broker_down(broker).unwrap());
    store.write(&letter("b")).await.unwrap();
    assert!(store.pending(Filter::all()).await.is_err());
    (1..=3).for_each(|broker| cluster.broker_up(broker).unwrap());
    assert_eq!(store.drain().await.unwrap().moved, 1);
    assert_eq!(pending_ids(&store).await, ["a", "b"]);
}

#[tokio::test]
async fn a_mistyped_property_is_named_without_its_value() {
    let (_cluster, store) = cluster();
    let error = store
        .set("sasl.pasword", PASSWORD)
        .connect()
        .await
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert_says(&error, &["sasl.pasword"]);
    assert!(!format!("{error:?}").contains(PASSWORD));
}

#[tokio::test]
async fn a_topic_can_be_read_in_any_compression() {
    let (_cluster, store) = cluster();
    let codecs = ["gzip", "lz4", "snappy", "zstd"];
    for codec in codecs {
        let writer = store.clone().set("compression.type", codec);
        writer.write(&letter(codec)).await.unwrap();
    }
    assert_eq!(pending_ids(&store).await, codecs);
}

#[tokio::test]
async fn a_scan_of_750_kb_needs_a_higher_limit() {
    let (_cluster, store) = cluster();
    let mut scan = letter("scan");
    scan.document.parts.push(Part::pdf(vec![0; 750_000]));
    assert_eq!(
        store.write(&scan).await.unwrap_err().kind(),
        ErrorKind::TooLarge
    );
    let store = store.set("message.max.bytes", "2000000");
    store.write(&scan).await.unwrap();
    assert_eq!(pending_ids(&store).await, ["scan"]);
}

#[tokio::test]
async fn a_login_that_is_not_built_in_names_its_feature() {
    let (_cluster, store) = cluster();
    let store = store.set("security.protocol", "sasl_plaintext");
    for (property, value, feature) in [
        ("sasl.mechanism", "GSSAPI", "`gssapi`"),
        ("sasl.oauthbearer.method", "oidc", "`curl`"),
    ] {
        let error = store.clone().set(property, value).connect().await;
        assert_says(error.unwrap_err(), &[feature]);
    }
}

#[tokio::test]
async fn a_version_1_settlement_holds_once_compaction_has_dropped_the_tombstone() {
    let (cluster, store) = cluster();
    let mut config = ClientConfig::new();
    config.set("bootstrap.servers", cluster.bootstrap_servers());
    let producer: FutureProducer = config.create().unwrap();
    let record = FutureRecord::to(TOPIC)
        .key("a.settled")
        .payload(SETTLEMENT_1);
    producer.send(record, SHORT).await.unwrap();
    for id in ["a", "b"] {
        store.write(&letter(id)).await.unwrap();
    }
    let (letters, unreadable) = crate::support::walk(&store, Filter::all()).await;
    assert_eq!((letters, unreadable.len()), (vec![letter("b")], 0));
}

#[tokio::test]
async fn the_command_opens_a_topic_by_its_url() {
    let (cluster, store) = cluster();
    let open = async |rest: &str| {
        let url = format!("kafka://{}{rest}", cluster.bootstrap_servers());
        command::kafka::open(&ServerUrl::parse(&url).unwrap()).await
    };
    let opened = open(&format!("/{TOPIC}?compression.type=lz4")).await;
    opened.unwrap().write(&letter("a")).await.unwrap();
    assert_eq!(pending_ids(&store).await, ["a"]);

    assert_says(open("").await.unwrap_err(), &["name the topic"]);
    let mistyped = open(&format!("/{TOPIC}?sasl.pasword={PASSWORD}")).await;
    let error = format!("{:#}", mistyped.unwrap_err());
    assert!(error.contains("sasl.pasword") && !error.contains(PASSWORD));
}
