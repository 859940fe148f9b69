use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Missed, Transcript};
use crate::issue::{Confidence, Evidence, Issues, Mend, Path};

/// How one document ended.
///
/// ```
/// use repair_core::Outcome;
///
/// fn show(outcome: Outcome<Vec<u32>>) {
///     println!("{} tokens", outcome.transcript().usage().total());
///     match outcome {
///         Outcome::Valid(done) => println!("{:?}", done.value),
///         Outcome::Escalated(case) => println!("ask a person: {case}"),
///         Outcome::Quarantined(case) => println!("gave up: {case}"),
///     }
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use = "a case that is not valid needs a person or a count"]
pub enum Outcome<T> {
    /// The record passed every rule.
    Valid(Extracted<T>),
    /// Another attempt could not settle it, so a person must look at it.
    Escalated(Case<T>),
    /// The model did not get there.
    Quarantined(Case<T>),
}

/// A record that passed every rule, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Extracted<T> {
    /// The record.
    pub value: T,
    /// What was changed in the accepted reply without asking the model.
    pub mends: Vec<Mend>,
    /// Where each `grounded` value stands in [`Transcript::source`].
    pub evidence: Vec<Evidence>,
    /// The checks that did not run, because a value in them is null, or because they are Rust code
    /// that a schema [left behind](crate::Schema::left_behind).
    pub unchecked: Vec<Unchecked>,
    /// The rules in `warn(..)` that the record breaks.
    pub warnings: Issues,
    /// Each value's score, if scores were asked for.
    pub confidence: Confidence,
    /// What was said and spent.
    pub transcript: Transcript,
}

/// A `check` that did not run on a valid record, because a value in it is null.
///
/// Write `tax.unwrap_or(0)` in the check to have it run without the value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unchecked {
    /// The struct that declares the check.
    pub path: Path,
    /// The check in wire names, as in `total == sum(lines.amount) + tax`.
    pub check: String,
}

/// A document that did not give a valid record, with all that was read from it.
///
/// ```
/// use repair_core::{Extractable, Outcome, Repair, Status, Step};
///
/// #[derive(Extractable)]
/// struct Crate {
///     kg: u32,
/// }
///
/// let step = Repair::<Crate>::new("a crate").reply(r#"{"kg": null}"#);
/// let Step::Done(Outcome::Escalated(case)) = step else { panic!() };
/// assert_eq!(case.status, Status::InformationAbsent);
/// assert_eq!(case.issues.iter().next().unwrap().path(), "kg");
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case<T = Value> {
    /// Why the loop stopped.
    pub status: Status,
    /// The same in one line for a person, with the provider's reason for a refusal.
    pub reason: String,
    /// What is wrong with the record, with each earlier `absent` and `conflict` that stands.
    pub issues: Issues,
    /// The rules in `warn(..)` that the record breaks.
    pub warnings: Issues,
    /// The last readable answer as a typed record, where one could be built. It is **not** valid.
    /// Where a repair was not accepted, it holds the values from before that repair.
    pub value: Option<T>,
    /// That answer as JSON, with mends and patches applied. Past 250,000 values it is left out,
    /// and only the dead letter has it.
    pub json: Option<Value>,
    /// The score of each value in it, if scores were asked for.
    pub confidence: Confidence,
    /// What was said and spent.
    pub transcript: Transcript,
}

/// Why a [`Case`] is not valid. It displays in snake case, as in `source_conflict`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// Escalated: the source lacks a required value.
    InformationAbsent,
    /// Escalated: the source contradicts itself.
    SourceConflict,
    /// Quarantined: every attempt failed.
    CircuitBreakerTripped,
    /// Quarantined: the model gave the same failing reply twice.
    Stalled,
    /// Quarantined: the model or a content filter refused.
    Refused,
    /// Quarantined: the record's token budget is spent.
    BudgetSpent,
    /// Escalated: the model read a `grounded` value that was not found, and either may be wrong. Or
    /// there was no text to look for it in.
    Unverified,
    /// Escalated: a repair changed a value that the source prints, and no second reading settled it.
    DisputedRepair,
    /// Escalated: the record passed its rules, but not the gate. Its issues name the doubtful values.
    LowConfidence,
    /// Only in a letter: the record was valid and reached the program, and was drawn for review.
    Sampled,
    /// Escalated: parts of a long document gave different values, and no second reading settled it.
    PartsDisagree,
    /// Escalated: the record keeps its other rules, and breaks one in `review(..)`.
    NeedsReview,
    /// Escalated: a part of the file could not be read, or a value rests on a word that OCR is not sure of.
    Unreadable,
    /// Escalated: a line of the document holds an item that a list lacks, or nothing shows that it
    /// does not. [`Case::missed`] has the lines.
    RowsMissed,
    /// Only in a letter: the document could not be done, as when its file or a call failed. Any later
    /// letter of the same id replaces this one.
    Error,
    /// A later release stored a status that this one does not know. It counts as escalated.
    #[serde(other)]
    Unknown,
}

