//! What a report keeps of one document. These serde forms are stored.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Drawn;
use crate::issue::Path;
use crate::learn::matching::Grade;
use crate::message::{Recorded, Usage};
use crate::repair::Status;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ReportRow {
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub document_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drawn: Option<Drawn>,
    pub ending: RowEnding,
    /// Why it is not valid.
    pub reason: Option<String>,
    pub attempts: usize,
    pub score: Option<f64>,
    /// The last answer against the label. Where there was none, every labelled value is missing.
    pub marks: Vec<GradedValue>,
    /// The rules that objected to a right first answer, which did not end valid.
    pub false_alarm: Vec<String>,
    /// The rules whose repair made a right value wrong.
    pub harm: Vec<String>,
    pub calls: Vec<ReportedCall>,
    /// The length of the document, if it is text.
    pub bytes: Option<usize>,
    pub milliseconds: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum RowEnding {
    Valid,
    /// Valid, from the stronger model of a cascade.
    Cascaded,
    Case(Status),
    Error,
}

/// One value beside its label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct GradedValue {
    /// The value's path in the record, or in the label if the record lacks it.
    pub path: Path,
    pub column: String,
    pub verdict: Grade,
    pub label: Value,
    pub value: Value,
    pub score: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ReportedCall {
    pub purpose: CallPurpose,
    /// For a repair, the rules that asked for it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
    pub model: String,
    pub usage: Usage,
    /// In billionths of a dollar, which add up and come back from JSON exactly.
    pub nanodollars: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recorded: Option<Recorded>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum CallPurpose {
    First,
    Repair,
    SecondReading,
    Agreement,
    Cascade,
    /// Stands for all of a document's calls that were billed and gave no reply.
    Failed,
}

impl ReportRow {
    /// What people call the document. Its `id` may be that of a letter.
    pub fn name(&self) -> &str {
        self.document_id.as_deref().unwrap_or(&self.id)
    }

    pub fn is_valid(&self) -> bool {
        matches!(self.ending, RowEnding::Valid | RowEnding::Cascaded)
    }

    pub fn has_fault(&self) -> bool {
        self.marks.iter().any(|mark| mark.verdict.is_fault())
    }

    /// A record of which nothing is labelled is neither right nor wrong.
    pub fn is_right(&self) -> bool {
        self.is_valid() && !self.marks.is_empty() && !self.has_fault()
    }

    pub fn is_valid_but_wrong(&self) -> bool {
        self.is_valid() && self.has_fault()
    }

    /// The values that reached the user's program.
    pub fn passed(&self) -> &[GradedValue] {
        if self.is_valid() { &self.marks } else { &[] }
    }

    pub fn right_values(&self) -> usize {
        let marks = self.passed().iter();
        marks.filter(|mark| mark.verdict == Grade::Right).count()
    }

    pub fn usage(&self) -> Usage {
        self.calls.iter().map(|call| call.usage).sum()
    }
}

impl GradedValue {
    /// Whether the label has a value here.
    pub fn is_labelled(&self) -> bool {
        !matches!(self.verdict, Grade::Invented | Grade::Empty)
    }
}
