//! Repairs a large record by asking only for its failing paths.

use std::collections::HashSet;

use super::record::Record;
use crate::issue::{Class, Code, Issue, Issues, Path};
use crate::json::{Merged, Ordered, is_too_wide};
use crate::schema::{OperandRole, Schema};
use crate::validate::CheckVerdict;

/// With more paths than this, the feedback no longer names each one.
const MAX_PATHS: usize = 20;

/// A request for new values, which can change nothing outside its paths.
pub(super) struct Patch(Vec<Path>);

impl Patch {
    /// A patch for these fixable issues, or `None` if they call for the whole record.
    pub fn plan(record: &Record, issues: &Issues, schema: &Schema) -> Option<Self> {
        if issues.len() > MAX_PATHS
            || is_too_wide(&record.json)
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
                let old = record.tree().at(path);
                rewritten += old.map_or(0, |old| old.to_string().len());
            }
            paths.push(path.clone());
        }
        paths.extend(operands(record, issues));
        for check in record.checks_that(CheckVerdict::Failed).take(MAX_PATHS) {
            paths.extend(
                check
                    .record
                    .ancestry()
                    .flat_map(|at| schema.conflict_fields(at)),
            );
        }
        let all: HashSet<_> = paths.iter().cloned().collect();
        let mut seen = HashSet::new();
        paths.retain(|path| {
            !path.ancestry().skip(1).any(|above| all.contains(above)) && seen.insert(path.clone())
        });
        let can_be_named = |path: &Path| !path.is_root() && Path::from(path.to_string()) == *path;
        (rewritten <= record.json.len() / 2 && paths.iter().all(can_be_named))
            .then_some(Self(paths))
    }

    pub fn paths(&self) -> &[Path] {
        &self.0
    }

    /// Takes what was asked for from the reply. A conflict flag may be raised unasked, since to drop
    /// it would pass a record that the model doubts: one with no sure place is given as an issue.
    pub fn merge(&self, before: &Ordered, reply: &Ordered, schema: &Schema) -> (Merged, Issues) {
        let mut flags = raised_flags(reply, schema);
        let mut open = self.0.clone();
        open.extend(
            flags
                .iter()
                .flat_map(|flag| schema.conflict_fields(flag.parent())),
        );
        let merged = before.merged(reply, &open);
        flags.retain(|flag| merged.record.at(flag) != Some(&Ordered::Bool(true)));
        let conflict = |flag| Issue::new(Code::Conflict, "the source contradicts itself").at(flag);
        (merged, flags.iter().map(conflict).collect())
    }
}

/// The first conflict flags that the reply sets, at any depth.
fn raised_flags(reply: &Ordered, schema: &Schema) -> Vec<Path> {
    let mut flags = Vec::new();
    reply.for_each_scalar(Path::root(), &mut |path, value| {
        if *value == Ordered::Bool(true) && flags.len() < MAX_PATHS {
            // Dotted keys become steps.
            let path = Path::from(path.to_string());
            flags.extend(schema.is_conflict_flag(&path).then_some(path));
        }
    });
    flags
}

/// The fault behind a failed check may lie in any operand of its record's checks. A list is left
/// out if an issue points into it already.
fn operands(record: &Record, issues: &Issues) -> Vec<Path> {
    let failed = record.checks_that(CheckVerdict::Failed);
    let failed: HashSet<_> = failed.map(|check| &check.record).collect();
    let mut paths = Vec::new();
    for check in (record.checks.iter()).filter(|check| failed.contains(&check.record)) {
        for operand in check.operands.iter() {
            let mut path = check.record.clone();
            for key in &operand.keys {
                // A list or a map that a sum fans out from is opened whole.
                let value = record.tree().at(&path);
                let is_one_value = operand.role != OperandRole::Sum;
                path = match (value, key.parse()) {
                    (Some(Ordered::List(_)), Ok(index)) if is_one_value => path.index(index),
                    (Some(Ordered::Object(_)), _) if is_one_value => path.key(key.clone()),
                    (Some(value), _) if value.get(key).is_some() => path.key(key.clone()),
                    _ if path == check.record => path.key(key.clone()),
                    _ => path,
                };
            }
            let points_into =
                |issue: &Issue| *issue.path() != path && issue.path().starts_with(&path);
            if !(operand.role == OperandRole::Sum && issues.iter().any(points_into)) {
                paths.push(path);
            }
        }
    }
    paths
}
