//! What the document has may not vanish in a repair, unless an issue asked for that.
//!
//! Told of one fault, a small model often blanks other fields or shortens a list. Told that a text
//! was not found, it cuts the text until it is, though the fault may lie in our grounding.

use std::collections::{HashMap, HashSet};

use super::change::Change;
use super::entry::{Entry, Grounding, Sheet};
use super::findings::Findings;
use super::occurrences::Occurrences;
use crate::grounding::{Cuts, words};
use crate::issue::{Code, Issue, Path, excerpt};
use crate::json::{Comparable, Ordered};
use crate::prompt;
use crate::repair::record::Record;
use crate::validate::CheckVerdict;

impl Findings {
    pub fn note_losses(
        &mut self,
        before: &Sheet<'_>,
        changes: &[Change<'_>],
        found: &Occurrences<'_>,
    ) {
        let open = open_to_removal(before.answer);
        let unique: HashSet<_> = before.answer.paths_of(Code::NotUnique).collect();
        // After a failed check, its values are the guard's to judge.
        let has_failed = before.answer.has_failed_check();
        for change in changes {
            let mut left = HashMap::<_, usize>::new();
            for entry in &change.after {
                *left.entry(&entry.value).or_default() += 1;
            }
            let is_held = |old: &&Entry<'_>| {
                let is_unique = old.path.ancestry().any(|at| unique.contains(at));
                let due = || if is_unique { 1 } else { found.of(old).max(1) };
                matches!(old.grounding, Grounding::Found(_) | Grounding::NotFound)
                    && !(before.blames(old) || (has_failed && old.term.is_some()))
                    && left.get(&old.value).is_none_or(|left| *left < due())
            };
            let texts = change
                .new
                .iter()
                .map(|new| text(new.json).unwrap_or_default());
            let (mut cuts, mut dropped) = (Cuts::new(texts), Vec::new());
            let is_sound = |new: &Entry<'_>| new.grounding != Grounding::NotFound;
            let mut replacements = change.new.iter().filter(|new| is_sound(new)).count();
            for old in change.gone.iter().copied().filter(is_held) {
                let whole = text(old.json);
                if let Some((rest, removed)) = whole.and_then(|whole| cuts.take(whole)) {
                    let rest = change.new[rest];
                    replacements -= usize::from(is_sound(rest));
                    if has_most_of(&removed, found) {
                        self.cut.push(cut(old, "shortened").at(&rest.path));
                        self.whole_texts.push((rest.path.clone(), old.json.clone()));
                    }
                } else if old.grounding == Grounding::NotFound {
                    let whole = whole.map_or_else(|| old.json.to_string(), str::to_owned);
                    dropped.extend(has_most_of(&whole, found).then_some(old));
                } else if !old.path.ancestry().any(|at| open.contains(at)) {
                    dropped.push(old);
                }
            }
            // To replace a value is no loss, and one that kept its place is the likeliest to be replaced.
            let places: HashSet<_> = change.new.iter().map(|new| &new.path).collect();
            dropped.sort_by_key(|old| !places.contains(&old.path));
            for old in dropped.into_iter().skip(replacements) {
                if old.grounding == Grounding::NotFound {
                    self.cut.push(cut(old, "gave up"));
                    self.given_up.push(old.path.clone());
                } else {
                    let text = prompt::lost(&excerpt(&old.json.to_string()));
                    (self.missing)
                        .push(Issue::new(Code::Missing, text).at(old.path.outside_lists()));
                }
            }
        }
    }
}

/// A code such as `PX-9` counts as one word, which the document has only if it has each part.
fn has_most_of(text: &str, found: &Occurrences<'_>) -> bool {
    let has = |part: &String| found.count(&Comparable::Text(part.clone())) > 0;
    let words = text
        .split_whitespace()
        .map(words)
        .filter(|it| !it.is_empty());
    let (had, lacked): (Vec<_>, Vec<_>) = words.partition(|parts| parts.iter().all(has));
    had.len() > lacked.len()
}

fn text(json: &Ordered) -> Option<&str> {
    match json {
        Ordered::Text(text) => Some(text),
        _ => None,
    }
}

/// Where the model was given a reason to remove values.
fn open_to_removal(answer: &Record) -> HashSet<Path> {
    let is_own = |issue: &&Issue| !matches!(issue.code(), Code::NotUnique | Code::CrossField);
    let faulty = answer.issues.iter().filter(is_own).map(Issue::path);
    let mut open: HashSet<_> = faulty
        .map(|at| at.element().unwrap_or(at).clone())
        .collect();
    for check in answer.checks_that(CheckVerdict::Failed) {
        let fields = check.operands.iter().filter_map(|one| one.keys.first());
        open.extend(fields.map(|field| check.record.key(field.clone())));
    }
    open
}

fn cut(old: &Entry<'_>, deed: &str) -> Issue {
    let text = format!("a repair {deed} this value, whose words the document has");
    (Issue::new(Code::Disputed, text).at(&old.path)).with_received(old.json.to_string())
}
