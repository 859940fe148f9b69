//! What follows a reply: the next request, or the end.

use std::sync::Arc;

use super::budget::capped;
use super::ending::Ending;
use super::guard::Objection;
use super::judge::{Judge, Verdict};
use super::patch::Patch;
use super::{Attempt, Expects, History, Request, Settings, Status, Transcript};
use crate::issue::{Issues, printable};
use crate::message::{Document, Reply, Stop, Turn};
use crate::prompt::{self, Example, Order};
use crate::validate::{Contract, ReadOptions};

/// The loop for one document, whatever the record's type.
pub(crate) struct Machine {
    pub(super) settings: Arc<Settings>,
    pub(crate) transcript: Transcript,
    pub(crate) request: Request,
    pub(super) judge: Judge,
    /// The approved record that the conversation opens with.
    pub(super) example: Option<Example>,
    /// The patch that the request asks for.
    pub(super) patch: Option<Patch>,
    /// The objection that the request asks a second reading to settle.
    pub(super) dispute: Option<Objection>,
    /// How many attempts came before this conversation, which supplied source starts anew.
    pub(super) earlier: usize,
    pub(super) attempts_left: u32,
}

impl Machine {
    pub(crate) fn new(
        contract: Arc<dyn Contract>,
        document: Document,
        settings: Arc<Settings>,
    ) -> Box<Self> {
        let schema = Arc::clone(contract.schema());
        let system = settings.task().extraction(&schema);
        let options = settings.read_options_for(&document);
        let approved = settings.approved.as_ref();
        let example = approved.and_then(|it| it.example(&document, &*contract, &settings));
        let mut transcript = Transcript::new(schema, document, system);
        Box::new(Self {
            request: open(&mut transcript, &settings, &options, example.as_ref()),
            judge: Judge::new(contract, options, settings.is_guarded),
            example,
            patch: None,
            dispute: None,
            earlier: 0,
            attempts_left: settings.max_attempts,
            transcript,
            settings,
        })
    }

    pub(super) fn reply(&mut self, reply: Reply) -> Option<Ending> {
        if self.request.expects == Expects::SecondReading {
            return Some(self.settle(Some(reply)));
        }
        let verdict = self.judge(reply);
        self.advance(verdict)
    }

    pub(crate) fn judge(&mut self, reply: Reply) -> Verdict {
        self.judge.read(reply, self.patch.as_ref())
    }

    /// Records the reply, and prepares the next request unless the loop ends here.
    pub(crate) fn advance(&mut self, mut verdict: Verdict) -> Option<Ending> {
        let (stop, allows_patch) = (verdict.reply.stop.clone(), verdict.allows_patch);
        let (issues, objection) = (verdict.issues.clone(), verdict.objection.take());
        let is_stalled = self.repeats(&verdict.reply);
        let is_settled = verdict.is_read && verdict.fixable.is_empty();
        let mut fixable = std::mem::take(&mut verdict.fixable);
        let insisted = std::mem::take(&mut verdict.insisted);
        self.record_attempt(verdict);

        if let Stop::Refused(reason) = &stop {
            let reason = printable(reason).into_owned();
            return Some(self.give_up(Status::Refused, reason, self.last_issues()));
        }
        let has_second_opinion = self.settings.has_second_opinion && self.attempts_left > 0;
        match objection {
            Some(objection) => return self.weigh(objection, &issues),
            // Another model may yet find what this one stands by.
            None if is_settled && has_second_opinion && !insisted.is_empty() => {
                (fixable, self.attempts_left) = (insisted, 1);
            }
            None if is_settled => return Some(Ending::triage(issues, Status::Unverified)),
            None if is_stalled && has_second_opinion => self.attempts_left = 1,
            None if is_stalled => {
                return Some(self.give_up(Status::Stalled, fixable.summary(), issues));
            }
            None => {}
        }
        let (status, reason) = self.ask_again(&stop, &fixable, allows_patch).err()?;
        Some(self.give_up(status, reason, issues))
    }

    fn give_up(&mut self, status: Status, reason: String, issues: Issues) -> Ending {
        Ending::failed(status, reason, self.judge.salvage().unwrap_or(issues))
    }

