//! What reading a document in parts needs of the loop.

use std::ops::Range;

use super::ending::Ending;
use super::judge::Verdict;
use super::machine::Machine;
use super::{Case, Outcome, Status, Transcript};
use crate::issue::{Issue, Issues, Path};
use crate::json::Ordered;
use crate::message::{Reply, Stop};
use crate::prompt::Question;
use crate::validate::read_untyped;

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
        failed(status, why, issues)
    }

    /// Ends the loop on what only the parts show. The merged record is then no attempt, or a replay
    /// of its letter would find it valid.
    pub(crate) fn doubt(&mut self, status: Status, why: &str, doubts: Issues) -> Ending {
        let attempt = self.transcript.0.attempts.pop();
        let mut issues = attempt.map(|it| it.issues).unwrap_or_default();
        let known: Vec<_> = issues
            .iter()
            .map(|it| (it.path().clone(), it.code()))
            .collect();
        let is_new = |doubt: &Issue| {
            !known
                .iter()
                .any(|(at, code)| *code == doubt.code() && at.starts_with(doubt.path()))
        };
        issues.extend(doubts.into_iter().filter(is_new));
        failed(status, why, issues)
    }

    /// Makes the request a second reading, unless there is no budget for one.
    pub(crate) fn pose(&mut self, question: &Question) -> bool {
        let fits = self.fit_second_reading();
        if fits {
            self.ask_second_reading(&[question]);
        }
        fits
    }

    /// Records the reply to that, and gives its value at `path`.
    pub(crate) fn hear(&mut self, reply: Option<Reply>, path: &Path) -> Option<Ordered> {
        self.transcript
            .0
            .second_readings
            .last_mut()?
            .reply
            .clone_from(&reply);
        let text = reply.filter(|it| it.stop == Stop::Finished)?.text;
        let record = self.judge.read_text(&text).ok();
        let mended = record.and_then(|record| record.tree().at(path).cloned());
        mended.or_else(|| {
            let (values, _) = read_untyped(&text, &self.judge.options).ok()?;
            values
                .offered(&path.segments().collect::<Vec<_>>())
                .cloned()
        })
    }

    /// The outcome, with the record's text in its place.
    pub(crate) fn conclude(self, ending: Ending) -> Outcome<String> {
        let text = self.answer_text().map(str::to_owned);
        self.outcome(ending, text)
    }
}

fn failed(status: Status, why: &str, issues: Issues) -> Ending {
    let reason = format!("{why}; {}", issues.summary());
    Ending::failed(status, reason.trim_matches([';', ' ']).to_owned(), issues)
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
