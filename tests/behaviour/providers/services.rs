//! What one service does and the others do not.

use std::time::Duration;

use repair_core::provider::{Client, Fault, Model};
use repair_core::{Document, Extractable, Mode, Part, Repair, Settings, Stop};
use repair_tests::server::{Response, Server};
use serde_json::{Value, json};

use crate::providers::common::{
    BAD, CRATE, Crate, DOCUMENT, GOOD, KEY, ask, ask_streamed, client, converse, error_from,
    extractor, refusal, value_of,
};
use crate::providers::fake::{self, Say};

fn named(name: &str, server: &Server) -> Client {
    let client = Client::new(name).unwrap().api_key(KEY).unwrap();
    client.base_url(&format!("{}/v1", server.url())).unwrap()
}

fn last_body(server: &Server) -> Value {
    server.requests().pop().unwrap().json()
}

#[tokio::test]
async fn openrouter_is_told_not_to_cut_the_prompt_or_ignore_the_schema() {
    let server = Server::script([Response::openai(GOOD)]);
    let uncut = json!({"id": "context-compression", "enabled": false});
    ask(&client("openrouter", &server)).await.unwrap();
    let body = last_body(&server);
    assert_eq!(body["plugins"], json!([uncut]));
    assert_eq!(body["provider"], json!({"require_parameters": true}));

    let own = client("openrouter", &server).body_field("plugins", json!([{"id": "file-parser"}]));
    ask(&own.mode(Mode::Prompt)).await.unwrap();
    let body = last_body(&server);
    assert_eq!(body["plugins"], json!([{"id": "file-parser"}, uncut]));
    assert_eq!(body.get("provider"), None);
}

#[tokio::test]
async fn claude_keeps_its_rules_behind_openrouter() {
    type Four<T> = (Page<T>, Page<T>, Page<T>, Page<T>);
    #[derive(Extractable)]
    struct Page<T> {
        a: T,
        b: T,
        c: T,
        d: T,
    }
    let server = Server::script([Response::openai(GOOD)]);
    let claude = named("openrouter/anthropic/claude-sonnet-5-5", &server).cache_prompt(true);
    ask(&claude.clone().mode(Mode::Tool)).await.unwrap();
    let body = last_body(&server);
    assert_eq!(body["tool_choice"], "auto");
    let system = &body["messages"][0]["content"][0];
    assert_eq!(system["cache_control"], json!({"type": "ephemeral"}));

    let repair = Repair::<Four<Page<u8>>>::new(DOCUMENT);
    for (client, mode) in [
        (claude, Mode::Prompt),
        (named("openrouter/a/b", &server), Mode::Native),
    ] {
        assert_eq!(client.complete(repair.request()).await.unwrap().mode, mode);
    }
}

#[tokio::test]
async fn openrouter_passes_on_the_cause_behind_its_error() {
    let passed_on = |code: u16, metadata: Value| {
        let error =
            json!({"code": code, "message": "Provider returned error", "metadata": metadata});
        Response::json(code, json!({"error": error}))
    };
    let raw = |error: Value| json!({"raw": json!({"error": error}).to_string()});
    for (metadata, fault, ending) in [
        (
            raw(json!({"message": "prompt is too long"})),
            Fault::ContextOverflow,
            "too long",
        ),
        (
            raw(json!({"code": "insufficient_quota"})),
            Fault::QuotaSpent,
            "returned error",
        ),
        (
            json!({"raw": "no such field"}),
            Fault::InvalidRequest,
            "error: no such field",
        ),
        (
            json!({"error_type": "context_length_exceeded"}),
            Fault::ContextOverflow,
            "error",
        ),
    ] {
        let error = error_from("openrouter", passed_on(400, metadata)).await;
        assert!(
            error.fault() == fault && error.message().ends_with(ending),
            "{error}"
        );
    }
    let refusal = passed_on(400, raw(json!({"message": "Schema is too complex"})));
    let server = fake::refusing("openrouter", "json_schema", refusal);
    assert_eq!(
        ask(&client("openrouter", &server)).await.unwrap().mode,
        Mode::Prompt
    );
}

#[tokio::test]
async fn a_refusal_that_names_nothing_is_tried_without_the_schema() {
    for (provider, status, message) in [
        ("gemini", 400, "Request contains an invalid argument."),
        (
            "openrouter",
            404,
            "No endpoints found that can handle the requested parameters.",
        ),
    ] {
        let server = fake::refusing(provider, "additionalProperties", refusal(status, message));
        assert_eq!(
            ask(&client(provider, &server)).await.unwrap().mode,
            Mode::Prompt
        );

        // If that does not help, the schema was not to blame.
        let server = Server::script([refusal(status, message)]);
        let client = client(provider, &server);
        for calls in [2, 4] {
            ask(&client).await.unwrap_err();
            assert_eq!(server.calls(), calls);
        }
    }
}

