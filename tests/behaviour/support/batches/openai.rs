use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Account, FakeBatch, Fate, Refusal, error, parse, require};
use crate::server::{Received, Response};

const MAX_REQUESTS: usize = 50_000;
const MAX_BYTES: usize = 200_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Creation {
    input_file_id: String,
    endpoint: String,
    completion_window: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct InputLine<'a> {
    custom_id: String,
    method: String,
    url: String,
    #[serde(borrow)]
    body: &'a RawValue,
}

#[derive(Deserialize, PartialEq)]
struct NamedModel {
    model: String,
}

impl Account {
    pub(super) fn openai(
        &mut self,
        request: &Received,
        path: &[&str],
        query: &str,
    ) -> Result<Response, Refusal> {
        let no_file = |id| (404, format!("no file {id}"));
        let json = match (&*request.method, path) {
            ("POST", ["files"]) => {
                let (name, content) = uploaded_file(request)?;
                json!({"id": self.add_file(name, content.to_owned()), "filename": name})
            }
            ("GET", ["files"]) => {
                let files = self.files.iter();
                let files = files.map(|(id, (name, _))| json!({"id": id, "filename": name}));
                json!({"data": files.collect::<Value>(), "has_more": false})
            }
            ("GET", ["files", id, "content"]) => {
                let (_, content) = self.files.get(*id).ok_or_else(|| no_file(id))?;
                return Ok(Response::new(200, "application/octet-stream", content));
            }
            ("DELETE", ["files", id]) => {
                self.files.remove(*id).ok_or_else(|| no_file(id))?;
                json!({"id": id, "deleted": true})
            }
            ("POST", ["batches"]) => {
                let at = self.create_from_file(&parse(&request.body)?)?;
                describe(&self.batches[at])
            }
            ("GET", ["batches"]) => {
                let (page, has_more) = self.page(query, "after")?;
                let data = page.into_iter().map(|at| describe(&self.batches[at]));
                json!({"data": data.collect::<Value>(), "has_more": has_more})
            }
            ("GET", ["batches", id]) => {
                let at = self.find(id)?;
                if self.advance(at) && self.batches[at].errors.is_empty() {
                    self.write_outputs(at);
                }
                describe(&self.batches[at])
            }
            ("POST", ["batches", id, "cancel"]) => {
                let at = self.find(id)?;
                self.cancel(at)?;
                describe(&self.batches[at])
            }
            _ => return Err((404, "no such path".to_owned())),
        };
        Ok(Response::json(200, json))
    }

    fn add_file(&mut self, name: &str, content: String) -> String {
        self.files_made += 1;
        let id = format!("file-{}", self.files_made);
        self.files.insert(id.clone(), (name.to_owned(), content));
        id
    }

    fn create_from_file(&mut self, creation: &Creation) -> Result<usize, Refusal> {
        let endpoints = ["/v1/chat/completions", "/v1/responses"];
        require(endpoints.contains(&&*creation.endpoint), "bad endpoint")?;
        require(creation.completion_window == "24h", "bad window")?;
        let file = self.files.get(&creation.input_file_id).cloned();
        let (_, content) = file.ok_or((400, "no such file".to_owned()))?;
        let lines: Vec<InputLine<'_>> = content.lines().map(parse).collect::<Result<_, _>>()?;
        require(lines.len() <= MAX_REQUESTS, "too many requests")?;
        let mut first_model = None;
        for line in &lines {
            require(line.method == "POST", "bad method")?;
            require(line.url == creation.endpoint, "another endpoint")?;
            let model = || parse::<NamedModel>(line.body.get());
            require(
                *first_model.get_or_insert(model()?) == model()?,
                "two models",
            )?;
        }

        let running = self.batches.iter();
        let running = running.filter(|it| !it.has_ended && it.errors.is_empty());
        let under_way: usize = running.map(|it| it.requests.len()).sum();
        let at = self.add_batch(lines.into_iter().map(|it| (it.custom_id, it.body)))?;
        let batch = &mut self.batches[at];
        batch.endpoint.clone_from(&creation.endpoint);
        batch.input_file = Some(creation.input_file_id.clone());
        for (line, (_, fate)) in (1..).zip(&batch.requests) {
            if matches!(fate, Fate::SpoilFile) {
                let error =
                    json!({"code": "invalid_request", "message": "a bad request", "line": line});
                batch.errors.push(error);
            }
        }
        if under_way + batch.requests.len() > self.room {
            let message = "Enqueued token limit reached";
            let error = json!({"code": "token_limit_exceeded", "message": message, "line": null});
            batch.errors.push(error);
        }
        Ok(at)
    }

