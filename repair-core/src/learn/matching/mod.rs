//! Sets two records of one schema side by side, value by value.

mod assignment;
mod columns;
mod pairing;
mod spelled;
mod tree;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use columns::{field_name, has_column};
pub(crate) use spelled::{ScalarKind, boolean};
use tree::TreeContent;
pub(crate) use tree::{LabelFlaw, ValueTree};

use crate::issue::Path;

/// Whether a value counts as the same as the reference, which comes first.
pub(crate) type Equality = Arc<dyn Fn(&Value, &Value) -> bool + Send + Sync>;

/// How a value compares with the reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Grade {
    Right,
    Wrong,
    /// Only the reference has a value.
    Missing,
    /// Only the record has one.
    Invented,
    /// Neither has.
    Empty,
}

impl Grade {
    pub fn is_fault(self) -> bool {
        !matches!(self, Self::Right | Self::Empty)
    }
}

/// A value of the reference, and what the record has for it.
pub(crate) struct ValuePair<'t> {
    pub reference: Option<&'t ValueTree<'t>>,
    pub value: Option<&'t ValueTree<'t>>,
    /// The value's path, or else that of the list or object that lacks it.
    pub at: &'t Path,
    pub verdict: Grade,
}

/// Pairs the values of a record with those of a reference: a label, or another reading.
#[derive(Clone, Copy)]
pub(crate) struct Matcher<'a> {
    /// Whether a field that the reference leaves out is unknown, and not empty.
    is_partial: bool,
    /// By [`ValueTree::column`].
    equalities: &'a BTreeMap<String, Equality>,
}

type PairSink<'s, 't> = &'s mut dyn FnMut(ValuePair<'t>);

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

    pub fn pairs<'t>(
        self,
        reference: &'t ValueTree<'t>,
        record: &'t ValueTree<'t>,
    ) -> Vec<ValuePair<'t>> {
        let mut pairs = Vec::new();
        self.compare(reference, record, &mut |pair| pairs.push(pair));
        pairs
    }

    fn compare<'t>(
        self,
        reference: &'t ValueTree<'t>,
        value: &'t ValueTree<'t>,
        sink: PairSink<'_, 't>,
    ) {
        let verdict = |is_same| {
            if is_same { Grade::Right } else { Grade::Wrong }
        };
        let equality = self.equalities.get(&reference.column);
        let verdict = match (&reference.form, &value.form, equality) {
            _ if reference.is_blank() && value.is_blank() => Grade::Empty,
            (TreeContent::Nothing, ..) => return invented(Some(reference), value, sink),
            (_, TreeContent::Nothing, _) => {
                return missing(reference, Some(value), &value.path, sink);
            }
            (TreeContent::Rows(wanted), TreeContent::Rows(rows), _) => {
                return self.rows(wanted, rows, &value.path, sink);
            }
            (_, _, Some(is_same)) => verdict(is_same(reference.json, value.json)),
            (TreeContent::Fields(wanted), TreeContent::Fields(fields), None) => {
                for (key, wanted) in wanted {
                    match fields.get(key) {
                        Some(field) => self.compare(wanted, field, sink),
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
        sink(ValuePair {
            reference: Some(reference),
            value: Some(value),
            at: &value.path,
            verdict,
        });
    }

    fn rows<'t>(
        self,
        wanted: &'t [ValueTree<'t>],
        rows: &'t [ValueTree<'t>],
        at: &'t Path,
        sink: PairSink<'_, 't>,
    ) {
        let partners = pairing::partners(self, wanted, rows);
        let mut rows: Vec<_> = rows.iter().map(Some).collect();
        for (reference, partner) in wanted.iter().zip(partners) {
            match partner.and_then(|partner| rows.get_mut(partner)?.take()) {
                Some(row) => self.compare(reference, row, sink),
                None => missing(reference, None, at, sink),
            }
        }
        for row in rows.into_iter().flatten() {
            invented(None, row, sink);
        }
    }
}

fn missing<'t>(
    reference: &'t ValueTree<'t>,
    value: Option<&'t ValueTree<'t>>,
    at: &'t Path,
    sink: PairSink<'_, 't>,
) {
    for leaf in reference.leaves() {
        sink(ValuePair {
            reference: Some(leaf),
            value,
            at,
            verdict: unless_blank(leaf, Grade::Missing),
        });
    }
}

fn invented<'t>(
    reference: Option<&'t ValueTree<'t>>,
    value: &'t ValueTree<'t>,
    sink: PairSink<'_, 't>,
) {
    for leaf in value.leaves() {
        sink(ValuePair {
            reference,
            value: Some(leaf),
            at: &leaf.path,
            verdict: unless_blank(leaf, Grade::Invented),
        });
    }
}

fn unless_blank(leaf: &ValueTree<'_>, verdict: Grade) -> Grade {
    if leaf.is_blank() {
        Grade::Empty
    } else {
        verdict
    }
}
