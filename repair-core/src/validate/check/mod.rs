//! Runs the cross-field rules: `check` and `required_if`.

mod evaluate;
mod scalar;
mod wording;

use self::evaluate::Scope;
use super::canonical;
use super::check_log::CheckVerdict;
use super::place::Place;
use super::reader::Reader;
use super::sum::Stop;
use super::view::{Inspect, View};
use crate::issue::{Code, Issue, Path};
use crate::json::syntax::Json;
use crate::schema::record::Record;
use crate::schema::{Check, Shared, Style};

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

pub(super) fn run_all(
    record: &Record<'_>,
    value: &dyn Inspect,
    json: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    let scope = Scope { record, value };
    for check in record.checks {
        let truth = scope.verdict(check);
        let verdict = match truth {
            Ok(true) => CheckVerdict::Passed,
            Ok(false) | Err(Stop::Incomputable) => CheckVerdict::Failed,
            Err(Stop::Waived) => CheckVerdict::Waived,
            Err(Stop::Null) => CheckVerdict::Null,
            Err(Stop::Unread) => CheckVerdict::Unread,
        };
        if verdict == CheckVerdict::Failed {
            report_failed(scope, check, truth.is_err(), json, at, reader);
        }
        if let Some(log) = &mut reader.checks {
            log.add(check, at.path(), verdict);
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
                .and_then(|json| canonical::locate(json, &Path::root().key(field.wire.to_owned())))
                .or(json);
            reader.report(
                &at.key(field.wire, field.rules),
                near,
                Code::Missing,
                || format!("is required when {}", wording::condition(condition)),
            );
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
    let Some(steps @ [first, ..]) = check.condition.first_field() else {
        return;
    };
    let keys = steps
        .iter()
        .take_while(|step| !step.repeated)
        .filter_map(|step| step.wire.as_ref().map(Shared::to_cow));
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
    reader.report_with(&at.inside(rules), node.or(json), Code::CrossField, || {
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
