//! What keeps going wrong, across records.
//!
//! [`IssueReport`] shows which field's description to rewrite. [`DismissalReport`] shows which kind
//! of finding people do not want, and turns it into examples for the next prompt.
//!
#![doc = include_str!("patterns.md")]

mod dismissals;
mod issues;

pub use dismissals::{DismissalReport, Finding, FindingPattern, Reason};
#[cfg(feature = "extractor")]
pub(crate) use issues::wildcard_path;
pub use issues::{IssueGroup, IssueReport, Sample};

#[expect(clippy::cast_precision_loss, reason = "a share needs few digits")]
fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}
