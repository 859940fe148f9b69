//! A change that counting cannot judge, and the side that a second reading takes on it.

use std::collections::HashMap;
use std::sync::Arc;

use super::change::{Change, Pair};
use super::entry::{Entry, Sheet};
use super::findings::MOST_ISSUES;
use super::occurrences::Occurrences;
use crate::issue::{Code, Issue, Path, excerpt};
use crate::json::{Comparable, Ordered};
use crate::prompt::{Candidate, Question};

pub(in crate::repair) struct Dispute {
    question: Question,
    /// What the earlier answer and the repair have there.
    values: [Option<Ordered>; 2],
    /// The same for the whole column.
    columns: Arc<[Column; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::repair) enum Side {
    Earlier,
    Repair,
}

/// How often each value stands in a column.
type Column = HashMap<Comparable, usize>;

impl Dispute {
    /// The disputes of one column, or enough to show that they are too many to settle.
    pub(super) fn all(
        pairs: &[Pair<'_>],
        change: &Change<'_>,
        sheets: [&Sheet<'_>; 2],
        found: Option<&Occurrences<'_>>,
    ) -> Vec<Self> {
        let sides = [&change.before, &change.after];
        let columns = Arc::new(sides.map(|side| column(side.iter().map(|entry| entry.json))));
        let dispute = |&(old, new): &Pair<'_>| {
            let entries = [old, new];
            let candidate = |side: usize| {
                let entry = entries[side]?;
                let above = sides[side].iter().take_while(|one| one.path != entry.path);
                let nth = above.filter(|one| one.value == entry.value).count();
                Some(Candidate {
                    value: entry.json.clone(),
                    row: found.and_then(|found| found.row(entry, nth)),
                })
            };
            let entry = old.or(new)?;
            Some(Self {
                question: Question {
                    path: entry.path.clone(),
                    labels: labels(entry, sheets[usize::from(old.is_none())]),
                    candidates: (0..2).filter_map(candidate).collect(),
                },
                values: entries.map(|entry| Some(entry?.json.clone())),
                columns: Arc::clone(&columns),
            })
        };
        pairs
            .iter()
            .take(MOST_ISSUES + 1)
            .filter_map(dispute)
            .collect()
    }

    pub fn question(&self) -> &Question {
        &self.question
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.question.path.column() == other.question.path.column() && self.sides() == other.sides()
    }

    pub(super) fn issue(&self) -> Issue {
        let [old, new] =
            (self.values.each_ref()).map(|one| Some(excerpt(&one.as_ref()?.to_string())));
        let (text, path) = match (old, new) {
            (Some(old), Some(new)) => (format!("changed {old} to {new}"), &self.question.path),
            (Some(old), None) => (format!("dropped {old}"), &self.question.path),
            (None, new) => (
                format!("added {}", new.unwrap_or_default()),
                self.question.path.outside_lists(),
            ),
        };
        Issue::new(Code::Disputed, format!("a repair {text}")).at(path)
    }

    /// The side of a reading that has `given` values at paths, if it takes one.
    pub fn side<'a>(&self, given: &impl Fn(&Path) -> Option<&'a Ordered>) -> Option<Side> {
        let path = &self.question.path;
        let list = path.element().and_then(|_| given(path.outside_lists()));
        let (is_earlier, is_repair) = match list {
            // Positions mean nothing in a list that was written anew.
            Some(list @ (Ordered::List(_) | Ordered::Null)) => {
                let (name, mut values) = (path.column(), Vec::new());
                list.for_each_scalar(path.outside_lists().clone(), &mut |at, value| {
                    values.extend((at.column() == name).then_some(value));
                });
                let (read, [earlier, repair]) = (column(values.into_iter()), &*self.columns);
                let mut sides = self.sides().into_iter().flatten();
                (
                    sides.all(|one| read.get(&one) == earlier.get(&one)),
                    read == *repair,
                )
            }
            _ => {
                let read = given(path)
                    .filter(|one| **one == Ordered::Null || Comparable::of(one).is_some());
                let (read, [earlier, repair]) = (something(read?), self.sides());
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
        (self.values.each_ref()).map(|value| something(value.as_ref()?))
    }
}

/// A reader gives 0 or null alike for an amount that the document lacks.
fn something(json: &Ordered) -> Option<Comparable> {
    Comparable::of(json).filter(|value| !value.is("0"))
}

fn column<'a>(values: impl Iterator<Item = &'a Ordered>) -> Column {
    let mut counts = Column::new();
    for value in values.filter_map(something) {
        *counts.entry(value).or_default() += 1;
    }
    counts
}

/// The first other texts of the entry's list element.
fn labels(entry: &Entry<'_>, sheet: &Sheet<'_>) -> Vec<String> {
    const MOST: usize = 3;
    let element = entry
        .path
        .element()
        .and_then(|at| Some((at, sheet.answer.tree().at(at)?)));
    let members = element
        .into_iter()
        .flat_map(|(at, element)| element.children(at));
    let texts = members.filter_map(|(path, member)| match member {
        Ordered::Text(text) if path != entry.path => Some(text.clone()),
        _ => None,
    });
    texts.take(MOST).collect()
}
