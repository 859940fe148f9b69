//! What a trained gate leaves on a record: the values that it replaced, and those that came next.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Path;

/// A value that a trained gate put in place of the model's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Replacement {
    /// The field.
    pub path: Path,
    /// What the model said. It is null if the model gave no value.
    pub before: Value,
    /// What the record has.
    pub after: Value,
    /// The bytes of the [source](crate::Transcript::source) that print the new value.
    pub span: Option<Range<usize>>,
}

/// Another value that a doubted field could have, by a trained gate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The field.
    pub path: Path,
    /// The value as the record would hold it.
    pub value: Value,
    /// The bytes of the [source](crate::Transcript::source) that print it.
    pub span: Option<Range<usize>>,
    /// The score that the field would have with it.
    pub score: Score,
}

/// A number from 0 to 1. Unlike a float it is `Eq`, so a dead letter can hold it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(from = "f64")]
pub struct Score(f64);

impl Eq for Score {}

impl Score {
    /// The score as a float.
    pub fn get(self) -> f64 {
        self.0
    }
}

/// Takes the nearest number from 0 to 1 with nine decimals, and 0 for NaN. Nine digits survive JSON
/// exactly, which matters since a stored gate's threshold is a score.
impl From<f64> for Score {
    fn from(score: f64) -> Self {
        if score.is_nan() {
            return Self(0.0);
        }
        Self((score.clamp(0.0, 1.0) * 1e9).round() / 1e9)
    }
}
