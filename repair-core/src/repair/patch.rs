//! Repairs a large record by asking only for its failing paths.

use super::answer;
use crate::issue::{Class, Code, Issue, Issues, Mend, MendKind, Path, Segment, quoted};
use crate::json::Ordered;
use crate::schema::{Expr, Schema, Shape};
use crate::validate::{CheckRun, CheckVerdict, Role};

/// With more paths than this, the feedback no longer names each one.
const MOST_PATHS: usize = 20;

/// A request for new values, which can change nothing outside its paths.
#[derive(Debug)]
pub(super) struct Patch {
    record: Ordered,
    paths: Vec<Path>,
    /// The conflict flags, which the model may raise unasked.
    flags: Vec<Path>,
    /// The fields that a raised flag makes required.
    notes: Vec<Path>,
}

/// The record after a patch.
pub(super) struct Merged {
    pub json: String,
    pub changed: Vec<Path>,
    /// One for each value that the model was not asked for.
    pub dropped: Vec<Mend>,
}

impl Patch {
    /// The order that closes the feedback when the last request was for a patch and this one is not.
    pub const WITHDRAWN: &str =
        "This time, answer with the whole corrected record as raw JSON only.";

    /// A patch for these fixable issues, or `None` if they call for the whole record.
    pub fn plan(
        record: Ordered,
        issues: &Issues,
        checks: &[CheckRun],
        schema: &Schema,
    ) -> Option<Self> {
        let mut paths = Vec::new();
        for issue in issues {
            let mut above = answer::ancestry(issue.path());
            if matches!(issue.code(), Code::UnknownField | Code::DuplicateKey) {
                // A key can be removed only by writing its object again.
                above.pop();
            }
            paths.push(above.pop().filter(|_| issue.class() != Class::Syntax)?);
        }
        let size = |value: &Ordered| value.to_string().len();
        let failing = issues.iter().zip(&paths);
        let failing = failing.filter(|(issue, _)| issue.code() != Code::CrossField);
        let rewritten = failing.filter_map(|(_, path)| answer::at(&record, path).map(size));
        if paths.len() > MOST_PATHS || rewritten.sum::<usize>() > size(&record) / 2 {
            return None;
        }
        paths.extend(operands(&record, issues, checks));
        let (flags, notes) = ways_out(schema);
        if checks
            .iter()
            .any(|check| check.verdict == CheckVerdict::Failed)
        {
            paths.extend(flags.iter().chain(&notes).cloned());
        }
        let mut outermost: Vec<Path> = Vec::new();
        for path in &paths {
            let is_inner = paths
                .iter()
                .any(|other| other != path && path.starts_with(other));
            if !is_inner && !outermost.contains(path) {
                outermost.push(path.clone());
            }
        }
        let can_be_named = |path: &Path| !path.is_root() && Path::from(path.to_string()) == *path;
        outermost.iter().all(can_be_named).then_some(Self {
            record,
            paths: outermost,
            flags,
            notes,
        })
    }

    pub fn paths(&self) -> &[Path] {
        &self.paths
    }

    /// The order that closes the feedback.
    pub fn order(&self) -> String {
        let names: Vec<_> = self
            .paths
            .iter()
            .map(|path| quoted(&path.to_string()))
            .collect();
        let lists = self.paths.iter().filter_map(|path| match answer::at(&self.record, path)? {
            Ordered::List(items) => Some(format!(
                " To change one value in a list, extend its path with the position (from 0) and \
                 the key. To add an element, use the next position: \"{path}.{}\".",
                items.len()
            )),
            _ => None,
        });
        format!(
            "Do not repeat the record. Answer with raw JSON only: one object that maps each path \
             you correct to its new value, as in {{{}: ...}}. You may change only {}.{}",
            names.first().map_or("", String::as_str),
            names.join(", "),
            lists.take(1).collect::<String>(),
        )
    }

