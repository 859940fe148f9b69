//! A draft that is kept as a person types: a log of edits, from any number of windows.
//!
//! Rows are named by their keys, so an edit stays with its row whatever another window did. Where
//! two windows set one value at once, the later value stands and the other is kept as a clash.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::backend::{LogPosition, ReviewLog};
use super::keyed::{KeyedValue, RowsBy};
use super::untyped::UntypedReview;
use super::{Claimant, Draft, Error};
use crate::dead_letter::now;
use crate::issue::{Path, Segment};
use crate::json::Ordered;
use crate::storage::lines::MAX_LINE_BYTES;
use crate::storage::version;

const VERSION: u32 = 1;

/// One step of a person's work on a letter, for [`Review::edit`](super::Review::edit).
///
/// Its serde form is stored, as in `{"seq":1,"op":"set","path":["total"],"json":"1240.00"}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edit {
    /// Rises with each edit of a window, from 1. An edit that is sent again is passed over.
    pub seq: u64,
    /// What is done.
    #[serde(flatten)]
    pub kind: EditKind,
}

/// What an [`Edit`] does. A number in a path is a row's [key](super::Work::rows), and values are JSON text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
#[non_exhaustive]
pub enum EditKind {
    /// Sets a value. Rows within it get the keys 0, 1, 2 and so on.
    Set {
        /// Where, which may be the root. What is missing on the way is created.
        path: Path,
        /// `None` takes the key out.
        json: Option<String>,
    },
    /// Adds a row.
    Insert {
        /// The list, and a key of your choice from 1,000,000 to below 2³¹.
        path: Path,
        /// The key of the row that will follow it, or `None` for the end.
        before: Option<usize>,
        /// The row.
        json: String,
    },
    /// Removes a row.
    Remove {
        /// The row.
        path: Path,
    },
    /// Brings a removed row back with its edits, or gives a field the letter's value again.
    Restore {
        /// The row or the field. The root discards the whole draft.
        path: Path,
    },
    /// Lets a problem stand, as [`Draft::waive`] does.
    Waive {
        /// Its [name](super::Problem::name).
        problem: String,
        /// `None` takes the waiver back.
        reason: Option<String>,
    },
    /// Sets the reason that an approval will give.
    Note {
        /// The reason.
        text: String,
    },
    /// Drops the [clashes](super::Work::clashes) at a path.
    Dismiss {
        /// Their path.
        path: Path,
    },
}

/// One line of the log. This serde form is stored.
#[derive(Serialize, Deserialize)]
pub(super) struct EditBatch {
    #[serde(deserialize_with = "version::up_to::<VERSION, _>")]
    version: u32,
    #[serde(flatten)]
    by: Claimant,
    when: String,
    /// How many batches the window had seen.
    base: u64,
    edits: Vec<Edit>,
}

/// What the edits of a log come to.
pub(super) struct KeptDraft {
    pub revision: u64,
    pub record: KeyedValue,
    pub waivers: HashMap<String, String>,
    /// The note, or several that were typed at once, each with its window and revision.
    notes: Vec<(String, u64, String)>,
    pub clashes: Vec<Clash>,
    /// Who last set each value, and in which revision.
    writers: BTreeMap<Path, (Claimant, u64)>,
}

/// A value that was set, and is not in the record.
pub(super) struct Clash {
    pub path: Path,
    pub value: Option<Ordered>,
    pub who: String,
    revision: u64,
}

impl Edit {
    /// The edit number `seq` of its window.
    pub fn new(seq: u64, kind: EditKind) -> Self {
        Self { seq, kind }
    }

    fn check(&self) -> Result<(), Error> {
        let is_row = |path: &Path| matches!(path.segments().next_back(), Some(Segment::Index(_)));
        let fault = match &self.kind {
            EditKind::Set {
                json: Some(json), ..
            }
            | EditKind::Insert { json, .. }
                if Ordered::parse(json).is_none() =>
            {
                "the value is not JSON; text needs quotes"
            }
            EditKind::Insert { path, .. } | EditKind::Remove { path } if !is_row(path) => {
                "its path is no row of a list"
            }
            _ if self.seq == 0 => "edits count from 1",
            _ => return Ok(()),
        };
        Err(Error::Request(format!("edit {}: {fault}", self.seq)))
    }
}

impl KeptDraft {
    pub fn of(original: &Ordered, batches: &[EditBatch]) -> Self {
        let mut draft = Self {
            revision: 0,
            record: original.into(),
            waivers: HashMap::new(),
            notes: Vec::new(),
            clashes: Vec::new(),
            writers: BTreeMap::new(),
        };
        for batch in batches {
            draft.revision += 1;
            for edit in &batch.edits {
                draft.apply(&edit.kind, batch, original);
            }
        }
        draft
    }

    pub fn note(&self) -> String {
        let notes: Vec<_> = self
            .notes
            .iter()
            .map(|(_, _, text)| text.as_str())
            .collect();
        notes.join("\n")
    }

    pub fn to_draft(&self) -> Draft {
        Draft::starting_from(self.record.clone(), self.waivers.clone())
    }

