//! A person's edits and waivers, before they are a decision.

use std::collections::{HashMap, HashSet};

use super::Error;
use super::keyed::{KeyedValue, RowsBy};
use crate::issue::{Mend, MendKind, Path, Segment, excerpt};
use crate::json::Ordered;

/// Edits to a letter's record, which apply in order, and waivers of its problems.
///
/// Values are JSON text, so `1.10` and `9007199254740993` keep their digits. A text in the place
/// of a number or a date is read as the document's would be: `"1,420.00"` is `1420.00`, and if the
/// document's locale is `de-DE`, `"1.000"` is `1000`.
///
/// ```
/// use repair_core::review::Draft;
///
/// let draft = Draft::new()
///     .set("total", "1240.00")
///     .insert("lines.1", r#"{"sku": "B-2", "amount": 240.00}"#)
///     .remove("lines.3");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Draft {
    /// What the edits apply to, if not to the letter's record.
    start: Option<KeyedValue>,
    edits: Vec<(Path, DraftEdit)>,
    /// The reason for each problem's name.
    waivers: HashMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum DraftEdit {
    Set(String),
    Insert(String),
    Remove,
}

impl Draft {
    /// The record as it is.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the value at `path`, which may be the root, a missing key, or the position after a list's end.
    pub fn set(mut self, path: impl Into<Path>, json: impl Into<String>) -> Self {
        self.edits.push((path.into(), DraftEdit::Set(json.into())));
        self
    }

    /// Adds a row before the one at `path`, or after the last.
    pub fn insert(mut self, path: impl Into<Path>, json: impl Into<String>) -> Self {
        self.edits
            .push((path.into(), DraftEdit::Insert(json.into())));
        self
    }

    /// Removes a row or a key.
    pub fn remove(mut self, path: impl Into<Path>) -> Self {
        self.edits.push((path.into(), DraftEdit::Remove));
        self
    }

    /// Lets the problem of this [name](super::Problem::name) stand. A blank reason waives nothing,
    /// and a waiver whose problem is gone is passed over.
    pub fn waive(mut self, name: impl Into<String>, reason: impl Into<String>) -> Self {
        self.waivers.insert(name.into(), reason.into());
        self
    }

    pub(super) fn starting_from(record: KeyedValue, waivers: HashMap<String, String>) -> Self {
        Self {
            start: Some(record),
            edits: Vec::new(),
            waivers,
        }
    }

    pub(super) fn reason_for(&self, name: &str) -> Option<&str> {
        Some(self.waivers.get(name)?.trim()).filter(|reason| !reason.is_empty())
    }

    pub(super) fn applied_to(&self, record: &Ordered) -> Result<KeyedValue, Error> {
        let mut record = self.start.clone().unwrap_or_else(|| record.into());
        for (path, edit) in &self.edits {
            edit.apply(&mut record, path)
                .map_err(|why| refusal(path, why))?;
        }
        Ok(record)
    }

    /// Refuses an edit whose key the reader dropped as unknown. Otherwise a misspelt path would
    /// approve the old value.
    pub(super) fn check_kept(&self, mends: &[Mend]) -> Result<(), Error> {
        let dropped = mends.iter().filter(|it| it.kind() == MendKind::DroppedKey);
        let dropped: HashSet<_> = dropped.map(Mend::path).collect();
        let mut paths = self.edits.iter().map(|(path, _)| path);
        match paths.find(|path| path.ancestry().any(|it| dropped.contains(it))) {
            Some(path) => Err(refusal(path, "the type has no such field")),
            None => Ok(()),
        }
    }
}

fn refusal(path: &Path, why: &str) -> Error {
    let path = excerpt(&path.to_string());
    Error::Request(format!("cannot edit {path}: {why}"))
}

impl DraftEdit {
    fn apply(&self, record: &mut KeyedValue, path: &Path) -> Result<(), &'static str> {
        let parse = |json| Ordered::parse(json).ok_or("the value is not JSON; text needs quotes");
        let done = match (self, path.segments().next_back()) {
            (Self::Set(json), _) => record.set(path, RowsBy::Position, &parse(json)?),
            (Self::Insert(json), Some(Segment::Index(at))) => {
                record.insert_at(path.parent(), at, &parse(json)?)
            }
            (Self::Remove, Some(_)) => record.remove(path, RowsBy::Position),
            _ => return Err("it is no row of a list"),
        };
        done.ok_or("the record has no such place")
    }
}
