//! Where each value of a record stands in the document, be it `grounded` or not.

use std::collections::HashMap;

use crate::document::source::Source;
use crate::grounding::{Claim, Placement};
use crate::issue::{Evidence, Path};
use crate::json::Ordered;
use crate::message::{Document, WordIndex};

/// The evidence of the `grounded` values, and for the others the likeliest occurrence.
pub(super) fn of(
    record: &Ordered,
    source: &Source,
    document: &Document,
    grounded: Vec<Evidence>,
) -> Vec<Evidence> {
    let mut claims = Vec::new();
    // The grounded values are placed again, since they tell a row's other values which row it is.
    record.for_each_scalar(Path::root(), &mut |path, value| {
        claims.push(Claim::hint(path, value, source));
    });
    let grounded = grounded.into_iter().map(|one| (one.path().clone(), one));
    let mut grounded: HashMap<_, _> = grounded.collect();
    let placed = Placement::new(Some(source), &claims).evidence.into_iter();
    let evidence = placed.map(|one| grounded.remove(one.path()).unwrap_or(one));
    let mut evidence: Vec<_> = evidence.filter(Evidence::is_verified).collect();
    let words = WordIndex::of(document);
    for one in &mut evidence {
        words.add_boxes(one);
    }
    evidence
}
