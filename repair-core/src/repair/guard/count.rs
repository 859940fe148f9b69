//! The guard: judges what a repair did to the values of the checks, by counting their occurrences.

use std::collections::{HashMap, HashSet};

use super::change::Change;
use super::dispute::Dispute;
use super::entry::{Entry, Sheet};
use super::findings::Findings;
use super::occurrences::Occurrences;
use super::tally::{Finding, Tally};
use crate::issue::{Code, Issue, excerpt};
use crate::repair::record::Record;
use crate::validate::{CheckRun, CheckVerdict};

impl Findings {
    pub fn count<'a>(
        &mut self,
        [before, after]: [&'a Sheet<'a>; 2],
        changes: &[Change<'a>],
        found: Option<&'a Occurrences<'a>>,
    ) {
        let mut tally = found.map(|found| Tally::new(before, after, found));
        let has_failed = before.answer.has_failed_check();
        let turned_off = turned_off(before.answer, after.answer);
        let mut must_run = turned_off.is_some_and(|check| check.verdict != CheckVerdict::Null);
        let mut is_blanked = false;
        for change in changes {
            let mut doubts = Vec::new();
            for (old, new) in change.pairs() {
                let Some(term) = old.into_iter().chain(new).find(|it| it.term.is_some()) else {
                    continue;
                };
                self.changed.push(term.path.clone());
                let is_told = |old| before.faults(old) || (!has_failed && before.blames(old));
                let going = old.filter(|old| old.is_held() && !(new.is_some() && is_told(old)));
                let coming = new.filter(|new| new.needs_occurrence());
                let mut finding = match tally.as_mut().filter(|tally| tally.can_judge(term)) {
                    Some(tally) => tally.judge(going, coming, new.is_none_or(Entry::is_default)),
                    // With nothing to count, only a second reading tells a corrected value from a bent one.
                    None if has_failed && going.or(coming).is_some() => Finding::Disputed,
                    None => Finding::Accepted,
                };
                // A check may go off with an invented value, if the document really has none.
                if turned_off.is_some() && new.is_none() {
                    must_run |= found.is_some() && finding == Finding::Disputed;
                    (finding, is_blanked) = (Finding::Disputed, true);
                }
                match finding {
                    Finding::Refused(why) => self.refused.extend(new.map(|new| refusal(new, why))),
                    Finding::Disputed => doubts.push((old, new)),
                    Finding::Accepted => {}
                }
            }
            (self.disputes).extend(Dispute::all(&doubts, change, [before, after], found));
        }
        if let Some(check) = turned_off.filter(|_| must_run || !is_blanked) {
            // Its condition may have been flipped, or its record swapped for another kind.
            self.changed.push(check.record.clone());
            let text = format!("a repair kept the failed check {} from running", check.text);
            (self.refused).push(Issue::new(Code::Conflict, text).at(&check.record));
        }
    }
}

/// A check that failed, and that the repair keeps from running: its later run, or the failed one if
/// its record has gone. A conflict flag may turn a check off.
fn turned_off<'a>(before: &'a Record, after: &'a Record) -> Option<&'a CheckRun> {
    let name = |check: &CheckRun| (check.record.column(), check.text.clone());
    let is_off = |run: &&CheckRun| matches!(run.verdict, CheckVerdict::Null | CheckVerdict::Waived);
    // How many more of each failed check's runs are off than were.
    let failed = before.checks_that(CheckVerdict::Failed);
    let mut more: HashMap<_, isize> = failed.map(|check| (name(check), 0)).collect();
    for (answer, step) in [(before, -1), (after, 1)] {
        for check in answer.checks.iter().filter(is_off) {
            more.entry(name(check)).and_modify(|more| *more += step);
        }
    }
    let later: HashSet<_> = after.checks.iter().map(name).collect();
    let mut failed = before.checks_that(CheckVerdict::Failed);
    let mut off = after.checks.iter().filter(is_off);
    off.find(|check| more.get(&name(check)).is_some_and(|more| *more > 0))
        .or_else(|| failed.find(|check| !later.contains(&name(check))))
        .filter(|_| !after.has_conflict_flag())
}

fn refusal(new: &Entry<'_>, why: &str) -> Issue {
    let value = excerpt(&new.json.to_string());
    let text = format!("a repair brought in {value}, {why}");
    Issue::new(Code::Conflict, text).at(new.path.outside_lists())
}
