//! Converts a request's turns to messages that every provider accepts: none is blank, the roles
//! alternate, and each tool call has its result.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::answer::{Echo, ToolCall, WireAnswer};
use super::json::parse;
use crate::message::{Part, Reply, Turn, Usage};
use crate::prompt::dialect;
use crate::prompt::tool::NOT_ACCEPTED;

pub(in crate::provider) struct Conversation<'a> {
    pub(super) system: Cow<'a, str>,
    pub(super) messages: Vec<WireMessage<'a>>,
    /// The usage of the last call that this conversation continues unchanged.
    pub earlier_usage: Option<Usage>,
    context: DefaultHasher,
}

pub(super) enum WireMessage<'a> {
    User {
        results: Vec<(ToolCall, &'a str)>,
        parts: Vec<Cow<'a, Part>>,
    },
    /// A reply that was only text, or whose original content cannot be used here.
    Plain(Cow<'a, str>),
    Echo(&'a RawValue),
}

/// What `Reply::opaque` holds.
#[derive(Serialize, Deserialize)]
struct OpaqueTurn<'a> {
    /// A digest of the model's name and the conversation so far. A provider signs thinking together
    /// with both, and refuses the content if either has changed.
    context: u64,
    /// Absent if the turn was only the reply's text.
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    was_wrapped: bool,
    calls: Vec<ToolCall>,
    #[serde(default)]
    thinking_bytes: usize,
}

impl<'a> Conversation<'a> {
    /// `recipient` identifies the model and the protocol.
    pub fn new(recipient: impl Hash, system: Cow<'a, str>, turns: &'a [Turn]) -> Self {
        let mut context = DefaultHasher::new();
        (recipient, &system).hash(&mut context);
        let mut conversation = Self {
            system,
            messages: Vec::new(),
            earlier_usage: None,
            context,
        };
        let mut unanswered = Vec::new();
        for turn in turns {
            let calls = std::mem::take(&mut unanswered);
            match turn {
                Turn::User(parts) => {
                    conversation.add_user(calls, NOT_ACCEPTED, parts.iter().map(Cow::Borrowed));
                }
                Turn::Feedback(text) if calls.is_empty() => {
                    conversation.add_user(calls, text, [Cow::Owned(text.as_str().into())]);
                }
                Turn::Feedback(text) => conversation.add_user(calls, text, []),
                Turn::Assistant(reply) => {
                    conversation.add_user(calls, NOT_ACCEPTED, []);
                    unanswered = conversation.add_reply(reply);
                }
            }
            turn.hash(&mut conversation.context);
        }
        conversation
    }

    /// What `Reply::opaque` must hold for a later request to send `answer` back.
    pub fn opaque(&self, answer: &WireAnswer, was_wrapped: bool) -> Option<String> {
        let original = answer.can_be_echoed().then(|| OpaqueTurn {
            context: self.context.finish(),
            content: match &answer.echo {
                Echo::Content(content) => Some(content),
                Echo::Text | Echo::Impossible => None,
            },
            was_wrapped,
            calls: answer.calls.clone(),
            thinking_bytes: answer.thinking_bytes,
        })?;
        serde_json::to_string(&original).ok()
    }

    fn add_user(
        &mut self,
        calls: Vec<ToolCall>,
        result: &'a str,
        new_parts: impl IntoIterator<Item = Cow<'a, Part>>,
    ) {
        let is_blank = |text: &str| text.trim().is_empty();
        let result = if is_blank(result) {
            NOT_ACCEPTED
        } else {
            result
        };
        let results: Vec<_> = calls.into_iter().map(|call| (call, result)).collect();
        let new_parts = new_parts.into_iter();
        let new_parts = new_parts.filter(|part| !part.as_text().is_some_and(is_blank));
        // The reply between two of the user's turns was blank, so they become one message.
        if let Some(WireMessage::User { parts, .. }) = self.messages.last_mut() {
            return parts.extend(new_parts);
        }
        let parts: Vec<_> = new_parts.collect();
        if !results.is_empty() || !parts.is_empty() {
            self.messages.push(WireMessage::User { results, parts });
        }
    }

    /// Returns the tool calls that the next message must answer.
    fn add_reply(&mut self, reply: &'a Reply) -> Vec<ToolCall> {
        let text = WireMessage::Plain(Cow::Borrowed(&reply.text));
        let original = reply.opaque.as_deref().and_then(parse::<OpaqueTurn<'_>>);
        let Some(original) = original.filter(|kept| kept.context == self.context.finish()) else {
            if !reply.text.trim().is_empty() {
                self.messages.push(text);
            }
            return Vec::new();
        };
        // With a format, Ollama counts the thinking as input. A token has at least one byte.
        let thinking_tokens = original.thinking_bytes as u64;
        self.earlier_usage = Some(Usage {
            input_tokens: reply.usage.input_tokens.saturating_sub(thinking_tokens),
            ..reply.usage
        });
        self.messages.push(match original.content {
            Some(content) => WireMessage::Echo(content),
            None if original.was_wrapped => WireMessage::Plain(dialect::rewrap(&reply.text).into()),
            None => text,
        });
        original.calls
    }
}

/// The parts as one string, if all are text. That is the form that every server takes.
pub(super) fn only_text<'a>(parts: &'a [Cow<'_, Part>]) -> Option<Cow<'a, str>> {
    let is_all_text = parts.iter().all(|part| part.as_text().is_some());
    is_all_text.then(|| text_of(parts))
}

/// The text parts as one string.
pub(super) fn text_of<'a>(parts: &'a [Cow<'_, Part>]) -> Cow<'a, str> {
    let texts = parts.iter().filter_map(|part| part.as_text());
    let joined = texts
        .map(Cow::Borrowed)
        .reduce(|all, next| all + "\n\n" + next);
    joined.unwrap_or_default()
}
