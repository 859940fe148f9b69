//! Finds a repair that satisfies a rule by changing whether or how the rule applies.
//!
//! A purchase becomes a sale, or one country another. That may be a true correction, and nothing in
//! the document can be counted to tell, so each such change is disputed.

use std::collections::HashSet;

use super::change::Revision;
use super::objection::MAX_ISSUES;
use crate::issue::{Issue, Issues, Path};
use crate::json::{Comparable, Ordered};
use crate::schema::{Operand, OperandRole};
use crate::validate::{CheckRun, CheckVerdict};

/// The changed conditions of failed checks. A check may be `turned_off` only in favour of another.
pub(super) fn switches(revision: &Revision<'_>, turned_off: Option<&CheckRun>) -> Vec<Path> {
    let (before, after) = (revision.before.record, revision.after.record);
    if after.has_conflict_flag() {
        return Vec::new();
    }
    if let Some(check) = turned_off {
        let Some(scope) = scope_of_substitute(revision, check) else {
            return Vec::new();
        };
        let terms = revision.before.all.iter().filter(|it| it.term.is_some());
        let terms: HashSet<_> = terms.map(|leaf| &leaf.path).collect();
        let mut changed = differences(revision, scope);
        changed.retain(|path| !terms.contains(path));
        return changed;
    }
    let mut switches = Vec::new();
    let mut seen = HashSet::new();
    // `differences` walks the struct of each, and more than this many could not be settled anyway.
    for check in before.checks_that(CheckVerdict::Failed).take(MAX_ISSUES) {
        let column_of = |operand: &Operand| below(&check.record, &operand.keys).column();
        let is_condition = |operand: &&Operand| operand.role == OperandRole::Condition;
        let operands = check.operands.iter();
        let used: HashSet<_> = operands.clone().map(column_of).collect();
        let conditions: HashSet<_> = operands.filter(is_condition).map(column_of).collect();
        for path in differences(revision, &check.record) {
            let column = path.column();
            let is_among = |all: &HashSet<Path>| column.ancestry().any(|at| all.contains(at));
            let is_switch =
                is_among(&conditions) || (is_among(&used) && is_choice(revision, &path));
            if is_switch && seen.insert(path.clone()) {
                switches.push(path);
            }
        }
    }
    switches
}

/// Whether both records have a boolean or an unprinted text at `path`, such as the `side` on which
/// an `if` or the filter of a sum turns.
fn is_choice(revision: &Revision<'_>, path: &Path) -> bool {
    let is_printed = |text: &str| {
        let printed = revision.printed.as_ref();
        printed.is_some_and(|printed| printed.contains(&Comparable::text(text)))
    };
    let records = [revision.before.record, revision.after.record];
    records.iter().all(|record| match record.tree().at(path) {
        Some(Ordered::Bool(_)) => true,
        Some(Ordered::Text(text)) => !text.contains(char::is_numeric) && !is_printed(text),
        _ => false,
    })
}

/// What changed beside a value that broke a rule and has stayed as it was. If the rule is now kept,
/// one of these changes must have turned it off.
pub(super) fn beside_unchanged(revision: &Revision<'_>, issue: &Issue) -> Vec<Path> {
    let (before, after) = (revision.before.record, revision.after.record);
    let path = issue.path();
    let is_at = |at: &Path, issues: &Issues| issues.iter().any(|it| it.path() == at);
    let is_unchanged = before.tree().at(path) == after.tree().at(path);
    if !is_unchanged || is_at(path, &after.issues) {
        return Vec::new();
    }
    let mut changed = differences(revision, path.parent());
    changed.retain(|at| !is_at(at, &before.issues));
    changed
}

/// If a check that did not run before now holds in the place of `check`, the struct that has both.
fn scope_of_substitute<'a>(revision: &Revision<'_>, check: &'a CheckRun) -> Option<&'a Path> {
    let has_run =
        |run: &&CheckRun| matches!(run.verdict, CheckVerdict::Passed | CheckVerdict::Failed);
    let earlier = revision.before.record.checks.iter().filter(has_run);
    let earlier: HashSet<_> = earlier.map(|run| (&run.record, &run.text)).collect();
    let passed = revision.after.record.checks_that(CheckVerdict::Passed);
    let mut substitutes = passed.filter(|run| !earlier.contains(&(&run.record, &run.text)));
    substitutes.find_map(|run| {
        if run.record == check.record {
            return Some(&check.record);
        }
        // An externally tagged enum has each variant under a key of its own.
        let variants = check.record.parent();
        let is_gone = revision.after.record.tree().at(&check.record).is_none();
        (is_gone && run.record.parent() == variants).then_some(variants)
    })
}

/// The paths at which the two records differ inside `scope`, or enough to be too many to settle.
/// Lists of unlike length are passed over, since their rows cannot be paired by position.
fn differences(revision: &Revision<'_>, scope: &Path) -> Vec<Path> {
    let (before, after) = (revision.before.record.tree(), revision.after.record.tree());
    let mut paths = Vec::new();
    if let Some((old, new)) = before.at(scope).zip(after.at(scope)) {
        add_differences(scope, old, new, &mut paths);
    }
    paths
}

fn add_differences(path: &Path, old: &Ordered, new: &Ordered, paths: &mut Vec<Path>) {
    match (old, new) {
        _ if paths.len() > MAX_ISSUES || old == new => {}
        (Ordered::List(olds), Ordered::List(news)) => {
            if olds.len() == news.len() {
                for (index, (old, new)) in olds.iter().zip(news).enumerate() {
                    add_differences(&path.index(index), old, new, paths);
                }
            }
        }
        (Ordered::Object(olds), Ordered::Object(news))
            if olds.iter().any(|(key, _)| news.get(key).is_some()) =>
        {
            let added = news.iter().filter(|(key, _)| olds.get(key).is_none());
            for (key, _) in olds.iter().chain(added) {
                let old = olds.get(key).unwrap_or(&Ordered::Null);
                let new = news.get(key).unwrap_or(&Ordered::Null);
                add_differences(&path.key(key.clone()), old, new, paths);
            }
        }
        _ if Comparable::of(old).is_some_and(|old| Some(old) == Comparable::of(new)) => {}
        _ => paths.push(path.clone()),
    }
}

fn below(record: &Path, keys: &[String]) -> Path {
    let keys = keys.iter().cloned();
    keys.fold(record.clone(), |path, key| path.key(key))
}
