//! A failed check as data, with the value of each of its parts, for a review to put into words.
#![cfg_attr(
    not(feature = "extractor"),
    allow(dead_code, reason = "only reviews read it")
)]

use crate::issue::{Issue, Path};
use crate::schema::{Expr, Scalar};

pub(crate) struct Explanation {
    /// The path and the words of the issue that it explains.
    pub(super) path: Path,
    pub(super) expected: String,
    /// The record that has the check.
    pub record: Path,
    /// The condition, or the part of it that failed in one row.
    pub failed: Evaluated,
    pub message: Option<String>,
    pub tolerance: Option<String>,
    pub is_incomputable: bool,
}

/// An expression with its value.
pub(crate) struct Evaluated {
    pub expr: Expr,
    /// `None` for a null, and within an aggregate for what differs from row to row.
    pub value: Option<Scalar<'static>>,
    /// That of the field that it reads, or of the list that holds the field in each row.
    pub path: Option<Path>,
    /// One for each child of the expression.
    pub parts: Vec<Evaluated>,
}

impl Explanation {
    pub fn explains(&self, issue: &Issue) -> bool {
        self.path == *issue.path() && self.expected == issue.expected()
    }
}

impl Evaluated {
    pub fn first_field(&self) -> Option<&Self> {
        match self.path {
            Some(_) => Some(self),
            None => self.parts.iter().find_map(Self::first_field),
        }
    }
}
