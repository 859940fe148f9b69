//! What reading a document in parts needs of the loop.

use std::ops::Range;

use super::ending::Ending;
use super::judge::Verdict;
use super::machine::Machine;
use super::{Case, Outcome, Status, Transcript};
use crate::issue::Issue;
use crate::message::Reply;

impl Transcript {
    pub(crate) fn set_stretch(&mut self, span: Range<usize>) {
        self.0.stretch = Some(span);
    }

    pub(crate) fn add_parts(&mut self, parts: impl IntoIterator<Item = Self>) {
        self.0.parts.extend(parts);
        (self.0.parts).sort_by_key(|part| part.stretch().map(|span| span.start));
    }
}

impl Machine {
    /// The text from which the latest answer is built.
    pub(crate) fn answer_text(&self) -> Option<&str> {
        Some(self.judge.answer()?.text())
    }

    /// Records a reply without reading it.
    pub(crate) fn shelve(&mut self, reply: Reply, issue: Issue) {
        self.record_attempt(Verdict {
            reply,
            issues: issue.into(),
            ..Verdict::default()
        });
    }

    /// Ends the loop early, on the latest answer and its issues.
    pub(crate) fn abandon(&mut self, status: Status, why: &str) -> Ending {
        let latest = self.judge.answer().map(|answer| answer.issues.clone());
        let issues = self.judge.salvage().or(latest).unwrap_or_default();
        let reason = format!("{why}; {}", issues.summary());
        Ending::failed(status, reason.trim_end_matches("; ").to_owned(), issues)
    }

    /// The outcome, with the record's text in its place.
    pub(crate) fn conclude(self, ending: Ending) -> Outcome<String> {
        let text = self.answer_text().map(str::to_owned);
        self.outcome(ending, text)
    }
}

impl<T> Case<T> {
    pub(crate) fn map<U>(self, build: impl FnOnce(T) -> Option<U>) -> Case<U> {
        Case {
            value: self.value.and_then(build),
            status: self.status,
            reason: self.reason,
            issues: self.issues,
            json: self.json,
            confidence: self.confidence,
            transcript: self.transcript,
        }
    }
}
