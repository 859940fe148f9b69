//! How the loop ended, before the record has a type.

use std::sync::Arc;

use super::record::Record;
use super::{Case, Extracted, Outcome, Status, Transcript, Unchecked};
use crate::issue::{Code, Confidence, Issues};
use crate::json::is_too_wide;
use crate::validate::{CheckRun, CheckVerdict, ErasedSchema, ReadOptions};

/// The untyped [`Outcome`]. Scores, gates and the merging of parts work on this.
pub(crate) struct Conclusion {
    /// `None` for a valid record.
    pub failure: Option<Failure>,
    /// The last record that could be read.
    pub record: Option<Record>,
    pub confidence: Confidence,
    pub transcript: Transcript,
    /// What the record was read as, and how.
    pub erased: Arc<dyn ErasedSchema>,
    pub options: ReadOptions,
}

/// Why a record is not valid.
#[derive(Clone)]
pub(crate) struct Failure {
    pub status: Status,
    pub reason: String,
    pub issues: Issues,
}

impl Conclusion {
    /// Builds the typed value, where that is possible. `T` is the type of the erased schema's records.
    pub fn into_outcome<T: 'static>(self) -> Outcome<T> {
        let record = self.record.as_ref();
        let value = record.and_then(|record| self.erased.build(record.text(), &self.options));
        self.into_outcome_with(value)
    }

    /// The outcome that has `value` for the record.
    pub fn into_outcome_with<T>(self, value: Option<T>) -> Outcome<T> {
        match (self.failure, self.record, value) {
            (None, Some(record), Some(value)) => Outcome::Valid(Extracted {
                value,
                unchecked: Unchecked::among(&record.checks),
                warnings: record.warnings,
                mends: record.mends,
                evidence: record.evidence,
                confidence: self.confidence,
                transcript: self.transcript,
            }),
            (failure, _, value) => {
                let failure = failure.unwrap_or_else(Failure::nondeterministic);
                let mut case = failure.into_case(value, self.transcript);
                case.confidence = self.confidence;
                case.into()
            }
        }
    }
}

impl Failure {
    /// A failure whose reason is the summary of its issues.
    pub fn new(status: Status, issues: Issues) -> Self {
        Self {
            status,
            reason: issues.summary(),
            issues,
        }
    }

    /// For issues that the model cannot fix, or `None` if there are none. What could not be read
    /// names the case, or else what the document contradicts or lacks. Any other issue gives it the
    /// status `otherwise`.
    pub(super) fn unfixable(issues: Issues, otherwise: Status) -> Option<Self> {
        let has = |code| issues.iter().any(|issue| issue.code() == code);
        let status = if issues.is_empty() {
            return None;
        } else if has(Code::Unread) || has(Code::Illegible) {
            Status::Unreadable
        } else if has(Code::Conflict) {
            Status::SourceConflict
        } else if has(Code::Absent) {
            Status::InformationAbsent
        } else if issues.iter().all(|issue| issue.code() == Code::NeedsReview) {
            Status::NeedsReview
        } else {
            otherwise
        };
        Some(Self::new(status, issues))
    }

    fn nondeterministic() -> Self {
        let issues = Issues::from("a conversion refused a value that it had accepted before");
        Self::new(Status::CircuitBreakerTripped, issues)
    }

    /// The case, with the transcript's record as its JSON.
    pub fn into_case<T>(self, value: Option<T>, transcript: Transcript) -> Case<T> {
        let json = transcript.record().filter(|json| !is_too_wide(json));
        Case {
            status: self.status,
            reason: self.reason,
            issues: self.issues,
            warnings: transcript.warnings().clone(),
            value,
            json: json.and_then(|json| serde_json::from_str(json).ok()),
            confidence: Confidence::default(),
            transcript,
        }
    }
}

impl Unchecked {
    pub(crate) fn among(checks: &[CheckRun]) -> Vec<Self> {
        let skipped = checks
            .iter()
            .filter(|run| matches!(run.verdict, CheckVerdict::Null | CheckVerdict::LeftBehind));
        let unchecked = skipped.map(|run| Self {
            path: run.record.clone(),
            check: run.text.to_string(),
        });
        unchecked.collect()
    }
}
