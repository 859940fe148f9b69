//! The guard: keeps every record of a document, and compares a repair with those before it.
//!
//! The cheapest way for a model to be rid of an issue is to spoil a value that it had read
//! correctly. So a record with nothing left to fix is not yet valid. What it changed is held against
//! the document: in `checks` for the values of a `check`, in `rules` for those that any other rule
//! objected to, and in `loss` and `dropped_rows` for what is gone. Each change is accepted, refused,
//! or put to a second reading as a `dispute`.

mod change;
mod checks;
mod conditions;
mod counting;
mod dispute;
mod dropped_rows;
mod leaves;
mod loss;
mod objection;
mod occurrences;
mod rules;
mod unresolved;

use std::collections::HashSet;

use self::change::Revision;
pub(super) use self::dispute::{Dispute, Side};
use self::leaves::Leaves;
pub(super) use self::objection::Objection;
use self::objection::{Charges, MAX_ISSUES};
use self::unresolved::Unresolved;
use super::record::Record;
use crate::document::source::Source;
use crate::issue::{Class, Code, Issue, Issues, Path};
use crate::json::{Ordered, is_too_wide};

pub(super) struct Guard {
    records: Vec<Record>,
    /// The position of the present conversation's first record.
    conversation_start: usize,
    unresolved: Unresolved,
    /// False under `guard(false)`, where only what a repair loses is looked at.
    judges_changes: bool,
}

/// What the guard has against the latest record.
#[derive(Default)]
pub(super) struct GuardReport {
    /// Values that were found and are gone, which the model is asked for again.
    pub lost: Issues,
    pub objection: Option<Objection>,
    /// Whether a record had too many values to be compared.
    pub is_incomplete: bool,
}

impl Guard {
    pub fn new(judges_changes: bool) -> Self {
        Self {
            records: Vec::new(),
            conversation_start: 0,
            unresolved: Unresolved::default(),
            judges_changes,
        }
    }

    pub fn latest(&self) -> Option<&Record> {
        self.records.last()
    }

    pub fn into_latest(mut self) -> Option<Record> {
        self.records.pop()
    }

    /// Adds a record. Gives its issues, with the earlier ones that are still unresolved.
    pub fn add(&mut self, record: Record) -> Issues {
        let issues = self.unresolved.update(&record);
        self.records.push(record);
        issues
    }

    /// The `absent` and `conflict` issues that no later record has resolved.
    pub fn unresolved(&self) -> impl Iterator<Item = Issue> {
        self.unresolved.issues()
    }

    /// Gives the latest record the issues that the extractor's validators found in it.
    pub fn add_validator_issues(&mut self, issues: Issues) -> Issues {
        let Some(mut record) = self.records.pop() else {
            return issues;
        };
        record.issues = issues;
        record.has_validator_issues = true;
        self.add(record)
    }

    /// A new conversation has seen no feedback, so it loses nothing that the old one found. It is
    /// still told the rules, and may still bend a value to keep them.
    pub fn close_conversation(&mut self) {
        self.conversation_start = self.records.len();
        self.unresolved = Unresolved::default();
    }

    /// Splits issues into those on an ungrounded value that the model has given before, and the rest.
    pub fn partition_insisted<'a>(
        &self,
        issues: impl Iterator<Item = &'a Issue>,
    ) -> (Issues, Issues) {
        let column_and_value =
            |record: &Record, at: &Path| Some((at.column(), record.tree().at(at)?.to_string()));
        let mut given_before = HashSet::new();
        for earlier in self.records[self.conversation_start..].iter().rev().skip(1) {
            let ungrounded = earlier.paths_of(Code::Ungrounded);
            given_before.extend(ungrounded.filter_map(|at| column_and_value(earlier, at)));
        }
        issues.cloned().partition(|issue| {
            let latest = self.latest().filter(|_| issue.code() == Code::Ungrounded);
            let given = latest.and_then(|latest| column_and_value(latest, issue.path()));
            given.is_some_and(|given| given_before.contains(&given))
        })
    }

    /// Compares the latest record with each earlier one. Unless the model `may_be_asked_again`, lost
    /// values are part of the objection.
    pub fn compare(&self, source: Option<&Source>, may_be_asked_again: bool) -> GuardReport {
        let mut report = GuardReport::default();
        let Some((latest, earlier_records)) = self.records.split_last() else {
            return report;
        };
        let mut latest_leaves = None;
        for (position, earlier) in earlier_records.iter().enumerate() {
            let is_same_conversation = position >= self.conversation_start;
            let is_unchanged = earlier.json == latest.json;
            if is_unchanged || (!is_same_conversation && !breaks_a_rule(earlier)) {
                continue;
            }
            if is_too_wide(&earlier.json) || is_too_wide(&latest.json) {
                report.is_incomplete = true;
                continue;
            }
            let before = Leaves::of(earlier);
            let after = latest_leaves.get_or_insert_with(|| Leaves::of(latest));
            let revision = Revision::new(&before, after, source);

            let mut charges = Charges::default();
            if self.judges_changes {
                checks::judge(&revision, &mut charges);
                rules::judge(&revision, &mut charges);
            }
            if is_same_conversation {
                loss::judge(&revision, &mut charges);
                dropped_rows::judge(&revision, &mut charges);
            }
            if may_be_asked_again {
                let missing = std::mem::take(&mut charges.missing);
                if report.lost.is_empty() {
                    report.lost.extend(missing.into_iter().take(MAX_ISSUES));
                }
            }
            let objections = report.objection.take().into_iter();
            let objections = objections.chain(charges.into_objection(position));
            report.objection = objections.reduce(Objection::combine);
        }
        report
    }

    /// The latest record, with the earlier values wherever the objection lies.
    pub fn restored(&self, objection: &Objection) -> Ordered {
        let earlier = self.records[objection.earlier].tree();
        let mut record = self.latest().map_or(earlier, Record::tree).clone();
        for (path, whole) in &objection.whole_texts {
            record.put(path, whole.clone());
        }
        let mut added = HashSet::new();
        for path in &objection.paths {
            // Where the repair removed or added the value's parent too, that parent is restored whole.
            for at in path.ancestry() {
                let is_restored = match (earlier.at(at), earlier.at(at.parent())) {
                    (Some(old), _) => record.put(at, old.clone()).is_some(),
                    (None, Some(Ordered::Object(_))) => {
                        added.insert(at);
                        true
                    }
                    (None, _) => false,
                };
                if is_restored {
                    break;
                }
            }
        }
        record.remove(&added);
        record
    }

    /// Adds the [restored](Self::restored) record. That the repair called one of its values absent no
    /// longer counts.
    pub fn add_restored(&mut self, restored: Record, objection: &Objection) -> Issues {
        let is_restored = |path: &Path| path.ancestry().any(|at| objection.paths.contains(at));
        self.unresolved
            .forget(|issue| issue.code() == Code::Absent && is_restored(issue.path()));
        self.add(restored)
    }
}

fn breaks_a_rule(record: &Record) -> bool {
    let is_rule =
        |issue: &Issue| issue.class() == Class::Semantic && issue.code() != Code::Ungrounded;
    record.has_failed_check() || record.issues.iter().any(is_rule)
}