    fn write_outputs(&mut self, at: usize) {
        let batch = &self.batches[at];
        let reply = match &*batch.endpoint {
            "/v1/responses" => response,
            _ => completion,
        };
        let answered = |id: &str, status: u16, body: Value| {
            let response = json!({"status_code": status, "request_id": "req_1", "body": body});
            Some(json!({"custom_id": id, "response": response, "error": null}))
        };
        let not_run = |id: &str, code: &str| {
            let error = json!({"code": code, "message": "It was not run."});
            Some(json!({"custom_id": id, "response": null, "error": error}))
        };
        let successes = batch.lines(|id, fate| match fate {
            Fate::Say(text) => answered(id, 200, reply(text)),
            _ => None,
        });
        let failures = batch.lines(|id, fate| match fate {
            Fate::Fail(status, why) => answered(id, *status, error(*status, why)),
            Fate::Expire => not_run(id, "batch_expired"),
            Fate::Cancel => not_run(id, "batch_cancelled"),
            _ => None,
        });
        self.batches[at].outputs = [successes, failures]
            .map(|lines| (!lines.is_empty()).then(|| self.add_file("output.jsonl", lines)));
    }
}

/// The name and the content of the file in a multipart form.
fn uploaded_file(request: &Received) -> Result<(&str, &str), Refusal> {
    let bad = |why: &str| (400, why.to_owned());
    let content_type = request.header("content-type").unwrap_or_default();
    let boundary = content_type.strip_prefix("multipart/form-data; boundary=");
    let boundary = boundary.ok_or_else(|| bad("not a form"))?;
    let fields = request.body.strip_prefix(&format!("--{boundary}\r\n"));
    let fields = fields.and_then(|it| it.strip_suffix(&format!("\r\n--{boundary}--\r\n")));
    let between = format!("\r\n--{boundary}\r\n");
    let fields = fields.ok_or_else(|| bad("a broken form"))?.split(&between);
    let fields: Vec<_> = fields.filter_map(|it| it.split_once("\r\n\r\n")).collect();
    let field = |name: &str| {
        let start = format!("Content-Disposition: form-data; name=\"{name}\"");
        let found = fields.iter().find(|(head, _)| head.starts_with(&start));
        found.copied().ok_or_else(|| bad("a field is missing"))
    };
    require(field("purpose")?.1 == "batch", "another purpose")?;
    let (head, content) = field("file")?;
    let name = head
        .split("filename=\"")
        .nth(1)
        .and_then(|it| it.split('"').next());
    let name = name.filter(|name| name.rsplit('.').next() == Some("jsonl"));
    if content.len() > MAX_BYTES {
        return Err((413, "the file is too large".to_owned()));
    }
    Ok((name.ok_or_else(|| bad("not a .jsonl file"))?, content))
}

fn describe(batch: &FakeBatch) -> Value {
    let status = match (batch.has_ended, batch.is_cancelled) {
        (false, _) if batch.polls == 0 => "validating",
        (false, false) => "in_progress",
        (false, true) => "cancelling",
        (true, _) if !batch.errors.is_empty() => "failed",
        (true, true) => "cancelled",
        (true, false) if batch.count(|fate| matches!(fate, Fate::Expire)) > 0 => "expired",
        (true, false) => "completed",
    };
    let is_success = |fate: &Fate| matches!(fate, Fate::Say(_) | Fate::Vanish);
    json!({
        "id": batch.id,
        "object": "batch",
        "status": status,
        "input_file_id": batch.input_file,
        "output_file_id": batch.outputs[0],
        "error_file_id": batch.outputs[1],
        "errors": (status == "failed").then(|| json!({"object": "list", "data": batch.errors})),
        "request_counts": {
            "total": if batch.polls == 0 { 0 } else { batch.requests.len() },
            "completed": batch.count(is_success),
            "failed": batch.count(|fate| !is_success(fate)),
        },
    })
}

pub(super) fn completion(text: &str) -> Value {
    let message = json!({"role": "assistant", "content": text});
    json!({
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 20},
    })
}

pub(super) fn response(text: &str) -> Value {
    let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
    let message = json!({
        "id": "msg_1", "type": "message", "role": "assistant", "status": "completed", "content": content,
    });
    json!({
        "id": "resp_1",
        "status": "completed",
        "output": [message],
        "usage": {"input_tokens": 100, "output_tokens": 20},
    })
}
