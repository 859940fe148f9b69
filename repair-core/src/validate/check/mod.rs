//! Runs the rules that name several fields: `check`, `required_if`, `when` and `computed`.

mod computed;
mod evaluate;
mod failure;
mod rows;
mod scalar;
mod scope;
mod wording;

use std::cell::Cell;
use std::cmp::Ordering;

pub(super) use self::computed::Unfinished;
use self::failure::FailedCheck;
use self::scope::CheckScope;
use self::wording::Wording;
use super::check_log::CheckVerdict;
use super::place::Place;
use super::reader::Reader;
use super::sum::NoValue;
use super::view::{Inspect, View};
use super::{canonical, rules};
use crate::issue::{Code, Path};
use crate::json::syntax::Json;
use crate::schema::record::{Field, Record};
use crate::schema::rules::{Severity, When};
use crate::schema::{Check, Expr, Rule, Scalar};

/// Runs the rules of a record that was just read, wholly or in part.
pub(crate) fn run_all_on(
    read: &dyn Inspect,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    if let (View::Record(record, value), true) = (read.view(), reader.runs_rules()) {
        run_all(record, value, Some(json), at, reader);
    }
}

/// `json` is `None` for a value that did not come from a reply.
pub(super) fn run_all(
    record: &Record<'_>,
    value: &dyn Inspect,
    json: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    let scope = CheckScope {
        record,
        value,
        options: reader.options,
        row: None,
        visits: &Cell::new(0),
    };
    for check in record.checks {
        scope.visits.set(0);
        run_check(scope, check, json, at, reader);
    }
    for (index, field) in record.fields.iter().enumerate() {
        let value = value.field(index);
        if let Some(condition) = field.required_if
            && matches!(value.view().plain(), View::Null)
            && scope.holds(condition) == Ok(true)
        {
            let near = json.and_then(|json| node_of(field, json)).or(json);
            reader.report(
                &at.key(field.wire, field.rules),
                near,
                Code::Missing,
                || format!("is required when {}", for_model(scope).condition(condition)),
            );
        }
        if field.rules.iter().any(|rule| matches!(rule, Rule::When(_))) {
            let node = json.and_then(|json| node_of(field, json));
            let at = at.key(field.wire, field.rules);
            // The model was not asked for a computed field, so only a person can judge it.
            let severity = field
                .formula()
                .map_or(reader.severity(), |_| Severity::Review);
            reader.with_severity(severity, |reader| {
                run_conditional(scope, field.rules, value, node, &at.unruled(), reader);
            });
        }
        if let (None, Some(formula)) = (json, field.formula()) {
            compare_computed(
                scope,
                formula,
                value,
                &at.key(field.wire, field.rules),
                reader,
            );
        }
    }
}

fn run_check<'a>(
    scope: CheckScope<'a, '_>,
    check: &'a Check,
    json: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    let truth = scope.verdict(check);
    let verdict = match truth {
        Ok(true) => CheckVerdict::Passed,
        Ok(false) | Err(NoValue::Incomputable) => CheckVerdict::Failed,
        Err(NoValue::Waived) => CheckVerdict::Waived,
        Err(NoValue::Null | NoValue::NoRow) => CheckVerdict::Null,
        Err(NoValue::Unread) => CheckVerdict::Unread,
    };
    if let Some(log) = &mut reader.checks {
        log.add(check, at.path(), verdict, &|steps| scope.formula(steps));
    }
    if verdict == CheckVerdict::Failed {
        reader.with_severity(check.severity, |reader| {
            let failure = FailedCheck {
                check,
                json,
                at,
                reader,
                reported: 0,
            };
            failure.report(scope, truth);
        });
    }
}

/// Applies those of `rules` that are a `when` whose condition holds.
fn run_conditional<'a>(
    scope: CheckScope<'a, '_>,
    rules: &'a [Rule],
    value: &dyn Inspect,
    json: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    for rule in rules {
        // A condition that cannot be computed waives nothing.
        if let Rule::When(When(condition, rules)) = rule
            && matches!(
                scope.holds(condition),
                Ok(true) | Err(NoValue::Incomputable)
            )
        {
            let words = || for_model(scope).condition(condition);
            reader.under_condition(words, |reader| {
                rules::apply_within(value, json, &at.inside(rules), reader);
            });
            run_conditional(scope, rules, value, json, at, reader);
        }
    }
}

/// In a value that was built or edited in code, a computed field may be out of date.
fn compare_computed<'a>(
    scope: CheckScope<'a, '_>,
    formula: &'a Expr,
    value: &'a dyn Inspect,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    let Ok(due) = scope.value(formula) else {
        return;
    };
    // The field holds the result as it is written, which for a third is not exactly a third.
    let is_written_so = |held: &Scalar<'_>| held.to_string() == due.to_string();
    let is_equal = |held: Scalar<'a>| held.compare(due.clone(), None).is_ok_and(Ordering::is_eq);
    if !Scalar::of(value).is_ok_and(|held| is_written_so(&held) || is_equal(held)) {
        reader.report(at, None, Code::CrossField, || {
            format!("must be {formula}, which is {due}")
        });
    }
}

fn for_model<'a, 'r>(scope: CheckScope<'a, 'r>) -> Wording<'a, 'r> {
    Wording {
        scope,
        is_for_model: true,
    }
}

fn node_of<'j>(field: &Field<'_>, record: Json<'j>) -> Option<Json<'j>> {
    let mut paths = field.names().map(|name| Path::root().key(name.to_owned()));
    paths.find_map(|path| canonical::locate(record, &path))
}
