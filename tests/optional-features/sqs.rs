use std::sync::atomic::{AtomicUsize, Ordering};

use aws_sdk_sqs::Client;
use aws_sdk_sqs::config::retry::RetryConfig;
use aws_sdk_sqs::config::{BehaviorVersion, Config, Credentials, Region};
use aws_sdk_sqs::types::QueueAttributeName;
use repair_core::dead_letter::{Filter, Sqs, Store, conformance};
use serde_json::json;

use crate::checks::{PASSWORD, SHORT, check_outage, check_size_limit, setting, unique_name};
use crate::command::{self, url::ServerUrl};
use crate::server::{Response, Server};
use crate::support::{assert_says, check_conformance, letter, pending_ids};

/// Everything is given, so that the client looks nothing up in the environment or on the network.
fn client_at(port: impl std::fmt::Display) -> Client {
    let config = Config::builder()
        .behavior_version(BehaviorVersion::latest())
        .credentials_provider(Credentials::new("repair", PASSWORD, None, None, "test"))
        .region(Region::new("us-east-1"))
        .retry_config(RetryConfig::disabled())
        .endpoint_url(format!("http://127.0.0.1:{port}"));
    Client::from_conf(config.build())
}

async fn queue(is_fifo: bool) -> (Client, String) {
    let client = client_at(setting("SQS_PORT"));
    let mut request = client.create_queue().queue_name(unique_name());
    if is_fifo {
        request = request
            .queue_name(unique_name() + ".fifo")
            .attributes(QueueAttributeName::FifoQueue, "true");
    }
    let url = request.send().await.unwrap().queue_url.unwrap();
    (client, url)
}

#[tokio::test]
async fn conforms() {
    let (client, url) = queue(false).await;
    let plant = async |body: &str| {
        client
            .send_message()
            .queue_url(&url)
            .message_body(body)
            .send()
            .await
            .unwrap();
    };
    check_conformance(Sqs::new(client.clone(), &url), plant).await;
}

#[tokio::test]
async fn a_fifo_queue_stores_a_letter_once_and_gives_all() {
    let (client, url) = queue(true).await;
    let store = Sqs::new(client, url);
    for id in ["a", "a", "b"] {
        store.write(&letter(id)).await.unwrap();
    }
    assert_eq!(pending_ids(&store).await, ["a", "b"]);
}

#[tokio::test]
async fn a_letter_comes_back_when_its_lease_ends_but_not_to_the_same_pass() {
    let (client, url) = queue(false).await;
    let store = Sqs::new(client, url).lease(SHORT);
    store.write(&letter("a")).await.unwrap();
    let mut dead_worker = store.pending(Filter::all()).await.unwrap();
    assert!(dead_worker.next().await.unwrap().is_some());
    drop(dead_worker);
    tokio::time::sleep(2 * SHORT).await;

    let mut pass = store.pending(Filter::all()).await.unwrap();
    assert_eq!(pass.next().await.unwrap(), Some(letter("a")));
    tokio::time::sleep(2 * SHORT).await;
    assert_eq!(pass.next().await.unwrap(), None);
}

#[tokio::test]
async fn a_letter_that_is_too_large_is_spooled() {
    let (client, url) = queue(false).await;
    check_size_limit(Sqs::new(client, url), 2 << 20).await;
}

#[tokio::test]
async fn a_missing_queue_is_named() {
    let (client, url) = queue(false).await;
    let error = Sqs::new(client, url + "-gone").write(&letter("a")).await;
    assert_says(error.unwrap_err(), &["-gone", "does not exist"]);
}

#[tokio::test]
async fn an_outage_is_named_and_spooled() {
    let url_at = |port| format!("http://127.0.0.1:{port}/1/letters");
    check_outage(|port| Sqs::new(client_at(port), url_at(port)).timeout(SHORT)).await;
}

