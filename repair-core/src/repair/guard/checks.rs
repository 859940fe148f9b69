//! Judges what a repair did to the values of the checks.

use std::collections::{HashMap, HashSet};

use super::change::{Replacement, Revision};
use super::conditions;
use super::counting::{ChangeRuling, OccurrenceCount};
use super::dispute::Dispute;
use super::leaves::Leaf;
use super::objection::Charges;
use crate::issue::{Code, Issue, Path, excerpt};
use crate::repair::record::Record;
use crate::validate::{CheckRun, CheckVerdict};

pub(super) fn judge(revision: &Revision<'_>, charges: &mut Charges) {
    let (before, after) = (revision.before.record, revision.after.record);
    if before.checks.is_empty() {
        return;
    }
    charges.follows_broken_rule |= before.has_failed_check();

    // To read a sale as a purchase fails the purchase's check, and the correction turns that off.
    let turned_off = turned_off(before, after);
    let switches = conditions::switches(revision, turned_off);
    let turned_off = turned_off.filter(|_| switches.is_empty());
    for path in &switches {
        charges.dispute_at(path, revision);
    }

    let mut count = OccurrenceCount::new(revision);
    // A check may go off along with an invented value, if the document really has none.
    let mut is_blanked = false;
    let mut must_run = turned_off.is_some_and(|check| check.verdict != CheckVerdict::Null);
    for change in &revision.changes {
        let mut disputed = Vec::new();
        for replacement in change.replacements() {
            let Replacement { old, new } = replacement;
            let Some(term) = old.into_iter().chain(new).find(|it| it.term.is_some()) else {
                continue;
            };
            if switches.iter().any(|at| term.path.starts_with(at)) {
                continue;
            }
            charges.changed.push(term.path.clone());
            let mut ruling = rule_on(replacement, term, revision, count.as_mut());
            if turned_off.is_some() && new.is_none() {
                must_run |= revision.printed.is_some() && ruling == ChangeRuling::Disputed;
                is_blanked = true;
                ruling = ChangeRuling::Disputed;
            }
            match ruling {
                ChangeRuling::Refused(why) => {
                    charges.refused.extend(new.map(|new| refusal(new, why)));
                }
                ChangeRuling::Disputed => disputed.push(replacement),
                ChangeRuling::Accepted => {}
            }
        }
        charges
            .disputes
            .extend(Dispute::of_column(&disputed, change, revision));
    }
    if let Some(check) = turned_off.filter(|_| must_run || !is_blanked) {
        // Its condition may have been flipped, or its struct swapped for another variant.
        charges.changed.push(check.record.clone());
        let text = format!("a repair kept the failed check {} from running", check.text);
        let issue = Issue::new(Code::Conflict, text).at(&check.record);
        charges.refused.push(issue);
    }
}

/// `term` is whichever side of the replacement a check uses.
fn rule_on(
    Replacement { old, new }: Replacement<'_>,
    term: &Leaf<'_>,
    revision: &Revision<'_>,
    count: Option<&mut OccurrenceCount<'_>>,
) -> ChangeRuling {
    let before = revision.before;
    let has_failed = before.record.has_failed_check();
    // The replacement of a value that another rule objected to is judged in `rules`.
    let is_left_to_rules = |old: &Leaf<'_>| {
        new.is_some() && (before.is_faulty(old) || (!has_failed && before.is_blamed(old)))
    };
    let going = old.filter(|old| old.is_read_for_a_check() && !is_left_to_rules(old));
    let coming = new.filter(|new| new.needs_occurrence());
    match count.filter(|count| count.can_judge(term)) {
        Some(count) => count.rule_on(going, coming, new.is_none_or(Leaf::is_default)),
        // With nothing to count, only a second reading tells a corrected value from a bent one.
        None if has_failed && (going.is_some() || coming.is_some()) => ChangeRuling::Disputed,
        None => ChangeRuling::Accepted,
    }
}

/// A check that failed, and that the repair keeps from running: its later run, or the failed run if
/// its struct has gone. A conflict flag is allowed to turn a check off.
fn turned_off<'a>(before: &'a Record, after: &'a Record) -> Option<&'a CheckRun> {
    if after.has_conflict_flag() {
        return None;
    }
    let is_off = |run: &&CheckRun| matches!(run.verdict, CheckVerdict::Null | CheckVerdict::Waived);
    // A check on rows has a run for each, so count how many more of its runs are off than were.
    let failed = before.checks_that(CheckVerdict::Failed);
    let mut newly_off: HashMap<_, isize> = failed.map(|run| (identity(run), 0)).collect();
    for (record, step) in [(before, -1), (after, 1)] {
        for run in record.checks.iter().filter(is_off) {
            newly_off
                .entry(identity(run))
                .and_modify(|count| *count += step);
        }
    }
    let mut off = after.checks.iter().filter(is_off);
    let switched_off = off.find(|run| newly_off.get(&identity(run)).is_some_and(|it| *it > 0));
    switched_off.or_else(|| {
        let later: HashSet<_> = after.checks.iter().map(identity).collect();
        let mut failed = before.checks_that(CheckVerdict::Failed);
        failed.find(|run| !later.contains(&identity(run)))
    })
}

/// The same for every run of one check.
fn identity(run: &CheckRun) -> (Path, &str) {
    (run.record.column(), &run.text)
}

fn refusal(new: &Leaf<'_>, why: &str) -> Issue {
    let value = excerpt(&new.json.to_string());
    let text = format!("a repair brought in {value}, {why}");
    Issue::new(Code::Conflict, text).at(new.path.outside_lists())
}
