//! What the extractor needs of the loop beyond its public steps.

use std::sync::Arc;

use super::ending::Ending;
use super::judge::Verdict;
use super::machine::{Machine, open};
use super::{Case, Status, Transcript};
use crate::issue::Issues;
use crate::message::{Document, Usage};
use crate::validate::{Contract, ReadOptions};

impl Verdict {
    /// Whether the declared rules have nothing against the answer, so that validators may see it.
    pub(crate) fn is_clean(&self) -> bool {
        self.is_read && self.issues.is_empty()
    }
}

impl Machine {
    /// Adds what validators found against a clean answer.
    pub(crate) fn overrule(&mut self, verdict: &mut Verdict, issues: Issues) {
        self.judge.overrule(verdict, issues);
    }

    /// Counts the tokens of a call that gave no reply.
    pub(crate) fn lose(&mut self, usage: Usage) {
        self.transcript.0.lost += usage;
    }

    /// The size of the document and the latest answer, with which the work on a reply grows.
    pub(crate) fn bytes(&self) -> usize {
        self.transcript.document().bytes() + self.judge.answer().map_or(0, |last| last.json.len())
    }

    pub(crate) fn contract(&self) -> &Arc<dyn Contract> {
        &self.judge.contract
    }

    pub(crate) fn read_options(&self) -> &ReadOptions {
        &self.judge.options
    }

    /// Records a reply that calls for no next request, and says whether it is valid.
    pub(crate) fn file(&mut self, verdict: Verdict) -> bool {
        let is_valid = verdict.is_clean() && verdict.objection.is_none();
        self.record_attempt(verdict);
        self.request.attempt += 1;
        is_valid
    }

    /// The case that this ending would give, if more source could change it.
    pub(crate) fn lacking(&self, ending: &Ending) -> Option<Case> {
        match ending {
            Ending::Failed(failure) if failure.status == Status::InformationAbsent => {
                let json = self.judge.answer().map(|answer| answer.json.clone());
                Some(failure.clone().case(json, None, self.transcript.clone()))
            }
            _ => None,
        }
    }

    /// Starts a new conversation on the longer document, unless the token budget is spent.
    pub(crate) fn supply(&mut self, more: Document) -> bool {
        if !self.fit_repair() {
            return false;
        }
        self.transcript.0.document.parts.extend(more.parts);
        self.judge.options = self.settings.read_options_for(self.transcript.document());
        self.converse_anew();
        self.fit_repair()
    }

    /// Starts again with an empty transcript, after a letter's stored replies.
    pub(crate) fn restart(&mut self) {
        let old = &self.transcript.0;
        self.transcript =
            Transcript::new(old.schema.clone(), old.document.clone(), old.system.clone());
        self.converse_anew();
    }

    fn converse_anew(&mut self) {
        self.judge.ledger.close_conversation();
        let (options, example) = (&self.judge.options, self.example.as_ref());
        self.request = open(&mut self.transcript, &self.settings, options, example);
        self.patch = None;
        self.earlier = self.transcript.attempts().len();
        self.attempts_left = self.settings.max_attempts;
    }
}
