//! The wire protocols: a request body out, an answer back. Nothing here does I/O.

mod anthropic;
mod conversation;
mod failure;
mod gemini;
mod openai;

pub(super) use anthropic::Anthropic;
pub(super) use conversation::Conversation;
use conversation::{Message, ToolCall};
pub(super) use failure::failure_in;
pub(super) use gemini::Gemini;
pub(super) use openai::OpenAi;

use super::{Fault, ModelError};
use crate::json::Ordered;
use crate::message::{Stop, Usage};

const TOOL_NAME: &str = "record";
const TOOL_DESCRIPTION: &str = "Takes the extracted record.";

/// Added to the system prompt in tool mode, because some models cannot be forced to call a tool.
pub(super) const TOOL_ORDER: &str = "Give a whole record as the arguments of the `record` tool.";

pub(super) type OnText<'a> = dyn FnMut(&str) + Send + 'a;

pub(super) trait Protocol: Sync {
    /// The path segments to add to the base URL, and the query.
    fn endpoint(&self, call: &Call<'_>) -> (Vec<String>, Option<&'static str>);

    fn body(&self, call: &Call<'_>) -> Ordered;

    fn answer(&self, response: &Ordered) -> Result<Answer, ModelError>;

    /// Separate from the answer, because a response that has none may still be billed.
    fn usage(&self, response: &Ordered) -> Usage;

    fn assembler(&self) -> Box<dyn Assembler>;
}

/// Builds from the events of a stream the response that a plain call would have got.
pub(super) trait Assembler: Send {
    fn take(&mut self, event: &Ordered, on_text: &mut OnText<'_>);

    /// Whether the model has said why it stopped. Until then, an end is an interruption.
    fn is_complete(&self) -> bool;

    fn response(self: Box<Self>) -> Ordered;
}

/// All that goes into a request body.
pub(super) struct Call<'a> {
    pub model: &'a str,
    pub conversation: &'a Conversation<'a>,
    pub hold: Hold<'a>,
    pub max_tokens: u32,
    /// OpenAI has renamed `max_tokens`, and most compatible servers have not.
    pub has_renamed_cap: bool,
    pub is_streamed: bool,
    pub caches_prompt: bool,
}

/// How a call holds the model to a schema.
#[derive(Clone, Copy)]
pub(super) enum Hold<'a> {
    Prompt,
    Native(&'a Ordered),
    /// The tool stays declared when it may not be called, or earlier calls to it would be refused.
    Tool {
        schema: &'a Ordered,
        may_call: bool,
    },
}

pub(super) struct Answer {
    /// The text outside tool calls.
    pub prose: String,
    pub calls: Vec<ToolCall>,
    /// The arguments of each call, as JSON text.
    pub arguments: Vec<String>,
    /// What the next request repeats as this turn.
    pub content: Ordered,
    pub stop: Stop,
    pub id: Option<String>,
}

impl Answer {
    pub fn new(content: Ordered, stop: Stop, id: &Ordered) -> Self {
        Self {
            prose: String::new(),
            calls: Vec::new(),
            arguments: Vec::new(),
            content,
            stop,
            id: id.filled_text().map(str::to_owned),
        }
    }

    /// `arguments` is a JSON value, or a string that is meant to hold one.
    fn add_call(&mut self, id: &Ordered, name: &Ordered, arguments: &Ordered) {
        self.calls.push(ToolCall {
            id: id.filled_text().map(str::to_owned),
            name: name.text().to_owned(),
        });
        self.arguments.push(match arguments {
            Ordered::Null => String::new(),
            Ordered::Text(text) => text.clone(),
            value => value.to_string(),
        });
    }

    /// Servers refuse to be sent a blank or unfinished turn, or a call with broken arguments.
    pub fn can_be_echoed(&self) -> bool {
        let is_object = |text: &String| matches!(Ordered::parse(text), Some(Ordered::Object(_)));
        self.stop == Stop::Finished
            && !self.content.is_null()
            && self.arguments.iter().all(is_object)
            && !(self.calls.is_empty() && self.prose.trim().is_empty())
    }
}

/// Passing, because gateways send such things now and then.
pub(super) fn unreadable(what: impl std::fmt::Display) -> ModelError {
    ModelError::new(Fault::InvalidResponse, what).with_passing(true)
}

fn discarded(reason: &str) -> ModelError {
    let message = format!("the provider discarded the answer: {reason}");
    ModelError::new(Fault::Interrupted, message)
}

/// A refusal for those of `reasons` that are given.
fn refused<const N: usize>(reasons: [&Ordered; N]) -> Stop {
    let reasons = reasons.into_iter().filter_map(Ordered::filled_text);
    Stop::Refused(reasons.collect::<Vec<_>>().join(": "))
}

fn base64(data: &[u8]) -> String {
    use base64::prelude::{BASE64_STANDARD, Engine};
    BASE64_STANDARD.encode(data)
}
