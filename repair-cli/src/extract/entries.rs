//! What the command keeps in a run's journal, beside the replies. It is a stored format.

use std::io;

use anyhow::Result;
use repair_core::run::{DocumentIdentity, RunJournal};
use serde::{Deserialize, Serialize};

use super::summary::RowCounts;

const INPUTS: &str = "input";
const JOB: (&str, &str) = ("command", "extract");

/// Which command writes the output.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct JobEntry {
    /// The schema's name and fingerprint.
    pub schema: (String, String),
    pub is_list: bool,
    pub columns: Vec<String>,
    /// The names of the inputs that the last run was given.
    pub inputs: Vec<String>,
    /// While a run is under way, the rows of earlier errors are only in the journal.
    pub is_under_way: bool,
    /// The digests of the workbooks that may stand at the output's path.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub workbooks: Vec<String>,
}

/// The rows of one input. It is written before they are, so a kill can leave it without them.
#[derive(Clone, Serialize, Deserialize)]
pub struct InputEntry {
    pub id: String,
    pub source: String,
    /// Rows that were found without a journal have none.
    pub identity: Option<DocumentIdentity>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_copy: bool,
    /// How many rows of the file it has.
    pub lines: usize,
    pub counts: RowCounts,
    /// Those rows, if the file may be without them: after an error, and for a workbook.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// The entries of a journal. Those of inputs are numbered, and in the order of their rows.
pub struct Entries {
    pub journal: RunJournal,
    next_key: u64,
}

impl JobEntry {
    /// Whether this is that command again. A shell's pattern gives other files each night, so one
    /// input in common is enough.
    pub fn continues(&self, earlier: &Self) -> bool {
        let inputs: std::collections::HashSet<_> = earlier.inputs.iter().collect();
        (&self.schema, self.is_list, &self.columns)
            == (&earlier.schema, earlier.is_list, &earlier.columns)
            && self.inputs.iter().any(|input| inputs.contains(input))
    }
}

impl Entries {
    pub fn new(journal: RunJournal) -> Self {
        let mut entries = Self {
            journal,
            next_key: 0,
        };
        entries.next_key = entries.keys().into_iter().max().map_or(0, |last| last + 1);
        entries
    }

    pub fn job(&self) -> io::Result<Option<JobEntry>> {
        self.journal.get(JOB.0, JOB.1)
    }

    pub fn set_job(&self, job: &JobEntry) -> io::Result<()> {
        self.journal.put(JOB.0, JOB.1, job)
    }

    pub fn keys(&self) -> Vec<u64> {
        let keys = self.journal.keys(INPUTS);
        keys.iter().filter_map(|key| key.parse().ok()).collect()
    }

    pub fn get(&self, key: u64) -> Result<InputEntry> {
        let entry = self.journal.get(INPUTS, &key.to_string())?;
        entry.ok_or_else(|| anyhow::anyhow!("the journal has no input {key}"))
    }

    pub fn add(&mut self, entry: &InputEntry) -> io::Result<u64> {
        let key = self.next_key;
        self.move_to_end(key, entry)?;
        self.next_key += 1;
        Ok(key)
    }

    pub fn move_to_end(&self, key: u64, entry: &InputEntry) -> io::Result<()> {
        self.journal.put(INPUTS, &key.to_string(), entry)
    }

    pub fn remove(&self, key: u64) -> io::Result<()> {
        self.journal.remove(INPUTS, &key.to_string())
    }
}
