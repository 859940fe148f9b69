//! Whatever a server quotes, no key reaches a reply, a piece, an error, a letter or a recording.

use std::fs;

use repair_core::dead_letter::Jsonl;
use repair_core::provider::{Client, Model, Recorder};
use repair_core::{Repair, Stop};
use repair_tests::server::{Response, Server};
use serde_json::json;

use crate::providers::common::{
    Crate, DOCUMENT, GOOD, KEY, MODES, ask, ask_streamed, client, extractor,
};
use crate::providers::fake::{self, PROVIDERS};

const SLASHED: &str = "sk/Ab+9=0123456789";

fn with_key(server: &Server, key: &str) -> Client {
    client("openai", server).api_key(key).unwrap()
}

#[tokio::test]
async fn a_key_in_the_answer_is_hidden_however_the_stream_cuts_it() {
    let text = &*format!(r#"{{"note":"{KEY}","more":"sk-test"}}"#).leak();
    let hidden = text.replace(KEY, "[hidden]");
    let mut request = Repair::<Crate>::new(DOCUMENT).request().clone();
    request.log_probabilities = true;
    for provider in PROVIDERS {
        for mode in MODES {
            let server = fake::start(provider, [text]);
            let (client, mut pieces) = (client(provider, &server).mode(mode), String::new());
            let mut on_text = |piece: &str| pieces += piece;
            let streamed = client.stream(&request, &mut on_text).await.unwrap();
            for reply in [streamed, client.complete(&request).await.unwrap()] {
                assert_eq!((&reply.text, &pieces), (&hidden, &hidden), "{provider}");
                assert!(reply.tokens.is_empty() && reply.opaque.is_none());
            }
        }
    }
}

#[tokio::test]
async fn a_key_is_hidden_in_every_escaped_spelling() {
    for spelling in [
        "sk%2FAb%2B9%3D0123456789",
        "sk%2fAb+9%3d0123456789",
        r"sk\/Ab\u002B9=0123456789",
    ] {
        let refusal = Response::json(401, json!({"error": format!("bad key {spelling}.")}));
        let server = Server::script([refusal.header("x-request-id", spelling)]);
        let error = ask(&with_key(&server, SLASHED)).await.unwrap_err();
        assert_eq!(
            (error.message(), error.request_id()),
            ("bad key [hidden].", Some("[hidden]"))
        );

        let chunk = |text: String, reason| json!({"choices": [{"delta": {"content": text}, "finish_reason": reason}]});
        let chunks = spelling.chars().map(|c| chunk(c.into(), None));
        let chunks = chunks.chain([chunk(" sk%2".into(), Some("stop"))]);
        let server = Server::script([Response::events(chunks)]);
        let (reply, pieces) = ask_streamed(&with_key(&server, SLASHED)).await;
        assert_eq!([reply.unwrap().text, pieces.concat()], ["[hidden] sk%2"; 2]);
    }
}

#[tokio::test]
async fn a_key_is_hidden_before_a_long_message_is_shortened() {
    let message = format!("{} {KEY}", "x".repeat(990));
    let server = Server::script([Response::json(401, json!({"error": message}))]);
    let error = ask(&client("openai", &server)).await.unwrap_err();
    assert!(error.message().ends_with("x [hidden]"), "{error}");
}

#[tokio::test]
async fn the_credentials_of_an_address_are_hidden_as_they_were_sent() {
    let server = Server::start(|request| {
        let header = request.header("authorization").unwrap();
        Response::json(401, json!({"error": format!("{header} is not pass@word")}))
    });
    let url = server.url().replace("//", "//user:pass%40word@");
    let client = Client::new("openai/m").unwrap().base_url(&url).unwrap();
    let error = ask(&client).await.unwrap_err();
    assert_eq!(error.message(), "Basic [hidden] is not [hidden]");
}

#[tokio::test]
async fn no_key_reaches_a_case_a_letter_or_a_recording() {
    let message = json!({"content": format!("I got {KEY}"), "refusal": format!("not with {KEY}")});
    let refusal = json!({"id": KEY, "choices": [{"message": message, "finish_reason": "stop"}]});
    let server = Server::script([
        Response::openai(KEY).header("x-request-id", KEY),
        Response::json(200, refusal),
    ]);
    let folder = tempfile::tempdir().unwrap();
    let [letters, recording] = ["letters", "recording"].map(|name| folder.path().join(name));
    let recorder = Recorder::create(&recording, client("openai", &server)).unwrap();
    let extractor = extractor(recorder).dead_letters(Jsonl::open(&letters).unwrap());
    let outcome = extractor.extract::<Crate>(DOCUMENT).await.unwrap();

    let stop = &outcome.transcript().attempts()[1].reply.stop;
    assert_eq!(*stop, Stop::Refused("not with [hidden]".to_owned()));
    let files = [letters, recording].map(|path| fs::read_to_string(path).unwrap());
    for text in files.into_iter().chain([format!("{outcome:?}")]) {
        assert!(text.contains("[hidden]") && !text.contains(KEY), "{text}");
    }
}

#[tokio::test]
async fn a_key_in_thinking_is_not_kept() {
    let thinking = json!({"type": "thinking", "thinking": KEY, "signature": "s"});
    let content = json!([thinking, {"type": "text", "text": GOOD}]);
    let message = json!({"content": content, "stop_reason": "end_turn"});
    let server = Server::script([Response::json(200, message)]);
    let reply = ask(&client("anthropic", &server)).await.unwrap();
    assert_eq!((reply.text.as_str(), reply.opaque), (GOOD, None));
}

#[tokio::test]
async fn a_placeholder_or_a_word_of_the_document_is_left_in_the_answer() {
    let text =
        "x: ollama, anything, 2024-10-21, Acme Invoices Ltd, https://acme.example, lm-studio";
    let server = Server::script([Response::openai(text)]);
    let repair = Repair::<Crate>::new("served by lm-studio");
    for key in ["x", "ollama", "anything", "lm-studio"] {
        let client = with_key(&server, key)
            .base_url(&format!("{}?api-version=2024-10-21", server.url()))
            .and_then(|client| client.header("x-team", "Acme Invoices Ltd"))
            .and_then(|client| client.header("http-referer", "https://acme.example"))
            .unwrap();
        let mut pieces = String::new();
        let mut on_text = |piece: &str| pieces += piece;
        let reply = client.stream(repair.request(), &mut on_text).await.unwrap();
        assert_eq!([reply.text, pieces], [text; 2]);
    }
}
