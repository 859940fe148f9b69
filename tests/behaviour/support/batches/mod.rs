//! The batch APIs of Anthropic and OpenAI, with the limits that they document. Results always come
//! out of order.

mod anthropic;
mod openai;

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::server::{Received, Response, Server};

pub const KEY: &str = "sk-batch-0123456789";

/// Both APIs, for one account. Clones share it.
#[derive(Clone)]
pub struct BatchService(Arc<Mutex<Account>>);

/// What becomes of one request.
#[derive(Clone, Debug)]
pub enum Fate {
    /// A reply of 100 tokens in and 20 out.
    Say(String),
    /// With a status and a message.
    Fail(u16, String),
    Expire,
    Cancel,
    /// The results have no line for it.
    Vanish,
    /// OpenAI refuses the whole file because of its line.
    SpoilFile,
}

/// What befalls one call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mishap {
    /// It is not acted on, and has this status.
    Refused(u16),
    /// The connection breaks before it is acted on.
    Dropped,
    /// It is acted on, and the connection breaks.
    Unanswered,
    /// It is not acted on, and the client is left waiting.
    HangsBefore,
    /// It is acted on, and the client is left waiting.
    HangsAfter,
    /// The connection breaks at the end of the answer.
    CutShort,
}

type FakeModel = dyn FnMut(&Value) -> Fate + Send;
type Mishaps = dyn FnMut(&Received) -> Option<Mishap> + Send;
type Refusal = (u16, String);

pub struct Account {
    model: Box<FakeModel>,
    mishaps: Box<Mishaps>,
    /// All that were ever created, the oldest first.
    pub batches: Vec<FakeBatch>,
    /// The name and content of each file that has not been deleted, by its id.
    pub files: BTreeMap<String, (String, String)>,
    files_made: usize,
    /// While it is set, only a batch that is cancelled ends.
    pub is_held: bool,
    /// How many requests OpenAI lets the account have under way.
    pub room: usize,
    pub live_calls: usize,
    /// How many replies were written, and so billed.
    pub billed: usize,
    pub has_hung: bool,
}

pub struct FakeBatch {
    pub id: String,
    /// Each request's id and fate.
    pub requests: Vec<(String, Fate)>,
    pub is_deleted: bool,
    pub is_cancelled: bool,
    has_ended: bool,
    polls: usize,
    /// OpenAI's endpoint, input file, output and error files, and why it refused the batch.
    endpoint: String,
    input_file: Option<String>,
    outputs: [Option<String>; 2],
    errors: Vec<Value>,
}

#[expect(clippy::missing_panics_doc, reason = "a test cannot go on without it")]
impl BatchService {
    /// `model` gets the body of each request.
    pub fn new(model: impl FnMut(&Value) -> Fate + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(Account {
            model: Box::new(model),
            mishaps: Box::new(|_| None),
            batches: Vec::new(),
            files: BTreeMap::new(),
            files_made: 0,
            is_held: false,
            room: usize::MAX,
            live_calls: 0,
            billed: 0,
            has_hung: false,
        })))
    }

    pub fn serve(&self) -> Server {
        let service = self.clone();
        Server::start(move |request| service.handle(request))
    }

    pub fn account(&self) -> MutexGuard<'_, Account> {
        self.0.lock().unwrap()
    }

    /// How many requests each batch had.
    pub fn sizes(&self) -> Vec<usize> {
        let account = self.account();
        account.batches.iter().map(|it| it.requests.len()).collect()
    }

    /// Whether no file, and none of Anthropic's batches, is left.
    pub fn is_tidy(&self) -> bool {
        let account = self.account();
        let is_gone = |batch: &FakeBatch| batch.is_deleted || batch.input_file.is_some();
        account.files.is_empty() && account.batches.iter().all(is_gone)
    }

    pub fn set_mishaps(&self, mishaps: impl FnMut(&Received) -> Option<Mishap> + Send + 'static) {
        self.account().mishaps = Box::new(mishaps);
    }

    /// Adds a batch that another program has made at Anthropic.
    pub fn add_strangers_batch(&self, requests: usize) {
        self.account().add_strangers_batch(requests);
    }

    pub fn handle(&self, request: &Received) -> Response {
        let mut account = self.account();
        let mishap = (account.mishaps)(request);
        account.has_hung |= matches!(mishap, Some(Mishap::HangsBefore | Mishap::HangsAfter));
        let hang = || Response::reset().after(Duration::from_hours(1));
        match mishap {
            Some(Mishap::Refused(status)) => return refuse((status, "as scripted".to_owned())),
            Some(Mishap::Dropped) => return Response::reset(),
            Some(Mishap::HangsBefore) => return hang(),
            _ => {}
        }
        let response = account.route(request).unwrap_or_else(refuse);
        match mishap {
            Some(Mishap::Unanswered) => Response::reset(),
            Some(Mishap::HangsAfter) => hang(),
            Some(Mishap::CutShort) => response.cut_short(),
            _ => response,
        }
    }
}

impl Account {
    fn route(&mut self, request: &Received) -> Result<Response, Refusal> {
        let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
        let path: Vec<_> = path.split('/').skip(2).collect();
        let key = match path[0] {
            "messages" => request.header("x-api-key"),
            _ => (request.header("authorization")).and_then(|it| it.strip_prefix("Bearer ")),
        };
        if key != Some(KEY) && path[0] != "models" {
            return Err((401, format!("invalid key {}", key.unwrap_or_default())));
        }
        match (&*request.method, &*path) {
            ("POST", ["messages"]) => self.live(request, anthropic::message),
            ("POST", ["chat", "completions"]) => self.live(request, openai::completion),
            ("POST", ["responses"]) => self.live(request, openai::response),
            (_, ["messages", "batches", rest @ ..]) => self.anthropic(request, rest, query),
            _ => self.openai(request, &path, query),
        }
    }

