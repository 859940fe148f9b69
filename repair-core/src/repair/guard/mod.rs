//! Every answer on a document, and what a later one may do to the earlier ones.
//!
//! The cheapest way to be rid of an issue is to spoil a value that was read correctly. So an answer
//! with nothing left to fix is held against each answer before it.

mod change;
mod count;
mod dispute;
mod entry;
mod findings;
mod loss;
mod occurrences;
mod standing;
mod tally;

use std::collections::HashSet;

use change::Change;
pub(super) use dispute::{Dispute, Side};
use entry::Sheet;
pub(super) use findings::Objection;
use findings::{Findings, MOST_ISSUES};
use occurrences::Occurrences;
use standing::Standing;

use super::record::Record;
use crate::document::source::Source;
use crate::issue::{Code, Issue, Issues, Path};
use crate::json::Ordered;

pub(super) struct Guard {
    answers: Vec<Record>,
    /// Where the answers of this conversation start.
    opened: usize,
    standing: Standing,
    is_guarded: bool,
}

/// What the guard has against the latest record.
#[derive(Default)]
pub(super) struct GuardReport {
    /// Values that were found and are gone, which the model is asked for again.
    pub lost: Issues,
    pub objection: Option<Objection>,
}

impl Guard {
    pub fn new(is_guarded: bool) -> Self {
        Self {
            answers: Vec::new(),
            opened: 0,
            standing: Standing::default(),
            is_guarded,
        }
    }

    pub fn latest(&self) -> Option<&Record> {
        self.answers.last()
    }

    pub fn into_latest(mut self) -> Option<Record> {
        self.answers.pop()
    }

    /// Adds an answer. Gives its issues, with the earlier ones that still stand.
    pub fn add(&mut self, answer: Record) -> Issues {
        let issues = self.standing.carry(&answer);
        self.answers.push(answer);
        issues
    }

    /// The `absent` and `conflict` issues that no later answer has lifted.
    pub fn unresolved(&self) -> impl Iterator<Item = Issue> {
        self.standing.issues()
    }

    /// Gives the latest answer the issues of validators.
    pub fn add_validator_issues(&mut self, issues: Issues) -> Issues {
        let Some(mut answer) = self.answers.pop() else {
            return issues;
        };
        (answer.issues, answer.has_validator_issues) = (issues, true);
        self.add(answer)
    }

    /// A new conversation is under no pressure from old feedback, but still wants to pass the checks.
    pub fn close_conversation(&mut self) {
        self.opened = self.answers.len();
        self.standing = Standing::default();
    }

    /// Parts the issues about ungrounded values that an earlier answer had too from the others.
    pub fn partition_insisted<'a>(
        &self,
        issues: impl Iterator<Item = &'a Issue>,
    ) -> (Issues, Issues) {
        let value =
            |answer: &Record, at: &Path| Some((at.column(), answer.tree().at(at)?.to_string()));
        let mut told = HashSet::new();
        for answer in self.answers[self.opened..].iter().rev().skip(1) {
            told.extend(
                answer
                    .paths_of(Code::Ungrounded)
                    .filter_map(|at| value(answer, at)),
            );
        }
        issues.cloned().partition(|issue| {
            let latest = self.latest().filter(|_| issue.code() == Code::Ungrounded);
            latest
                .and_then(|it| value(it, issue.path()))
                .is_some_and(|it| told.contains(&it))
        })
    }

    /// Holds the latest answer against each earlier one. Gives any objection, and apart from it
    /// the found values that were lost, if the model may be asked for them again.
    pub fn compare(&self, source: Option<&Source>, may_ask: bool) -> GuardReport {
        let (mut lost, mut objections, mut after) = (Vec::new(), Vec::new(), None);
        let Some((latest, earlier)) = self.answers.split_last() else {
            return GuardReport::default();
        };
        for (position, answer) in earlier.iter().enumerate() {
            let is_recent = position >= self.opened;
            let is_counted = self.is_guarded
                && !answer.checks.is_empty()
                && (is_recent || answer.has_failed_check());
            let is_grounded = answer.paths_of(Code::Ungrounded).count() + answer.evidence.len() > 0;
            if !(is_counted || (is_recent && is_grounded)) {
                continue;
            }
            let before = Sheet::of(answer);
            let after = after.get_or_insert_with(|| Sheet::of(latest));
            let changes = Change::between(&before, after);
            let found = source.map(|source| Occurrences::new(source, &before));
            let mut findings = Findings::default();
            if is_counted {
                findings.count([&before, after], &changes, found.as_ref());
            }
            if let Some(found) = found.filter(|_| is_recent) {
                findings.note_losses(&before, &changes, &found);
            }
            let missing = may_ask.then(|| std::mem::take(&mut findings.missing));
            if lost.is_empty() {
                lost.extend(missing.into_iter().flatten().take(MOST_ISSUES));
            }
            objections.extend(findings.into_objection(position));
        }
        GuardReport {
            lost: lost.into(),
            objection: objections.into_iter().reduce(Objection::with),
        }
    }

    /// Whether the answer that the objection holds up had failed a check.
    pub fn follows_failed_check(&self, objection: &Objection) -> bool {
        self.answers[objection.earlier].has_failed_check()
    }

    /// The latest answer, with the earlier values wherever the objection lies.
    pub fn restored(&self, objection: &Objection) -> Ordered {
        let earlier = self.answers[objection.earlier].tree();
        let mut record = self.latest().map_or(earlier, Record::tree).clone();
        for (path, whole) in &objection.whole_texts {
            record.put(path, whole.clone());
        }
        let mut added = HashSet::new();
        for path in &objection.paths {
            // Where the repair took away or added the parent too, that is restored whole.
            (path.ancestry()).find_map(|at| match (earlier.at(at), earlier.at(at.parent())) {
                (Some(old), _) => record.put(at, old.clone()),
                (None, Some(Ordered::Object(_))) => {
                    added.insert(at);
                    Some(())
                }
                (None, _) => None,
            });
        }
        record.remove(&added);
        record
    }

    /// Adds the restored answer. What the repair said of the restored paths goes with the repair.
    pub fn add_restored(&mut self, restored: Record, objection: &Objection) -> Issues {
        let is_restored = |path: &Path| path.ancestry().any(|at| objection.paths.contains(at));
        (self.standing).forget(|issue| issue.code() == Code::Absent && is_restored(issue.path()));
        self.add(restored)
    }
}
