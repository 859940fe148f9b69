use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{BoxFuture, Fault, Model, ModelError};
use crate::json::Ordered;
use crate::message::Reply;
use crate::prompt::asked_lines;
use crate::repair::{Expects, Request};

const NAME: &str = "test/scripted";

/// A model for tests, which gives prepared answers in order and keeps the requests.
///
/// Clones share the script, so keep one to look at the requests. A call past the end of the script
/// is a lasting error.
///
/// ```
/// use repair_core::provider::{Fault, ModelError, Scripted};
///
/// let model = Scripted::new([r#"{"port":0}"#])
///     .then_fail(ModelError::new(Fault::RateLimited, "slow down"))
///     .then_reply(r#"{"port":8080}"#);
/// assert!(model.requests().is_empty());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Scripted(Arc<Mutex<Script>>);

#[derive(Debug, Default)]
struct Script {
    answers: VecDeque<Result<Reply, ModelError>>,
    item_lines: Option<HashSet<usize>>,
    requests: Vec<Request>,
}

impl Scripted {
    /// A model that gives these replies, which may be strings.
    pub fn new(replies: impl IntoIterator<Item = impl Into<Reply>>) -> Self {
        replies.into_iter().fold(Self::default(), Self::then_reply)
    }

    /// Adds a reply to the script.
    #[must_use]
    pub fn then_reply(self, reply: impl Into<Reply>) -> Self {
        self.script().answers.push_back(Ok(reply.into()));
        self
    }

    /// Adds a failed call to the script.
    #[must_use]
    pub fn then_fail(self, error: ModelError) -> Self {
        self.script().answers.push_back(Err(error));
        self
    }

    /// Answers every question about [lines](Expects::Lines) without using the script: the lines with
    /// these numbers, counted from 1, hold an item, and no others do.
    #[must_use]
    pub fn with_item_lines(self, numbers: impl IntoIterator<Item = usize>) -> Self {
        self.script().item_lines = Some(numbers.into_iter().collect());
        self
    }

    /// The requests so far, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.script().requests.clone()
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer(&self, request: &Request) -> Result<Reply, ModelError> {
        let mut script = self.script();
        script.requests.push(request.clone());
        let is_about_lines = request.expects == Expects::Lines;
        let answer = match &script.item_lines {
            Some(item_lines) if is_about_lines => Some(Ok(answer_about_lines(request, item_lines))),
            _ => script.answers.pop_front(),
        };
        let mut reply = answer.unwrap_or_else(|| {
            let call = script.requests.len();
            let mut message = format!("the script has no answer for call {call}");
            if is_about_lines {
                message += ", which asks about lines; `with_item_lines` answers that";
            }
            Err(ModelError::new(Fault::Configuration, message))
        })?;
        reply.model.get_or_insert_with(|| NAME.to_owned());
        Ok(reply)
    }
}

fn answer_about_lines(request: &Request, item_lines: &HashSet<usize>) -> Reply {
    let question = request
        .turns
        .last()
        .map(|turn| turn.text())
        .unwrap_or_default();
    let verdicts = asked_lines(&question)
        .map(|number| (format!("L{number}"), item_lines.contains(&number).into()));
    Reply::new(Ordered::object(verdicts).to_string())
}

impl Model for Scripted {
    fn name(&self) -> &str {
        NAME
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move { self.answer(request) })
    }

    fn stream<'a>(
        &'a self,
        request: &'a Request,
        on_text: &'a mut (dyn FnMut(&str) + Send),
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move { Ok(play(self.answer(request)?, on_text).await) })
    }
}

/// Hands over a finished reply a few characters at a time, as a live model would.
pub(super) async fn play(reply: Reply, on_text: &mut (dyn FnMut(&str) + Send)) -> Reply {
    const PIECE_BYTES: usize = 8;
    let mut rest = reply.text.as_str();
    while !rest.is_empty() {
        let (piece, later) = rest.split_at(rest.ceil_char_boundary(PIECE_BYTES));
        on_text(piece);
        rest = later;
        tokio::task::yield_now().await;
    }
    reply
}
