//! Servers that check a request as the provider's documentation says it does, and answer in the
//! mode and the framing that it asks for.

mod anthropic;
pub mod bedrock;
mod gemini;
mod ollama;
mod openai;
mod responses;
pub mod schema;
mod vertex;

use repair_tests::server::{Received, Response, Server};
use serde_json::{Value, json};

use crate::providers::common::{GOOD, KEY};

pub const PROVIDERS: [&str; 10] = [
    "anthropic",
    "openai",
    "gemini",
    "ollama",
    "openrouter",
    "openai-responses",
    "azure",
    "bedrock",
    "vertex-claude",
    "vertex-gemini",
];

/// The provider whose protocol and dialect are spoken.
pub fn protocol_of(provider: &str) -> &str {
    match provider {
        "vertex-claude" => "anthropic",
        "vertex-gemini" => "gemini",
        _ => provider,
    }
}

type Verdict = Result<(), String>;

/// What the model answers.
#[derive(Clone, Copy)]
pub enum Say {
    /// As a tool call if the request allows one, and otherwise as text.
    Value(&'static str),
    /// As two tool calls.
    Both(&'static str, &'static str),
    /// As text, whatever the request asks for.
    Text(&'static str),
    /// No content at all.
    Nothing,
    /// Stopped by the token cap.
    Cut(&'static str),
    Refusal,
}

impl From<&'static str> for Say {
    fn from(value: &'static str) -> Self {
        Self::Value(value)
    }
}

impl Say {
    /// The text and the arguments of the tool calls.
    fn content(self, may_call: bool) -> (Option<&'static str>, Vec<&'static str>) {
        match self {
            Self::Value(value) if may_call => (None, vec![value]),
            Self::Both(first, second) => (None, vec![first, second]),
            Self::Value(text) | Self::Text(text) | Self::Cut(text) => (Some(text), vec![]),
            Self::Nothing | Self::Refusal => (None, vec![]),
        }
    }
}

/// Every answer uses 100 tokens in, 30 of them cached, and 20 out, 5 of them reasoning. The last
/// one is repeated.
pub fn start(provider: &'static str, answers: impl IntoIterator<Item = impl Into<Say>>) -> Server {
    let answers: Vec<Say> = answers.into_iter().map(Into::into).collect();
    Server::start(move |request| {
        answer(
            provider,
            request,
            answers[request.index.min(answers.len() - 1)],
        )
    })
}

/// Gives `refusal` to a request that has these words, and the right record to any other.
pub fn refusing(provider: &'static str, words: &'static str, refusal: Response) -> Server {
    Server::start(move |request| {
        if request.body.contains(words) {
            return refusal.clone();
        }
        answer(provider, request, Say::Value(GOOD))
    })
}

pub fn answer(provider: &str, request: &Received, say: Say) -> Response {
    let response = match provider {
        "ollama" => ollama::answer(request, say),
        "openai-responses" => responses::answer(request, say),
        "anthropic" => anthropic::answer(request, say),
        "gemini" => gemini::answer(request, say),
        "bedrock" => bedrock::answer(request, say),
        "vertex-claude" => vertex::claude(request, say),
        "vertex-gemini" => vertex::gemini(request, say),
        _ => openai::answer(provider, request, say),
    };
    response.unwrap_or_else(|reason| {
        // A 422 with this code is lasting, and no reason to fall back to the prompt.
        let error = json!({"code": "FAILED_PRECONDITION", "message": reason});
        Response::json(422, json!({"error": error}))
    })
}

fn require(holds: bool, reason: &str) -> Verdict {
    holds.then_some(()).ok_or_else(|| reason.to_owned())
}

fn has_bearer(request: &Received) -> Verdict {
    let bearer = format!("Bearer {KEY}");
    require(request.header("authorization") == Some(&bearer), "no token")
}

fn only_keys(object: &Value, known: &str) -> Verdict {
    let mut keys = object.as_object().ok_or("not an object")?.keys();
    match keys.find(|key| !known.split(' ').any(|name| name == *key)) {
        Some(key) => Err(format!("unknown key {key} in {object}")),
        None => Ok(()),
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn is_filled(text: &Value) -> bool {
    text.as_str().is_some_and(|text| !text.trim().is_empty())
}

fn is_name(name: &Value) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let name = name.as_str().unwrap_or_default();
    (1..=64).contains(&name.len()) && name.chars().all(is_allowed)
}

pub fn pieces(text: &str) -> Vec<String> {
    let chars: Vec<_> = text.chars().collect();
    chars.chunks(5).map(String::from_iter).collect()
}

/// A token for each piece of the text, in the shape of chat completions.
fn scored(text: &str) -> Value {
    let top = json!([{"token": "?", "logprob": -2, "bytes": null}]);
    let token = |piece: String| json!({"token": piece, "logprob": -0.25, "bytes": piece.as_bytes(), "top_logprobs": top});
    pieces(text).into_iter().map(token).collect()
}

/// Puts each `arguments` in place of its `"ARGUMENTS"`, digit for digit.
fn with_arguments(json: &Value, arguments: &[&str]) -> String {
    let fill = |json: String, text: &&str| json.replacen("\"ARGUMENTS\"", text, 1);
    arguments.iter().fold(json.to_string(), fill)
}