impl<T> Outcome<T> {
    /// What was said and spent, however the document ended.
    pub fn transcript(&self) -> &Transcript {
        match self {
            Self::Valid(done) => &done.transcript,
            Self::Escalated(case) | Self::Quarantined(case) => &case.transcript,
        }
    }

    /// The case, unless the record is valid.
    pub fn case(&self) -> Option<&Case<T>> {
        match self {
            Self::Valid(_) => None,
            Self::Escalated(case) | Self::Quarantined(case) => Some(case),
        }
    }

    /// The valid record, or else the case, for callers that treat every case alike.
    pub fn into_result(self) -> Result<Extracted<T>, Box<Case<T>>> {
        match self {
            Self::Valid(done) => Ok(done),
            Self::Escalated(case) | Self::Quarantined(case) => Err(Box::new(case)),
        }
    }
}

impl<T> Extracted<T> {
    /// The bytes of each line that could have been a row of one of the record's lists, and holds no
    /// item by the model's word, as a balance does.
    pub fn passed_over(&self) -> &[Range<usize>] {
        self.transcript.passed_over()
    }

    /// Always empty, since a record with a missed row is not valid. [`Case::missed`] has the lines.
    pub fn missed(&self) -> Vec<Missed> {
        self.transcript.missed().to_vec()
    }
}

impl<T> Case<T> {
    /// The lines that hold an item which one of the record's lists lacks, or that may.
    pub fn missed(&self) -> &[Missed] {
        self.transcript.missed()
    }

    /// The case with its record as JSON, for code that serves every type.
    pub(crate) fn untyped(&self) -> Case {
        Case {
            status: self.status,
            reason: self.reason.clone(),
            issues: self.issues.clone(),
            warnings: self.warnings.clone(),
            value: self.value.as_ref().and(self.json.clone()),
            json: self.json.clone(),
            confidence: self.confidence.clone(),
            transcript: self.transcript.clone(),
        }
    }

    /// The case with what `build` makes of its value.
    pub(crate) fn map<U>(self, build: impl FnOnce(T) -> Option<U>) -> Case<U> {
        Case {
            status: self.status,
            reason: self.reason,
            issues: self.issues,
            warnings: self.warnings,
            value: self.value.and_then(build),
            json: self.json,
            confidence: self.confidence,
            transcript: self.transcript,
        }
    }
}

impl<T> From<Case<T>> for Outcome<T> {
    fn from(case: Case<T>) -> Self {
        if case.status.is_escalation() {
            Self::Escalated(case)
        } else {
            Self::Quarantined(case)
        }
    }
}

impl<T> fmt::Display for Case<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.status, self.reason)
    }
}

impl<T: fmt::Debug> std::error::Error for Case<T> {}

impl Status {
    /// The status as it stands in dead letters.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::InformationAbsent => "information_absent",
            Self::SourceConflict => "source_conflict",
            Self::CircuitBreakerTripped => "circuit_breaker_tripped",
            Self::Stalled => "stalled",
            Self::Refused => "refused",
            Self::BudgetSpent => "budget_spent",
            Self::Unverified => "unverified",
            Self::DisputedRepair => "disputed_repair",
            Self::LowConfidence => "low_confidence",
            Self::Sampled => "sampled",
            Self::PartsDisagree => "parts_disagree",
            Self::NeedsReview => "needs_review",
            Self::Unreadable => "unreadable",
            Self::RowsMissed => "rows_missed",
            Self::Error => "error",
            Self::Unknown => "unknown",
        }
    }

    /// Whether the case needs a person, and not just a better model.
    pub fn is_escalation(self) -> bool {
        !matches!(
            self,
            Self::CircuitBreakerTripped
                | Self::Stalled
                | Self::Refused
                | Self::BudgetSpent
                | Self::Error
        )
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
