//! The untyped record that the loop works on.

use std::sync::{Arc, OnceLock};

use crate::grounding::Claim;
use crate::issue::{Code, Evidence, Issue, Issues, Mend, Path};
use crate::json::Ordered;
use crate::validate::{CheckRun, CheckVerdict, Reading};

/// A record, valid or not, with all that was learned while reading it.
pub(crate) struct Record {
    /// The record as compact JSON, with its mends made. To make an `Arc<str>` would copy it.
    pub json: Arc<String>,
    /// `json` with the computed fields, which the model must not see. `None` if there are none.
    completed: Option<Arc<String>>,
    /// The text that was read, if it differs from `json`.
    original: Option<String>,
    tree: OnceLock<Ordered>,
    /// What is wrong with the record by itself, whatever came before it.
    pub issues: Issues,
    /// Whether `issues` came from the extractor's validators, and not from declared rules.
    pub has_validator_issues: bool,
    pub warnings: Issues,
    pub mends: Vec<Mend>,
    pub evidence: Vec<Evidence>,
    /// Every place where the document prints each `grounded` value.
    pub claims: Vec<Claim>,
    pub checks: Vec<CheckRun>,
    /// For a list whose items are judged one by one, the text of each item.
    pub items: Vec<String>,
}

impl Record {
    /// The record in the reading of `text`, or the issues of a text that holds none.
    pub fn new(text: &str, reading: Reading<()>) -> Result<Self, Issues> {
        let Some(json) = reading.json else {
            return Err(reading.issues);
        };
        Ok(Self {
            original: (text != json).then(|| text.to_owned()),
            json: json.into(),
            completed: reading.completed.map(Into::into),
            warnings: reading.warnings,
            tree: OnceLock::new(),
            issues: reading.issues,
            has_validator_issues: false,
            mends: reading.mends,
            evidence: reading.evidence,
            claims: reading.claims,
            checks: reading.checks,
            items: reading.items,
        })
    }

    /// The record as a person or a program gets it, which is with its computed fields.
    pub fn finished_json(&self) -> &Arc<String> {
        self.completed.as_ref().unwrap_or(&self.json)
    }

    /// The text from which the typed value is built.
    pub fn text(&self) -> &str {
        self.original.as_deref().unwrap_or(&self.json)
    }

    /// Made on first use, since nothing looks into a record that needs no repair.
    pub fn tree(&self) -> &Ordered {
        // Parsing fails only under a raised depth limit. The record then shows no values.
        let parse = || Ordered::parse(&self.json).unwrap_or(Ordered::Null);
        self.tree.get_or_init(parse)
    }

    /// The paths of the issues that have this code.
    pub fn paths_of(&self, code: Code) -> impl Iterator<Item = &Path> {
        let issues = self.issues.iter().filter(move |issue| issue.code() == code);
        issues.map(Issue::path)
    }

    pub fn checks_that(&self, verdict: CheckVerdict) -> impl Iterator<Item = &CheckRun> {
        let checks = self.checks.iter();
        checks.filter(move |check| check.verdict == verdict)
    }

    pub fn has_check_that(&self, verdict: CheckVerdict) -> bool {
        self.checks_that(verdict).next().is_some()
    }

    /// Whether a check failed, or a conflict flag says that it would have.
    pub fn has_failed_check(&self) -> bool {
        self.has_check_that(CheckVerdict::Failed)
            || (self.has_check_that(CheckVerdict::Waived) && self.has_conflict_flag())
    }

    pub fn has_conflict_flag(&self) -> bool {
        self.paths_of(Code::Conflict).next().is_some()
    }
}
