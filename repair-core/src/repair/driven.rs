//! What the extractor needs of the loop beyond its public steps.

use super::judge::Verdict;
use super::machine::{Ending, case, open};
use super::{Case, Extracted, Outcome, Repair, Status, Transcript};
use crate::issue::Issues;
use crate::message::{Document, Reply, Usage};
use crate::validate::{Extractable, ReadOptions};

impl<T: Extractable> Repair<T> {
    /// The record, if the verdict has nothing against it.
    pub(crate) fn candidate(&self, verdict: &Verdict) -> Option<&T> {
        let answer = self.0.judge.answer.as_ref()?;
        answer
            .value
            .as_ref()
            .filter(|_| verdict.is_read && verdict.issues.is_empty())
    }

    /// Adds what validators found against the candidate.
    pub(crate) fn overrule(&mut self, verdict: &mut Verdict, issues: Issues) {
        self.0.judge.overrule(verdict, issues);
    }

    /// Counts the tokens of a call that gave no reply.
    pub(crate) fn lose(&mut self, usage: Usage) {
        self.0.transcript.0.lost += usage;
    }

    pub(crate) fn read_options(&self) -> &ReadOptions {
        &self.0.judge.options
    }

    /// Gives up for a reason outside the loop, perhaps with a reply in hand.
    pub(crate) fn abandon(mut self, pending: Option<(Reply, Verdict)>) -> Transcript {
        if let Some((reply, verdict)) = pending {
            self.0.record(reply, verdict);
        }
        self.0.transcript
    }

    /// The case that this ending would give, if more source could change it.
    pub(crate) fn lacking(&self, ending: &Ending) -> Option<Case> {
        let Ending::Failed(status @ Status::InformationAbsent, reason) = ending else {
            return None;
        };
        let json = self
            .0
            .judge
            .answer
            .as_ref()
            .map(|answer| answer.json.as_str());
        Some(case(
            *status,
            reason.clone(),
            json,
            self.transcript().clone(),
        ))
    }

    /// Starts a new conversation on the longer document, unless the token budget is spent.
    pub(crate) fn supply(&mut self, more: Document) -> bool {
        let state = &mut *self.0;
        let last = state
            .transcript
            .attempts()
            .last()
            .map(|last| last.reply.clone());
        let last = last.unwrap_or_default();
        if !state.fit_budget(&last) {
            return false;
        }
        state.transcript.0.document.parts.extend(more.parts);
        let options = state.settings.read_options_for(state.transcript.document());
        state.request = open(&mut state.transcript, &state.settings, &options);
        state.judge.start_over(options);
        state.patch = None;
        state.earlier = state.transcript.attempts().len();
        state.attempts_left = state.settings.max_attempts;
        state.fit_budget(&last)
    }

    /// Reads stored replies, each a whole record. The last one decides, but all that the earlier
    /// ones showed to be absent, in conflict or printed still counts.
    pub(crate) fn reread(
        mut self,
        replies: impl IntoIterator<Item = Reply>,
    ) -> Option<Extracted<T>> {
        let mut is_valid = false;
        for reply in replies {
            let verdict = self.read(&reply);
            is_valid = self.candidate(&verdict).is_some();
            self.0.record(reply, verdict);
            self.0.request.attempt += 1;
        }
        match is_valid.then(|| self.finish(Ending::Valid))? {
            Outcome::Valid(done) => Some(done),
            Outcome::Escalated(_) | Outcome::Quarantined(_) => None,
        }
    }
}
