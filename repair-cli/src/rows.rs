//! What one document gave, as rows of the output.

use std::ops::Range;

use repair_core::{Completeness, Listing, Outcome, Transcript, Unchecked, Usage};
use serde_json::{Value, json};

use crate::output::Row;

pub const VALID: &str = "valid";
pub const ERROR: &str = "error";
pub const EMPTY: &str = "empty";
pub const DUPLICATE: &str = "duplicate";

#[derive(Default)]
pub struct DocumentRows {
    /// If the document is to be tried again, the first of them has the status [`ERROR`], and no other.
    pub rows: Vec<Row>,
    pub errors: Vec<repair_core::Error>,
    pub usage: Usage,
    pub may_lack_items: bool,
    pub has_outdated_replies: bool,
}

impl DocumentRows {
    pub fn of_unreadable(id: &str, reason: String) -> Self {
        Self {
            rows: vec![refused(id, ERROR, reason)],
            ..Self::default()
        }
    }

    pub fn of_error(id: &str, error: repair_core::Error) -> Self {
        Self {
            rows: vec![refused(id, ERROR, error.to_string())],
            usage: error.usage(),
            errors: vec![error],
            ..Self::default()
        }
    }

    pub fn of_copy(id: &str, original: &str) -> Self {
        let row = refused(id, DUPLICATE, format!("it is the same as {original}"));
        Self {
            rows: vec![row.with_detail("duplicate_of", Some(original))],
            ..Self::default()
        }
    }

    pub fn of_outcome(id: &str, outcome: Outcome<Value>) -> Self {
        let usage = outcome.transcript().usage();
        let has_outdated_replies = outcome.transcript().has_outdated_replies();
        let row = match outcome.into_result() {
            Ok(done) => valid(id, done.value, &done.unchecked)
                .with_warnings(&done.warnings)
                .with_detail("score", done.confidence.lowest())
                .with_detail("replaced", replaced(&done.transcript))
                .with_detail(
                    "skipped_model",
                    done.transcript.skipped_model().then_some(true),
                ),
            Err(case) => {
                refused(id, case.status.as_str(), case.reason).with_warnings(&case.warnings)
            }
        };
        Self {
            rows: vec![row],
            usage,
            has_outdated_replies,
            ..Self::default()
        }
    }

    pub fn of_listing(id: &str, listing: Listing<Value>) -> Self {
        let source = listing.transcript.source().unwrap_or_default();
        let breaks: Vec<_> = source.match_indices('\n').map(|(at, _)| at).collect();
        let placed = |span: Option<Range<usize>>, reason: &str| {
            let Some(span) = span else {
                return reason.to_owned();
            };
            let ends = [span.start, span.end.saturating_sub(1).max(span.start)];
            match ends.map(|byte| breaks.partition_point(|&at| at < byte) + 1) {
                [first, last] if first == last => format!("line {first}: {reason}"),
                [first, last] => format!("lines {first} to {last}: {reason}"),
            }
        };
        let may_lack_items = listing.completeness() == Completeness::Unknown;
        let items = listing
            .items
            .into_iter()
            .map(|item| valid(id, item.value, &item.unchecked).with_warnings(&item.warnings));
        let failed = listing.failed.iter().map(|case| {
            let reason = placed(case.transcript.stretch(), &case.reason);
            refused(id, case.status.as_str(), reason).with_warnings(&case.warnings)
        });
        let missed = listing
            .missed
            .into_iter()
            .map(|missed| refused(id, "missed", placed(Some(missed.span), &missed.reason)));
        let error = listing.errors.first();
        let error = error.map(|error| refused(id, ERROR, error.to_string()));
        let rows = error.into_iter().chain(items).chain(failed).chain(missed);
        let mut rows: Vec<_> = rows.collect();
        if rows.is_empty() {
            rows.push(refused(id, EMPTY, "it lists no item".to_owned()));
        }
        Self {
            rows,
            errors: listing.errors,
            usage: listing.transcript.usage(),
            has_outdated_replies: listing.transcript.has_outdated_replies(),
            may_lack_items,
        }
    }
}

fn valid(id: &str, record: Value, unchecked: &[Unchecked]) -> Row {
    let checks: Vec<_> = unchecked.iter().map(|it| it.check.as_str()).collect();
    let unchecked = (!checks.is_empty()).then(|| ("unchecked".to_owned(), checks.into()));
    Row {
        id: id.to_owned(),
        status: VALID,
        record: Some(record),
        details: unchecked.into_iter().collect(),
        ..Row::default()
    }
}

/// Each value that a gate has put in the place of the model's.
fn replaced(transcript: &Transcript) -> Option<Vec<Value>> {
    let replaced = transcript.replaced().iter();
    let replaced: Vec<_> = replaced
        .map(|it| json!({"path": it.path.to_string(), "before": it.before, "after": it.after}))
        .collect();
    (!replaced.is_empty()).then_some(replaced)
}

fn refused(id: &str, status: &'static str, reason: String) -> Row {
    Row {
        id: id.to_owned(),
        status,
        reason: Some(reason),
        ..Row::default()
    }
}
