//! Which faults are transient and which last, and what an error tells.

use std::time::Duration;

use repair_core::provider::Fault;
use repair_core::{Stop, Usage};
use repair_tests::server::{Response, Server};
use serde_json::{Value, json};

use crate::providers::common::{
    BAD, CRATE, Crate, DOCUMENT, GOOD, ask, client, error_from, extractor, value_of,
};

fn failure(status: u16, error: &Value) -> Response {
    Response::json(status, json!({"error": error}))
}

fn quota_failure(quota: &str) -> Value {
    let details = json!([{"violations": [{"quotaId": quota}]}, {"retryDelay": "0.001s"}]);
    json!({"code": 429, "status": "RESOURCE_EXHAUSTED", "details": details})
}

#[tokio::test]
async fn a_transient_fault_repeats_the_request_and_the_model_is_not_told() {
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
