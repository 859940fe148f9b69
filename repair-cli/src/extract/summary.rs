//! What a job has come to, in words and as an exit code.

use std::collections::BTreeMap;
use std::fmt;

use repair_core::Status;
use serde::{Deserialize, Serialize};

use crate::Exit;
use crate::rows::{DUPLICATE, EMPTY, ERROR, VALID};

/// The rows of one input or of many, and what they cost. The journal stores it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RowCounts {
    statuses: BTreeMap<String, usize>,
    tokens: u64,
}

/// Of all inputs of the command, whichever run did them.
#[derive(Default)]
pub struct RunSummary {
    pub documents: usize,
    done_earlier: usize,
    counts: RowCounts,
}

impl RowCounts {
    pub fn new<'a>(statuses: impl IntoIterator<Item = &'a str>, tokens: u64) -> Self {
        let mut counted = BTreeMap::new();
        for status in statuses {
            *counted.entry(status.to_owned()).or_default() += 1;
        }
        Self {
            statuses: counted,
            tokens,
        }
    }

    pub fn has_error(&self) -> bool {
        self.statuses.contains_key(ERROR)
    }
}

impl RunSummary {
    pub fn add(&mut self, counts: &RowCounts) {
        self.documents += 1;
        self.counts.tokens = self.counts.tokens.saturating_add(counts.tokens);
        for (status, count) in &counts.statuses {
            *self.counts.statuses.entry(status.clone()).or_default() += count;
        }
    }

    pub fn add_earlier(&mut self, counts: &RowCounts) {
        self.done_earlier += 1;
        self.add(counts);
    }

    pub fn exit(&self) -> Exit {
        let is_quarantine = |status: &String| {
            let status = serde_json::from_value::<Status>(status.as_str().into());
            status.is_ok_and(|status| !status.is_escalation())
        };
        let statuses = || self.counts.statuses.keys();
        if self.counts.has_error() {
            Exit::Failed
        } else if statuses().any(is_quarantine) {
            Exit::Quarantined
        } else if statuses().any(|status| ![VALID, DUPLICATE, EMPTY].contains(&&**status)) {
            Exit::NeedsPerson
        } else {
            Exit::Success
        }
    }
}

impl fmt::Display for RunSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let RowCounts { statuses, tokens } = &self.counts;
        write!(f, "{} valid", statuses.get(VALID).unwrap_or(&0))?;
        for (status, count) in statuses.iter().filter(|(it, _)| *it != VALID) {
            let word = if status == ERROR { "failed" } else { status };
            write!(f, ", {count} {word}")?;
        }
        write!(f, "; {tokens} tokens")?;
        if self.done_earlier > 0 {
            write!(f, "; {} done earlier", self.done_earlier)?;
        }
        Ok(())
    }
}
