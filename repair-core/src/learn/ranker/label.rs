//! What a label says of a document's candidates and choices.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::candidates::CandidateList;
use super::choice::{Alternative, COMPLETENESS, Choices};
use super::field::{CandidateKind, RankedField};
use crate::json::{Comparable, Ordered};
use crate::learn::matching::{Equality, Matcher, ValueTree};

/// The right value of a ranked field in one document.
pub(super) struct FieldLabel {
    pub json: Value,
    /// `None` if the field has no value.
    pub key: Option<u64>,
    /// The candidates that have it.
    pub right: Vec<usize>,
}

impl FieldLabel {
    /// `None` if the label leaves the field out.
    pub fn of(field: &RankedField, label: &ValueTree<'_>, list: &CandidateList) -> Option<Self> {
        let leaf = field.among(&label.leaves())?;
        let key = field.key(leaf);
        let right = (0..list.values.len()).filter(|it| Some(list.values[*it].key) == key);
        Some(Self {
            json: leaf.json.clone(),
            key,
            right: right.collect(),
        })
    }

    /// Whether an evaluation would count the alternative as right.
    fn is(
        &self,
        alternative: &Alternative,
        kind: CandidateKind,
        equality: Option<&Equality>,
    ) -> bool {
        let Alternative { value, key, .. } = alternative;
        match (equality, &self.json, value) {
            _ if self.key.is_none() || key.is_none() => self.key == *key,
            (Some(is_same), ..) => {
                serde_json::to_value(value).is_ok_and(|it| is_same(&self.json, &it))
            }
            (None, Value::String(own), Ordered::Text(text)) if kind == CandidateKind::Text => {
                Comparable::text(own) == Comparable::text(text)
            }
            (None, ..) => self.key == *key,
        }
    }
}

/// Marks the right alternative of each ranked field. Where several are right, the model's is.
pub(super) fn mark_ranked(
    choices: &mut Choices,
    fields: &[RankedField],
    labels: &[Option<FieldLabel>],
    equalities: &BTreeMap<String, Equality>,
) {
    for (field, label) in fields.iter().zip(labels) {
        let path = field.path();
        let choice = choices.all.iter_mut().find(|choice| choice.path == path);
        if let (Some(choice), Some(label)) = (choice, label) {
            let equality = equalities.get(&choice.column);
            let mut alternatives = choice.alternatives.iter();
            let right = alternatives.position(|it| label.is(it, field.kind, equality));
            choice.right = Some(right.unwrap_or(choice.signals.len() - 1));
        }
    }
}

/// Marks, for each value that has no candidates, whether the model's answer is right.
pub(super) fn mark_unranked(
    choices: &mut Choices,
    label: &ValueTree<'_>,
    answer: &ValueTree<'_>,
    equalities: &BTreeMap<String, Equality>,
) {
    let mut faults = HashMap::<_, bool>::new();
    let mut lacks_row = false;
    for pair in Matcher::of_labels(equalities).pairs(label, answer) {
        let is_fault = pair.verdict.is_fault();
        match pair.value {
            Some(value) => {
                for leaf in value.leaves() {
                    *faults.entry(&leaf.path).or_default() |= is_fault;
                }
            }
            None => {
                lacks_row |=
                    is_fault && pair.reference.is_some_and(|it| it.path.element().is_some());
            }
        }
    }
    for choice in choices
        .all
        .iter_mut()
        .filter(|it| it.alternatives.is_empty())
    {
        let is_fault = match &*choice.column {
            COMPLETENESS => Some(lacks_row),
            _ => faults.get(&choice.path).copied(),
        };
        choice.right = is_fault.map(usize::from);
    }
}
