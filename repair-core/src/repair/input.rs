//! What the machine asks of whoever runs it, and what it can be given.

use super::Status;
use super::record::Record;
use crate::issue::{Issue, Issues};
use crate::message::{Document, Reply, Usage};

/// What the machine waits for.
pub(crate) enum Need<'a> {
    /// A model's reply to [`Machine::request`](super::Machine::request), as [`Input::Call`].
    Reply,
    /// What the user's validators say of a record that keeps its declared rules, as
    /// [`Input::Validation`].
    Validation(&'a Record),
    /// The loop has ended.
    Nothing,
}

/// What moves the machine on.
pub(crate) enum Input {
    /// How the call to the model went.
    Call(Call),
    /// The issues that the user's validators found.
    Validation(Issues),
    /// A reply that was given earlier, such as a dead letter's. It is judged, and not repaired.
    StoredReply(Reply),
    /// A record that no one reply gave, such as the one merged from a long document's parts. It is
    /// judged, and not repaired.
    Record(String),
    /// More of the document. A new conversation starts, if the token budget allows one.
    Source(Document),
    /// A new conversation starts, with an empty transcript. The guard remembers the earlier records.
    Restart,
    /// The loop ends as a case, with these issues besides the record's own.
    Abort(Abort, Issues),
}

/// One call to a model, with its retries.
pub(crate) struct Call {
    pub result: Result<Reply, NoReply>,
    /// The tokens that were billed for tries that failed.
    pub lost: Usage,
}

/// Why a call gave nothing to judge.
pub(crate) enum NoReply {
    /// The request does not fit the model's context window.
    Overflow(Abort),
    /// The caller cannot use this reply, and asking again would not help.
    Unusable(Box<Reply>, Issue),
    /// The call failed, or was not allowed.
    Failed(Abort),
}

/// Why a conversation is given up from outside the loop.
#[derive(Clone)]
pub(crate) struct Abort {
    pub status: Status,
    pub reason: String,
}

impl Input {
    /// The size of the text that has to be read.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Call(call) => call.result.as_ref().map_or(0, |reply| reply.text.len()),
            Self::StoredReply(reply) => reply.text.len(),
            Self::Record(text) => text.len(),
            Self::Source(more) => more.bytes(),
            Self::Validation(_) | Self::Restart | Self::Abort(..) => 0,
        }
    }
}

impl NoReply {
    pub fn reason(&self) -> &str {
        match self {
            Self::Overflow(abort) | Self::Failed(abort) => &abort.reason,
            Self::Unusable(_, issue) => issue.expected(),
        }
    }
}

impl From<Reply> for Call {
    fn from(reply: Reply) -> Self {
        Self {
            result: Ok(reply),
            lost: Usage::default(),
        }
    }
}

impl Abort {
    pub fn new(status: Status, reason: impl Into<String>) -> Self {
        Self {
            status,
            reason: reason.into(),
        }
    }

    /// For a reply that is [unusable](NoReply::Unusable) because of `issue`.
    pub fn unusable(issue: &Issue) -> Self {
        Self::new(Status::Stalled, issue.expected())
    }
}