#[tokio::test]
async fn two_types_of_one_name_do_not_share_a_fallback() {
    #[derive(Extractable)]
    struct Crate {
        too_complex: u32,
    }
    let server = fake::refusing(
        "openai",
        "\"too_complex\":{",
        refusal(400, "Invalid schema"),
    );
    let (client, repair) = (client("openai", &server), Repair::<Crate>::new(DOCUMENT));
    assert_eq!(
        client.complete(repair.request()).await.unwrap().mode,
        Mode::Prompt
    );
    assert_eq!(ask(&client).await.unwrap().mode, Mode::Native);
}

#[tokio::test]
async fn gemini_gets_the_newer_format_once_it_refuses_the_older() {
    let text = json!({"candidates": [{"content": {"parts": [{"text": GOOD}]}}]});
    let retired = refusal(400, "response_mime_type is no longer supported");
    let server = Server::script([retired, Response::json(200, text)]);
    assert_eq!(
        ask(&client("gemini", &server)).await.unwrap().mode,
        Mode::Native
    );
    let config = &last_body(&server)["generationConfig"];
    let format = &config["responseFormat"]["text"];
    assert_eq!(
        (&format["mimeType"], &format["schema"]["type"]),
        (&json!("APPLICATION_JSON"), &json!("object"))
    );
    assert_eq!(config.get("responseMimeType"), None);
}

#[tokio::test]
async fn a_fault_of_the_account_or_of_one_request_lasts_and_is_no_refusal() {
    let coded = |code| {
        let error = json!({"type": "invalid_request_error", "details": {"error_code": code}});
        Response::json(400, json!({"error": error}))
    };
    let disabled = json!({"candidates": [{"finishReason": "PUP_LIMITED_DISABLED"}]});
    let too_large = "Request too large for m on tokens per min (TPM): Limit 30000, Requested 31538. \
                     The input or output tokens must be reduced in order to run successfully.";
    let overflow = |message| Response::json(400, json!({"error": message}));
    for (provider, response, fault) in [
        (
            "anthropic",
            coded("organization_on_hold"),
            Fault::Authentication,
        ),
        (
            "anthropic",
            coded("inference_geo_required"),
            Fault::Configuration,
        ),
        (
            "gemini",
            Response::json(200, disabled),
            Fault::Authentication,
        ),
        ("openai", refusal(429, too_large), Fault::ContextOverflow),
        (
            "ollama",
            overflow("prompt is longer than the context length"),
            Fault::ContextOverflow,
        ),
        (
            "ollama",
            overflow("exceeded max context length by 9 tokens"),
            Fault::ContextOverflow,
        ),
    ] {
        let server = Server::script([response]);
        let error = extractor(client(provider, &server))
            .extract::<Crate>(DOCUMENT)
            .await
            .unwrap_err();
        assert_eq!(
            (error.model_error().unwrap().fault(), server.calls()),
            (fault, 1)
        );
    }
}

#[tokio::test]
async fn openais_policies_are_refusals() {
    let flagged = "Your prompt was flagged as potentially violating our usage policy.";
    for code in [
        "bio_policy",
        "image_content_policy_violation",
        "invalid_prompt",
    ] {
        let error = json!({"code": code, "message": flagged});
        let failed = json!({"status": "failed", "error": error, "usage": {"input_tokens": 9}});
        for (provider, response) in [
            ("openai", Response::json(400, json!({"error": error}))),
            ("openai-responses", Response::json(200, &failed)),
            (
                "openai-responses",
                Response::events([json!({"type": "response.failed", "response": failed})]),
            ),
        ] {
            let server = Server::script([response]);
            let reply = ask_streamed(&client(provider, &server)).await.0.unwrap();
            assert_eq!(reply.stop, Stop::Refused(flagged.to_owned()));
            assert_eq!(reply.usage.input_tokens == 9, provider != "openai");
        }
    }
    let malformed = json!({"error": {"code": "invalid_prompt", "message": "no input"}});
    let error = error_from("openai", Response::json(400, malformed)).await;
    assert_eq!(error.fault(), Fault::InvalidRequest);
}

#[tokio::test]
async fn an_answer_that_was_stopped_short_is_not_finished() {
    let repeating =
        json!({"choices": [{"message": {"content": GOOD}, "finish_reason": "repetition"}]});
    let message = json!({"type": "message", "content": [{"type": "output_text", "text": GOOD}]});
    let at_cap =
        json!({"status": "completed", "output": [message], "usage": {"output_tokens": 4096}});
    for (provider, body) in [("openai", repeating), ("openai-responses", at_cap)] {
        let server = Server::script([Response::json(200, body)]);
        assert_eq!(
            ask(&client(provider, &server)).await.unwrap().stop,
            Stop::TokenCap
        );
    }
    let cancelled = Response::json(200, json!({"status": "cancelled", "output": [message]}));
    assert_eq!(
        error_from("openai-responses", cancelled).await.fault(),
        Fault::Interrupted
    );
}

