//! OpenAI's Batch API: the requests are an uploaded file, and the results are up to two more.

use serde::Deserialize;
use serde::de::Error as _;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::protocol::{BatchCounts, BatchProtocol, BatchRefusal, BatchResult, RemoteBatch};
use crate::provider::client::{ApiPath, PlainResponse};

pub(super) const PROTOCOL: BatchProtocol = BatchProtocol {
    path: &["batches"],
    page_cursor: "after",
    takes_files: true,
    max_requests: 50_000,
    max_bytes: 200_000_000,
    opening: |id, path| {
        let url = url(path);
        format!(r#"{{"custom_id":"{id}","method":"POST","url":"{url}","body":"#)
    },
    separator: "\n",
    read_batch,
    read_result,
};

#[derive(Deserialize)]
pub(super) struct StoredFile {
    pub id: String,
    #[serde(default)]
    pub filename: String,
}

/// The error of a whole batch, or of a request that was never run.
#[derive(Deserialize)]
struct BatchFault {
    code: Option<String>,
    message: Option<String>,
    /// The line of the input, from 1.
    line: Option<usize>,
}

/// The body that creates a batch of requests to `path`.
pub(super) fn creation(file: &str, path: &ApiPath) -> Value {
    json!({"input_file_id": file, "endpoint": url(path), "completion_window": "24h"})
}

pub(super) fn file_path(id: &str) -> ApiPath {
    vec!["files".to_owned(), id.to_owned()]
}

fn url(path: &ApiPath) -> String {
    format!("/v1/{}", path.join("/"))
}

fn read_batch(json: &str) -> serde_json::Result<RemoteBatch> {
    #[derive(Deserialize)]
    struct FileBatch {
        id: String,
        status: String,
        input_file_id: Option<String>,
        output_file_id: Option<String>,
        error_file_id: Option<String>,
        request_counts: Option<FileCounts>,
        errors: Option<BatchFaults>,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct FileCounts {
        total: u64,
        completed: u64,
        failed: u64,
    }
    #[derive(Deserialize)]
    struct BatchFaults {
        data: Option<Vec<BatchFault>>,
    }

    let batch: FileBatch = serde_json::from_str(json)?;
    let counts = batch.request_counts.unwrap_or_default();
    let outputs = [&batch.output_file_id, &batch.error_file_id];
    let outputs = outputs.into_iter().flatten().map(|id| file_path(id));
    let outputs: Vec<_> = outputs.collect();
    let content = |file: &ApiPath| [&file[..], &["content".to_owned()]].concat();

    let mut refusals = Vec::new();
    if batch.status == "failed" {
        let faults = batch.errors.and_then(|it| it.data).unwrap_or_default();
        refusals.extend(faults.iter().map(BatchFault::refusal));
        if refusals.is_empty() {
            refusals.push(BatchFault::UNEXPLAINED.refusal());
        }
    }
    Ok(RemoteBatch {
        id: batch.id,
        has_ended: ["completed", "failed", "expired", "cancelled"].contains(&&*batch.status),
        counts: BatchCounts {
            total: counts.total,
            succeeded: counts.completed,
            failed: counts.failed,
        },
        input_file: batch.input_file_id,
        results: outputs.iter().map(content).collect(),
        stored: outputs,
        refusals,
    })
}

fn read_result(line: &str) -> serde_json::Result<(String, BatchResult)> {
    #[derive(Deserialize)]
    struct OutputLine<'a> {
        custom_id: String,
        #[serde(borrow)]
        response: Option<OutputResponse<'a>>,
        error: Option<BatchFault>,
    }
    #[derive(Deserialize)]
    struct OutputResponse<'a> {
        status_code: u16,
        request_id: Option<String>,
        #[serde(borrow)]
        body: &'a RawValue,
    }

    let line: OutputLine<'_> = serde_json::from_str(line)?;
    let result = match (line.response, line.error) {
        (Some(response), _) => BatchResult::Batched(PlainResponse {
            request_id: response.request_id,
            ..PlainResponse::new(response.status_code, response.body.get().to_owned())
        }),
        (None, Some(fault)) => match fault.code.as_deref() {
            Some("batch_expired") => BatchResult::expired(),
            Some("batch_cancelled") => BatchResult::cancelled(),
            // With no status of its own, the code says whether the error may pass.
            _ => BatchResult::Batched(fault.response(200)),
        },
        (None, None) => return Err(serde_json::Error::custom("no response and no error")),
    };
    Ok((line.custom_id, result))
}

impl BatchFault {
    const UNEXPLAINED: Self = Self {
        code: None,
        message: None,
        line: None,
    };

    fn refusal(&self) -> BatchRefusal {
        BatchRefusal {
            request: self.line.and_then(|line| line.checked_sub(1)),
            is_queue_full: self.code.as_deref() == Some("token_limit_exceeded"),
            response: self.response(400),
        }
    }

    fn response(&self, status: u16) -> PlainResponse {
        let message = self.message.as_deref().unwrap_or("no reason was given");
        let body = json!({"error": {"code": self.code, "message": message}});
        PlainResponse::new(status, body.to_string())
    }
}
