use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::approved::ShownExample;
use crate::message::{Document, Reply, Turn};
use crate::schema::Schema;

/// One call to a model: the whole conversation so far, and what it should answer with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// The system prompt, which describes the schema. It is the same on every attempt.
    pub system: String,
    /// The conversation. It starts and ends with a turn of the user's.
    pub turns: Vec<Turn>,
    /// The document as it was given, for routing and bookkeeping. `turns` already holds its content.
    pub document: Document,
    /// The schema of the record.
    pub schema: Arc<Schema>,
    /// Whether the answer is the record, a patch to it, or that to a question.
    pub expects: Expects,
    /// The most tokens that the model may write, thinking included.
    pub max_tokens: u32,
    /// Which attempt this is, counted from 1. A question is none, and has 1.
    pub attempt: u32,
    /// Whether the attempts are spent after this one.
    pub is_last: bool,
    /// Whether the reply should have its [`tokens`](crate::Reply::tokens). A model may give none.
    pub log_probabilities: bool,
    /// Which of the answers that are asked for agreement this is, from 1. Otherwise 0.
    pub(crate) sample: u32,
    /// The approved example that the first turn shows.
    pub(crate) example: Option<Arc<ShownExample>>,
}

impl Request {
    /// The reply as it may be kept: with nothing in it that only an approved example has.
    /// Whatever stores a reply calls this first, and to call it twice changes nothing.
    pub(crate) fn screened(&self, reply: Reply) -> Reply {
        match &self.example {
            Some(example) => example.screen(reply),
            None => reply,
        }
    }
}

/// What a [`Request`] asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Expects {
    /// A whole record, so the model may be held to the schema.
    #[default]
    Record,
    /// New values for the paths that failed, so the model must not be held to the schema.
    Patch,
    /// The values at the paths that a repair put in dispute, in a conversation of its own. The model
    /// need not be held to the schema, but a whole record is an answer too.
    SecondReading,
    /// Whether each of some lines of the document holds an item of a list, in a conversation of its
    /// own. The turn lists each as `L17: text`, and the answer is `{"L17": true}`. The model must not
    /// be held to the schema.
    Lines,
}