    fn ask_again(
        &mut self,
        stop: &Stop,
        fixable: &Issues,
        allows_patch: bool,
    ) -> Result<(), (Status, String)> {
        let summary = fixable.summary();
        if self.attempts_left == 0 {
            return Err((Status::CircuitBreakerTripped, summary));
        }
        match stop {
            Stop::TokenCap if self.raise_cap() => {}
            Stop::ContextFull if self.drop_example() => {}
            Stop::TokenCap | Stop::ContextFull => return Err((Status::BudgetSpent, summary)),
            _ => self.give_feedback(fixable, allows_patch),
        }
        if !self.fit_repair() {
            let spent = self.transcript.usage().total();
            let reason = format!("{spent} tokens spent, and still {summary}");
            return Err((Status::BudgetSpent, reason));
        }
        self.request.attempt += 1;
        self.request.is_last = self.attempts_left == 1;
        Ok(())
    }

    /// A reply that was cut off says nothing about a stall, since the cap has grown.
    fn repeats(&self, reply: &Reply) -> bool {
        let earlier = &self.transcript.attempts()[self.earlier..];
        let is_same = |other: &Reply| other.stop == Stop::Finished && other.text == reply.text;
        reply.stop == Stop::Finished && earlier.iter().any(|attempt| is_same(&attempt.reply))
    }

    /// The issues of the last reply that was not a refusal.
    fn last_issues(&self) -> Issues {
        let mut attempts = self.transcript.attempts().iter();
        let judged = attempts.rfind(|attempt| !matches!(attempt.reply.stop, Stop::Refused(_)));
        judged.map(|last| last.issues.clone()).unwrap_or_default()
    }

    pub(super) fn record_attempt(&mut self, verdict: Verdict) {
        let merged = (self.judge.answer()).filter(|_| verdict.is_read && self.patch.is_some());
        let entries = &mut *self.transcript.0;
        entries.turns.push(Turn::Assistant(verdict.reply.clone()));
        entries.attempts.push(Attempt {
            number: self.request.attempt,
            patched: self.patch.iter().flat_map(Patch::paths).cloned().collect(),
            merged: merged.map(|answer| answer.json.clone()),
            issues: verdict.issues,
            mends: verdict.mends,
            reply: verdict.reply,
        });
        self.attempts_left = self.attempts_left.saturating_sub(1);
    }

    fn give_feedback(&mut self, issues: &Issues, allows_patch: bool) {
        let (schema, was_patch) = (&self.request.schema, self.patch.is_some());
        let answer = self.judge.answer().filter(|_| allows_patch);
        let answer = answer.filter(|answer| answer.json.len() > self.settings.patch_above);
        self.patch = answer.and_then(|answer| Patch::plan(answer, issues, schema));

        let (expects, order) = match self.patch.as_ref().zip(answer) {
            Some((patch, answer)) => (Expects::Patch, Order::Patch(patch.paths(), answer.tree())),
            None if was_patch => (Expects::Record, Order::RecordAgain),
            None => (Expects::Record, Order::Record),
        };
        let text = prompt::turn(issues, &order, schema, self.settings.feedback.as_deref());
        if self.settings.history == History::Latest && !was_patch {
            self.request.turns.truncate(1);
        }
        let turns = &mut self.transcript.0.turns;
        turns.push(Turn::Feedback(text));
        (self.request.turns).extend_from_slice(&turns[turns.len() - 2..]);
        self.request.expects = expects;
    }
}

/// Starts a conversation on the transcript's document.
pub(super) fn open(
    transcript: &mut Transcript,
    settings: &Settings,
    options: &ReadOptions,
    example: Option<&Example>,
) -> Request {
    let turn = prompt::opening(transcript.document(), transcript.schema(), options, example);
    transcript.0.turns.push(turn.clone());
    let budget = settings.token_budget.unwrap_or(u64::MAX);
    Request {
        system: transcript.system().to_owned(),
        turns: vec![turn],
        document: transcript.document().clone(),
        schema: Arc::clone(&transcript.0.schema),
        expects: Expects::Record,
        max_tokens: capped(settings.max_tokens, budget),
        attempt: (transcript.attempts().last()).map_or(1, |last| last.number + 1),
        is_last: settings.max_attempts == 1,
        log_probabilities: settings.log_probabilities,
        #[cfg(feature = "extractor")]
        sample: 0,
    }
}
