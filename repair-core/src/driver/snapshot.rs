use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use crate::issue::{Path, Segment};

/// The finished values of a reply that is still being written. **None of them is validated.**
///
/// Snapshots share their values, so one costs the same however long the reply has grown.
#[derive(Clone)]
pub struct Snapshot {
    log: Log,
    len: usize,
    path: Path,
    value: Value,
}

/// Each scalar, and each list or object as it opens, in the order of the reply.
#[derive(Clone, Default)]
pub(super) struct Log(Arc<Mutex<Vec<(Path, Value)>>>);

impl Log {
    /// Adds a value, and gives the snapshot that ends with it.
    pub fn push(&self, path: Path, value: Value) -> Snapshot {
        let mut entries = self.entries();
        entries.push((path.clone(), value.clone()));
        Snapshot {
            log: self.clone(),
            len: entries.len(),
            path,
            value,
        }
    }

    fn entries(&self) -> MutexGuard<'_, Vec<(Path, Value)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Snapshot {
    /// Where the newest value stands.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The newest value: a string, number, boolean or null.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// All the values so far as one tree. This takes time linear in their number.
    pub fn to_json(&self) -> Value {
        let mut root = Value::Null;
        for (path, value) in &self.log.entries()[..self.len] {
            if let Some(slot) = path.segments().try_fold(&mut root, slot) {
                *slot = value.clone();
            }
        }
        root
    }
}

fn slot<'a>(parent: &'a mut Value, segment: Segment<'_>) -> Option<&'a mut Value> {
    match (parent, segment) {
        (Value::Object(members), Segment::Key(key)) => {
            Some(members.entry(key).or_insert(Value::Null))
        }
        (Value::Array(items), Segment::Index(index)) => {
            if index == items.len() {
                items.push(Value::Null);
            }
            items.get_mut(index)
        }
        _ => None,
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("path", &self.path)
            .field("value", &self.value)
            .finish_non_exhaustive()
    }
}
