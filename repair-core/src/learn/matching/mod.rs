//! Sets two records of one schema side by side, value by value.

mod assignment;
mod columns;
mod spelled;
mod tree;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use columns::has_column;
use tree::Form;
pub(crate) use tree::{Flaw, Tree};

use crate::issue::Path;

/// With more pairs of differing rows than this, the best pairing would take minutes to find.
const MOST_PAIRS: usize = 1_000_000;

/// Whether a value counts as the same as the reference, which comes first.
pub(crate) type Equality = Arc<dyn Fn(&Value, &Value) -> bool + Send + Sync>;

/// How a value stands to the reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Right,
    Wrong,
    /// Only the reference has a value.
    Missing,
    /// Only the record has one.
    Invented,
    /// Neither has.
    Empty,
}

impl Verdict {
    pub fn is_fault(self) -> bool {
        !matches!(self, Self::Right | Self::Empty)
    }
}

/// A value of the reference, and what the record has for it.
pub(crate) struct Pair<'t> {
    pub reference: Option<&'t Tree<'t>>,
    pub value: Option<&'t Tree<'t>>,
    /// The value's path, or else that of the list or object that lacks it.
    pub at: &'t Path,
    pub verdict: Verdict,
}

/// Pairs the values of a record with those of a reference: a label, or another reading.
#[derive(Clone, Copy)]
pub(crate) struct Matcher<'a> {
    /// Whether a field that the reference leaves out is unknown, and not empty.
    is_partial: bool,
    /// By [`Tree::column`].
    equalities: &'a BTreeMap<String, Equality>,
}

type Sink<'s, 't> = &'s mut dyn FnMut(Pair<'t>);

impl<'a> Matcher<'a> {
    pub fn of_labels(equalities: &'a BTreeMap<String, Equality>) -> Self {
        Self {
            is_partial: true,
            equalities,
        }
    }

    pub fn of_readings() -> Self {
        static NONE: BTreeMap<String, Equality> = BTreeMap::new();
        Self {
            is_partial: false,
            equalities: &NONE,
        }
    }

    pub fn pairs<'t>(self, reference: &'t Tree<'t>, record: &'t Tree<'t>) -> Vec<Pair<'t>> {
        let mut pairs = Vec::new();
        self.both(reference, record, &mut |pair| pairs.push(pair));
        pairs
    }

    fn both<'t>(self, reference: &'t Tree<'t>, value: &'t Tree<'t>, sink: Sink<'_, 't>) {
        let verdict = |is_same| {
            if is_same {
                Verdict::Right
            } else {
                Verdict::Wrong
            }
        };
        let equality = self.equalities.get(&reference.column);
        let verdict = match (&reference.form, &value.form, equality) {
            _ if reference.is_blank() && value.is_blank() => Verdict::Empty,
            (Form::Nothing, ..) => return invented(Some(reference), value, sink),
            (_, Form::Nothing, _) => return missing(reference, Some(value), &value.path, sink),
            (Form::Rows(wanted), Form::Rows(rows), _) => {
                return self.rows(wanted, rows, &value.path, sink);
            }
            (_, _, Some(is_same)) => verdict(is_same(reference.json, value.json)),
            (Form::Fields(wanted), Form::Fields(fields), None) => {
                for (key, wanted) in wanted {
                    match fields.get(key) {
                        Some(field) => self.both(wanted, field, sink),
                        None => missing(wanted, None, &value.path, sink),
                    }
                }
                if reference.is_whole || !self.is_partial {
                    let others = fields.iter().filter(|(key, _)| !wanted.contains_key(*key));
                    others.for_each(|(_, field)| invented(None, field, sink));
                }
                return;
            }
            (wanted, form, None) => verdict(wanted == form),
        };
        sink(Pair {
            reference: Some(reference),
            value: Some(value),
            at: &value.path,
            verdict,
        });
    }

    fn rows<'t>(
        self,
        wanted: &'t [Tree<'t>],
        rows: &'t [Tree<'t>],
        at: &'t Path,
        sink: Sink<'_, 't>,
    ) {
        let mut rows: Vec<_> = rows.iter().collect();
        let mut rest = Vec::new();
        for reference in wanted {
            match rows.iter().position(|row| *row == reference) {
                Some(twin) => self.both(reference, rows.remove(twin), sink),
                None => rest.push(reference),
            }
        }
        let partners = if rest.len().saturating_mul(rows.len()) > MOST_PAIRS {
            (0..rest.len()).map(Some).collect()
        } else {
            let likeness = |wanted| rows.iter().map(|row| self.likeness(wanted, row)).collect();
            assignment::best(&rest.iter().copied().map(likeness).collect::<Vec<_>>())
        };
        let mut rows: Vec<_> = rows.into_iter().map(Some).collect();
        for (reference, partner) in rest.into_iter().zip(partners) {
            match partner.and_then(|partner| rows.get_mut(partner)?.take()) {
                Some(row) => self.both(reference, row, sink),
                None => missing(reference, None, at, sink),
            }
        }
        for row in rows.into_iter().flatten() {
            invented(None, row, sink);
        }
    }

    /// The values that two rows share, with their faults as a tie-breaker. Shared nulls count for nothing.
    fn likeness<'t>(self, reference: &'t Tree<'t>, row: &'t Tree<'t>) -> i64 {
        const RIGHT: i64 = 1 << 24;
        let mut likeness = 0;
        self.both(reference, row, &mut |pair| match pair.verdict {
            Verdict::Right => likeness += RIGHT,
            Verdict::Empty => {}
            _ => likeness -= 1,
        });
        likeness.max(0)
    }
}

fn missing<'t>(
    reference: &'t Tree<'t>,
    value: Option<&'t Tree<'t>>,
    at: &'t Path,
    sink: Sink<'_, 't>,
) {
    for leaf in reference.leaves() {
        sink(Pair {
            reference: Some(leaf),
            value,
            at,
            verdict: unless_blank(leaf, Verdict::Missing),
        });
    }
}

fn invented<'t>(reference: Option<&'t Tree<'t>>, value: &'t Tree<'t>, sink: Sink<'_, 't>) {
    for leaf in value.leaves() {
        sink(Pair {
            reference,
            value: Some(leaf),
            at: &leaf.path,
            verdict: unless_blank(leaf, Verdict::Invented),
        });
    }
}

fn unless_blank(leaf: &Tree<'_>, verdict: Verdict) -> Verdict {
    if leaf.is_blank() {
        Verdict::Empty
    } else {
        verdict
    }
}