    /// Takes what was asked for from the reply, be it a patch or the whole record again.
    pub fn merge(&self, reply: &Ordered) -> Merged {
        let mut offered = Vec::new();
        self.collect(Path::root(), reply, &mut offered);
        // Elements can only be added in order.
        offered.sort_by(|(a, _), (b, _)| a.cmp(b));

        // To drop a raised flag would pass as valid a record that the model doubts.
        let raises = |path: &Path, value: &Ordered| {
            self.flags.contains(path) && *value == Ordered::Bool(true)
        };
        let is_raised = offered.iter().any(|(path, value)| raises(path, value));

        let mut record = self.record.clone();
        let (mut changed, mut dropped) = (Vec::new(), Vec::new());
        for (path, value) in offered {
            if answer::at(&record, &path) == Some(value) {
                continue;
            }
            let is_open = self.allows(&path)
                || raises(&path, value)
                || (is_raised && self.notes.contains(&path));
            if is_open && answer::put(&mut record, &path, value.clone()).is_some() {
                changed.push(path);
            } else {
                dropped.push(Mend::new(path, MendKind::DroppedKey, value.to_string(), ""));
            }
        }
        let json = record.to_string();
        Merged {
            json,
            changed,
            dropped,
        }
    }

    fn allows(&self, path: &Path) -> bool {
        self.paths.iter().any(|allowed| path.starts_with(allowed))
    }

    fn collect<'a>(&self, path: Path, value: &'a Ordered, offered: &mut Vec<(Path, &'a Ordered)>) {
        let leads_on = self
            .paths
            .iter()
            .any(|to| *to != path && to.starts_with(&path));
        match (value, answer::at(&self.record, &path)) {
            (Ordered::Object(members), old) if leads_on || names_positions(members, old) => {
                for (key, value) in members {
                    self.collect(path.join(&key.as_str().into()), value, offered);
                }
            }
            (Ordered::List(new), Some(Ordered::List(old)))
                if leads_on && new.len() == old.len() =>
            {
                for (index, (new, old)) in new.iter().zip(old).enumerate() {
                    let path = path.index(index);
                    if self.allows(&path) || self.is_same_element(&path, new, old) {
                        self.collect(path, new, offered);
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

/// The fault behind a failed check may lie in any operand of its record's checks. A list is left
/// out if an issue points into it already.
fn operands(record: &Ordered, issues: &Issues, checks: &[CheckRun]) -> Vec<Path> {
    let failed = checks
        .iter()
        .filter(|check| check.verdict == CheckVerdict::Failed);
    let failed: Vec<_> = failed.map(|check| &check.record).collect();
    let mut paths = Vec::new();
    for check in checks
        .iter()
        .filter(|check| failed.contains(&&check.record))
    {
        for operand in &*check.operands {
            let mut path = check.record.clone();
            for key in &operand.keys {
                if matches!(answer::at(record, &path), Some(Ordered::Object(_))) {
                    path = path.key(key.clone());
                }
            }
            let points_into =
                |issue: &Issue| *issue.path() != path && issue.path().starts_with(&path);
            if !(matches!(operand.role, Role::Sum) && issues.iter().any(points_into)) {
                paths.push(path);
            }
        }
    }
    paths
}

/// The record's conflict flags, and the fields that one of them makes required.
fn ways_out(schema: &Schema) -> (Vec<Path>, Vec<Path>) {
    let Shape::Object(object) = schema.behind(&schema.root.shape) else {
        return Default::default();
    };
    let flags = object
        .properties
        .iter()
        .filter(|property| property.node.is_conflict_flag());
    let flags: Vec<_> = flags.map(|flag| flag.name.clone()).collect();
    let notes = object.properties.iter().filter(|property| {
        let mut operands = property.required_if.iter().flat_map(Expr::operands);
        operands.any(|operand| matches!(&operand.keys[..], [key] if flags.contains(key)))
    });
    let path = |name| Path::root().key(name);
    let notes = notes.map(|note| path(note.name.clone())).collect();
    (flags.into_iter().map(path).collect(), notes)
}
