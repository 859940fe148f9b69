//! Repairs a large record by asking only for its failing paths.

use std::collections::HashSet;

use super::answer::Answer;
use crate::issue::{Class, Code, Issue, Issues, Mend, MendKind, Path, Segment};
use crate::json::{Ordered, is_too_wide};
use crate::schema::{Role, Schema};
use crate::validate::CheckVerdict;

/// With more paths than this, the feedback no longer names each one.
const MOST_PATHS: usize = 20;

/// A request for new values, which can change nothing outside its paths.
#[derive(Clone, Debug)]
pub(super) struct Patch(Vec<Path>);

/// The record after a patch.
pub(super) struct Merged {
    pub record: Ordered,
    pub changed: Vec<Path>,
    /// One for each value that the model was not asked for.
    pub dropped: Vec<Mend>,
    /// One for each raised conflict flag that has no sure place in the record.
    pub lost_flags: Vec<Issue>,
}

impl Patch {
    /// A patch for these fixable issues, or `None` if they call for the whole record.
    pub fn plan(answer: &Answer, issues: &Issues, schema: &Schema) -> Option<Self> {
        if issues.len() > MOST_PATHS
            || is_too_wide(&answer.json)
            || issues.iter().any(|one| one.class() == Class::Syntax)
        {
            return None;
        }
        let (mut paths, mut rewritten) = (Vec::new(), 0);
        for issue in issues {
            let path = match issue.code() {
                // A key can be removed only by writing its object again.
                Code::UnknownField | Code::DuplicateKey => issue.path().parent(),
                _ => issue.path(),
            };
            if path.is_root() {
                return None;
            } else if issue.code() != Code::CrossField {
                rewritten += answer
                    .tree()
                    .at(path)
                    .map_or(0, |old| old.to_string().len());
            }
            paths.push(path.clone());
        }
        paths.extend(operands(answer, issues));
        for check in answer.checks_that(CheckVerdict::Failed).take(MOST_PATHS) {
            paths.extend(check.record.ancestry().flat_map(|at| schema.ways_out(at)));
        }
        let all: HashSet<_> = paths.iter().cloned().collect();
        let mut seen = HashSet::new();
        paths.retain(|path| {
            !path.ancestry().skip(1).any(|above| all.contains(above)) && seen.insert(path.clone())
        });
        let can_be_named = |path: &Path| !path.is_root() && Path::from(path.to_string()) == *path;
        (rewritten <= answer.json.len() / 2 && paths.iter().all(can_be_named))
            .then_some(Self(paths))
    }

    pub fn paths(&self) -> &[Path] {
        &self.0
    }

    /// Takes what was asked for from the reply, be it a patch or the whole record again.
    pub fn merge(&self, before: &Ordered, reply: &Ordered, schema: &Schema) -> Merged {
        // To drop a raised flag would pass as valid a record that the model doubts.
        let flags = raised_flags(reply, schema);
        let mut open = self.clone();
        (open.0).extend(flags.iter().flat_map(|flag| schema.ways_out(flag.parent())));

        let mut offered = Vec::new();
        open.collect(before, Path::root(), reply, &mut offered);
        // Elements can only be added in order.
        offered.sort_by(|(a, _), (b, _)| a.cmp(b));

        let mut record = before.clone();
        let (mut changed, mut dropped) = (Vec::new(), Vec::new());
        for (path, value) in offered {
            if record.at(&path) == Some(value) {
                continue;
            }
            if open.allows(&path) && record.put(&path, value.clone()).is_some() {
                changed.push(path);
            } else {
                dropped.push(Mend::new(path, MendKind::DroppedKey, value.to_string(), ""));
            }
        }
        let lost_flags = (flags.into_iter())
            .filter(|flag| record.at(flag) != Some(&Ordered::Bool(true)))
            .map(|flag| Issue::new(Code::Conflict, "the source contradicts itself").at(flag));
        Merged {
            lost_flags: lost_flags.collect(),
            record,
            changed,
            dropped,
        }
    }

    fn allows(&self, path: &Path) -> bool {
        self.0.iter().any(|allowed| path.starts_with(allowed))
    }

    fn collect<'a>(
        &self,
        record: &Ordered,
        path: Path,
        value: &'a Ordered,
        offered: &mut Vec<(Path, &'a Ordered)>,
    ) {
        let leads_on = (self.0.iter()).any(|to| *to != path && to.starts_with(&path));
        match (value, record.at(&path)) {
            (Ordered::Object(members), old) if leads_on || names_positions(members, old) => {
                for (key, value) in members {
                    self.collect(record, path.join(&key.as_str().into()), value, offered);
                }
            }
            (Ordered::List(new), Some(Ordered::List(old)))
                if leads_on && new.len() == old.len() =>
            {
                for ((path, new), old) in value.children(&path).zip(old) {
                    if self.allows(&path) || self.is_same_element(&path, new, old) {
                        self.collect(record, path, new, offered);
                    }
                }
            }
            _ => offered.push((path, value)),
        }
    }

    /// In a list that was written again in another order, a position would give a neighbour's value.
    fn is_same_element(&self, path: &Path, new: &Ordered, old: &Ordered) -> bool {
        let Ordered::Object(members) = old else {
            return true;
        };
        let unasked = members
            .iter()
            .filter(|(key, _)| !self.allows(&path.key(key.clone())));
        let (same, other): (Vec<_>, Vec<_>) =
            unasked.partition(|(key, value)| new.get(key) == Some(value));
        same.len() > other.len() || other.is_empty()
    }
}

/// Whether this is a patch to a list, written as `{"17": …}`.
fn names_positions(members: &[(String, Ordered)], old: Option<&Ordered>) -> bool {
    let is_position =
        |key: &str| matches!(Path::from(key).segments().next(), Some(Segment::Index(_)));
    matches!(old, Some(Ordered::List(_))) && members.iter().all(|(key, _)| is_position(key))
}

/// The first conflict flags that the reply sets, at any depth.
fn raised_flags(reply: &Ordered, schema: &Schema) -> Vec<Path> {
    let mut flags = Vec::new();
    reply.for_each_scalar(Path::root(), &mut |path, value| {
        if *value == Ordered::Bool(true) && flags.len() < MOST_PATHS {
            // Dotted keys become steps.
            let path = Path::from(path.to_string());
            flags.extend(schema.is_conflict_flag(&path).then_some(path));
        }
    });
    flags
}

/// The fault behind a failed check may lie in any operand of its record's checks. A list is left
/// out if an issue points into it already.
fn operands(answer: &Answer, issues: &Issues) -> Vec<Path> {
    let failed = answer.checks_that(CheckVerdict::Failed);
    let failed: HashSet<_> = failed.map(|check| &check.record).collect();
    let mut paths = Vec::new();
    for check in (answer.checks.iter()).filter(|check| failed.contains(&check.record)) {
        for operand in check.operands.iter() {
            let mut path = check.record.clone();
            for key in &operand.keys {
                // A list or a map that the way fans out from is opened whole.
                match answer.tree().at(&path) {
                    Some(value @ Ordered::Object(_))
                        if operand.role != Role::Sum
                            || path == check.record
                            || value.get(key).is_some() =>
                    {
                        path = path.key(key.clone());
                    }
                    _ => break,
                }
            }
            let points_into =
                |issue: &Issue| *issue.path() != path && issue.path().starts_with(&path);
            if !(operand.role == Role::Sum && issues.iter().any(points_into)) {
                paths.push(path);
            }
        }
    }
    paths
}
