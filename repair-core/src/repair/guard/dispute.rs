//! A change that counting cannot judge, and the side that a second reading takes on it.

use std::collections::HashMap;
use std::sync::Arc;

use super::change::{ColumnChange, Replacement, Revision};
use super::leaves::{Leaf, Leaves};
use super::objection::MAX_ISSUES;
use crate::issue::{Code, Issue, Path, excerpt};
use crate::json::{Comparable, Ordered};
use crate::prompt::{Candidate, Question};

/// How many of a row's other texts are named, to say which row is meant.
const MAX_LABELS: usize = 3;

pub(in crate::repair) struct Dispute {
    question: Question,
    earlier: Option<Ordered>,
    repair: Option<Ordered>,
    /// The whole column in both records, for a second reading that writes the list anew.
    columns: Arc<Columns>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::repair) enum Side {
    Earlier,
    Repair,
}

struct Columns {
    earlier: ValueCounts,
    repair: ValueCounts,
}

/// How often each value stands in a column.
type ValueCounts = HashMap<Comparable, usize>;

impl Dispute {
    /// The disputes of one column, or enough to show that they are too many to settle.
    pub(super) fn of_column(
        replacements: &[Replacement<'_>],
        change: &ColumnChange<'_>,
        revision: &Revision<'_>,
    ) -> Vec<Self> {
        if replacements.is_empty() {
            return Vec::new();
        }
        let columns = Arc::new(Columns {
            earlier: count(change.before.iter().map(|leaf| leaf.json)),
            repair: count(change.after.iter().map(|leaf| leaf.json)),
        });
        let candidate = |leaf: &Leaf<'_>, column: &[&Leaf<'_>]| {
            let above = column.iter().take_while(|other| other.path != leaf.path);
            let nth = above.filter(|other| other.value == leaf.value).count();
            Candidate {
                value: leaf.json.clone(),
                row: revision.printed.as_ref().and_then(|it| it.line(leaf, nth)),
            }
        };
        let dispute = |&Replacement { old, new }: &Replacement<'_>| {
            let (path, record) = match old {
                Some(old) => (&old.path, revision.before),
                None => (&new?.path, revision.after),
            };
            let earlier = old.map(|old| candidate(old, &change.before));
            let repair = new.map(|new| candidate(new, &change.after));
            Some(Self {
                question: Question {
                    path: path.clone(),
                    labels: labels(path, record),
                    candidates: earlier.into_iter().chain(repair).collect(),
                    is_deduction: old.zip(new).is_some_and(differ_in_sign_of_deduction),
                },
                earlier: old.map(|old| old.json.clone()),
                repair: new.map(|new| new.json.clone()),
                columns: Arc::clone(&columns),
            })
        };
        let replacements = replacements.iter().take(MAX_ISSUES + 1);
        replacements.filter_map(dispute).collect()
    }

    /// The dispute on whatever the two records have at `path`, which need be no number or text.
    pub(super) fn at(path: &Path, revision: &Revision<'_>) -> Self {
        let (before, after) = (revision.before.record.tree(), revision.after.record.tree());
        let value = |tree: &Ordered| tree.at(path).filter(|it| **it != Ordered::Null).cloned();
        let column = |tree: &Ordered| {
            let list = tree.at(path.outside_lists());
            list.map(|list| count_in_list(list, path))
                .unwrap_or_default()
        };
        let (earlier, repair) = (value(before), value(after));
        let candidates = earlier.iter().chain(&repair).map(|value| Candidate {
            value: value.clone(),
            row: None,
        });
        Self {
            question: Question {
                path: path.clone(),
                labels: labels(path, revision.before),
                candidates: candidates.collect(),
                is_deduction: false,
            },
            earlier,
            repair,
            columns: Arc::new(Columns {
                earlier: column(before),
                repair: column(after),
            }),
        }
    }

    pub fn question(&self) -> &Question {
        &self.question
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.question.path.column() == other.question.path.column() && self.sides() == other.sides()
    }

    pub(super) fn issue(&self) -> Issue {
        let shown = |value: &Ordered| excerpt(&value.to_string());
        let path = &self.question.path;
        let earlier = self.earlier.as_ref().map(shown);
        let (deed, path) = match (earlier, self.repair.as_ref().map(shown)) {
            (Some(old), Some(new)) => (format!("changed {old} to {new}"), path),
            (Some(old), None) => (format!("dropped {old}"), path),
            (None, new) => (
                format!("added {}", new.unwrap_or_default()),
                path.outside_lists(),
            ),
        };
        Issue::new(Code::Disputed, format!("a repair {deed}")).at(path)
    }

    /// The side of a reading whose value at a path is `given`, if it takes one.
    pub fn side<'a>(&self, given: &impl Fn(&Path) -> Option<&'a Ordered>) -> Option<Side> {
        let path = &self.question.path;
        let list = path.element().and_then(|_| given(path.outside_lists()));
        let (is_earlier, is_repair) = match list {
            // Positions mean nothing in a list that was written anew.
            Some(list @ (Ordered::List(_) | Ordered::Null)) => {
                let read = count_in_list(list, path);
                let mut sides = self.sides().into_iter().flatten();
                let is_earlier = sides.all(|it| read.get(&it) == self.columns.earlier.get(&it));
                (is_earlier, read == self.columns.repair)
            }
            _ => {
                let read = given(path).filter(|it| !matches!(it, Ordered::List(_)))?;
                let read = meaning(read);
                let [earlier, repair] = self.sides();
                (read == earlier, read == repair)
            }
        };
        match (is_earlier, is_repair) {
            (true, false) => Some(Side::Earlier),
            (false, true) => Some(Side::Repair),
            _ => None,
        }
    }

    fn sides(&self) -> [Option<Comparable>; 2] {
        [&self.earlier, &self.repair].map(|value| meaning(value.as_ref()?))
    }
}