#[tokio::test]
async fn reasoning_goes_back_under_the_name_that_it_came_with() {
    for name in ["reasoning", "reasoning_content"] {
        let call = json!({"id": "c1", "function": {"name": "record", "arguments": BAD}});
        let message = json!({name: "It is heavy", "tool_calls": [call]});
        let first = Response::json(200, json!({"choices": [{"message": message}]}));
        let server = Server::script([first, Response::openai(GOOD)]);
        let client = client("openai", &server).mode(Mode::Tool);
        value_of(converse(&client, Repair::<Crate>::new(DOCUMENT), false).await);
        assert_eq!(last_body(&server)["messages"][2][name], "It is heavy");
    }
}

#[tokio::test]
async fn ollamas_cloud_is_not_said_to_hold_a_model_to_the_schema() {
    let server = fake::start("ollama", [GOOD]);
    for (model, mode) in [("m:120b-cloud", Mode::Prompt), ("m:120b", Mode::Native)] {
        let client = named(&format!("ollama/{model}"), &server).window(8192);
        assert_eq!(ask(&client).await.unwrap().mode, mode);
    }
}

#[tokio::test]
async fn a_model_that_takes_tools_only_through_responses_is_asked_there() {
    let message = "Function tools with reasoning_effort are not supported for this model in \
                   /v1/chat/completions. Please use /v1/responses instead.";
    let server = Server::start(move |request| match request.index {
        0 => refusal(400, message),
        1 => fake::answer("openai-responses", request, Say::Value(BAD)),
        _ => fake::answer("openai-responses", request, Say::Value(GOOD)),
    });
    let client = client("openai", &server)
        .mode(Mode::Tool)
        .body_field("reasoning_effort", "low");
    assert_eq!(
        value_of(converse(&client, Repair::<Crate>::new(DOCUMENT), false).await),
        CRATE
    );
    assert_eq!(
        (server.calls(), &last_body(&server)["reasoning"]),
        (3, &json!({"effort": "low"}))
    );
}

#[tokio::test]
async fn only_the_system_prompt_is_cached_where_writing_costs_extra() {
    let explicit = json!({"mode": "explicit"});
    for (provider, system) in [("openai", "/messages/0"), ("openai-responses", "/input/0")] {
        let server = Server::script([refusal(401, "")]);
        for (model, charges) in [
            ("gpt-5.6-sol", true),
            ("gpt-6-luna", true),
            ("gpt-5.5", false),
            ("gpt-oss-20b", false),
        ] {
            for caches in [false, true] {
                let client = named(&format!("{provider}/{model}"), &server).cache_prompt(caches);
                ask(&client).await.unwrap_err();
                let body = last_body(&server);
                assert_eq!(
                    body.get("prompt_cache_options"),
                    charges.then_some(&explicit)
                );
                let mark = body.pointer(&format!("{system}/content/0/prompt_cache_breakpoint"));
                assert_eq!(mark, (charges && caches).then_some(&explicit));
                assert!(body.to_string().matches("breakpoint").count() <= 1);
            }
        }
    }
}

#[tokio::test]
async fn a_server_shows_whether_it_needs_or_refuses_cache_options() {
    let usage = json!({"prompt_tokens_details": {"cache_write_tokens": 2000}});
    let charged = json!({"choices": [{"message": {"content": GOOD}}], "usage": usage});
    let unknown = refusal(
        400,
        "Unrecognized request argument supplied: prompt_cache_options",
    );
    for (model, responses, has_options) in [
        (
            "my-deployment",
            vec![Response::json(200, charged)],
            &[false, true][..],
        ),
        (
            "gpt-6-luna",
            vec![unknown, Response::openai(GOOD)],
            &[true, false, false],
        ),
    ] {
        let server = Server::script(responses);
        let client = named(&format!("openai/{model}"), &server);
        for _ in 0..2 {
            ask(&client).await.unwrap();
        }
        let requests = server.requests().into_iter();
        let sent = requests.map(|request| request.body.contains("prompt_cache_options"));
        assert_eq!(sent.collect::<Vec<_>>(), has_options);
    }
}

#[tokio::test]
async fn azure_needs_an_address_and_takes_a_pdf_through_responses() {
    let error = ask(&Client::new("azure/m").unwrap()).await.unwrap_err();
    assert!(error.fault() == Fault::Configuration && error.message().contains("no address"));

    let server = fake::start("openai-responses", [GOOD]);
    let repair =
        Repair::<Crate>::with_settings(Document::from(Part::pdf(*b"PDF")), Settings::new());
    assert_eq!(
        value_of(converse(&client("azure", &server), repair, false).await),
        CRATE
    );
    assert_eq!(server.requests()[0].path, "/openai/v1/responses");
}

#[tokio::test]
async fn anthropics_stream_may_not_fall_silent() {
    let delta = json!({"type": "content_block_delta", "index": 0, "delta": {"text": "{"}});
    let server = Server::script([Response::events([delta]).stalling()]);
    let client = client("anthropic", &server).timeout(Duration::from_hours(1));
    let repair = Repair::<Crate>::new(DOCUMENT);
    // From the first piece on, the clock jumps to the next timer.
    let mut on_text = |_: &str| tokio::time::pause();
    let error = client
        .stream(repair.request(), &mut on_text)
        .await
        .unwrap_err();
    assert!(
        error.fault() == Fault::Timeout && error.message().contains("300s"),
        "{error}"
    );
}
