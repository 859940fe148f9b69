//! Runs the cross-field rules: `check` and `required_if`.

mod amount;
mod evaluate;
mod expr;
mod scalar;
mod sum;
mod wording;

pub(super) use amount::Amount;
pub use expr::{Arithmetic, Check, Comparison, Expr};
pub use scalar::{Constant, Operable, kind_of};
pub(super) use sum::Sum;

use self::evaluate::{Scope, Stop};
use super::canonical;
use super::derived::{Record, Style};
use super::place::Place;
use super::reader::Reader;
use super::view::{Inspect, View};
use crate::issue::{Code, Issue, Path};
use crate::syntax::Json;

/// How one check went, so that the loop can see when a repair makes a failure go away dishonestly.
#[derive(Clone, Debug)]
pub(crate) struct CheckRun {
    pub record: Path,
    /// `None` when it was skipped or waived.
    pub passed: Option<bool>,
    pub operands: Vec<Operand>,
}

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    /// Wire names below the record. The way may lead through lists.
    pub keys: Vec<&'static str>,
    pub role: Role,
    /// Whether the field is all of one side of an `==`.
    pub alone: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Value,
    Sum,
    Len,
    Condition,
}

/// Runs the rules of a record that was just read, wholly or in part.
pub(super) fn run_all_on(
    read: &dyn Inspect,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    if let (View::Record(record, value), true) = (read.view(), reader.runs_rules()) {
        run_all(record, value, Some(json), at, reader);
    }
}

pub(super) fn run_all(
    record: &'static Record,
    value: &dyn Inspect,
    json: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    let scope = Scope { record, value };
    for check in record.checks {
        let verdict = scope.verdict(check);
        let passed = match verdict {
            Ok(passed) => Some(passed),
            Err(Stop::Incomputable) => Some(false),
            Err(Stop::Unread | Stop::Null | Stop::Waived) => None,
        };
        if passed == Some(false) {
            report_failed(scope, check, verdict.is_err(), json, at, reader);
        }
        if let Some(runs) = &mut reader.checks {
            runs.push(CheckRun {
                record: at.path(),
                passed,
                operands: check.operands(),
            });
        }
    }
    for (index, field) in record.fields.iter().enumerate() {
        let Some(condition) = field.required_if else {
            continue;
        };
        if matches!(value.field(index).view().plain(), View::Null)
            && scope.holds(condition) == Ok(true)
        {
            let near = json
                .and_then(|json| canonical::locate(json, &Path::root().key(field.wire)))
                .or(json);
            let describe = || {
                Issue::new(
                    Code::Missing,
                    format!("is required when {}", wording::condition(condition)),
                )
            };
            reader.report(&at.field(field.wire, field.rules), near, describe);
        }
    }
}

/// Reports at the check's first field, or at the list that holds it.
#[cold]
fn report_failed(
    scope: Scope<'_>,
    check: &Check,
    incomputable: bool,
    json: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    let Some(members @ [first, ..]) = check.condition.first_field() else {
        return;
    };
    let keys = members
        .iter()
        .take_while(|member| !member.repeated)
        .filter_map(|member| member.wire);
    let path = match scope.record.style {
        Style::Tuple => Path::from(keys.collect::<Vec<_>>().join(".")),
        _ => keys.fold(Path::root(), |path, key| path.key(key)),
    };
    let node = json.and_then(|json| canonical::locate(json, &path));
    let rules = scope
        .record
        .fields
        .get(first.index)
        .map_or(&[][..], |field| field.rules);
    reader.report(&at.inside(rules), node.or(json), || {
        let issue = Issue::new(
            Code::CrossField,
            wording::failure(scope, check, incomputable),
        )
        .at(path);
        match node.filter(|node| !node.raw().starts_with(['[', '{'])) {
            Some(node) => issue.with_received(canonical::start_of(node)),
            None => issue,
        }
    });
}
