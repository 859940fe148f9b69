//! The request that goes to the model, and how it grows from one attempt to the next.

use std::sync::Arc;

use super::approved::ShownExample;
use super::patch::Patch;
use super::record::Record;
use super::{Attempt, Expects, History, Request, Settings, Transcript};
use crate::issue::Issues;
use crate::message::{Reply, Stop, Turn};
use crate::prompt::{self, Order};
use crate::validate::ReadOptions;

/// The factor by which `max_tokens` grows. With three attempts, doubling would seldom be enough.
const MAX_TOKENS_GROWTH: u32 = 4;

/// One conversation on a document. A transcript has a second one if more source was supplied.
pub(super) struct Conversation {
    pub request: Request,
    /// The patch that `request` asks for, unless it asks for the whole record.
    pub patch: Option<Patch>,
    pub attempts_left: u32,
    /// How many of the transcript's attempts came before this conversation.
    earlier_attempts: usize,
}

impl Conversation {
    /// Starts a conversation on the transcript's document.
    pub fn open(
        transcript: &mut Transcript,
        settings: &Settings,
        options: &ReadOptions,
        example: Option<Arc<ShownExample>>,
    ) -> Self {
        let document = transcript.document().clone();
        let schema = Arc::clone(transcript.shared_schema());
        let mut turn = prompt::opening(&document, &schema, options, None);
        // The example is another document's text, so only the request gets it.
        transcript.add_prompt(turn.clone());
        if let Some(example) = &example {
            turn = prompt::opening(&document, &schema, options, Some(&example.for_prompt()));
        }
        // The first request is always made, however small the budget.
        let max_tokens = settings.token_budget.cap_reply(settings.max_tokens, 0);
        let request = Request {
            system: transcript.system().to_owned(),
            turns: vec![turn],
            document,
            schema,
            expects: Expects::Record,
            max_tokens: max_tokens.unwrap_or(1),
            attempt: transcript.next_attempt_number(),
            is_last: settings.max_attempts == 1,
            log_probabilities: settings.log_probabilities,
            sample: 0,
            example,
        };
        Self {
            request,
            patch: None,
            attempts_left: settings.max_attempts,
            earlier_attempts: transcript.attempts().len(),
        }
    }

    /// The attempts of this conversation so far.
    pub fn attempts<'a>(&self, transcript: &'a Transcript) -> &'a [Attempt] {
        &transcript.attempts()[self.earlier_attempts..]
    }

    /// Whether the model has given this very reply before. Replies that were cut off do not count,
    /// since the next request allows more tokens.
    pub fn has_seen(&self, reply: &Reply, transcript: &Transcript) -> bool {
        let is_same = |earlier: &Attempt| {
            earlier.reply.stop == Stop::Finished && earlier.reply.text == reply.text
        };
        reply.stop == Stop::Finished && self.attempts(transcript).iter().any(is_same)
    }

    /// Adds the latest reply and the feedback on its `issues` to the request. If there is a
    /// `patchable` record and it is large, only its failing paths are asked for.
    pub fn add_feedback(
        &mut self,
        issues: &Issues,
        patchable: Option<&Record>,
        transcript: &mut Transcript,
        settings: &Settings,
    ) {
        let schema = &self.request.schema;
        let was_patch = self.patch.is_some();
        let large = patchable.filter(|record| record.json.len() > settings.patch_above);
        self.patch = large.and_then(|record| Patch::plan(record, issues, schema));

        let (expects, order) = match self.patch.as_ref().zip(large) {
            Some((patch, record)) => (Expects::Patch, Order::Patch(patch.paths(), record.tree())),
            None if was_patch => (Expects::Record, Order::RecordAgain),
            None => (Expects::Record, Order::Record),
        };
        let feedback = prompt::turn(issues, &order, schema, settings.feedback.as_deref());
        let feedback = Turn::Feedback(feedback);
        // A patch makes no sense without the turn that holds the record.
        if settings.history == History::Latest && !was_patch {
            self.request.turns.truncate(1);
        }
        let latest = transcript.attempts().last();
        let latest_reply = latest.map(|attempt| Turn::Assistant(attempt.reply.clone()));
        self.request.turns.extend(latest_reply);
        self.request.turns.push(feedback.clone());
        self.request.expects = expects;
        transcript.add_prompt(feedback);
    }

    /// Makes the next attempt the last, which a stronger model answers.
    pub fn skip_to_last_attempt(&mut self) {
        self.attempts_left = 1;
    }

    /// Allows a longer reply. False if `max_tokens` is at its ceiling already.
    pub fn raise_max_tokens(&mut self, ceiling: u32) -> bool {
        let current = self.request.max_tokens;
        let raised = current.saturating_mul(MAX_TOKENS_GROWTH).min(ceiling);
        self.request.max_tokens = raised.max(current);
        raised > current
    }

    /// Takes the approved example out of the request. False if there is none.
    pub fn drop_example(&mut self, options: &ReadOptions) -> bool {
        if self.request.example.take().is_none() {
            return false;
        }
        let request = &mut self.request;
        if let Some(opening) = request.turns.first_mut() {
            *opening = prompt::opening(&request.document, &request.schema, options, None);
        }
        true
    }
}
