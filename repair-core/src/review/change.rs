//! How two records differ.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::keyed::KeyedValue;
use crate::issue::Path;
use crate::json::{Exact, Ordered};

/// One value that a person changed, added or removed. Values are JSON text, with every digit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// Where the value stands, or for a removed one where it stood.
    pub path: Path,
    /// The value before, or `None` if it was added.
    pub before: Option<String>,
    /// The value after, or `None` if it was removed.
    pub after: Option<String>,
}

/// How to report a list whose length has changed.
#[derive(Clone, Copy)]
pub(super) enum Rows<'a> {
    /// A change for each row that came or went. The keys of the edited value tell which those are.
    Each(Option<&'a KeyedValue>),
    /// One change, so that no position shifts when it is made.
    Whole,
}

impl<'a> Rows<'a> {
    fn below(self, step: impl FnOnce(&'a KeyedValue) -> Option<&'a KeyedValue>) -> Self {
        match self {
            Self::Each(keyed) => Self::Each(keyed.and_then(step)),
            Self::Whole => Self::Whole,
        }
    }
}

/// `156` is `156.00`, and a null is no value.
pub(super) fn between(before: &Ordered, after: &Ordered, rows: Rows<'_>) -> Vec<Change> {
    let mut changes = Vec::new();
    collect(
        Path::root(),
        [Some(before), Some(after)],
        rows,
        &mut changes,
    );
    changes
}

fn collect(path: Path, sides: [Option<&Ordered>; 2], rows: Rows<'_>, changes: &mut Vec<Change>) {
    match (sides, rows) {
        ([before, after], _) if before == after => {}
        ([Some(Ordered::Number(old)), Some(Ordered::Number(new))], _)
            if Exact::parse(old).is_some_and(|old| Some(old) == Exact::parse(new)) => {}
        ([Some(Ordered::Object(old)), Some(Ordered::Object(new))], _) => {
            let added = new.iter().filter(|(key, _)| old.get(key).is_none());
            for (key, _) in old.iter().chain(added) {
                let sides = [old.get(key), new.get(key)];
                if sides.iter().flatten().any(|it| **it != Ordered::Null) {
                    let rows = rows.below(|keyed| keyed.member(key));
                    collect(path.key(key.clone()), sides, rows, changes);
                }
            }
        }
        ([Some(Ordered::List(old)), Some(Ordered::List(new))], Rows::Each(Some(keyed)))
            if keyed.has_moved_rows() =>
        {
            let kept: HashSet<_> = keyed.live_rows().map(|row| row.key).collect();
            for (key, row) in old
                .iter()
                .enumerate()
                .filter(|(key, _)| !kept.contains(key))
            {
                collect(path.index(key), [Some(row), None], rows, changes);
            }
            for (position, (row, new)) in keyed.live_rows().zip(new).enumerate() {
                let (sides, rows) = ([old.get(row.key), Some(new)], Rows::Each(Some(&row.value)));
                collect(path.index(position), sides, rows, changes);
            }
        }
        ([Some(Ordered::List(old)), Some(Ordered::List(new))], _)
            if old.len() == new.len() || matches!(rows, Rows::Each(_)) =>
        {
            // Rows that only moved up or down with the end of the list have not changed.
            let ends = old.iter().rev().zip(new.iter().rev());
            let kept = ends.take_while(|(old, new)| old == new).count();
            let (old, new) = (&old[..old.len() - kept], &new[..new.len() - kept]);
            for index in 0..old.len().max(new.len()) {
                let sides = [old.get(index), new.get(index)];
                let rows = rows.below(|keyed| Some(&keyed.rows().get(index)?.value));
                collect(path.index(index), sides, rows, changes);
            }
        }
        ([before, after], _) => changes.push(Change {
            path,
            before: before.map(Ordered::to_string),
            after: after.map(Ordered::to_string),
        }),
    }
}
