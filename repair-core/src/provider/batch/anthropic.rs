//! Anthropic's Message Batches: the requests are in the call that creates the batch.

use serde::Deserialize;
use serde::de::Error as _;
use serde_json::value::RawValue;

use super::protocol::{BatchCounts, BatchProtocol, BatchResult, RemoteBatch};
use crate::provider::client::PlainResponse;

pub(super) const PROTOCOL: BatchProtocol = BatchProtocol {
    path: &["messages", "batches"],
    page_cursor: "after_id",
    takes_files: false,
    max_requests: 100_000,
    max_bytes: 256_000_000,
    opening: |id, _| format!(r#"{{"custom_id":"{id}","params":"#),
    separator: ",",
    read_batch,
    read_result,
};

/// What stands before and after the requests.
pub(super) const ENVELOPE: [&str; 2] = [r#"{"requests":["#, "]}"];

fn read_batch(json: &str) -> serde_json::Result<RemoteBatch> {
    #[derive(Deserialize)]
    struct MessageBatch {
        id: String,
        processing_status: String,
        request_counts: MessageCounts,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct MessageCounts {
        processing: u32,
        succeeded: u32,
        errored: u32,
        canceled: u32,
        expired: u32,
    }

    let batch: MessageBatch = serde_json::from_str(json)?;
    let counts = batch.request_counts;
    let succeeded = u64::from(counts.succeeded);
    let failed = [counts.errored, counts.canceled, counts.expired];
    let failed: u64 = failed.into_iter().map(u64::from).sum();
    let path = ["messages", "batches", &batch.id].map(str::to_owned);
    Ok(RemoteBatch {
        has_ended: batch.processing_status == "ended",
        counts: BatchCounts {
            total: u64::from(counts.processing) + succeeded + failed,
            succeeded,
            failed,
        },
        input_file: None,
        // Not its `results_url`, since the key must go only to the address that the user named.
        results: vec![[&path[..], &["results".to_owned()]].concat()],
        stored: vec![path.into()],
        refusals: Vec::new(),
        id: batch.id,
    })
}

fn read_result(line: &str) -> serde_json::Result<(String, BatchResult)> {
    #[derive(Deserialize)]
    struct MessageLine<'a> {
        custom_id: String,
        #[serde(borrow)]
        result: MessageResult<'a>,
    }
    #[derive(Deserialize)]
    struct MessageResult<'a> {
        #[serde(rename = "type")]
        kind: String,
        #[serde(borrow)]
        message: Option<&'a RawValue>,
        #[serde(borrow)]
        error: Option<&'a RawValue>,
    }

    let MessageLine { custom_id, result } = serde_json::from_str(line)?;
    let response = |status, body: &RawValue| {
        BatchResult::Batched(PlainResponse::new(status, body.get().to_owned()))
    };
    let result = match (&*result.kind, result.message, result.error) {
        ("succeeded", Some(message), _) => response(200, message),
        ("errored", _, Some(error)) => response(status_of(error), error),
        ("expired", ..) => BatchResult::expired(),
        ("canceled", ..) => BatchResult::cancelled(),
        _ => return Err(serde_json::Error::custom("an unknown kind of result")),
    };
    Ok((custom_id, result))
}

/// The status that the error has outside a batch.
fn status_of(error: &RawValue) -> u16 {
    #[derive(Deserialize)]
    struct TypedError {
        #[serde(rename = "type")]
        kind: String,
        error: Option<Box<TypedError>>,
    }

    let Ok(TypedError { kind, error }) = serde_json::from_str(error.get()) else {
        return 500;
    };
    match &*error.map_or(kind, |inner| inner.kind) {
        "invalid_request_error" => 400,
        "authentication_error" => 401,
        "billing_error" => 402,
        "permission_error" => 403,
        "not_found_error" => 404,
        "request_too_large" => 413,
        "rate_limit_error" => 429,
        "timeout_error" => 504,
        "overloaded_error" => 529,
        _ => 500,
    }
}