/// A queue that gives its one letter after so many empty polls, each time that it is given back.
/// It may refuse to count.
fn slow_queue(empty_polls: usize, can_count: bool) -> (Server, Sqs) {
    let polls = AtomicUsize::new(0);
    let server = Server::start(move |request| match request.header("x-amz-target") {
        Some("AmazonSQS.ReceiveMessage")
            if polls.fetch_add(1, Ordering::Relaxed) == empty_polls =>
        {
            let message =
                json!({"MessageId": "1", "ReceiptHandle": "r", "Body": letter("a").to_json()});
            Response::json(200, json!({ "Messages": [message] }))
        }
        Some("AmazonSQS.ChangeMessageVisibility") => {
            polls.store(0, Ordering::Relaxed);
            Response::json(200, "{}")
        }
        Some("AmazonSQS.GetQueueAttributes") if can_count => {
            let count = u8::from(polls.load(Ordering::Relaxed) <= empty_polls).to_string();
            Response::json(
                200,
                json!({"Attributes": {"ApproximateNumberOfMessages": count}}),
            )
        }
        Some("AmazonSQS.GetQueueAttributes") => {
            Response::json(403, json!({"__type": "AccessDenied"}))
        }
        _ => Response::json(200, "{}"),
    });
    let (_, port) = server.url().rsplit_once(':').unwrap();
    let store = Sqs::new(client_at(port), format!("{}/1/letters", server.url()));
    (server, store)
}

#[tokio::test]
async fn an_empty_poll_does_not_end_a_pass() {
    for (empty_polls, can_count) in [(1, true), (20, true), (4, false)] {
        let (_server, store) = slow_queue(empty_polls, can_count);
        assert_eq!(pending_ids(&store).await, ["a"]);
    }
    let (_server, store) = slow_queue(usize::MAX, true);
    let mut pass = store.pending(Filter::all()).await.unwrap();
    assert_says(pass.next().await.unwrap_err(), &["counts 1", "gives none"]);
}

#[tokio::test]
async fn settling_with_a_receipt_that_may_be_stale_is_an_error() {
    let (_server, store) = slow_queue(0, true);
    let mut pass = store.lease(SHORT).pending(Filter::all()).await.unwrap();
    assert!(pass.next().await.unwrap().is_some());
    tokio::time::sleep(SHORT).await;
    assert_says(pass.settle().await.unwrap_err(), &["past its lease"]);
}

#[tokio::test]
async fn a_fifo_queue_lets_a_letter_replace_an_error_and_stay_settled() {
    let (client, url) = queue(true).await;
    let store = Sqs::new(client, url);
    conformance::check_repeats(&store).await.unwrap();
}

#[tokio::test]
async fn a_version_1_settlement_holds() {
    let (client, url) = queue(false).await;
    let body = r#"{"settled":{"version":1,"event_id":"a","timestamp":"2026-12-31T14:00:00.000Z"}}"#;
    let request = client.send_message().queue_url(&url).message_body(body);
    request.send().await.unwrap();
    let store = Sqs::new(client, url);
    for id in ["a", "b"] {
        store.write(&letter(id)).await.unwrap();
    }
    let (letters, unreadable) = crate::support::walk(&store, Filter::all()).await;
    assert_eq!((letters, unreadable.len()), (vec![letter("b")], 0));
}

#[tokio::test]
async fn the_command_opens_a_queue_by_its_url() {
    // With these, the client looks for nothing beyond the test's own server.
    let endpoint = format!("http://127.0.0.1:{}", setting("SQS_PORT"));
    assert_eq!(setting("AWS_ENDPOINT_URL"), endpoint);
    assert_eq!(setting("AWS_EC2_METADATA_DISABLED"), "true");
    assert_eq!(setting("AWS_SECRET_ACCESS_KEY"), PASSWORD);

    let (client, url) = queue(false).await;
    let open = async |url: &str| {
        let url = ServerUrl::parse(&url.replacen("http", "sqs", 1)).unwrap();
        command::sqs::open(&url).await
    };
    open(&url).await.unwrap().write(&letter("a")).await.unwrap();
    let missing = open(&format!("{url}-gone")).await;
    assert_says(missing.unwrap_err(), &["-gone", "does not exist"]);
    assert_eq!(pending_ids(&Sqs::new(client, url)).await, ["a"]);
}
