//! A server cannot make the client hang, swell, panic or give its key away.

use std::time::Duration;

use repair_core::provider::Fault;
use repair_core::provider::reqwest::{self, redirect::Policy};
use repair_tests::server::{Response, Server};
use serde_json::json;

use crate::providers::common::{GOOD, KEY, ask, ask_streamed, client};
use crate::providers::fake::PROVIDERS;

#[tokio::test]
async fn a_response_is_bounded_in_size() {
    let keep_alive = ": still thinking\n\n".repeat(500);
    let server = Server::script([Response::new(200, "text/event-stream", keep_alive).endless()]);
    let client = client("openai", &server).max_response_bytes(100_000);
    for error in [
        ask(&client).await.unwrap_err(),
        ask_streamed(&client).await.0.unwrap_err(),
    ] {
        assert_eq!(
            (error.fault(), error.is_passing()),
            (Fault::InvalidResponse, false)
        );
        assert!(error.message().contains("100000 bytes"), "{error}");
    }
}

#[tokio::test]
async fn a_response_is_bounded_in_time() {
    let silent = Response::openai(GOOD).after(Duration::from_hours(1));
    for response in [silent, Response::json(200, " ").endless()] {
        let server = Server::script([response]);
        let client = client("openai", &server).timeout(Duration::from_millis(50));
        assert_eq!(ask(&client).await.unwrap_err().fault(), Fault::Timeout);
    }
}

#[tokio::test]
async fn no_response_makes_the_client_panic() {
    let huge = json!(u64::MAX);
    let bodies = [
        "null".to_owned(),
        r#"{"output":[7,{"type":"message","content":7}],"message":{"tool_calls":[7]}}"#.to_owned(),
        "[".repeat(100_000),
        r#"{"content":7,"choices":{"0":1},"candidates":[7],"usage":[]}"#.to_owned(),
        r#"{"content":[{"type":"tool_use"}],"choices":[{"message":{"tool_calls":[1]}}]}"#
            .to_owned(),
        json!({"content": [], "usage": {"input_tokens": huge, "cache_read_input_tokens": huge}})
            .to_string(),
    ];
    for provider in PROVIDERS {
        for body in &bodies {
            let server = Server::script([Response::json(200, body), Response::events([body])]);
            let client = client(provider, &server);
            for result in [ask(&client).await, ask_streamed(&client).await.0] {
                assert_eq!(result.map(|reply| reply.text).unwrap_or_default(), "");
            }
        }
    }
}

#[tokio::test]
async fn a_key_that_the_server_quotes_is_hidden() {
    let quoting = format!("Incorrect API key provided: {KEY}, tenant-secret");
    for response in [
        Response::json(401, json!({"error": quoting})),
        Response::new(200, "text/plain", quoting),
    ] {
        let server = Server::script([response]);
        let client = client("openai", &server)
            .header("x-tenant", "Token tenant-secret")
            .unwrap();
        let error = ask(&client).await.unwrap_err();
        let shown = format!("{error} {error:?} {client:?}");
        assert!(shown.contains("provided: [hidden], [hidden]"), "{shown}");
        assert!(
            !shown.contains(KEY) && !shown.contains("tenant-secret"),
            "{shown}"
        );
    }
}

#[tokio::test]
async fn a_secret_is_hidden_as_it_was_sent_and_when_another_is_part_of_it() {
    let server = Server::start(|received| {
        let [cookie, key] = ["cookie", "x-key"].map(|name| received.header(name).unwrap());
        let echo = format!("no route {} for {cookie} and {key}", received.path);
        Response::json(404, json!({"error": echo}))
    });
    let client = client("openai", &server)
        .base_url(&format!("{}/v1?code=secret%2Bin%2Fquery", server.url()))
        .and_then(|client| client.header("cookie", "session=secret-cookie; v=1"))
        .and_then(|client| client.header("x-tenant", "tenant-7"))
        .and_then(|client| client.header("x-key", "tenant-7.secret-key"))
        .unwrap();
    assert_eq!(
        ask(&client).await.unwrap_err().message(),
        "no route /v1/chat/completions?code=[hidden] for [hidden] and [hidden]"
    );
}

#[tokio::test]
async fn a_redirect_to_another_origin_is_not_followed() {
    let elsewhere = Server::script([Response::anthropic(GOOD)]);
    for status in [301, 302, 307, 308] {
        let server =
            Server::script([Response::json(status, "").header("location", elsewhere.url())]);
        let usual = client("anthropic", &server);
        let builder = reqwest::Client::builder()
            .no_proxy()
            .redirect(Policy::none());
        let own = usual.clone().http_client(builder.build().unwrap());
        for client in [usual, own] {
            let error = ask(&client).await.unwrap_err();
            assert_eq!(error.fault(), Fault::Configuration);
            assert!(error.message().contains(elsewhere.url()), "{error}");
        }
    }
    assert_eq!(elsewhere.calls(), 0);
}

#[tokio::test]
async fn a_redirect_within_the_origin_is_followed_a_few_times() {
    let moved = Response::json(307, "").header("location", "/v2/messages");
    let server = Server::script([moved.clone(), Response::anthropic(GOOD), moved]);
    let client = client("anthropic", &server);
    assert_eq!(ask(&client).await.unwrap().text, GOOD);
    assert_eq!(server.requests()[1].header("x-api-key"), Some(KEY));
    assert_eq!(
        ask(&client).await.unwrap_err().fault(),
        Fault::Configuration
    );
}
