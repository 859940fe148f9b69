//! Responses that mean something other than their status or their counts suggest.

use repair_core::provider::{Client, Fault};
use repair_core::{Extractable, Repair, Settings, Stop};
use repair_tests::server::{Response, Server};
use serde_json::json;

use crate::providers::common::{
    BAD, CRATE, Crate, DOCUMENT, GOOD, ask, client, converse, error_from, extractor, refusal,
    value_of,
};
use crate::providers::fake::{self, Say};

fn ollama_reply(text: &str, thinking: &str, input_tokens: u64) -> Response {
    let body = json!({
        "message": {"content": text, "thinking": thinking},
        "done": true,
        "prompt_eval_count": input_tokens,
        "eval_count": 12,
    });
    Response::json(200, body)
}

#[tokio::test]
async fn an_overflow_that_ollama_passes_on_as_a_string_is_an_overflow() {
    let message = "request (9000 tokens) exceeds the available context size (8192 tokens)";
    let inner = json!({"code": 400, "message": message, "type": "exceed_context_size_error"});
    let inner = json!({"error": inner}).to_string();
    for response in [
        Response::json(400, json!({"error": inner})),
        refusal(400, &inner),
    ] {
        let error = error_from("ollama", response).await;
        assert_eq!(error.fault(), Fault::ContextOverflow);
        assert_eq!(error.message(), message);
    }
}

#[tokio::test]
async fn thinking_that_ollama_counts_as_prompt_does_not_look_like_a_cut() {
    let repair_after = async |thinking: &str| {
        let first = ollama_reply(BAD, thinking, 1800);
        let server = Server::script([first, ollama_reply(GOOD, "", 400)]);
        let extractor = extractor(client("ollama", &server));
        extractor.extract::<Crate>(DOCUMENT).await
    };
    assert_eq!(
        value_of(repair_after(&"hmm ".repeat(1500)).await.unwrap()),
        CRATE
    );
    // So little thinking cannot explain the drop.
    let error = repair_after("hmm").await.unwrap_err();
    assert!(
        error.to_string().contains("read only 400 tokens"),
        "{error}"
    );
}

#[tokio::test]
async fn a_model_that_ollama_stops_for_repeating_itself_is_not_asked_the_same_again() {
    let unfinished = json!({"message": {"content": "{\"number\":7777777"}, "done": false});
    let aborted = json!({"error": "prediction aborted, token repeat limit reached"});
    for response in [
        Response::json(200, unfinished),
        Response::json(500, aborted),
    ] {
        let server = Server::script([response]);
        let outcome = extractor(client("ollama", &server))
            .extract::<Crate>(DOCUMENT)
            .await;
        assert!(outcome.unwrap().case().is_some());
        assert_eq!(server.calls(), 1);
    }
}

#[tokio::test]
async fn a_cap_that_reasoning_used_up_is_a_reply_cut_off() {
    let message =
        "Could not finish the message because max_tokens or model output limit was reached.";
    let server = Server::script([refusal(400, message)]);
    let reply = ask(&client("openai", &server)).await.unwrap();
    assert_eq!(reply.stop, Stop::TokenCap);
}

#[tokio::test]
async fn a_model_that_is_no_chat_model_is_asked_through_responses() {
    for (provider, status, message) in [
        (
            "openai",
            404,
            "This is not a chat model. Did you mean to use v1/completions?",
        ),
        (
            "azure",
            400,
            "The chatCompletion operation does not work with the specified model.",
        ),
    ] {
        let server = Server::start(move |request| {
            if !request.path.ends_with("/responses") {
                return refusal(status, message);
            }
            let item = json!({"type": "message", "content": [{"text": GOOD}]});
            Response::json(200, json!({"status": "completed", "output": [item]}))
        });
        assert_eq!(ask(&client(provider, &server)).await.unwrap().text, GOOD);
    }
}

#[tokio::test]
async fn signed_thinking_that_is_refused_is_left_out() {
    let server = Server::start(|request| {
        if request.body.contains("c2lnbmVk") {
            return refusal(
                400,
                "messages.1.content.0: Invalid `signature` in `thinking` block",
            );
        }
        let text = if request.index == 0 { BAD } else { GOOD };
        let thinking = json!({"type": "thinking", "thinking": "hmm", "signature": "c2lnbmVk"});
        let content = json!([thinking, {"type": "text", "text": text}]);
        Response::json(200, json!({"content": content, "stop_reason": "end_turn"}))
    });
    let repair = Repair::<Crate>::new(DOCUMENT);
    let outcome = converse(&client("anthropic", &server), repair, false).await;
    assert_eq!(value_of(outcome), CRATE);
    assert_eq!(server.requests()[2].json()["messages"][1]["content"], BAD);
}

#[tokio::test]
async fn a_patch_that_is_refused_for_the_thinking_before_it_goes_without() {
    #[derive(Debug, Extractable)]
    struct Cargo {
        crates: Vec<Crate>,
    }
    let crates = format!("{{\"crates\":[{BAD}{}]}}", format!(",{GOOD}").repeat(20));
    let crates = &*crates.leak();
    for provider in ["anthropic", "bedrock", "vertex-claude"] {
        let server = Server::start(move |request| match request.index {
            0 => fake::answer(provider, request, Say::Text(crates)),
            _ if request.body.contains("signed-") => {
                refusal(400, "The block is bound to a different conversation")
            }
            _ => fake::answer(provider, request, Say::Text(r#"{"crates.0.kg":40}"#)),
        });
        let repair = Repair::<Cargo>::with_settings(DOCUMENT, Settings::new().patch_above(100));
        let outcome = converse(&client(provider, &server), repair, false).await;
        assert_eq!(outcome.transcript().attempts()[1].patched.len(), 1);
        assert_eq!((server.calls(), &value_of(outcome).crates[0]), (3, &CRATE));
    }
}

#[tokio::test]
async fn only_a_gpt_that_charges_for_caching_gets_cache_options_on_openrouter() {
    for (model, options) in [
        ("openai/gpt-5.6", json!({"mode": "explicit"})),
        ("openai/gpt-5.5", json!(null)),
        ("anthropic/claude-sonnet-5-5", json!(null)),
    ] {
        let server = Server::script([Response::openai(GOOD)]);
        let client = Client::new(&format!("openrouter/{model}")).unwrap();
        ask(&client.base_url(server.url()).unwrap()).await.unwrap();
        assert_eq!(
            server.requests()[0].json()["prompt_cache_options"],
            options,
            "{model}"
        );
    }
}
