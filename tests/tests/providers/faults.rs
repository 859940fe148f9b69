//! Which faults pass and which last, and what an error tells.

use std::time::Duration;

use repair_core::provider::{Fault, ModelError, Retries, Scripted};
use repair_core::{Extractor, Stop, Usage};
use repair_tests::server::{Response, Server};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::common::{
    BAD, CRATE, Crate, DOCUMENT, GOOD, KEY, ask, ask_streamed, client, error_from, extractor,
    value_of,
};

fn failure(status: u16, error: &Value) -> Response {
    Response::json(status, json!({"error": error}))
}

fn quota_failure(quota: &str) -> Value {
    let details = json!([{"violations": [{"quotaId": quota}]}, {"retryDelay": "0.001s"}]);
    json!({"code": 429, "status": "RESOURCE_EXHAUSTED", "details": details})
}

#[tokio::test]
async fn a_passing_fault_repeats_the_request_and_the_model_is_not_told() {
    let by_status = [408, 409, 429, 500, 502, 503, 504, 529];
    let by_status = by_status.map(|status| failure(status, &json!({"message": "quota exceeded"})));
    let others = [
        Response::reset(),
        Response::openai(GOOD).cut_short(),
        Response::new(502, "text/html", "<h1>Bad gateway</h1>"),
        Response::json(200, ""),
        Response::json(200, r#"{"choices":[]}"#),
        Response::json(
            200,
            r#"{"choices":[{"message":{"content":"{}"},"finish_reason":"error"}]}"#,
        ),
        failure(200, &json!({"code": 502, "message": "upstream"})),
        failure(200, &json!({"type": "overloaded_error"})),
        failure(200, &json!("the runner stopped")),
        failure(
            429,
            &json!({"details": {"error_code": "ramp_limit_exceeded"}}),
        ),
        failure(429, &quota_failure("RequestsPerMinute")),
        failure(402, &json!({"code": 402})).header("retry-after", "0"),
        failure(400, &json!({"message": "odd"})).header("x-should-retry", "true"),
    ];
    for fault in by_status.into_iter().chain(others) {
        println!("{fault:?}");
        let server = Server::script([Response::openai(BAD), fault, Response::openai(GOOD)]);
        let extractor = extractor(client("openai", &server));
        let outcome = extractor.extract::<Crate>(DOCUMENT).await.unwrap();
        let requests = server.requests();
        assert_eq!(requests[2].body, requests[1].body);
        assert_eq!(outcome.transcript().attempts().len(), 2);
        assert_eq!(value_of(outcome), CRATE);
    }
}

#[tokio::test]
async fn a_lasting_fault_stops_at_once() {
    use Fault::{Authentication, Configuration, ContextOverflow, InvalidRequest, QuotaSpent};
    let says = |message| json!({"message": message});
    let faults = [
        (401, json!({"type": "authentication_error"}), Authentication),
        (403, json!({"type": "permission_error"}), Authentication),
        (
            400,
            json!({"details": [{"reason": "API_KEY_INVALID"}]}),
            Authentication,
        ),
        (200, json!({"code": 401}), Authentication),
        (429, json!({"code": "insufficient_quota"}), QuotaSpent),
        (
            429,
            json!({"type": "insufficient_quota", "code": null}),
            QuotaSpent,
        ),
        (
            429,
            json!({"code": "project_spend_limit_exceeded"}),
            QuotaSpent,
        ),
        (
            429,
            json!({"details": {"error_code": "enforced_spend_limit_reached"}}),
            QuotaSpent,
        ),
        (429, quota_failure("RequestsPerDayPerProject"), QuotaSpent),
        (402, json!({"status": "RESOURCE_EXHAUSTED"}), QuotaSpent),
        (400, says("Your credit balance is too low"), QuotaSpent),
        (
            400,
            json!({"code": "context_length_exceeded"}),
            ContextOverflow,
        ),
        (
            400,
            says("prompt is too long: 9 tokens > 8"),
            ContextOverflow,
        ),
        (
            400,
            says("This model's maximum context length is 8"),
            ContextOverflow,
        ),
        (
            400,
            says("input exceeds the maximum number of tokens allowed"),
            ContextOverflow,
        ),
        (413, json!({"type": "request_too_large"}), ContextOverflow),
        (404, json!("model 'x' not found"), Configuration),
        (400, says("no such field"), InvalidRequest),
        (
            200,
            json!({"type": "invalid_request_error"}),
            InvalidRequest,
        ),
        (501, json!({"type": "not_supported_error"}), InvalidRequest),
    ];
    for (status, body, fault) in faults {
        let server = Server::script([failure(status, &body)]);
        let extractor = extractor(client("openai", &server));
        let error = extractor.extract::<Crate>(DOCUMENT).await.unwrap_err();
        let error = error.model_error().unwrap();
        assert_eq!((error.fault(), server.calls()), (fault, 1), "{body}");
        assert_eq!(error.status(), Some(status));
    }
}

#[tokio::test]
async fn the_server_may_forbid_a_retry() {
    let response = failure(500, &json!("no")).header("x-should-retry", "false");
    assert!(!error_from("anthropic", response).await.is_passing());
}

#[tokio::test]
async fn an_error_has_the_providers_message_and_request_id() {
    let body =
        json!({"type": "error", "error": {"message": "bad\u{1b}[2J key"}, "request_id": "req_1"});
    let error = error_from("anthropic", Response::json(401, body)).await;
    let expected = r"authentication failed (HTTP 401): bad\u001b[2J key (request id req_1)";
    assert_eq!(error.to_string(), expected);

    let wrapped = Response::json(400, json!([{"error": {"message": "in a list"}}]));
    let error = error_from("gemini", wrapped.header("x-request-id", "req_2")).await;
    assert_eq!(
        (error.message(), error.request_id()),
        ("in a list", Some("req_2"))
    );

    let error = error_from(
        "openai",
        Response::new(404, "text/html", "x".repeat(1 << 20)),
    )
    .await;
    assert!(error.message().len() < 1100);
}

#[tokio::test]
async fn an_error_carries_the_replies_and_usage_before_it() {
    let server = Server::script([Response::openai(BAD), failure(401, &json!("revoked"))]);
    let extractor = extractor(client("openai", &server));
    let error = extractor.extract::<Crate>(DOCUMENT).await.unwrap_err();
    let attempt = &error.transcript().unwrap().attempts()[0];
    assert_eq!(
        (attempt.reply.text.as_str(), attempt.issues.len()),
        (BAD, 1)
    );
    assert_eq!(error.usage(), Usage::new(100, 20));
}

#[tokio::test]
async fn a_discarded_answer_is_not_read_but_is_paid_for() {
    let anthropic = json!({
        "content": [{"type": "text", "text": GOOD}],
        "stop_reason": "schema_enforcement_failed",
        "usage": {"input_tokens": 7, "output_tokens": 3},
    });
    let gemini = json!({
        "candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}],
        "usageMetadata": {"promptTokenCount": 7, "candidatesTokenCount": 3},
    });
    let error = error_from("gemini", Response::json(200, gemini)).await;
    assert_eq!(
        (error.fault(), error.usage()),
        (Fault::Interrupted, Usage::new(7, 3))
    );

    let server = Server::script([Response::json(200, anthropic), Response::anthropic(GOOD)]);
    let extractor = extractor(client("anthropic", &server));
    let outcome = extractor.extract::<Crate>(DOCUMENT).await.unwrap();
    assert_eq!(outcome.transcript().usage(), Usage::new(107, 23));
}

#[tokio::test]
async fn filters_and_full_contexts_are_stop_reasons() {
    let refused = |reason: &str| Stop::Refused(reason.to_owned());
    let filtered = json!({"error": {"code": "content_filter", "message": "filtered"}});
    let stops = [
        ("openai", 400, filtered, refused("filtered")),
        (
            "openai",
            200,
            json!({"choices": [{"finish_reason": "content_filter"}]}),
            refused("content_filter"),
        ),
        (
            "gemini",
            200,
            json!({"promptFeedback": {"blockReason": "SAFETY"}}),
            refused("SAFETY"),
        ),
        (
            "gemini",
            200,
            json!({"candidates": [{"finishReason": "RECITATION"}]}),
            refused("RECITATION"),
        ),
        (
            "anthropic",
            200,
            json!({"stop_reason": "model_context_window_exceeded"}),
            Stop::ContextFull,
        ),
    ];
    for (provider, status, body, stop) in stops {
        let server = Server::script([Response::json(status, body)]);
        assert_eq!(ask(&client(provider, &server)).await.unwrap().stop, stop);
    }
}

#[tokio::test]
async fn the_wait_is_read_in_every_spelling() {
    let wait = async |name, value| {
        let response = failure(429, &json!("wait")).header(name, value);
        error_from("openai", response).await.retry_after()
    };
    assert_eq!(wait("retry-after", "2").await, Some(Duration::from_secs(2)));
    assert_eq!(
        wait("retry-after-ms", "1500").await,
        Some(Duration::from_millis(1500))
    );
    assert!(
        wait("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT").await > Some(Duration::from_hours(1))
    );
    for nonsense in ["-1", "NaN", "1e99", "soon", "Thu, 01 Jan 1970 00:00:00 GMT"] {
        assert_eq!(wait("retry-after", nonsense).await, None);
    }
    let error = error_from("gemini", failure(429, &quota_failure("PerMinute"))).await;
    assert_eq!(error.retry_after(), Some(Duration::from_millis(1)));
}

/// The calls made and the time taken on a paused clock, by a user's own model that fails so.
async fn retried(error: ModelError, retries: Retries) -> (usize, Duration) {
    let model = (0..10).fold(Scripted::default(), |model, _| {
        model.then_fail(error.clone())
    });
    let (extractor, start) = (
        Extractor::new(model.clone()).retries(retries),
        Instant::now(),
    );
    extractor.extract::<Crate>(DOCUMENT).await.unwrap_err();
    (model.requests().len(), start.elapsed())
}

#[tokio::test(start_paused = true)]
async fn retries_back_off_with_jitter_on_their_own_budget() {
    let busy = ModelError::new(Fault::Unavailable, "busy");
    let mut waits = Vec::new();
    for _ in 0..5 {
        let (calls, wait) = retried(busy.clone(), Retries::default()).await;
        assert!(
            calls == 5 && (3750..=7510).contains(&wait.as_millis()),
            "{wait:?}"
        );
        waits.push(wait);
    }
    assert!(waits.iter().any(|wait| *wait != waits[0]));

    assert_eq!(
        retried(busy.clone(), Retries::new(0)).await,
        (1, Duration::ZERO)
    );
    let at_once = Retries::new(3).longest_wait(Duration::ZERO);
    assert_eq!(retried(busy, at_once).await, (4, Duration::ZERO));
}

#[tokio::test(start_paused = true)]
async fn retry_after_is_obeyed_unless_it_is_too_long() {
    let limited = |seconds| {
        ModelError::new(Fault::RateLimited, "wait").with_retry_after(Duration::from_secs(seconds))
    };
    let (calls, wait) = retried(limited(30), Retries::new(1)).await;
    assert_eq!((calls, wait.as_secs()), (2, 30));
    assert_eq!(
        retried(limited(3600), Retries::new(1)).await,
        (1, Duration::ZERO)
    );
}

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
        "[".repeat(100_000),
        r#"{"content":7,"choices":{"0":1},"candidates":[7],"usage":[]}"#.to_owned(),
        r#"{"content":[{"type":"tool_use"}],"choices":[{"message":{"tool_calls":[1]}}]}"#
            .to_owned(),
        json!({"content": [], "usage": {"input_tokens": huge, "cache_read_input_tokens": huge}})
            .to_string(),
    ];
    for provider in ["anthropic", "openai", "gemini"] {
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
        failure(401, &json!(quoting)),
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
async fn a_redirect_to_another_origin_is_not_followed() {
    let elsewhere = Server::script([Response::anthropic(GOOD)]);
    for status in [301, 302, 307, 308] {
        let server =
            Server::script([Response::json(status, "").header("location", elsewhere.url())]);
        let usual = client("anthropic", &server);
        let own = usual
            .clone()
            .http_client(reqwest::Client::builder().no_proxy())
            .unwrap();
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