    fn live(&mut self, request: &Received, reply: fn(&str) -> Value) -> Result<Response, Refusal> {
        self.live_calls += 1;
        match (self.model)(&request.json()) {
            Fate::Say(text) => {
                self.billed += 1;
                Ok(Response::json(200, format!("{:#}", reply(&text))))
            }
            Fate::Fail(status, message) => Err((status, message)),
            other => Err((500, format!("{other:?}"))),
        }
    }

    fn add_batch<'a>(
        &mut self,
        requests: impl IntoIterator<Item = (String, &'a RawValue)>,
    ) -> Result<usize, Refusal> {
        let (mut ids, mut fates) = (HashSet::new(), Vec::new());
        for (id, body) in requests {
            let body: Value = parse(body.get())?;
            require(ids.insert(id.clone()), "custom_id must be unique")?;
            require(body["stream"] != true, "a batch cannot be streamed")?;
            fates.push((id, (self.model)(&body)));
        }
        require(!fates.is_empty(), "a batch needs a request")?;
        Ok(self.push_batch(fates))
    }

    fn push_batch(&mut self, requests: Vec<(String, Fate)>) -> usize {
        self.batches.push(FakeBatch {
            id: format!("batch_{}", self.batches.len()),
            requests,
            is_deleted: false,
            is_cancelled: false,
            has_ended: false,
            polls: 0,
            endpoint: String::new(),
            input_file: None,
            outputs: [None, None],
            errors: Vec::new(),
        });
        self.batches.len() - 1
    }

    fn add_strangers_batch(&mut self, requests: usize) {
        let request = |number| (format!("theirs-{number}"), Fate::Expire);
        self.push_batch((0..requests).map(request).collect());
    }

    fn find(&self, id: &str) -> Result<usize, Refusal> {
        let mut batches = self.batches.iter();
        let found = batches.position(|batch| batch.id == id && !batch.is_deleted);
        found.ok_or_else(|| (404, format!("no batch {id}")))
    }

    /// A batch ends the second time that it is looked at. Returns whether it has just done so.
    fn advance(&mut self, at: usize) -> bool {
        let batch = &mut self.batches[at];
        batch.polls += 1;
        if batch.has_ended || batch.polls < 2 || (self.is_held && !batch.is_cancelled) {
            return false;
        }
        batch.has_ended = true;
        if batch.errors.is_empty() {
            self.billed += batch.count(|fate| matches!(fate, Fate::Say(_)));
        }
        true
    }

    /// The first half of the requests has been run by then.
    fn cancel(&mut self, at: usize) -> Result<(), Refusal> {
        let batch = &mut self.batches[at];
        require(!batch.has_ended, "the batch has ended")?;
        batch.is_cancelled = true;
        let half = batch.requests.len() / 2;
        for (_, fate) in &mut batch.requests[half..] {
            *fate = Fate::Cancel;
        }
        Ok(())
    }

    /// The positions on one page, the newest first, and whether there are more. A page is as short as
    /// it may be, so that clients have to turn it.
    fn page(&self, query: &str, cursor: &str) -> Result<(Vec<usize>, bool), Refusal> {
        let mut pairs = query.split('&').filter_map(|pair| pair.split_once('='));
        let after = pairs.find(|(name, _)| *name == cursor);
        let end = after.map_or(Ok(self.batches.len()), |(_, id)| self.find(id))?;
        let mut listed = (0..end).rev().filter(|at| !self.batches[*at].is_deleted);
        let page = listed.by_ref().take(2).collect();
        Ok((page, listed.next().is_some()))
    }
}

impl FakeBatch {
    fn count(&self, is_counted: impl Fn(&Fate) -> bool) -> usize {
        let fates = self.requests.iter().map(|(_, fate)| fate);
        fates
            .filter(|fate| self.has_ended && is_counted(fate))
            .count()
    }

    /// The lines that `line` gives, the last request's first.
    fn lines(&self, line: impl Fn(&str, &Fate) -> Option<Value>) -> String {
        let lines = self.requests.iter().rev();
        let lines = lines.filter_map(|(id, fate)| line(id, fate));
        lines.map(|line| line.to_string() + "\n").collect()
    }
}

impl Fate {
    pub fn say(text: impl std::fmt::Display) -> Self {
        Self::Say(text.to_string())
    }
}

/// The text of each of the user's turns in a request's body, in any of the protocols.
pub fn turns(body: &Value) -> Vec<String> {
    let messages = body.get("messages").unwrap_or(&body["input"]);
    let messages = messages.as_array().into_iter().flatten();
    let text = |message: &Value| match &message["content"] {
        Value::Array(parts) => parts.iter().filter_map(|it| it["text"].as_str()).collect(),
        text => text.as_str().unwrap_or_default().to_owned(),
    };
    messages
        .filter(|it| it["role"] == "user")
        .map(text)
        .collect()
}

fn error(status: u16, message: &str) -> Value {
    let kind = match status {
        400 => "invalid_request_error",
        401 => "authentication_error",
        404 => "not_found_error",
        413 => "request_too_large",
        429 => "rate_limit_error",
        529 => "overloaded_error",
        _ => "api_error",
    };
    json!({"type": "error", "error": {"type": kind, "message": message}})
}

fn refuse((status, message): Refusal) -> Response {
    Response::json(status, error(status, &message))
}

fn require(holds: bool, reason: &str) -> Result<(), Refusal> {
    holds.then_some(()).ok_or_else(|| (400, reason.to_owned()))
}

fn parse<'a, T: serde::Deserialize<'a>>(json: &'a str) -> Result<T, Refusal> {
    serde_json::from_str(json).map_err(|error| (400, error.to_string()))
}
