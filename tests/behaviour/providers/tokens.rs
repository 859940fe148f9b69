//! Log-probabilities: asked for in each protocol's way, and done without where they are refused.

use repair_core::provider::Model;
use repair_core::{Mode, Repair, Request, Token};
use repair_tests::server::{Response, Server};
use serde_json::json;

use crate::providers::common::{Crate, DOCUMENT, GOOD, ask, client, refusal};
use crate::providers::fake::{self, PROVIDERS};

fn asking() -> Request {
    let mut request = Repair::<Crate>::new(DOCUMENT).request().clone();
    request.log_probabilities = true;
    request
}

#[tokio::test]
async fn the_tokens_spell_the_reply_when_they_are_asked_for() {
    let token = |piece| Token::new(piece, -0.25).with_alternatives([Token::new("?", -2.0)]);
    let tokens: Vec<_> = fake::pieces(GOOD).into_iter().map(token).collect();
    for provider in PROVIDERS {
        let server = fake::start(provider, [GOOD]);
        let (client, request) = (client(provider, &server), asking());
        let has_them = !matches!(provider, "anthropic" | "vertex-claude" | "bedrock");
        assert_eq!(client.has_log_probabilities(), has_them);
        let expected = if has_them { &*tokens } else { &[] };
        let plain = client.complete(&request).await;
        for reply in [plain, client.stream(&request, &mut |_| {}).await] {
            assert_eq!(reply.unwrap().tokens, expected, "{provider}");
        }
        assert_eq!(ask(&client).await.unwrap().tokens, []);
        assert!(!server.requests()[2].body.contains("ogprobs"));
    }
}

#[tokio::test]
async fn a_token_is_its_bytes_and_damaged_scores_cost_no_answer() {
    let half = json!({"token": "\u{fffd}", "bytes": [197], "logprob": null, "top_logprobs": null});
    for (scores, tokens) in [
        (json!([half]), vec![Token::new([197], f64::NEG_INFINITY)]),
        (json!([{"token": "7", "logprob": "high"}]), vec![]),
    ] {
        let choice = json!({"message": {"content": GOOD}, "logprobs": {"content": scores}});
        let server = Server::script([Response::json(200, json!({"choices": [choice]}))]);
        let reply = client("openai", &server).complete(&asking()).await.unwrap();
        assert_eq!((reply.text.as_str(), reply.tokens), (GOOD, tokens));
    }
}

#[tokio::test]
async fn a_server_that_refuses_them_is_asked_without_from_then_on() {
    for (provider, status, message) in [
        (
            "openai",
            400,
            "logprobs are not supported with reasoning models.",
        ),
        (
            "openai",
            403,
            "You are not allowed to request logprobs from this model",
        ),
        ("openai", 422, "Extra inputs are not permitted"),
        (
            "openai-responses",
            400,
            "logprobs are not supported with reasoning models.",
        ),
        (
            "gemini",
            400,
            "Logprobs is not enabled for models/some-model",
        ),
        ("gemini", 400, "Request contains an invalid argument."),
        (
            "openrouter",
            404,
            "No endpoints found that can handle the requested parameters.",
        ),
    ] {
        let server = fake::refusing(provider, "ogprobs", refusal(status, message));
        let client = client(provider, &server);
        for calls in [2, 3] {
            let reply = client.complete(&asking()).await.unwrap();
            let got = (reply.tokens.len(), reply.mode, server.calls());
            assert_eq!(got, (0, Mode::Native, calls), "{message}");
        }
    }
}

#[tokio::test]
async fn a_vague_refusal_of_the_schema_does_not_cost_the_tokens() {
    let vague = refusal(400, "Request contains an invalid argument.");
    let server = fake::refusing("gemini", "responseJsonSchema", vague);
    let client = client("gemini", &server);
    for calls in [3, 4] {
        let reply = client.complete(&asking()).await.unwrap();
        assert_eq!((reply.mode, server.calls()), (Mode::Prompt, calls));
        assert!(!reply.tokens.is_empty());
    }
}
