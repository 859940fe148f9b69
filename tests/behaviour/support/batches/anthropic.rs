use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Account, FakeBatch, Fate, Refusal, error, parse, require};
use crate::server::{Received, Response};

const MAX_REQUESTS: usize = 100_000;
const MAX_BYTES: usize = 256_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Creation<'a> {
    #[serde(borrow)]
    requests: Vec<Entry<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry<'a> {
    custom_id: String,
    #[serde(borrow)]
    params: &'a RawValue,
}

impl Account {
    pub(super) fn anthropic(
        &mut self,
        request: &Received,
        path: &[&str],
        query: &str,
    ) -> Result<Response, Refusal> {
        require(request.header("anthropic-version").is_some(), "no version")?;
        let at = match (&*request.method, path) {
            ("POST", []) => self.create_messages(request)?,
            ("GET", []) => {
                let (page, has_more) = self.page(query, "after_id")?;
                let data = page.into_iter().map(|at| {
                    self.advance(at);
                    describe(&self.batches[at])
                });
                let page = json!({"data": data.collect::<Value>(), "has_more": has_more});
                return Ok(Response::json(200, page));
            }
            ("GET", [id]) => self.find(id).inspect(|at| _ = self.advance(*at))?,
            ("POST", [id, "cancel"]) => {
                let at = self.find(id)?;
                self.cancel(at).map(|()| at)?
            }
            ("GET", [id, "results"]) => {
                let batch = &self.batches[self.find(id)?];
                require(batch.has_ended, "the batch has not ended")?;
                return Ok(Response::new(200, "application/binary", batch.lines(line)));
            }
            ("DELETE", [id]) => {
                let at = self.find(id)?;
                require(self.batches[at].has_ended, "the batch has not ended")?;
                self.batches[at].is_deleted = true;
                let deleted = json!({"id": id, "type": "message_batch_deleted"});
                return Ok(Response::json(200, deleted));
            }
            _ => return Err((404, "no such path".to_owned())),
        };
        Ok(Response::json(200, describe(&self.batches[at])))
    }

    fn create_messages(&mut self, request: &Received) -> Result<usize, Refusal> {
        if request.body.len() > MAX_BYTES {
            return Err((413, "the batch is too large".to_owned()));
        }
        let is_json = request.header("content-type") == Some("application/json");
        require(is_json, "not JSON")?;
        let Creation { requests } = parse(&request.body)?;
        require(requests.len() <= MAX_REQUESTS, "too many requests")?;
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        for Entry { custom_id: id, .. } in &requests {
            let is_id = (1..=64).contains(&id.len()) && id.chars().all(is_allowed);
            require(is_id, "bad custom_id")?;
        }
        self.add_batch(requests.into_iter().map(|it| (it.custom_id, it.params)))
    }
}

fn describe(batch: &FakeBatch) -> Value {
    let (status, processing) = match (batch.has_ended, batch.is_cancelled) {
        (true, _) => ("ended", 0),
        (false, true) => ("canceling", batch.requests.len()),
        (false, false) => ("in_progress", batch.requests.len()),
    };
    json!({
        "id": batch.id,
        "type": "message_batch",
        "processing_status": status,
        "request_counts": {
            "processing": processing,
            "succeeded": batch.count(|fate| matches!(fate, Fate::Say(_) | Fate::Vanish)),
            "errored": batch.count(|fate| matches!(fate, Fate::Fail(..) | Fate::SpoilFile)),
            "canceled": batch.count(|fate| matches!(fate, Fate::Cancel)),
            "expired": batch.count(|fate| matches!(fate, Fate::Expire)),
        },
    })
}

fn line(id: &str, fate: &Fate) -> Option<Value> {
    let result = match fate {
        Fate::Say(text) => json!({"type": "succeeded", "message": message(text)}),
        Fate::Fail(status, why) => json!({"type": "errored", "error": error(*status, why)}),
        Fate::SpoilFile => json!({"type": "errored", "error": error(400, "a bad request")}),
        Fate::Expire => json!({"type": "expired"}),
        Fate::Cancel => json!({"type": "canceled"}),
        Fate::Vanish => return None,
    };
    Some(json!({"custom_id": id, "result": result}))
}

pub(super) fn message(text: &str) -> Value {
    let thinking = json!({"type": "thinking", "thinking": "", "signature": "signed"});
    json!({
        "id": "msg_1",
        "content": [thinking, {"type": "text", "text": text}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 100, "output_tokens": 20},
    })
}
