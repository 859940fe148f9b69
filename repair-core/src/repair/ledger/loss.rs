//! What the document has may not vanish in a repair, unless an issue asked for that.
//!
//! Told of one fault, a small model often blanks other fields or shortens a list. Told that a text
//! was not found, it cuts the text until it is, though the fault may lie in our grounding.

use std::collections::{HashMap, HashSet};

use super::change::Change;
use super::entry::{Entry, Grounding, Sheet, Value};
use super::occurrences::Occurrences;
use crate::feedback;
use crate::grounding::{Source, words};
use crate::issue::{Code, Issue, Path, excerpt};
use crate::json::Ordered;
use crate::validate::CheckVerdict;

/// How many new texts that start with the same word are tried as what is left of an old one.
const MOST_TRIED: usize = 16;

#[derive(Default)]
pub(super) struct Losses {
    /// Values that were found, and are gone.
    pub missing: Vec<Issue>,
    /// Values whose words the document has, and that were shortened, or given up as not found.
    pub cut: Vec<Issue>,
}

pub(super) fn losses<'a>(
    before: &'a Sheet<'a>,
    changes: &[Change<'a>],
    source: &'a Source,
) -> Losses {
    let mut losses = Losses::default();
    // A validator may ask for any value to go.
    if before.answer.is_overruled {
        return losses;
    }
    let (found, open) = (Occurrences::new(source), open_to_removal(before));
    let must_be_unique = paths_of(before, Code::NotUnique);
    let has = |word: &str| found.count(&Value::Text(word.to_owned())) > 0;
    // A code such as `PX-9` is one word, which the document has only if it has each part.
    let has_most_of = |text: &str| {
        let parts = text
            .split_whitespace()
            .map(words)
            .filter(|parts| !parts.is_empty());
        let votes = parts.map(|parts| {
            if parts.iter().all(|part| has(part)) {
                1
            } else {
                -1
            }
        });
        votes.sum::<isize>() > 0
    };

    for change in changes {
        let is_held = |old: &&&Entry<'_>| {
            matches!(old.grounding, Grounding::Found(_) | Grounding::NotFound)
                && !before.blames(old)
        };
        let mut left = HashMap::<_, usize>::new();
        for entry in &change.after {
            *left.entry(&entry.value).or_default() += 1;
        }
        let mut successors = Successors::new(&change.new);
        let mut dropped = Vec::new();
        for old in change.gone.iter().filter(is_held) {
            let is_unique = old.path.ancestry().any(|at| must_be_unique.contains(at));
            let due = if is_unique { 1 } else { found.of(old).max(1) };
            if left.get(&old.value).is_some_and(|left| *left >= due) {
                continue;
            }
            if let Some(removed) = successors.take_cut_of(old) {
                losses
                    .cut
                    .extend(has_most_of(&removed.join(" ")).then(|| cut(old, "shortened")));
            } else if match old.grounding {
                Grounding::NotFound => has_most_of(&text_of(old)),
                _ => !old.path.ancestry().any(|at| open.contains(at)),
            } {
                dropped.push(*old);
            }
        }
        // To replace a value is no loss, and one that kept its place is the likeliest to be replaced.
        let places: HashSet<_> = change.new.iter().map(|new| &new.path).collect();
        dropped.sort_by_key(|old| !places.contains(&old.path));
        for old in dropped.into_iter().skip(successors.left) {
            if old.grounding == Grounding::NotFound {
                losses.cut.push(cut(old, "gave up"));
            } else {
                let text = feedback::lost(&excerpt(&old.json.to_string()));
                let issue = Issue::new(Code::Missing, text).at(old.path.outside_lists());
                losses.missing.push(issue);
            }
        }
    }
    losses
}

/// The new texts of a column, by their first word.
struct Successors {
    texts: HashMap<String, Vec<Vec<String>>>,
    /// How many new values are not what is left of an old one.
    left: usize,
}

impl Successors {
    fn new(new: &[&Entry<'_>]) -> Self {
        let mut texts = HashMap::<_, Vec<_>>::new();
        for entry in new
            .iter()
            .filter(|entry| matches!(entry.json, Ordered::Text(_)))
        {
            let words = words(&text_of(entry));
            if let Some(first) = words.first() {
                texts.entry(first.clone()).or_default().push(words);
            }
        }
        Self {
            texts,
            left: new.len(),
        }
    }

    /// If a new text is `old` with words left out, uses it up and gives those words.
    fn take_cut_of(&mut self, old: &Entry<'_>) -> Option<Vec<String>> {
        let whole = words(&text_of(old));
        let mut seen = HashSet::new();
        whole
            .iter()
            .filter(|word| seen.insert(*word))
            .find_map(|word| {
                let texts = self.texts.get_mut(word)?;
                let mut tried = texts.iter().take(MOST_TRIED).enumerate();
                let (position, removed) =
                    tried.find_map(|(at, part)| Some((at, left_out(&whole, part)?)))?;
                texts.remove(position);
                self.left -= 1;
                Some(removed)
            })
    }
}

/// The words of `whole` that `part` leaves out, if it has no others and keeps their order.
fn left_out(whole: &[String], part: &[String]) -> Option<Vec<String>> {
    let mut part = part.iter().peekable();
    let removed = whole.iter().filter(|word| part.next_if_eq(word).is_none());
    let removed = removed.cloned().collect();
    part.peek().is_none().then_some(removed)
}

fn text_of(entry: &Entry<'_>) -> String {
    match entry.json {
        Ordered::Text(text) => text.clone(),
        number => number.to_string(),
    }
}

/// Where the model was given a reason to remove values.
fn open_to_removal(before: &Sheet<'_>) -> HashSet<Path> {
    let scopes = before
        .answer
        .issues
        .iter()
        .filter_map(|issue| match issue.code() {
            Code::NotUnique | Code::CrossField => None,
            // A user's function may be about any field beside the one that it names.
            Code::Custom => Some(issue.path().parent()),
            _ => issue.path().element().or(Some(issue.path())),
        });
    let operands = before
        .answer
        .checks_that(CheckVerdict::Failed)
        .flat_map(|check| {
            let fields = check.operands.iter().filter_map(|one| one.keys.first());
            fields.map(|field| check.record.key(field.clone()))
        });
    scopes.cloned().chain(operands).collect()
}

fn paths_of<'a>(sheet: &Sheet<'a>, code: Code) -> HashSet<&'a Path> {
    let issues = sheet.answer.issues.iter();
    issues
        .filter(|issue| issue.code() == code)
        .map(Issue::path)
        .collect()
}

fn cut(old: &Entry<'_>, deed: &str) -> Issue {
    let text = format!("a repair {deed} this value, whose words the document has");
    Issue::new(Code::Disputed, text)
        .at(&old.path)
        .with_received(old.json.to_string())
}
