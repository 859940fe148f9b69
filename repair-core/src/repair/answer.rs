use std::sync::OnceLock;

use crate::issue::{Code, Evidence, Issue, Issues, Mend, Path};
use crate::json::Ordered;
use crate::validate::{CheckRun, CheckVerdict, Reading};

/// A reply that could be read as a record, valid or not.
pub(super) struct Answer {
    /// What was read, if that differs from `json`.
    original: Option<String>,
    /// The record as compact JSON, with its mends made.
    pub json: String,
    tree: OnceLock<Ordered>,
    /// What is wrong with it by itself.
    pub issues: Issues,
    /// Whether the issues are those of the extractor's validators.
    pub is_overruled: bool,
    pub mends: Vec<Mend>,
    pub evidence: Vec<Evidence>,
    pub checks: Vec<CheckRun>,
}

impl Answer {
    /// The answer in the reading of `text`, or the issues of a text that holds none.
    pub fn new(text: &str, reading: Reading<()>) -> Result<Self, Issues> {
        let Some(json) = reading.json else {
            return Err(reading.issues);
        };
        Ok(Self {
            original: (text != json).then(|| text.to_owned()),
            json,
            tree: OnceLock::new(),
            issues: reading.issues,
            is_overruled: false,
            mends: reading.mends,
            evidence: reading.evidence,
            checks: reading.checks,
        })
    }

    /// The text from which the typed record is built.
    pub fn text(&self) -> &str {
        self.original.as_ref().unwrap_or(&self.json)
    }

    /// Made on first use, since an answer that needs no repair is never looked into.
    pub fn tree(&self) -> &Ordered {
        // Only a raised depth limit lets through what this cannot parse. It then shows no values.
        (self.tree).get_or_init(|| Ordered::parse(&self.json).unwrap_or(Ordered::Null))
    }

    pub fn paths_of(&self, code: Code) -> impl Iterator<Item = &Path> {
        let issues = self.issues.iter().filter(move |issue| issue.code() == code);
        issues.map(Issue::path)
    }

    pub fn checks_that(&self, verdict: CheckVerdict) -> impl Iterator<Item = &CheckRun> {
        (self.checks.iter()).filter(move |check| check.verdict == verdict)
    }

    /// Whether a check failed, or a conflict flag says that it would have.
    pub fn has_failed(&self) -> bool {
        self.has_check_that(CheckVerdict::Failed)
            || (self.has_check_that(CheckVerdict::Waived) && self.is_flagged())
    }

    pub fn is_flagged(&self) -> bool {
        self.paths_of(Code::Conflict).next().is_some()
    }

    pub fn has_check_that(&self, verdict: CheckVerdict) -> bool {
        self.checks_that(verdict).next().is_some()
    }
}
