//! How two records differ.

use serde::{Deserialize, Serialize};

use crate::issue::Path;
use crate::json::Ordered;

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
pub(super) enum Rows {
    /// A change for each row that came or went.
    Each,
    /// One change, so that no position shifts when it is made.
    Whole,
}

pub(super) fn between(before: &Ordered, after: &Ordered, rows: Rows) -> Vec<Change> {
    let mut changes = Vec::new();
    collect(
        Path::root(),
        [Some(before), Some(after)],
        rows,
        &mut changes,
    );
    changes
}

fn collect(path: Path, sides: [Option<&Ordered>; 2], rows: Rows, changes: &mut Vec<Change>) {
    match sides {
        [before, after] if before == after => {}
        [Some(Ordered::Object(old)), Some(Ordered::Object(new))] => {
            let added = new.iter().filter(|(key, _)| old.get(key).is_none());
            for (key, _) in old.iter().chain(added) {
                let sides = [old.get(key), new.get(key)];
                collect(path.key(key.clone()), sides, rows, changes);
            }
        }
        [Some(Ordered::List(old)), Some(Ordered::List(new))]
            if old.len() == new.len() || matches!(rows, Rows::Each) =>
        {
            // Rows that only moved up or down with the end of the list have not changed.
            let ends = old.iter().rev().zip(new.iter().rev());
            let kept = ends.take_while(|(old, new)| old == new).count();
            let (old, new) = (&old[..old.len() - kept], &new[..new.len() - kept]);
            for index in 0..old.len().max(new.len()) {
                let sides = [old.get(index), new.get(index)];
                collect(path.index(index), sides, rows, changes);
            }
        }
        [before, after] => changes.push(Change {
            path,
            before: before.map(Ordered::to_string),
            after: after.map(Ordered::to_string),
        }),
    }
}
