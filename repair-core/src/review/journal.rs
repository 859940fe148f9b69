//! The append-only file of decisions. Its lock decides which of two reviewers was first.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::error::failed;
use super::{Decision, Error};
use crate::dead_letter::{self, ErrorKind, now, unblock};
use crate::storage::file::LockedFile;
use crate::storage::lines::{LineReader, MAX_LINE_BYTES, RawLine};
use crate::storage::version::{self, StoredError};

const FILE: &str = "decisions.jsonl";
const VERSION: u32 = 1;

/// One line of the file. This serde form is stored.
#[derive(Serialize, Deserialize)]
struct JournalLine {
    #[serde(deserialize_with = "version::up_to::<VERSION, _>")]
    version: u32,
    #[serde(flatten)]
    event: JournalEvent,
}

#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "it has neither a whole `decision` nor a `stage`"
)]
enum JournalEvent {
    Decided {
        decision: Box<Decision>,
    },
    Moved {
        id: String,
        stage: Stage,
        when: String,
    },
}

/// How far a decision has come.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stage {
    /// The decision can still be undone.
    Open,
    Undone,
    /// A delivery has begun, so the user's program may have the decision.
    Closed,
    /// The user's program has taken the decision.
    HandedOver,
}

#[derive(Clone)]
pub(super) struct StagedDecision {
    pub decision: Arc<Decision>,
    pub stage: Stage,
}

#[derive(Clone)]
pub(super) struct Journal(Arc<Mutex<JournalState>>);

/// What the file says, as far as it has been read.
#[derive(Default)]
pub(super) struct JournalState {
    path: PathBuf,
    bytes: u64,
    lines: u64,
    decisions: Vec<StagedDecision>,
    by_id: HashMap<String, usize>,
    /// The latest decision on each letter.
    by_letter: HashMap<String, usize>,
}

/// The journal, read to its end and locked against other writers.
pub(super) struct LockedJournal<'a> {
    pub state: &'a JournalState,
    file: &'a LockedFile,
}

impl Journal {
    pub fn in_folder(folder: &Path) -> Self {
        Self(Arc::new(Mutex::new(JournalState::new(folder.join(FILE)))))
    }

    /// Runs `work` on a blocking thread, with the journal locked.
    pub async fn locked<R: Send + 'static>(
        &self,
        work: impl FnOnce(&LockedJournal<'_>) -> Result<R, Error> + Send + 'static,
    ) -> Result<R, Error> {
        let state = Arc::clone(&self.0);
        unblock(move || {
            let state = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
            let file = LockedFile::open(&state.path).map_err(failed(&state.path))?;
            state.catch_up(&file.file)?;
            Ok(work(&LockedJournal { state, file: &file }))
        })
        .await?
    }
}

impl LockedJournal<'_> {
    pub fn add(&self, decision: Decision) -> Result<(), Error> {
        let decision = Box::new(decision);
        self.write(JournalEvent::Decided { decision })
    }

    pub fn move_to(&self, stage: Stage, decision: &Decision) -> Result<(), Error> {
        self.write(JournalEvent::Moved {
            id: decision.id.clone(),
            stage,
            when: now(),
        })
    }

    /// Leaves the state alone: the next lock reads this line back, with those of other processes.
    fn write(&self, event: JournalEvent) -> Result<(), Error> {
        let version = VERSION;
        let line = serde_json::to_string(&JournalLine { version, event });
        let line = line.ok().filter(|line| line.len() <= MAX_LINE_BYTES);
        let line = line.ok_or_else(|| Error::Request("the decision is too large".to_owned()))?;
        Ok(self.file.append(&line).map_err(failed(&self.state.path))?)
    }
}

impl JournalState {
    fn new(path: PathBuf) -> Self {
        Self {
            path,
            ..Self::default()
        }
    }

    /// The letter's latest decision, unless it was undone.
    pub fn decision_on(&self, event_id: &str) -> Option<&StagedDecision> {
        let latest = &self.decisions[*self.by_letter.get(event_id)?];
        Some(latest).filter(|it| it.stage != Stage::Undone)
    }

    /// The decisions that were not undone, oldest first.
    pub fn not_undone(&self) -> impl DoubleEndedIterator<Item = &StagedDecision> {
        self.decisions.iter().filter(|it| it.stage != Stage::Undone)
    }

    fn catch_up(&mut self, file: &File) -> Result<(), dead_letter::Error> {
        let path = self.path.clone();
        let length = file.metadata().map_err(failed(&path))?.len();
        if length < self.bytes {
            *self = Self::new(path.clone());
        }
        let mut file = file.try_clone().map_err(failed(&path))?;
        let start = file.seek(SeekFrom::Start(self.bytes));
        start.map_err(failed(&path))?;
        let mut lines = LineReader::new(file);
        let mut events = Vec::new();
        while let Some(line) = lines.next().map_err(failed(&path))? {
            let event = event_in(&line);
            let number = self.lines + lines.number;
            events.extend(event.map_err(|error| error.on_line(path.display(), number))?);
        }
        self.bytes = length;
        self.lines += lines.number;
        for event in events {
            self.apply(event);
        }
        Ok(())
    }

    fn apply(&mut self, event: JournalEvent) {
        match event {
            JournalEvent::Decided { decision } => {
                let position = self.decisions.len();
                self.by_id.insert(decision.id.clone(), position);
                self.by_letter.insert(decision.event_id.clone(), position);
                self.decisions.push(StagedDecision {
                    decision: decision.into(),
                    stage: Stage::Open,
                });
            }
            JournalEvent::Moved { id, stage, .. } => {
                if let Some(&position) = self.by_id.get(&id) {
                    self.decisions[position].stage = stage;
                }
            }
        }
    }
}

/// A torn line was never acknowledged, so it gives no event. To skip any other unreadable line
/// could apply a decision twice.
fn event_in(line: &RawLine<'_>) -> Result<Option<JournalEvent>, dead_letter::Error> {
    let damaged = |fault: &str| {
        let message = format_args!("not a line of the journal: {fault}");
        dead_letter::Error::new(ErrorKind::Damaged, message)
    };
    let RawLine::Json(json) = line else {
        return Err(damaged("it is too long"));
    };
    match version::parse(json, VERSION) {
        Ok(JournalLine { event, .. }) => Ok(Some(event)),
        Err(StoredError::Torn) => Ok(None),
        Err(StoredError::Damaged(fault)) => Err(damaged(&fault)),
        Err(newer @ StoredError::Newer { .. }) => {
            Err(dead_letter::Error::new(ErrorKind::NewerVersion, newer))
        }
    }
}
