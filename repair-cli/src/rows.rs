//! What one document gave, as rows of the output.

use std::ops::Range;

use repair_core::{Case, Completeness, Listing, Outcome, Unchecked, Usage};
use serde_json::Value;

use crate::output::Row;

pub const VALID: &str = "valid";

#[derive(Default)]
pub struct DocumentRows {
    pub rows: Vec<Row>,
    /// A document with an error and no row is tried again by `--resume`.
    pub errors: Vec<repair_core::Error>,
    pub usage: Usage,
    pub is_quarantined: bool,
    pub may_lack_items: bool,
}

impl DocumentRows {
    pub fn of_error(error: repair_core::Error) -> Self {
        Self {
            usage: error.usage(),
            errors: vec![error],
            ..Self::default()
        }
    }

    pub fn of_outcome(id: &str, outcome: Outcome<Value>) -> Self {
        let usage = outcome.transcript().usage();
        let is_quarantined = matches!(outcome, Outcome::Quarantined(_));
        let row = match outcome.into_result() {
            Ok(done) => {
                let mut row = valid(id, done.value, &done.unchecked).with_warnings(&done.warnings);
                let score = done.confidence.lowest();
                row.details
                    .extend(score.map(|it| ("score".into(), it.into())));
                row
            }
            Err(case) => {
                refused(id, case.status.as_str(), case.reason).with_warnings(&case.warnings)
            }
        };
        Self {
            rows: vec![row],
            usage,
            is_quarantined,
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
        let is_quarantined = |case: &Case| !case.status.is_escalation();
        Self {
            rows: items.chain(failed).chain(missed).collect(),
            errors: listing.errors,
            usage: listing.transcript.usage(),
            is_quarantined: listing.failed.iter().any(is_quarantined),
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

fn refused(id: &str, status: &'static str, reason: String) -> Row {
    Row {
        id: id.to_owned(),
        status,
        reason: Some(reason),
        ..Row::default()
    }
}
