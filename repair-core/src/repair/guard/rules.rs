//! Judges what a repair did to the values that a rule other than a `check` objected to: a range, a
//! pattern, a format, a validator.
//!
//! A repair may spell a printed value differently. If it moves to another printed value, or changes
//! the digits, it may be bending the record to fit the rule, and a second reading must agree.

use std::collections::HashSet;

use super::change::{Replacement, Revision};
use super::conditions;
use super::dispute::Dispute;
use super::leaves::Leaf;
use super::objection::{Charges, MAX_ISSUES};
use super::occurrences::PrintedValues;
use crate::issue::{Class, Code, Issue, Path};

pub(super) fn judge(revision: &Revision<'_>, charges: &mut Charges) {
    let before = revision.before;
    let issues = before.record.issues.iter();
    let broken: Vec<_> = issues.filter(|issue| is_about_one_value(issue)).collect();
    if broken.is_empty() {
        return;
    }
    let earlier_disputes = charges.disputes.len();
    let broken_paths: HashSet<_> = broken.iter().map(|issue| issue.path()).collect();
    let is_objected_to = |leaf: &Leaf<'_>| {
        broken_paths.contains(&leaf.path) || before.is_rejected_by_validator(&leaf.path)
    };
    let invented = InventedNumbers::new(revision);

    for change in &revision.changes {
        let mut disputed = change.replacements();
        disputed.retain(|&Replacement { old, new }| {
            let moves = old.is_some_and(|old| is_objected_to(old) && moves(old, new, revision));
            let is_invented = new.is_some_and(|new| invented.contains(new));
            let is_known = old.or(new).is_some_and(|it| charges.is_disputed(&it.path));
            (moves || is_invented) && !is_known
        });
        let paths = disputed.iter().filter_map(|it| it.old.or(it.new));
        charges.changed.extend(paths.map(|leaf| leaf.path.clone()));
        charges
            .disputes
            .extend(Dispute::of_column(&disputed, change, revision));
    }
    for issue in broken.into_iter().take(MAX_ISSUES) {
        if issue.code() != Code::Custom {
            for path in conditions::beside_unchanged(revision, issue) {
                charges.dispute_at(&path, revision);
            }
        }
    }
    charges.follows_broken_rule |= charges.disputes.len() > earlier_disputes;
}

/// Whether the issue says that a value of the right type is not allowed.
fn is_about_one_value(issue: &Issue) -> bool {
    match issue.code() {
        Code::Ungrounded | Code::CrossField | Code::NotUnique => false,
        // The names of categories are the model's to choose, but a rate is read from the document.
        Code::EnumViolation => issue.received().is_some_and(|it| !it.starts_with('"')),
        _ => issue.class() == Class::Semantic,
    }
}

/// Whether `new` is something else than the printed value `old`, and not just another spelling of it.
fn moves(old: &Leaf<'_>, new: Option<&Leaf<'_>>, revision: &Revision<'_>) -> bool {
    let keeps_digits = digits(old) == new.map(digits).unwrap_or_default();
    let is_respelled_text = keeps_digits && !old.is_number();
    let Some(printed) = &revision.printed else {
        // In an image any value may be printed.
        return !is_respelled_text;
    };
    if printed.count(old) == 0 || old.is_arithmetic() {
        return false;
    }
    match new.filter(|new| printed.count(new) > 0) {
        Some(new) => !printed.are_same_place(old, new),
        None => !is_respelled_text,
    }
}

fn digits(leaf: &Leaf<'_>) -> String {
    let text = leaf.value.to_string();
    text.chars().filter(|char| char.is_numeric()).collect()
}

/// The numbers that a repair gave a validator, and that have no occurrence of their own.
///
/// A validator does not say which of them are worked out and need none, so they are disputed where a
/// check would refuse them.
struct InventedNumbers<'a>(HashSet<&'a Path>);

impl<'a> InventedNumbers<'a> {
    fn new(revision: &Revision<'a>) -> Self {
        let before = revision.before;
        let is_seen =
            |leaf: &&Leaf<'_>| leaf.is_number() && before.is_rejected_by_validator(&leaf.path);
        // A document that prints none of the numbers says nothing about any.
        let prints_any = |printed: &&PrintedValues<'_>| {
            let mut seen = before.all.iter().filter(is_seen);
            seen.any(|leaf| printed.count(leaf) > 0)
        };
        let Some(printed) = revision.printed.as_ref().filter(prints_any) else {
            return Self(HashSet::new());
        };
        let uses = printed.uses(revision.after, |leaf| !leaf.is_arithmetic());
        let new = revision.changes.iter().flat_map(|change| &change.new);
        let invented = new.copied().filter(is_seen).filter(|leaf| {
            let is_free = leaf.is_default() || leaf.is_arithmetic();
            !is_free && !printed.is_backed(leaf, &uses)
        });
        Self(invented.map(|leaf| &leaf.path).collect())
    }

    fn contains(&self, leaf: &Leaf<'_>) -> bool {
        self.0.contains(&leaf.path)
    }
}
