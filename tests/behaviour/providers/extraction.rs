//! The whole way from a document to a record or a dead letter, on both main wire formats.

use repair_core::dead_letter::Jsonl;
use repair_core::provider::{Client, Fault};
use repair_core::{Extractable, Outcome, ReadOptions, Status};
use repair_tests::server::{Response, Server};
use serde_json::Value;
use tokio::net::TcpSocket;

use crate::providers::common::{KEY, client, extractor, value_of};
use crate::providers::fake;

const WIRE_FORMATS: [&str; 2] = ["anthropic", "openai"];
const LOG: &str = "auth-gateway is up and healthy on port 8080";
const WRONG: &str = r#"{"name":"auth-gateway","port":"8080","status":"active"}"#;
const RIGHT: &str = r#"{"service_name":"auth-gateway","port":8080,"status":"healthy"}"#;

#[derive(Debug, PartialEq, Extractable)]
#[serde(rename_all = "lowercase")]
enum Health {
    Healthy,
    Degraded,
    Stopped,
}

#[derive(Debug, Extractable)]
struct Deployment {
    service_name: String,
    #[extract(range = 1..=65535)]
    port: u32,
    status: Health,
}

#[tokio::test]
async fn one_feedback_names_every_fault_and_the_second_call_is_valid() {
    for provider in WIRE_FORMATS {
        let server = fake::start(provider, [WRONG, RIGHT]);
        let extractor =
            extractor(client(provider, &server)).read_options(ReadOptions::new().strict());
        let record = value_of(extractor.extract::<Deployment>(LOG).await.unwrap());
        assert_eq!((&*record.service_name, record.port), ("auth-gateway", 8080));
        assert_eq!((record.status, server.calls()), (Health::Healthy, 2));

        let body = server.requests()[1].json();
        let feedback = body["messages"].as_array().unwrap().last().unwrap()["content"].to_string();
        let told = [
            "'service_name': [missing]",
            "'port': [type_mismatch]",
            "'status': [enum_violation]",
            "healthy",
            "degraded",
            "stopped",
        ];
        assert!(
            told.iter().all(|part| feedback.contains(part)),
            "{feedback}"
        );
    }
}

/// Each is wrong in its own way, since a repeated reply ends the loop sooner.
const NEVER_RIGHT: [&str; 3] = [WRONG, r#"{"port":0}"#, r#"{"port":70000}"#];

#[tokio::test]
async fn a_model_that_never_corrects_gets_three_calls_and_one_dead_letter() {
    for provider in WIRE_FORMATS {
        let (server, folder) = (
            fake::start(provider, NEVER_RIGHT),
            tempfile::tempdir().unwrap(),
        );
        let path = folder.path().join("letters.jsonl");
        let extractor =
            extractor(client(provider, &server)).dead_letters(Jsonl::open(&path).unwrap());
        let Outcome::Quarantined(case) = extractor.extract::<Deployment>(LOG).await.unwrap() else {
            panic!("the record cannot be valid");
        };
        assert_eq!(
            (case.status, server.calls()),
            (Status::CircuitBreakerTripped, 3)
        );

        let file = std::fs::read_to_string(&path).unwrap();
        assert!(file.lines().count() == 1 && !file.contains(KEY));
        let letter: Value = serde_json::from_str(&file).unwrap();
        assert_eq!(letter["status"], "circuit_breaker_tripped");
        assert_eq!(letter["attempts"], 3);
        assert!(letter["raw_prompt"].to_string().contains(LOG));
        let history = letter["history"].as_array().unwrap().iter();
        let replies = history.filter(|turn| turn["role"] == "assistant");
        assert!(
            replies
                .map(|turn| &turn["content"])
                .eq(NEVER_RIGHT.map(Value::from).iter())
        );
    }
}

#[tokio::test]
async fn an_unreachable_server_is_named() {
    // Bound, so that no one else has the port, but not listening.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    for provider in WIRE_FORMATS {
        let client = Client::new(&format!("{provider}/m"))
            .unwrap()
            .base_url(&url)
            .unwrap();
        let error = extractor(client)
            .extract::<Deployment>(LOG)
            .await
            .unwrap_err();
        assert_eq!(error.model_error().unwrap().fault(), Fault::Unreachable);
        assert!(
            error
                .to_string()
                .contains(&format!("could not connect to {url}")),
            "{error}"
        );
    }
}

#[test]
fn an_unwritable_store_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = Jsonl::open(file.path().join("letters.jsonl")).unwrap_err();
    assert!(error.to_string().contains("letters.jsonl"), "{error}");
}

#[tokio::test]
async fn repair_turns_do_not_leak_into_the_next_extraction() {
    let server = Server::script([Response::openai(WRONG), Response::openai(RIGHT)]);
    let extractor = extractor(client("openai", &server));
    for _ in 0..2 {
        value_of(extractor.extract::<Deployment>(LOG).await.unwrap());
    }
    assert_eq!(server.requests()[2].body, server.requests()[0].body);
}
