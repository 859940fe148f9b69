//! What a repair did to each column, whatever it did to the order of the elements.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::entry::{Entry, Sheet};

#[derive(Default)]
pub(super) struct Change<'a> {
    /// Every value of the column, before and after.
    pub before: Vec<&'a Entry<'a>>,
    pub after: Vec<&'a Entry<'a>>,
    pub gone: Vec<&'a Entry<'a>>,
    pub new: Vec<&'a Entry<'a>>,
}

/// A value and the one that took its place. Either may be lacking.
pub(super) type Pair<'a> = (Option<&'a Entry<'a>>, Option<&'a Entry<'a>>);

impl<'a> Change<'a> {
    /// The columns that differ.
    pub fn between(before: &'a Sheet<'a>, after: &'a Sheet<'a>) -> Vec<Self> {
        let (mut changes, mut positions) = (Vec::<Self>::new(), HashMap::new());
        let sides = [(before, true), (after, false)];
        for (sheet, is_before) in sides {
            for entry in &sheet.entries {
                let position = *positions.entry(&entry.column).or_insert_with(|| {
                    changes.push(Self::default());
                    changes.len() - 1
                });
                let Self { before, after, .. } = &mut changes[position];
                if is_before { before } else { after }.push(entry);
            }
        }
        changes.retain_mut(|change| {
            (change.gone, change.new) = (change.before.clone(), change.after.clone());
            // Whole elements come first, so that of two equal amounts the right one is new.
            change.cancel(|entry| (&entry.path, &entry.value, entry.element));
            change.cancel(|entry| (&entry.value, entry.element));
            change.cancel(|entry| &entry.value);
            !change.gone.is_empty() || !change.new.is_empty()
        });
        changes
    }

    /// Pairs the values in order if as many came as went, and otherwise by their paths.
    pub fn pairs(&self) -> Vec<Pair<'a>> {
        let gone = self.gone.iter().copied();
        if self.gone.len() == self.new.len() {
            return gone
                .map(Some)
                .zip(self.new.iter().copied().map(Some))
                .collect();
        }
        let mut left: HashMap<_, _> = self.new.iter().map(|new| (&new.path, *new)).collect();
        let mut pairs: Vec<_> = gone
            .map(|old| (Some(old), left.remove(&old.path)))
            .collect();
        let added = self.new.iter().filter(|new| left.contains_key(&new.path));
        pairs.extend(added.map(|new| (None, Some(*new))));
        pairs
    }

    /// Takes out the values that are both gone and new, by this likeness.
    fn cancel<K: Hash + Eq>(&mut self, likeness: impl Fn(&'a Entry<'a>) -> K) {
        let mut waiting: HashMap<_, Vec<usize>> = HashMap::new();
        for (position, old) in self.gone.iter().enumerate().rev() {
            waiting.entry(likeness(old)).or_default().push(position);
        }
        let mut kept = HashSet::new();
        self.new.retain(|new| {
            let twin = waiting.get_mut(&likeness(new)).and_then(Vec::pop);
            kept.extend(twin);
            twin.is_none()
        });
        let mut positions = 0..;
        (self.gone).retain(|_| positions.next().is_some_and(|at| !kept.contains(&at)));
    }
}
