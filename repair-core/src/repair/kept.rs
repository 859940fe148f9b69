//! A value that was found in the source, and that no issue was about, may not vanish in a repair.
//!
//! Told of one fault, a small model often blanks other fields or shortens a list. Where the type
//! allows that, the result would pass as valid.

use std::collections::{BTreeMap, HashSet};

use super::answer::{self, ancestry, column, is_element};
use crate::issue::{Code, Issue, Path, excerpt};
use crate::json::Ordered;
use crate::validate::{CheckVerdict, Reading};

/// The found values of each column, by where they stand in the source.
#[derive(Debug, Default)]
pub(super) struct Kept(BTreeMap<Path, BTreeMap<usize, Found>>);

#[derive(Debug)]
struct Found {
    path: Path,
    json: String,
}

impl Kept {
    /// An issue for each value that an otherwise valid answer has lost. To replace one is no loss.
    pub fn review<T>(&mut self, answer: &Ordered, reading: &Reading<T>) -> Vec<Issue> {
        let mut now = Self::of(answer, reading);
        let mut losses = Vec::new();
        for (column, before) in std::mem::take(&mut self.0) {
            let after = now.0.entry(column).or_default();
            if after.len() < before.len() {
                let lost = before.iter().filter(|(at, _)| !after.contains_key(at));
                losses.extend(lost.map(|(_, found)| found.loss()));
                *after = before;
            }
        }
        *self = now;
        if reading.issues.is_empty() {
            return losses;
        }
        self.release(reading);
        Vec::new()
    }

    fn of<T>(answer: &Ordered, reading: &Reading<T>) -> Self {
        let mut kept = Self::default();
        for evidence in &reading.evidence {
            let path = evidence.path().clone();
            if let (Some(span), Some(value)) = (evidence.span(), answer::at(answer, &path)) {
                let json = excerpt(&value.to_string());
                let values = kept.0.entry(column(&path)).or_default();
                values.entry(span.start).or_insert(Found { path, json });
            }
        }
        kept
    }

    /// Lets go of the values that the model has been given a reason to remove.
    fn release<T>(&mut self, reading: &Reading<T>) {
        let failed = (reading.checks.iter()).filter(|check| check.verdict == CheckVerdict::Failed);
        let operands = failed.flat_map(|check| {
            let fields = check.operands.iter().filter_map(|one| one.keys.first());
            fields.map(|field| check.record.key(field.clone()))
        });
        let open: HashSet<_> = (reading.issues.iter().filter_map(scope))
            .chain(operands)
            .collect();
        for values in self.0.values_mut() {
            values.retain(|_, found| !ancestry(&found.path).iter().any(|at| open.contains(at)));
        }
    }
}

/// What an honest repair of this issue might remove.
fn scope(issue: &Issue) -> Option<Path> {
    let mut above = ancestry(issue.path());
    match issue.code() {
        Code::NotUnique | Code::CrossField => None,
        // A user's function may be about any field beside the one that it names.
        Code::Custom => Some(above.swap_remove(above.len().saturating_sub(2))),
        _ => (above.into_iter().rfind(is_element)).or_else(|| Some(issue.path().clone())),
    }
}

impl Found {
    /// Stands at the outermost list on the way, in which the indexes may have moved.
    fn loss(&self) -> Issue {
        let outside = ancestry(&self.path).into_iter();
        let at = outside.take_while(|at| !is_element(at)).last();
        let expected = format!("must still hold {}, as the document does", self.json);
        Issue::new(Code::Missing, expected).at(at.unwrap_or_else(Path::root))
    }
}