/// A value in a form that is equal for equal values. `None` for 0 and null alike, since a reader
/// gives either for an amount that the document lacks.
fn meaning(json: &Ordered) -> Option<Comparable> {
    match json {
        Ordered::Null => None,
        Ordered::Bool(_) => Some(Comparable::text(&json.to_string())),
        Ordered::Number(_) | Ordered::Text(_) => Comparable::of(json).filter(|it| !it.is("0")),
        Ordered::List(_) | Ordered::Object(_) => {
            let mut members = Vec::new();
            json.for_each_scalar(Path::root(), &mut |path, value| {
                members.extend(meaning(value).map(|value| format!("{path}={value}")));
            });
            members.sort();
            Some(Comparable::text(&members.join("\n")))
        }
    }
}

fn count<'a>(values: impl Iterator<Item = &'a Ordered>) -> ValueCounts {
    let mut counts = ValueCounts::new();
    for value in values.filter_map(meaning) {
        *counts.entry(value).or_default() += 1;
    }
    counts
}

/// Counts the values in the column of `path`. `list` is the outermost list on the way to it.
fn count_in_list(list: &Ordered, path: &Path) -> ValueCounts {
    let column = path.column();
    let mut values = Vec::new();
    list.for_each_scalar(path.outside_lists().clone(), &mut |at, value| {
        if at.column() == column {
            values.push(value);
        }
    });
    count(values.into_iter())
}

/// Whether both are one amount that a check subtracts, with and without a minus.
fn differ_in_sign_of_deduction((old, new): (&Leaf<'_>, &Leaf<'_>)) -> bool {
    let is_subtracted = new.term.is_some_and(|term| term.is_subtracted);
    match (&old.value, &new.value) {
        (Comparable::Number(old), Comparable::Number(new)) => is_subtracted && -old.clone() == *new,
        _ => false,
    }
}

/// The first other texts in the row of the value at `path`.
fn labels(path: &Path, record: &Leaves<'_>) -> Vec<String> {
    let Some(row_path) = path.element() else {
        return Vec::new();
    };
    let row = record.record.tree().at(row_path);
    let members = row.into_iter().flat_map(|row| row.children(row_path));
    let texts = members.filter_map(|(at, member)| match member {
        Ordered::Text(text) if at != *path => Some(text.clone()),
        _ => None,
    });
    texts.take(MAX_LABELS).collect()
}
