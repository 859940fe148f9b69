//! What a response says, in the same terms for every protocol.

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::json::{non_blank, parse};
use crate::message::{Stop, Token};
use crate::provider::{Fault, ModelError};

#[derive(Default)]
pub(in crate::provider) struct WireAnswer {
    /// The text outside tool calls.
    pub prose: String,
    pub calls: Vec<ToolCall>,
    /// The arguments of each call, as JSON text.
    pub arguments: Vec<String>,
    pub echo: Echo,
    /// The length of the thinking, in the protocols that Ollama speaks.
    pub thinking_bytes: usize,
    pub stop: Stop,
    pub tokens: Vec<Token>,
    pub id: Option<String>,
    /// The model that answered, by the server's name for it.
    pub model: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::provider) struct ToolCall {
    pub(super) id: Option<String>,
    pub(super) name: String,
}

/// What the next request sends back as the assistant's turn.
#[derive(Default)]
pub(in crate::provider) enum Echo {
    /// The turn is its text, which need not be kept twice.
    #[default]
    Text,
    Content(Box<RawValue>),
    /// The server would refuse the turn as it came.
    Impossible,
}

impl WireAnswer {
    pub(super) fn add_call(&mut self, id: Option<String>, name: String, arguments: String) {
        let id = non_blank(id);
        self.calls.push(ToolCall { id, name });
        self.arguments.push(arguments);
    }

    /// Servers refuse to be sent a blank or unfinished turn, or a call with broken arguments.
    pub(super) fn can_be_echoed(&self) -> bool {
        let is_object = |text: &String| {
            parse::<&RawValue>(text).is_some_and(|json| json.get().starts_with('{'))
        };
        self.stop == Stop::Finished
            && !matches!(self.echo, Echo::Impossible)
            && self.arguments.iter().all(is_object)
            && !(self.calls.is_empty() && self.prose.trim().is_empty())
    }
}

impl Echo {
    pub(super) fn of(content: &impl Serialize) -> Self {
        to_raw_value(content).map_or(Self::Impossible, Self::Content)
    }
}

/// A call's arguments, which are a JSON value or a string that is meant to hold one.
pub(super) fn arguments(json: Option<&RawValue>) -> String {
    let json = json.map_or("", RawValue::get);
    parse(json).unwrap_or_else(|| json.to_owned())
}

/// Transient, because gateways send such things now and then.
pub(in crate::provider) fn unreadable(what: impl Display) -> ModelError {
    ModelError::new(Fault::InvalidResponse, what).with_passing(true)
}

pub(super) fn discarded(reason: &str) -> ModelError {
    let message = format!("the provider discarded the answer: {reason}");
    ModelError::new(Fault::Interrupted, message)
}

/// A refusal for those of `reasons` that are given.
pub(super) fn refused<const N: usize>(reasons: [&str; N]) -> Stop {
    let reasons = reasons.into_iter().filter(|text| !text.trim().is_empty());
    Stop::Refused(reasons.collect::<Vec<_>>().join(": "))
}
