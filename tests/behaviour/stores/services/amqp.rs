use lapin::options::{
    BasicPublishOptions, ConfirmSelectOptions, QueueDeclareOptions, QueueDeleteOptions,
};
use lapin::types::{AMQPValue, FieldTable};
use lapin::{BasicProperties, Channel, Connection, ConnectionProperties};
use repair_core::dead_letter::{Amqp, Filter, Store};

use super::checks::{PASSWORD, SHORT, check_outage, check_size_limit, setting, unique_name};
use super::{authority, crash};
use crate::crash::{child_address, write_until_killed};
use crate::support::{SETTLEMENT_1, assert_says, check_conformance, letter, pending_ids};

fn url_at(scheme: &str, port: impl std::fmt::Display) -> String {
    format!("{scheme}://repair:{PASSWORD}@127.0.0.1:{port}/%2f")
}

fn url() -> String {
    url_at("amqp", setting("AMQP_PORT"))
}

async fn channel() -> Channel {
    let connection = Connection::connect(&url(), ConnectionProperties::default()).await;
    let channel = connection.unwrap().create_channel().await.unwrap();
    channel
        .confirm_select(ConfirmSelectOptions::default())
        .await
        .unwrap();
    channel
}

async fn queue_with<const N: usize>(arguments: [(&str, AMQPValue); N]) -> String {
    let (name, mut table) = (unique_name(), FieldTable::default());
    for (key, value) in arguments {
        table.insert(key.into(), value);
    }
    let channel = channel().await;
    channel
        .queue_declare(name.as_str().into(), QueueDeclareOptions::durable(), table)
        .await
        .unwrap();
    name
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn conforms_over_tls() {
    let queue = unique_name();
    let store = Amqp::new(&url_at("amqps", setting("AMQPS_PORT")), &queue).unwrap();
    assert_says(store.connect().await.unwrap_err(), &["certificate"]);

    let channel = channel().await;
    let plant = async |body: &str| {
        let (options, properties) = (BasicPublishOptions::default(), BasicProperties::default());
        let sent = channel.basic_publish(
            "".into(),
            queue.as_str().into(),
            options,
            body.as_bytes(),
            properties,
        );
        assert!(sent.await.unwrap().await.unwrap().is_ack());
    };
    check_conformance(store.root_certificates(authority()), plant).await;
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn a_letter_that_is_too_large_is_spooled() {
    check_size_limit(Amqp::new(&url(), &unique_name()).unwrap(), 2 << 20).await;
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn an_outage_is_named_and_spooled() {
    check_outage(|port| {
        Amqp::new(&url_at("amqp", port), "letters")
            .unwrap()
            .timeout(SHORT)
    })
    .await;
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn no_error_shows_a_password() {
    let ambiguous = Amqp::new("amqp://app:12/secret@127.0.0.1", "letters").unwrap_err();
    let wrong = Amqp::new(&url().replace(PASSWORD, "secret"), "letters").unwrap();
    let refused = wrong.connect().await.unwrap_err();
    assert_says(&refused, &["REFUSED"]);
    assert!(!format!("{ambiguous:?} {refused:?}").contains("secret"));
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn a_letter_that_no_queue_took_is_not_acknowledged() {
    let overflow = AMQPValue::LongString("reject-publish".into());
    let queue = queue_with([("x-max-length", 1.into()), ("x-overflow", overflow)]).await;
    let store = Amqp::new(&url(), &queue).unwrap();
    store.write(&letter("a")).await.unwrap();
    assert_says(store.write(&letter("b")).await.unwrap_err(), &["full"]);

    store.connect().await.unwrap();
    channel()
        .await
        .queue_delete(queue.into(), QueueDeleteOptions::default())
        .await
        .unwrap();
    assert_says(
        store.write(&letter("c")).await.unwrap_err(),
        &["no longer exists"],
    );
    store.write(&letter("d")).await.unwrap();
    assert_eq!(pending_ids(&store).await, ["d"]);
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn passes_do_not_use_up_the_delivery_limit_of_a_quorum_queue() {
    let quorum = AMQPValue::LongString("quorum".into());
    let queue = queue_with([("x-queue-type", quorum), ("x-delivery-limit", 2.into())]).await;
    let store = Amqp::new(&url(), &queue).unwrap();
    store.write(&letter("a")).await.unwrap();
    for _ in 0..5 {
        let mut pass = store.pending(Filter::all()).await.unwrap();
        assert_eq!(pass.next().await.unwrap(), Some(letter("a")));
        pass.close().await.unwrap();
    }
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn passes_side_by_side_all_know_a_version_1_settlement() {
    let queue = unique_name();
    let store = Amqp::new(&url(), &queue).unwrap();
    assert!(pending_ids(&store).await.is_empty());
    let (channel, options) = (channel().await, BasicPublishOptions::default());
    let sent = channel.basic_publish(
        "".into(),
        format!("{queue}.settled").into(),
        options,
        SETTLEMENT_1.as_bytes(),
        BasicProperties::default(),
    );
    assert!(sent.await.unwrap().await.unwrap().is_ack());

    let passes = (0..6).map(|_| async {
        let store = Amqp::new(&url(), &queue).unwrap();
        store.write(&letter("a")).await.unwrap();
        pending_ids(&store).await
    });
    let given = futures_util::future::join_all(passes).await;
    assert_eq!(given.concat(), [""; 0]);
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn crashes_lose_no_acknowledged_letter() {
    if let Some(queue) = child_address() {
        write_until_killed(Amqp::new(&url(), &queue).unwrap()).await;
    }
    let queue = unique_name();
    let store = Amqp::new(&url(), &queue).unwrap();
    crate::crash::check(&store, &queue, 10_000, async || crash("rabbitmq").await).await;
}
