//! All that a run in batches stores.
//!
//! The job's journal has each batch and its stage. What is needed only until the documents have
//! ended is in a second journal beside it, which is then deleted: it holds the providers' results as
//! they came, and they are several times the size of the replies.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::driver::HookAnswers;
use crate::journal::{DocumentIdentity, RunJournal};
use crate::provider::ApiPath;
use crate::provider::batch::BatchResult;

const BATCHES: &str = "batch";
const REQUESTS: &str = "requests";
const RESULTS: &str = "result";
const WAITING: &str = "waiting";

#[derive(Clone)]
pub(super) struct BatchLedger {
    journal: RunJournal,
    scratch: RunJournal,
}

/// A batch that has not been read and cleared away.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct BatchRecord {
    /// Our name for it, which begins the id of each of its requests.
    pub name: String,
    pub model: String,
    pub requests: usize,
    /// The file that was uploaded for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub stage: BatchStage,
}

/// Each stage is stored before the call that leaves it, so after a kill that call may have been made.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum BatchStage {
    Uploading,
    Creating {
        /// The account's newest batch before ours. A search for ours need not go past it.
        newest: Option<String>,
    },
    Running {
        id: String,
    },
    Deleting {
        paths: Vec<ApiPath>,
    },
}

/// What a document that waits must find unchanged in each round, or it would ask something else.
#[derive(Serialize, Deserialize)]
pub(super) struct WaitingDocument {
    /// It is in the key of each result. A document that ends in an error is tried again under another,
    /// and so does not meet its old failures.
    pub salt: String,
    /// The time that `today()` goes by.
    pub since: SystemTime,
    /// The approved example that it was shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<PinnedExample>,
    #[serde(default)]
    pub hooks: HookAnswers,
    /// The keys of the results that it waits for.
    pub awaited: Vec<String>,
    /// For how many rounds in a row it has had no use for what it waited for.
    pub wasted_rounds: u32,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct PinnedExample {
    pub lines: String,
    pub record: String,
}

impl BatchLedger {
    pub async fn open(journal: &RunJournal) -> io::Result<Self> {
        let (journal, path) = (journal.clone(), scratch_path(journal));
        let scratch = tokio::task::spawn_blocking(|| RunJournal::open(path)).await??;
        Ok(Self { journal, scratch })
    }

    /// Where files with no name go. The system's folder for them may be in memory.
    pub fn folder(&self) -> &Path {
        self.journal.path().parent().unwrap_or(Path::new("."))
    }

    pub fn batches(&self) -> io::Result<Vec<BatchRecord>> {
        batches(&self.journal)
    }

    /// Stores a batch's stage. Once it returns, that and all that was put before outlast a crash.
    pub async fn put_batch(&self, batch: &BatchRecord) -> io::Result<()> {
        let (ledger, batch) = (self.clone(), batch.clone());
        let put = move || {
            ledger.scratch.sync()?;
            ledger.journal.put(BATCHES, &batch.name, &batch)
        };
        tokio::task::spawn_blocking(put).await?
    }

    pub fn remove_batch(&self, batch: &BatchRecord) -> io::Result<()> {
        self.journal.remove_unsynced(BATCHES, &batch.name)
    }

    /// The key under which the result of each of a batch's requests belongs.
    pub fn requests(&self, batch: &BatchRecord) -> io::Result<Vec<String>> {
        let keys = self.scratch.get(REQUESTS, &batch.name)?;
        keys.ok_or_else(|| {
            let path = self.scratch.path().display();
            let message = format!(
                "{path} does not have the requests of a batch that is under way: \
                 put that file back, or cancel the batches"
            );
            io::Error::new(io::ErrorKind::NotFound, message)
        })
    }

    pub fn put_requests(&self, batch: &BatchRecord, keys: &[String]) -> io::Result<()> {
        self.scratch.put_unsynced(REQUESTS, &batch.name, &keys)
    }

    pub fn result(&self, key: &str) -> io::Result<Option<BatchResult>> {
        self.scratch.get(RESULTS, key)
    }

    pub fn has_result(&self, key: &str) -> bool {
        self.scratch.contains(RESULTS, key)
    }

    pub fn put_result(&self, key: &str, result: &BatchResult) -> io::Result<()> {
        self.scratch.put_unsynced(RESULTS, key, result)
    }

    pub async fn sync(&self) -> io::Result<()> {
        let scratch = self.scratch.clone();
        tokio::task::spawn_blocking(move || scratch.sync()).await?
    }

    pub fn waiting(&self, identity: DocumentIdentity) -> io::Result<Option<WaitingDocument>> {
        self.scratch.get(WAITING, &identity.to_string())
    }

    pub fn put_waiting(&self, identity: DocumentIdentity, it: &WaitingDocument) -> io::Result<()> {
        self.scratch
            .put_unsynced(WAITING, &identity.to_string(), it)
    }

    pub fn remove_waiting(&self, identity: DocumentIdentity) -> io::Result<()> {
        self.scratch.remove_unsynced(WAITING, &identity.to_string())
    }

    /// Whether a document waits, be it one that this run was not given.
    pub fn has_waiting(&self) -> bool {
        !self.scratch.keys(WAITING).is_empty()
    }

    pub fn delete_scratch(&self) -> io::Result<()> {
        fs::remove_file(self.scratch.path())
    }
}

impl BatchRecord {
    /// Whether it may yet give results.
    pub fn is_open(&self) -> bool {
        matches!(
            self.stage,
            BatchStage::Creating { .. } | BatchStage::Running { .. }
        )
    }
}

pub(super) fn has_unfinished_work(journal: &RunJournal) -> io::Result<bool> {
    if batches(journal)?.iter().any(BatchRecord::is_open) {
        return Ok(true);
    }
    let path = scratch_path(journal);
    if !path.try_exists()? {
        return Ok(false);
    }
    let scratch = RunJournal::open(path)?;
    Ok(!scratch.keys(RESULTS).is_empty() && !scratch.keys(WAITING).is_empty())
}

fn batches(journal: &RunJournal) -> io::Result<Vec<BatchRecord>> {
    let names = journal.keys(BATCHES).into_iter();
    let batches = names.filter_map(|name| journal.get(BATCHES, &name).transpose());
    batches.collect()
}

fn scratch_path(journal: &RunJournal) -> PathBuf {
    journal.path().with_added_extension("batches")
}
