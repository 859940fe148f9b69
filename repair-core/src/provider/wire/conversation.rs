//! Turns into messages that every provider accepts: none is blank, the roles alternate, and each
//! tool call has its result.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::Answer;
use crate::json::Ordered;
use crate::message::{Part, Reply, Turn, Usage};

/// The result of a tool call that no feedback follows.
const NO_FEEDBACK: &str = "The record was not accepted.";

pub(in crate::provider) struct Conversation<'a> {
    pub(super) system: &'a str,
    pub(super) messages: Vec<Message<'a>>,
    /// The usage of the last call that this conversation continues unchanged.
    pub earlier_usage: Option<Usage>,
    context: DefaultHasher,
}

pub(super) enum Message<'a> {
    User {
        results: Vec<(ToolCall, &'a str)>,
        parts: Vec<Cow<'a, Part>>,
    },
    /// A reply whose original content cannot be used here, as text.
    Plain(&'a str),
    Echo(Ordered),
}

#[derive(Serialize, Deserialize)]
pub(in crate::provider) struct ToolCall {
    pub(super) id: Option<String>,
    pub(super) name: String,
}

/// What `Reply::opaque` holds.
#[derive(Serialize, Deserialize)]
struct Original {
    /// A digest of the model's name and all that it had read. Thinking is signed together with
    /// these, so the content is refused after another model's turn was cut out, or by another model.
    context: u64,
    content: String,
    calls: Vec<ToolCall>,
}

impl<'a> Conversation<'a> {
    pub fn new(model_name: &str, system: &'a str, turns: &'a [Turn]) -> Self {
        let mut conversation = Self {
            system,
            messages: Vec::new(),
            earlier_usage: None,
            context: DefaultHasher::new(),
        };
        (model_name, system).hash(&mut conversation.context);
        let mut unanswered = Vec::new();
        for turn in turns {
            let calls = std::mem::take(&mut unanswered);
            match turn {
                Turn::User(parts) => {
                    conversation.add_user(calls, NO_FEEDBACK, parts.iter().map(Cow::Borrowed));
                }
                Turn::Feedback(text) if calls.is_empty() => {
                    conversation.add_user(calls, text, [Cow::Owned(text.as_str().into())]);
                }
                Turn::Feedback(text) => conversation.add_user(calls, text, []),
                Turn::Assistant(reply) => {
                    conversation.add_user(calls, NO_FEEDBACK, []);
                    unanswered = conversation.add_reply(reply);
                }
            }
            turn.hash(&mut conversation.context);
        }
        conversation
    }

    /// The `opaque` of the reply that gave `answer` to this conversation.
    pub fn keep(&self, answer: Answer) -> Option<String> {
        let original = answer.can_be_echoed().then(|| Original {
            context: self.context.finish(),
            content: answer.content.to_string(),
            calls: answer.calls,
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
            NO_FEEDBACK
        } else {
            result
        };
        let results: Vec<_> = calls.into_iter().map(|call| (call, result)).collect();
        let new_parts = new_parts.into_iter();
        let new_parts = new_parts.filter(|part| !part.as_text().is_some_and(is_blank));
        // The reply between two of the user's turns was blank, so they become one message.
        if let Some(Message::User { parts, .. }) = self.messages.last_mut() {
            return parts.extend(new_parts);
        }
        let parts: Vec<_> = new_parts.collect();
        if !results.is_empty() || !parts.is_empty() {
            self.messages.push(Message::User { results, parts });
        }
    }

    /// Returns the tool calls that the next message must answer.
    fn add_reply(&mut self, reply: &'a Reply) -> Vec<ToolCall> {
        if let Some((content, calls)) = self.original_of(reply) {
            self.earlier_usage = Some(reply.usage);
            self.messages.push(Message::Echo(content));
            return calls;
        }
        if !reply.text.trim().is_empty() {
            self.messages.push(Message::Plain(&reply.text));
        }
        Vec::new()
    }

    fn original_of(&self, reply: &Reply) -> Option<(Ordered, Vec<ToolCall>)> {
        let original: Original = serde_json::from_str(reply.opaque.as_ref()?).ok()?;
        let content = Ordered::parse(&original.content)?;
        (original.context == self.context.finish()).then_some((content, original.calls))
    }
}

/// The parts as one string, if all are text. That is the form that every server takes.
pub(super) fn only_text(parts: &[Cow<'_, Part>]) -> Option<String> {
    let texts: Option<Vec<_>> = parts.iter().map(|part| part.as_text()).collect();
    Some(texts?.join("\n\n"))
}
