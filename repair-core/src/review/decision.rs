//! What a person decided. These serde forms are stored.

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
}

/// An issue that a person let stand.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Waiver {
    /// The issue.
    pub issue: Issue,
    /// Why the record is right all the same.
    pub reason: String,
}