    fn apply(&mut self, edit: &EditKind, batch: &EditBatch, original: &Ordered) {
        match edit {
            EditKind::Set { path, json } => {
                self.set(path, json.as_deref().and_then(Ordered::parse), batch);
            }
            EditKind::Insert { path, before, json } => {
                let (key, row) = (path.segments().next_back(), Ordered::parse(json));
                if let (Some(Segment::Index(key)), Some(row)) = (key, row)
                    && (self.record.insert(path.parent(), key, *before, &row)).is_none()
                {
                    self.add_clash(path, Some(row), batch.by.who.clone());
                }
            }
            EditKind::Remove { path } => {
                if !self.is_in_replaced_list(path, batch) {
                    self.record.remove(path, RowsBy::Key);
                }
            }
            EditKind::Restore { path } if path.is_root() => {
                *self = Self {
                    revision: self.revision,
                    ..Self::of(original, &[])
                };
            }
            EditKind::Restore { path } if path.element() == Some(path) => self.record.revive(path),
            EditKind::Restore { path } => self.set(path, original.at(path).cloned(), batch),
            EditKind::Waive { problem, reason } => {
                match reason {
                    Some(reason) => self.waivers.insert(problem.clone(), reason.clone()),
                    None => self.waivers.remove(problem),
                };
            }
            EditKind::Note { text } => {
                let own = &batch.by.tab;
                (self.notes).retain(|(tab, revision, _)| tab != own && *revision > batch.base);
                self.notes.push((own.clone(), self.revision, text.clone()));
            }
            EditKind::Dismiss { path } => self.clashes.retain(|clash| clash.path != *path),
        }
    }

    fn set(&mut self, path: &Path, value: Option<Ordered>, batch: &EditBatch) {
        if self.is_in_replaced_list(path, batch) {
            return self.add_clash(path, value, batch.by.who.clone());
        }
        let old = self.record.at(path).map(KeyedValue::to_ordered);
        let is_set = match &value {
            Some(value) => self.record.set(path, RowsBy::Key, value),
            None if path.is_root() => self.record.set(path, RowsBy::Key, &Ordered::Null),
            None => self.record.remove(path, RowsBy::Key),
        };
        if is_set.is_none() {
            return self.add_clash(path, value, batch.by.who.clone());
        }
        // To set a value in sight of its clashes is to choose among them.
        (self.clashes).retain(|clash| clash.path != *path || clash.revision > batch.base);
        let within = self.writers.range(path.clone()..).map(|(at, _)| at);
        let within: Vec<_> = within
            .take_while(|at| at.starts_with(path))
            .cloned()
            .collect();
        let mut overwritten = within.iter().chain(path.ancestry());
        let rival = overwritten.find_map(|at| self.unseen_writer(at, batch));
        if let Some(rival) = rival.filter(|_| old.is_some() && old != value) {
            self.add_clash(path, old, rival.who.clone());
        }
        for at in &within {
            self.writers.remove(at);
        }
        (self.writers).insert(path.clone(), (batch.by.clone(), self.revision));
    }

    /// Whether another window has set a whole list on the path, whose keys now mean other rows.
    fn is_in_replaced_list(&self, path: &Path, batch: &EditBatch) -> bool {
        let mut around = path
            .element()
            .into_iter()
            .flat_map(|row| row.parent().ancestry());
        around.any(|at| self.unseen_writer(at, batch).is_some())
    }

    /// The other window that set this path after the batch's own last saw the draft.
    fn unseen_writer(&self, path: &Path, batch: &EditBatch) -> Option<&Claimant> {
        let (writer, revision) = self.writers.get(path)?;
        (writer.tab != batch.by.tab && *revision > batch.base).then_some(writer)
    }

    fn add_clash(&mut self, path: &Path, value: Option<Ordered>, who: String) {
        (self.clashes).retain(|clash| clash.path != *path || clash.value != value);
        self.clashes.push(Clash {
            path: path.clone(),
            value,
            who,
            revision: self.revision,
        });
    }
}

impl UntypedReview {
    pub(super) async fn edits(&self, event_id: &str) -> Result<Vec<EditBatch>, Error> {
        Ok(self.edit_log(event_id).await?.0)
    }

    async fn edit_log(&self, event_id: &str) -> Result<(Vec<EditBatch>, LogPosition), Error> {
        let log = ReviewLog::Draft(event_id);
        let tail = self.backend.read(log, LogPosition::default()).await?;
        Ok((tail.parse("a draft", VERSION)?, tail.end))
    }

    /// Adds those of the edits that the log lacks, and gives the whole log.
    pub(super) async fn add_edits(
        &self,
        event_id: &str,
        by: &Claimant,
        base: u64,
        edits: &[Edit],
    ) -> Result<Vec<EditBatch>, Error> {
        by.check()?;
        edits.iter().try_for_each(Edit::check)?;
        loop {
            let (mut batches, end) = self.edit_log(event_id).await?;
            let own = batches.iter().filter(|batch| batch.by.tab == by.tab);
            let last = own.flat_map(|batch| &batch.edits).map(|it| it.seq).max();
            let new = edits.iter().filter(|edit| Some(edit.seq) > last);
            let batch = EditBatch {
                version: VERSION,
                by: by.clone(),
                when: now(),
                base,
                edits: new.cloned().collect(),
            };
            if batch.edits.is_empty() {
                return Ok(batches);
            }
            let line = serde_json::to_string(&batch).ok();
            let line = line.filter(|line| line.len() <= MAX_LINE_BYTES);
            let line = line.ok_or_else(|| Error::Request("the edits are too large".to_owned()))?;
            if self
                .backend
                .append(ReviewLog::Draft(event_id), end, line)
                .await?
            {
                batches.push(batch);
                return Ok(batches);
            }
        }
    }
}
