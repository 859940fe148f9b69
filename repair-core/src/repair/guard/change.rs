//! What a repair did to each column, whatever it did to the order of the rows.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::leaves::{Leaf, Leaves};
use super::occurrences::PrintedValues;
use crate::document::source::Source;

/// An earlier record, a later one, and how they differ.
pub(super) struct Revision<'a> {
    pub before: &'a Leaves<'a>,
    pub after: &'a Leaves<'a>,
    /// The columns that differ.
    pub changes: Vec<ColumnChange<'a>>,
    /// `None` if the document has no text.
    pub printed: Option<PrintedValues<'a>>,
}

/// One field in both records. In a list, the same field of every row is one column.
#[derive(Default)]
pub(super) struct ColumnChange<'a> {
    pub before: Vec<&'a Leaf<'a>>,
    pub after: Vec<&'a Leaf<'a>>,
    /// The values that only `before` has.
    pub gone: Vec<&'a Leaf<'a>>,
    /// The values that only `after` has.
    pub new: Vec<&'a Leaf<'a>>,
}

/// A value and the one that took its place. An added value has no `old`, and a dropped one no `new`.
#[derive(Clone, Copy)]
pub(super) struct Replacement<'a> {
    pub old: Option<&'a Leaf<'a>>,
    pub new: Option<&'a Leaf<'a>>,
}

impl<'a> Revision<'a> {
    pub fn new(before: &'a Leaves<'a>, after: &'a Leaves<'a>, source: Option<&'a Source>) -> Self {
        let mut changes = Vec::<ColumnChange<'_>>::new();
        let mut positions = HashMap::with_capacity(before.all.len());
        for (record, is_before) in [(before, true), (after, false)] {
            for leaf in &record.all {
                let position = *positions.entry(&leaf.column).or_insert_with(|| {
                    changes.push(ColumnChange::default());
                    changes.len() - 1
                });
                if is_before {
                    changes[position].before.push(leaf);
                } else {
                    changes[position].after.push(leaf);
                }
            }
        }
        changes.retain_mut(|change| {
            change.find_differences();
            !change.gone.is_empty() || !change.new.is_empty()
        });
        Self {
            before,
            after,
            changes,
            printed: source.map(|source| PrintedValues::new(source, before)),
        }
    }
}

impl<'a> ColumnChange<'a> {
    /// Pairs the values in order if as many came as went, and otherwise by their paths.
    pub fn replacements(&self) -> Vec<Replacement<'a>> {
        let pair = |old, new| Replacement { old, new };
        if self.gone.len() == self.new.len() {
            let in_order = self.gone.iter().zip(&self.new);
            return in_order
                .map(|(old, new)| pair(Some(*old), Some(*new)))
                .collect();
        }
        let mut unpaired: HashMap<_, _> = self.new.iter().map(|new| (&new.path, *new)).collect();
        let mut pairs = Vec::new();
        for old in &self.gone {
            pairs.push(pair(Some(*old), unpaired.remove(&old.path)));
        }
        for new in self
            .new
            .iter()
            .filter(|new| unpaired.contains_key(&new.path))
        {
            pairs.push(pair(None, Some(*new)));
        }
        pairs
    }

    fn find_differences(&mut self) {
        // Each value of a map is a column of its own, and needs no tables.
        if let ([old], [new]) = (&self.before[..], &self.after[..]) {
            if old.value != new.value {
                (self.gone, self.new) = (vec![*old], vec![*new]);
            }
            return;
        }
        self.gone.clone_from(&self.before);
        self.new.clone_from(&self.after);
        // Whole rows are matched first, so that of two equal amounts the right one counts as new.
        self.remove_matches(|leaf| (&leaf.path, &leaf.value, leaf.row_hash));
        self.remove_matches(|leaf| (&leaf.value, leaf.row_hash));
        self.remove_matches(|leaf| &leaf.value);
    }

    /// Removes each pair of a gone and a new value that have the same key.
    fn remove_matches<K: Hash + Eq>(&mut self, key: impl Fn(&'a Leaf<'a>) -> K) {
        let mut unmatched: HashMap<_, Vec<usize>> = HashMap::new();
        for (position, old) in self.gone.iter().enumerate().rev() {
            unmatched.entry(key(old)).or_default().push(position);
        }
        let mut matched = HashSet::new();
        self.new.retain(|new| {
            let position = unmatched.get_mut(&key(new)).and_then(Vec::pop);
            matched.extend(position);
            position.is_none()
        });
        let gone = self.gone.iter().enumerate();
        let left = gone.filter(|(position, _)| !matched.contains(position));
        self.gone = left.map(|(_, old)| *old).collect();
    }
}
