//! From the end of the loop to its outcome.

use super::machine::Machine;
use super::{Case, Extracted, Outcome, Status, Transcript, Unchecked};
use crate::issue::{Code, Confidence, Issues};
use crate::json::is_too_wide;
use crate::validate::{CheckRun, CheckVerdict};

/// Why the loop ends.
pub(crate) enum Ending {
    Valid,
    Failed(Failure),
}

#[derive(Clone)]
pub(crate) struct Failure {
    pub status: Status,
    pub reason: String,
    pub issues: Issues,
}

impl Ending {
    pub(super) fn failed(status: Status, reason: String, issues: Issues) -> Self {
        Self::Failed(Failure {
            status,
            reason,
            issues,
        })
    }

    /// How an answer ends that has nothing left for the model to fix. What the source lacks or
    /// contradicts names the case before any `doubt` does.
    pub(super) fn triage(issues: Issues, doubt: Status) -> Self {
        let has = |code| issues.iter().any(|issue| issue.code() == code);
        let status = if issues.is_empty() {
            return Self::Valid;
        } else if has(Code::Conflict) {
            Status::SourceConflict
        } else if has(Code::Absent) {
            Status::InformationAbsent
        } else {
            doubt
        };
        Self::failed(status, issues.summary(), issues)
    }
}

impl Machine {
    pub(super) fn outcome<T>(self, ending: Ending, record: Option<T>) -> Outcome<T> {
        let Self {
            transcript, judge, ..
        } = self;
        match (ending, judge.into_answer(), record) {
            (Ending::Valid, Some(answer), Some(value)) => Outcome::Valid(Extracted {
                unchecked: Unchecked::among(&answer.checks),
                mends: answer.mends,
                evidence: answer.evidence,
                confidence: Confidence::default(),
                value,
                transcript,
            }),
            (ending, answer, record) => {
                let failure = match ending {
                    Ending::Failed(failure) => failure,
                    Ending::Valid => Failure::fickle(),
                };
                (failure.case(answer.map(|answer| answer.json), record, transcript)).into()
            }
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

impl Failure {
    pub(super) fn case<T>(
        self,
        json: Option<String>,
        value: Option<T>,
        mut transcript: Transcript,
    ) -> Case<T> {
        let tree = json.as_ref().filter(|json| !is_too_wide(json));
        let tree = tree.and_then(|json| serde_json::from_str(json).ok());
        transcript.0.record = json;
        Case {
            json: tree,
            status: self.status,
            reason: self.reason,
            issues: self.issues,
            confidence: Confidence::default(),
            value,
            transcript,
        }
    }

    fn fickle() -> Self {
        let issues = Issues::from("a conversion refused a value that it had accepted before");
        Self {
            status: Status::CircuitBreakerTripped,
            reason: issues.summary(),
            issues,
        }
    }
}
