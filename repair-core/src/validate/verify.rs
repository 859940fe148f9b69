//! Checks the rules of a value that did not come from a reply.

use super::options::ReadOptions;
use super::place::Place;
use super::reader::Reader;
use super::validation::Validation;
use super::view::{Inspect, View};
use super::{canonical, check, rules};
use crate::issue::Issues;
use crate::json::syntax::Json;
use crate::schema::Style;
use crate::schema::record::Record;

/// Finding a node can take a pass over a list, so only so many issues of one function get theirs.
const MAX_LOCATED: usize = 64;

pub(super) fn check_rules(value: &dyn Inspect, options: &ReadOptions) -> Result<Issues, Issues> {
    let mut reader = Reader::new(options);
    verify(value, &Place::root(), &mut reader);
    reader.take_issues().into_result()?;
    Ok(reader.warnings.into())
}

pub(super) fn verify(value: &dyn Inspect, at: &Place<'_>, reader: &mut Reader<'_>) {
    match value.view() {
        View::Record(record, value) => return verify_record(record, value, at, reader),
        View::List(items) => {
            for (index, item) in items.enumerate() {
                verify(item, &at.element(index), reader);
            }
        }
        View::Map(entries) => {
            for (key, value) in entries {
                let name = rules::key_text(key);
                verify(key, &at.map_key(&name), reader);
                verify(value, &at.map_value(&name), reader);
            }
        }
        _ => {}
    }
    rules::apply(value, None, at, reader);
}

fn verify_record(
    record: &Record<'_>,
    value: &dyn Inspect,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    let faults_before = reader.tally.faults;
    let payload = match record.under() {
        Some(key) => &at.key(key, &[]),
        None => at,
    };
    for (index, field) in record.fields.iter().enumerate() {
        let place = match record.style {
            _ if record.hands_rules_to(index) => payload.key(field.wire, field.rules).inheriting(),
            Style::Named if !field.flatten => payload.key(field.wire, field.rules),
            Style::Tuple => payload.position(index, field.rules),
            _ => payload.inside(field.rules),
        };
        let faults_before = reader.tally.faults;
        verify(value.field(index), &place, reader);
        if reader.tally.faults == faults_before {
            run_validators(&|it| value.validate(Some(index), it), None, &place, reader);
        }
    }
    check::run_all(record, value, None, payload, reader);
    if reader.tally.faults == faults_before {
        run_validators(&|it| value.validate(None, it), None, at, reader);
    }
}

/// Has `call_all` call the user's functions on a value, and reports what they find.
pub(super) fn run_validators(
    call_all: &dyn Fn(&mut Validation),
    json: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    let mut validation = Validation::new(&reader.options.context, reader.checks.is_some());
    call_all(&mut validation);
    let mut to_locate = 0..MAX_LOCATED;
    for call in validation.into_calls() {
        let is_for_model = call.severity.is_repair() && reader.severity().is_repair();
        if let (Some(log), true) = (&mut reader.checks, is_for_model) {
            log.add_call(&call, &at.path());
        }
        for issue in call.issues {
            let path = call.path.join(issue.path());
            let node = json
                .filter(|_| to_locate.next().is_some())
                .and_then(|json| canonical::locate(json, &path));
            let code = issue.code();
            let issue = issue.at(path);
            reader.with_severity(call.severity, |reader| {
                reader.report_with(at, node.or(json), code, || match node {
                    Some(node) => issue.with_received(canonical::start_of(node)),
                    None => issue,
                });
            });
        }
    }
}
