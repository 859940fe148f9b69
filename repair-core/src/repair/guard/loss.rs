//! A `grounded` value may not vanish in a repair, unless an issue asked for that.
//!
//! Told of one fault, a small model often blanks other fields or shortens a list. Told that a text
//! was not found, it cuts the text until it is, though the fault may lie in our grounding.

use std::collections::{HashMap, HashSet};

use super::change::{ColumnChange, Revision};
use super::leaves::{Grounding, Leaf};
use super::objection::Charges;
use super::occurrences::PrintedValues;
use crate::grounding::{Cuts, words};
use crate::issue::{Code, Issue, Path, excerpt};
use crate::json::{Comparable, Ordered};
use crate::prompt;
use crate::repair::record::Record;
use crate::validate::CheckVerdict;

pub(super) fn judge(revision: &Revision<'_>, charges: &mut Charges) {
    let Some(printed) = &revision.printed else {
        return;
    };
    let before = revision.before;
    let removable = removable(before.record);
    let unique_lists: HashSet<_> = before.record.paths_of(Code::NotUnique).collect();
    let has_failed_check = before.record.has_failed_check();

    for change in &revision.changes {
        let mut left = HashMap::<_, usize>::new();
        for leaf in &change.after {
            *left.entry(&leaf.value).or_default() += 1;
        }
        let must_stay = |old: &&Leaf<'_>| {
            let is_grounded = matches!(old.grounding, Grounding::Found(_) | Grounding::NotFound);
            let is_judged_elsewhere =
                before.is_blamed(old) || (has_failed_check && old.term.is_some());
            let is_unique = old.path.ancestry().any(|at| unique_lists.contains(at));
            let due = || {
                if is_unique {
                    1
                } else {
                    printed.count(old).max(1)
                }
            };
            is_grounded && !is_judged_elsewhere && left.get(&old.value).is_none_or(|it| *it < due())
        };
        let gone = change.gone.iter().copied().filter(must_stay);
        judge_column(gone, change, &removable, printed, charges);
    }
}

/// Judges the values that are `gone` from one column, and should have stayed.
fn judge_column<'a>(
    gone: impl Iterator<Item = &'a Leaf<'a>>,
    change: &ColumnChange<'_>,
    removable: &HashSet<Path>,
    printed: &PrintedValues<'_>,
    charges: &mut Charges,
) {
    let new_texts = change.new.iter().map(|new| text(new.json));
    let mut cuts = Cuts::new(new_texts.map(Option::unwrap_or_default));
    let is_sound = |new: &Leaf<'_>| new.grounding != Grounding::NotFound;
    let mut replacements = change.new.iter().filter(|new| is_sound(new)).count();
    let mut dropped = Vec::new();
    for old in gone {
        let whole = text(old.json);
        if let Some((position, removed_words)) = whole.and_then(|whole| cuts.take(whole)) {
            let rest = change.new[position];
            replacements -= usize::from(is_sound(rest));
            if prints_most_of(&removed_words, printed) {
                charges.cut.push(cut(old, "shortened").at(&rest.path));
                charges
                    .whole_texts
                    .push((rest.path.clone(), old.json.clone()));
            }
        } else if old.grounding == Grounding::NotFound {
            let whole = whole.map_or_else(|| old.json.to_string(), str::to_owned);
            if prints_most_of(&whole, printed) {
                dropped.push(old);
            }
        } else if !old.path.ancestry().any(|at| removable.contains(at)) {
            dropped.push(old);
        }
    }
    // To replace a value is no loss, and one whose path has a new value is the likeliest to be replaced.
    let new_paths: HashSet<_> = change.new.iter().map(|new| &new.path).collect();
    dropped.sort_by_key(|old| !new_paths.contains(&old.path));
    for old in dropped.into_iter().skip(replacements) {
        if old.grounding == Grounding::NotFound {
            charges.cut.push(cut(old, "gave up"));
            charges.given_up.push(old.path.clone());
        } else {
            let text = prompt::lost(&excerpt(&old.json.to_string()));
            let issue = Issue::new(Code::Missing, text);
            charges.missing.push(issue.at(old.path.outside_lists()));
        }
    }
}

/// A code such as `PX-9` counts as one word, which the document prints only if it has each part.
fn prints_most_of(text: &str, printed: &PrintedValues<'_>) -> bool {
    let is_printed = |part: &String| printed.contains(&Comparable::Text(part.clone()));
    let words = text.split_whitespace().map(words);
    let (found, lacking): (Vec<_>, Vec<_>) = words
        .filter(|parts| !parts.is_empty())
        .partition(|parts| parts.iter().all(is_printed));
    found.len() > lacking.len()
}

fn text(json: &Ordered) -> Option<&str> {
    match json {
        Ordered::Text(text) => Some(text),
        _ => None,
    }
}

/// The paths under which the model was given a reason to remove values.
fn removable(record: &Record) -> HashSet<Path> {
    let is_own = |issue: &&Issue| !matches!(issue.code(), Code::NotUnique | Code::CrossField);
    let faulty = record.issues.iter().filter(is_own).map(Issue::path);
    let mut paths: HashSet<_> = faulty
        .map(|at| at.element().unwrap_or(at).clone())
        .collect();
    for check in record.checks_that(CheckVerdict::Failed) {
        let fields = check.operands.iter().filter_map(|one| one.keys.first());
        paths.extend(fields.map(|field| check.record.key(field.clone())));
    }
    paths
}

fn cut(old: &Leaf<'_>, deed: &str) -> Issue {
    let text = format!("a repair {deed} this value, whose words the document has");
    let issue = Issue::new(Code::Disputed, text).at(&old.path);
    issue.with_received(old.json.to_string())
}
