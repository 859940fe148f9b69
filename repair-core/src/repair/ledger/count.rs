//! The guard: judges what a repair did to the values of the checks, by counting their occurrences.

use std::collections::HashMap;

use super::change::Change;
use super::dispute::Dispute;
use super::entry::{Entry, Sheet};
use super::occurrences::Occurrences;
use super::tally::{Finding, Tally};
use crate::grounding::Source;
use crate::issue::{Code, Issue, Path, excerpt};
use crate::repair::answer::Answer;
use crate::validate::{CheckRun, CheckVerdict};

#[derive(Default)]
pub(super) struct Counted {
    pub refused: Vec<Issue>,
    pub disputes: Vec<Dispute>,
    /// Every value of a check that the repair changed, rightly or not.
    pub changed: Vec<Path>,
}

pub(super) fn count<'a>(
    before: &'a Sheet<'a>,
    after: &'a Sheet<'a>,
    changes: &[Change<'a>],
    source: Option<&'a Source>,
) -> Counted {
    let terms = || (before.entries.iter().chain(&after.entries)).filter(|one| one.term.is_some());
    let occurrences = source.map(|source| Occurrences::new(source).with_cents_of(terms()));
    let has_failed = before.answer.has_check_that(CheckVerdict::Failed);
    let mut tally = occurrences
        .as_ref()
        .map(|found| Tally::new(before, after, found));
    let turned_off = turned_off(before.answer, after.answer);

    let mut counted = Counted::default();
    for change in changes {
        let mut doubts = Vec::new();
        for (old, new) in change.pairs() {
            let is_term = |entry: &&Entry<'_>| entry.term.is_some();
            let Some(term) = old.filter(is_term).or(new.filter(is_term)) else {
                continue;
            };
            counted.changed.push(term.path.clone());
            let going = old.filter(|old| old.is_held() && !(new.is_some() && before.blames(old)));
            let coming = new.filter(|new| new.needs_occurrence());
            let finding = match tally.as_mut().filter(|tally| tally.can_judge(term)) {
                Some(tally) => tally.judge(going, coming, new.is_none()),
                // With nothing to count, only a second reading tells a corrected value from a bent one.
                None if has_failed && going.or(coming).is_some() => Finding::Disputed,
                None => Finding::Accepted,
            };
            // A check may go off with a value that the document lacks, if it really has none.
            let is_blanked = new.is_none() && turned_off.is_some();
            let is_invented = |old| occurrences.as_ref().is_none_or(|found| found.of(old) == 0);
            match finding {
                Finding::Refused(why) => counted.refused.extend(new.map(|new| refusal(new, why))),
                _ if is_blanked && old.is_some_and(is_invented) => doubts.push((old, new)),
                Finding::Disputed if is_blanked => counted.refused.extend(turned_off.map(off)),
                Finding::Disputed => doubts.push((old, new)),
                Finding::Accepted => {}
            }
        }
        let disputes = Dispute::all(&doubts, change, [before, after], occurrences.as_ref());
        counted.disputes.extend(disputes);
    }
    if let Some(check) = turned_off.filter(|_| counted.refused.is_empty())
        && (check.verdict == CheckVerdict::Waived || counted.disputes.is_empty())
    {
        counted.refused.push(off(check));
    }
    counted
}

/// A check that failed, and that the repair keeps from running. A conflict flag may do that.
fn turned_off<'a>(before: &Answer, after: &'a Answer) -> Option<&'a CheckRun> {
    let name = |check: &CheckRun| (check.record.column(), check.text.clone());
    let is_off =
        |check: &&CheckRun| matches!(check.verdict, CheckVerdict::Null | CheckVerdict::Waived);
    if after
        .issues
        .iter()
        .any(|issue| issue.code() == Code::Conflict)
    {
        return None;
    }
    let failed = before.checks_that(CheckVerdict::Failed);
    let mut were_off: HashMap<_, usize> = failed.map(|check| (name(check), 0)).collect();
    for check in before.checks.iter().filter(is_off) {
        were_off.entry(name(check)).and_modify(|count| *count += 1);
    }
    after.checks.iter().filter(is_off).find(|check| {
        were_off.get_mut(&name(check)).is_some_and(|count| {
            let is_one_more = *count == 0;
            *count = count.saturating_sub(1);
            is_one_more
        })
    })
}

fn off(check: &CheckRun) -> Issue {
    let text = format!("a repair kept the failed check {} from running", check.text);
    Issue::new(Code::Conflict, text).at(&check.record)
}

fn refusal(new: &Entry<'_>, why: &str) -> Issue {
    let text = format!(
        "a repair brought in {}, {why}",
        excerpt(&new.json.to_string())
    );
    Issue::new(Code::Conflict, text).at(new.path.outside_lists())
}
