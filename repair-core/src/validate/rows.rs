//! The rule on every list of `grounded` rows: a row's values stand together, and back no other row.

use std::cell::LazyCell;

use super::place::Place;
use super::reader::Reader;
use crate::grounding::Placement;
use crate::grounding::rows::Problem;
use crate::issue::{Code, Evidence};
use crate::json::Ordered;
use crate::json::syntax::Json;
use crate::schema::rules::Severity;

/// Places the `grounded` values that were read from `record`, and reports the faults of its rows.
#[inline]
pub(super) fn place(record: Json<'_>, reader: &mut Reader<'_>) -> Vec<Evidence> {
    if reader.evidence.is_empty() {
        return Vec::new();
    }
    place_claims(record, reader)
}

fn place_claims(record: Json<'_>, reader: &mut Reader<'_>) -> Vec<Evidence> {
    let source = reader.options.indexed_source();
    let placement = Placement::new(source, &reader.evidence);
    let Some(source) = source else {
        return placement.evidence;
    };
    let record = LazyCell::new(|| Ordered::from(record));
    for fault in placement.faults {
        let given = record.at(&fault.path);
        if let Problem::Repeat {
            of,
            has_amount: false,
        } = &fault.problem
        {
            // Two items may differ in a field that is not `grounded`, and a word may be listed twice.
            let is_same_row = matches!(given, Some(Ordered::Object(_))) && given == record.at(of);
            if !is_same_row {
                continue;
            }
        }
        let severity = match fault.code() {
            Code::NeedsReview => Severity::Review,
            _ => Severity::Repair,
        };
        reader.with_severity(severity, |reader| {
            reader.report_with(&Place::root(), None, fault.code(), || match given {
                Some(given) => fault.issue(source).with_received(given.to_string()),
                None => fault.issue(source),
            });
        });
    }
    placement.evidence
}
