//! `tracing` spans under the names of OpenTelemetry's conventions for generative AI.
//!
//! Documents, replies, received values and providers' messages stay out unless content is asked for.

use serde_json::{Value, json};
use tracing::field::{self, Empty};
use tracing::{Span, debug, info_span};

use super::Error;
use crate::message::{Reply, Stop, Usage};
use crate::provider::ModelError;
use crate::repair::{Attempt, Outcome, Request, Transcript};

pub(crate) fn extraction(transcript: &Transcript) -> Span {
    info_span!(
        "extract",
        repair.schema = transcript.schema().name(),
        repair.document.id = transcript.document().id.as_deref(),
        repair.outcome = Empty,
        repair.attempts = Empty,
        "error.type" = Empty,
    )
}

pub(crate) fn extraction_ended<T>(span: &Span, result: &Result<Outcome<T>, Error>) {
    match result {
        Ok(outcome) => {
            let status = outcome.case().map_or("valid", |case| case.status.as_str());
            span.record("repair.outcome", status);
            span.record("repair.attempts", outcome.transcript().attempts().len());
        }
        Err(error) => _ = span.record("error.type", format!("{:?}", error.kind())),
    }
}

pub(crate) fn attempt(attempt: &Attempt) {
    debug!(
        repair.attempt = attempt.number,
        repair.mends = attempt.mends.len(),
        repair.issues = ?attempt.issues.iter().map(|issue| issue.code().as_str()).collect::<Vec<_>>(),
        "reply judged"
    );
}

pub(crate) fn call(name: &str, request: &Request, is_streamed: bool, with_content: bool) -> Span {
    let (provider, model) = name.split_once('/').unwrap_or(("unknown", name));
    let (provider, operation) = match provider {
        "gemini" => ("gcp.gemini", "generate_content"),
        "vertex" if model.starts_with("claude") => ("gcp.vertex_ai", "chat"),
        "vertex" => ("gcp.vertex_ai", "generate_content"),
        "bedrock" => ("aws.bedrock", "chat"),
        "azure" => ("azure.ai.openai", "chat"),
        "openai-responses" => ("openai", "chat"),
        other => (other, "chat"),
    };
    let span = info_span!(
        "chat",
        otel.name = format!("{operation} {model}"),
        otel.kind = "client",
        otel.status_code = Empty,
        gen_ai.operation.name = operation,
        gen_ai.provider.name = provider,
        gen_ai.request.model = model,
        gen_ai.request.max_tokens = i64::from(request.max_tokens),
        gen_ai.request.stream = is_streamed,
        "gen_ai.output.type" = "json",
        gen_ai.response.id = Empty,
        // The built-in client fills in these three.
        gen_ai.response.model = Empty,
        server.address = Empty,
        server.port = Empty,
        gen_ai.response.finish_reasons = Empty,
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        gen_ai.usage.cache_read.input_tokens = Empty,
        gen_ai.usage.cache_write.input_tokens = Empty,
        gen_ai.usage.reasoning.output_tokens = Empty,
        gen_ai.system_instructions = Empty,
        gen_ai.input.messages = Empty,
        gen_ai.output.messages = Empty,
        repair.attempt = request.attempt,
        "error.type" = Empty,
    );
    if with_content && !span.is_disabled() {
        let turns = request
            .turns
            .iter()
            .map(|turn| message(turn.role(), &turn.text()));
        span.record(
            "gen_ai.system_instructions",
            parts(&request.system).to_string(),
        );
        span.record(
            "gen_ai.input.messages",
            turns.collect::<Value>().to_string(),
        );
    }
    span
}

/// Closes the span, so that it does not take in the wait before a retry.
pub(crate) fn call_ended(span: Span, result: &Result<Reply, ModelError>, with_content: bool) {
    match result {
        _ if span.is_disabled() => {}
        Ok(reply) => {
            let reason = match reply.stop {
                Stop::Finished => "stop",
                Stop::TokenCap | Stop::ContextFull => "length",
                Stop::Refused(_) => "content_filter",
            };
            span.record("gen_ai.response.id", reply.id.as_deref());
            // `tracing` has no lists, so this is the JSON of one.
            span.record("gen_ai.response.finish_reasons", field::debug([reason]));
            record_usage(&span, reply.usage);
            if with_content {
                let mut message = message("assistant", &reply.text);
                message["finish_reason"] = reason.into();
                span.record("gen_ai.output.messages", json!([message]).to_string());
            }
        }
        Err(error) => {
            span.record("otel.status_code", "error");
            span.record("error.type", format!("{:?}", error.fault()));
            record_usage(&span, error.usage());
        }
    }
    drop(span);
}

fn record_usage(span: &Span, usage: Usage) {
    for (field, tokens) in [
        ("gen_ai.usage.input_tokens", usage.input_tokens),
        ("gen_ai.usage.output_tokens", usage.output_tokens),
        (
            "gen_ai.usage.cache_read.input_tokens",
            usage.cache_read_tokens,
        ),
        (
            "gen_ai.usage.cache_write.input_tokens",
            usage.cache_write_tokens,
        ),
        (
            "gen_ai.usage.reasoning.output_tokens",
            usage.reasoning_tokens,
        ),
    ] {
        // OpenTelemetry has only signed integers, and exporters turn others into text.
        span.record(field, i64::try_from(tokens).unwrap_or(i64::MAX));
    }
}

fn message(role: &str, text: &str) -> Value {
    json!({ "role": role, "parts": parts(text) })
}

fn parts(text: &str) -> Value {
    json!([{ "type": "text", "content": text }])
}
