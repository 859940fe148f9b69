//! What a person decided. These serde forms are stored.

use std::ops::{Not, Range};

use serde::{Deserialize, Serialize};

use super::Change;
use crate::dead_letter::SchemaId;
use crate::issue::Issue;
use crate::repair::Status;

/// A person's approval or rejection of one letter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decision {
    /// Names the decision. One that is handed over again after a crash has the same id.
    pub id: String,
    /// The id of its letter.
    pub event_id: String,
    /// The id of the letter's document.
    pub document_id: Option<String>,
    /// For the letter of one item of a list, some words that tell which.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<String>,
    /// For such a letter, its [stretch](crate::Transcript::stretch) of the whole document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stretch: Option<Range<usize>>,
    /// Why the letter came to review.
    pub status: Status,
    /// The type that the record was judged as.
    pub schema: SchemaId,
    /// Who decided.
    pub who: String,
    /// When, in RFC 3339 and UTC.
    pub when: String,
    /// The reason that they gave, which for an approval may be empty.
    pub why: String,
    /// The approved record as JSON text, or `None` for a rejection.
    pub record: Option<String>,
    /// How that differs from the letter's record.
    pub changes: Vec<Change>,
    /// The issues that it was approved with.
    pub waivers: Vec<Waiver>,
    /// Whether the letter lacks the document as the model read it, and so makes no fair label.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(super) lacks_document: bool,
}

impl Decision {
    pub(super) fn gives_label(&self) -> bool {
        self.record.is_some() && !self.lacks_document
    }
}

/// A decision that was not undone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StandingDecision {
    /// The decision.
    pub decision: Decision,
    /// False once its delivery has begun.
    pub can_be_undone: bool,
}

/// An issue that a person let stand.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Waiver {
    /// The issue.
    pub issue: Issue,
    /// The issue as the person was told it. It is empty in a journal of version 1.
    #[serde(default)]
    pub message: String,
    /// Why the record is right all the same.
    pub reason: String,
}
