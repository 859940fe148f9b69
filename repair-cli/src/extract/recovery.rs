//! Brings an output and its journal to agree, whatever a kill or a person has left of them.
//!
//! The output says which rows there are, and the journal which document each came from. They are
//! matched by id and order, so a row that a person has corrected still counts.

use std::collections::{BTreeMap, HashSet, VecDeque};

use anyhow::Result;

use super::entries::{Entries, InputEntry};
use super::summary::RowCounts;
use crate::output::{RowEncoding, RowFile, StoredRow};
use crate::rows::ERROR;

/// What earlier runs have done. The entries are without their text.
#[derive(Default)]
pub struct EarlierRuns {
    pub done: Vec<InputEntry>,
    /// Rows that the journal does not know, as those of release 0.1.1. They have only their id.
    pub unlisted: Vec<InputEntry>,
    /// With their keys. A text file is now without their rows.
    pub failed: Vec<(u64, InputEntry)>,
}

impl EarlierRuns {
    /// A workbook is written from the journal, so that has all its rows.
    pub fn of_workbook(entries: &Entries) -> Result<Self> {
        let mut earlier = Self::default();
        for key in entries.keys() {
            earlier.add(key, entries.get(key)?);
        }
        Ok(earlier)
    }

    fn add(&mut self, key: u64, mut entry: InputEntry) {
        entry.text = None;
        if entry.counts.has_error() {
            self.failed.push((key, entry));
        } else {
            self.done.push(entry);
        }
    }
}

/// How the rows of a text file match the journal.
pub struct Recovery {
    earlier: EarlierRuns,
    /// The rows of errors, which may be replaced, and those that are to be written again.
    rows_to_remove: Vec<StoredRow>,
    /// The keys of the latter.
    to_redo: Vec<u64>,
}

impl Recovery {
    /// Matches the rows, and forgets the entries that have none. `was_cut_short` says that the last
    /// run did not come to put back the rows of errors.
    pub fn new(
        entries: &mut Entries,
        file: &RowFile,
        encoding: &RowEncoding,
        rows: Vec<StoredRow>,
        was_cut_short: bool,
    ) -> Result<Self> {
        let end = rows.last().map(|row| row.bytes.end);
        let mut by_id = BTreeMap::<_, VecDeque<_>>::new();
        for row in rows {
            by_id.entry(row.id.clone()).or_default().push_back(row);
        }
        let mut recovery = Self {
            earlier: EarlierRuns::default(),
            rows_to_remove: Vec::new(),
            to_redo: Vec::new(),
        };
        let (mut listed_ids, mut originals) = (HashSet::new(), HashSet::new());
        for key in entries.keys() {
            let entry = entries.get(key)?;
            let id = encoding.stored_id(&entry.id);
            let rows = by_id.get_mut(&id).map(|rows| take_rows(rows, &entry));
            let rows = rows.unwrap_or_default();
            listed_ids.insert(id);

            let has_failed = entry.counts.has_error();
            let is_torn = rows.len() < entry.lines && rows.last().map(|it| it.bytes.end) == end;
            let is_orphan = entry.is_copy && !originals.contains(&entry.identity);
            if rows.is_empty() && !(has_failed && was_cut_short) {
                entries.remove(key)?;
            } else if has_failed {
                recovery.rows_to_remove.extend(rows);
                recovery.earlier.add(key, entry);
            } else if is_torn || is_orphan {
                recovery.rows_to_remove.extend(rows);
                recovery.to_redo.push(key);
            } else {
                originals.insert(entry.identity);
                recovery.earlier.add(key, entry);
            }
        }
        for (id, rows) in by_id {
            if !listed_ids.contains(&id) {
                recovery.add_unlisted(entries, file, id, rows.into())?;
            }
        }
        Ok(recovery)
    }

    /// Takes the rows out that may be written again, so that no document ever has two.
    pub fn apply(self, entries: &Entries, file: &mut RowFile) -> Result<EarlierRuns> {
        file.remove(self.rows_to_remove)?;
        for key in self.to_redo {
            entries.remove(key)?;
        }
        Ok(self.earlier)
    }

    fn add_unlisted(
        &mut self,
        entries: &mut Entries,
        file: &RowFile,
        id: String,
        rows: Vec<StoredRow>,
    ) -> Result<()> {
        let mut entry = InputEntry {
            id,
            source: String::new(),
            identity: None,
            is_copy: false,
            lines: rows.len(),
            counts: RowCounts::new(rows.iter().map(|row| &*row.status), 0),
            text: None,
        };
        if entry.counts.has_error() {
            entry.text = Some(file.text_of(&rows)?);
            self.rows_to_remove.extend(rows);
            self.earlier.add(entries.add(&entry)?, entry);
        } else {
            self.earlier.unlisted.push(entry);
        }
        Ok(())
    }
}

/// The entry's rows, from the front of those with its id. The rows of an input that failed begin
/// with its one `error`.
fn take_rows(rows: &mut VecDeque<StoredRow>, entry: &InputEntry) -> Vec<StoredRow> {
    let is_its = |(index, row): &(usize, &StoredRow)| {
        (row.status == ERROR) == (*index == 0 && entry.counts.has_error())
    };
    let count = rows.iter().enumerate().take(entry.lines).take_while(is_its);
    let count = count.count();
    rows.drain(..count).collect()
}
