//! Streamed calls: the pieces, and the ways a stream can end badly.

use repair_core::provider::Fault;
use repair_core::{Mode, Usage};
use repair_tests::server::{Response, Server};
use serde_json::{Value, json};

use crate::providers::common::{
    BAD, Crate, DOCUMENT, GOOD, MODES, ask_streamed, client, converse, value_of,
};
use crate::providers::fake::{self, PROVIDERS};

/// The events of an answer that has got as far as `{"number":7`.
fn opening(provider: &str) -> Vec<Value> {
    let text = r#"{"number":7"#;
    match provider {
        "anthropic" => vec![
            json!({"type": "message_start", "message": {"usage": {"input_tokens": 90}}}),
            json!({"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}),
            json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}}),
        ],
        "gemini" => vec![json!({"candidates": [{"content": {"parts": [{"text": text}]}}]})],
        "openai-responses" => vec![json!({"type": "response.output_text.delta", "delta": text})],
        _ => vec![json!({"choices": [{"delta": {"content": text}}]})],
    }
}

#[tokio::test]
async fn the_pieces_add_up_to_the_reply_without_its_thinking() {
    let text = r#"{"number":7,"kg":40,"note":"Łódź 🚚"}"#;
    for provider in PROVIDERS {
        for mode in MODES {
            let server = fake::start(provider, [text]);
            let (reply, pieces) = ask_streamed(&client(provider, &server).mode(mode)).await;
            assert_eq!(
                (reply.unwrap().text, pieces.concat()),
                (text.into(), text.into())
            );
            let is_one_piece =
                mode == Mode::Tool && matches!(fake::protocol_of(provider), "gemini" | "ollama");
            assert_eq!(pieces.len() == 1, is_one_piece);
        }
    }
}

#[tokio::test]
async fn a_stream_that_ends_early_is_a_transient_fault() {
    for provider in ["anthropic", "openai", "openai-responses", "gemini"] {
        let events = Response::events(opening(provider));
        for response in [events.clone(), events.cut_short()] {
            let server = Server::script([response]);
            let error = ask_streamed(&client(provider, &server))
                .await
                .0
                .unwrap_err();
            assert_eq!(
                (error.fault(), error.is_passing()),
                (Fault::Interrupted, true)
            );
        }
    }
}

#[tokio::test]
async fn an_error_event_is_classed_like_any_error() {
    let errors = [
        (
            "anthropic",
            json!({"type": "overloaded_error"}),
            Fault::Unavailable,
        ),
        (
            "anthropic",
            json!({"type": "billing_error"}),
            Fault::QuotaSpent,
        ),
        (
            "openrouter",
            json!({"code": 429, "message": "slow"}),
            Fault::RateLimited,
        ),
        (
            "gemini",
            json!({"code": 503, "status": "UNAVAILABLE"}),
            Fault::Unavailable,
        ),
    ];
    for (provider, error, fault) in errors {
        let events = opening(provider)
            .into_iter()
            .chain([json!({"error": error})]);
        let server = Server::script([Response::events(events)]);
        let error = ask_streamed(&client(provider, &server))
            .await
            .0
            .unwrap_err();
        let billed = Usage::new(if provider == "anthropic" { 90 } else { 0 }, 0);
        assert_eq!((error.fault(), error.usage()), (fault, billed));
    }
}

#[tokio::test]
async fn ollama_and_responses_end_a_stream_badly_in_their_own_ways() {
    let lines = |last: &str| {
        let first = json!({"message": {"content": "{"}, "done": false});
        Response::new(200, "application/x-ndjson", format!("{first}\n{last}"))
    };
    let event = json!({"type": "error", "code": "rate_limit_exceeded", "message": "slow"});
    for (provider, response, fault) in [
        ("ollama", lines(""), Fault::Interrupted),
        (
            "ollama",
            lines(r#"{"error":"the runner stopped"}"#),
            Fault::Unavailable,
        ),
        (
            "openai-responses",
            Response::events([event]),
            Fault::RateLimited,
        ),
    ] {
        let server = Server::script([response]);
        let (result, _) = ask_streamed(&client(provider, &server)).await;
        assert_eq!(result.unwrap_err().fault(), fault);
    }
}

#[tokio::test]
async fn gemini_may_end_a_stream_with_a_bare_error() {
    let error = json!({"error": {"code": 429, "message": "slow down"}});
    let body = format!("data: {}\r\n\r\n{error:#}\n", opening("gemini")[0]);
    let server = Server::script([Response::new(200, "text/event-stream", body)]);
    let error = ask_streamed(&client("gemini", &server))
        .await
        .0
        .unwrap_err();
    assert_eq!(
        (error.fault(), error.message()),
        (Fault::RateLimited, "slow down")
    );
}

#[tokio::test]
async fn comments_and_a_missing_last_blank_line_do_no_harm() {
    let chunk = json!({"choices": [{"delta": {"content": GOOD}, "finish_reason": "stop"}]});
    let body = format!("\u{feff}: PROCESSING\n\ndata:\n\ndata:{chunk}");
    let server = Server::script([Response::new(200, "text/event-stream", body)]);
    let (reply, _) = ask_streamed(&client("openrouter", &server)).await;
    assert_eq!(reply.unwrap().text, GOOD);
}

#[tokio::test]
async fn a_server_that_does_not_stream_gives_one_piece() {
    let plain = [
        ("openai", Response::openai(GOOD)),
        ("anthropic", Response::anthropic(GOOD)),
    ];
    for (provider, response) in plain {
        let server = Server::script([response]);
        let (reply, pieces) = ask_streamed(&client(provider, &server)).await;
        assert_eq!(
            (reply.unwrap().usage, pieces),
            (Usage::new(100, 20), vec![GOOD.into()])
        );
    }
}

#[tokio::test]
async fn streamed_reasoning_details_are_echoed_whole() {
    let detail = |fields: Value| json!({"choices": [{"delta": {"reasoning_details": [fields]}}]});
    let first = Response::events([
        detail(json!({"type": "reasoning.text", "index": 0, "text": "It is "})),
        detail(json!({"type": "reasoning.text", "index": 0, "text": "heavy", "signature": "s"})),
        json!({"choices": [{"delta": {"content": BAD}, "finish_reason": "stop"}]}),
    ]);
    let server = Server::script([first, Response::openai(GOOD)]);
    let repair = repair_core::Repair::<Crate>::new(DOCUMENT);
    value_of(converse(&client("openrouter", &server), repair, true).await);
    assert_eq!(
        server.requests()[1].json()["messages"][2]["reasoning_details"],
        json!([{"type": "reasoning.text", "index": 0, "text": "It is heavy", "signature": "s"}])
    );
}

#[tokio::test]
async fn a_gateways_last_event_does_not_finish_an_answer_that_broke_off() {
    for (provider, last) in [
        ("openai", "[DONE]"),
        ("anthropic", r#"{"type":"message_stop"}"#),
    ] {
        let events = opening(provider).into_iter().map(|event| event.to_string());
        let server = Server::script([Response::events(events.chain([last.into()]))]);
        let (result, _) = ask_streamed(&client(provider, &server)).await;
        assert_eq!(result.unwrap_err().fault(), Fault::Interrupted);
    }
}
