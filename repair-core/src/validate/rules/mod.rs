//! Applies the rules of a place to the value read there.

mod format;
mod grounded;
mod identity;
mod offset;

pub(super) use format::{dated, moment_format};
pub(super) use grounded::ground_all;
pub(crate) use identity::check_unique;
pub(super) use identity::{key_text, report_repeat};
pub(super) use offset::report_missing_offset;

use super::canonical;
use super::place::Place;
use super::reader::Reader;
use super::view::{Inspect, View};
use crate::issue::{Code, Issue, Path};
use crate::json::syntax::{Json, Value};
use crate::schema::Rule;
use crate::schema::record::CITED_VALUE;
use crate::schema::rules::{Ruling, Soft, Subject};

/// `json` is `None` for a value that did not come from a reply.
#[inline]
pub(crate) fn apply(
    value: &dyn Inspect,
    json: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    if at.has_rules() && reader.runs_rules() {
        apply_each(value, json, at, reader);
    }
}

/// [`apply`] for a type with no parts. Its view is known here, so a value that passes costs little.
#[inline]
pub(super) fn apply_to_leaf(
    value: &impl Inspect,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    if at.has_rules() && !surely_passes(value, at) {
        apply(value, Some(json), at, reader);
    }
}

/// `false` only means that a closer look is needed.
#[inline]
fn surely_passes(value: &impl Inspect, at: &Place<'_>) -> bool {
    let Some(rules) = at.own_rules_only() else {
        return false;
    };
    match value.view() {
        View::Text(text) => all_kept(rules, Subject::Text(&text)),
        // Other rules take the number through memory, which costs more than comparing it.
        View::Number(number) if let [Rule::Range(range)] = rules => {
            number.is_within(range.0, range.1)
        }
        View::Number(number) => all_kept(rules, Subject::Number(number)),
        _ => false,
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn all_kept(rules: &[Rule], subject: Subject<'_>) -> bool {
    for rule in rules {
        if !matches!(rule.test(subject), Ruling::Kept) {
            return false;
        }
    }
    true
}

/// [`apply`], even in a trial, where only the rules on the value itself count.
pub(crate) fn apply_each(
    value: &dyn Inspect,
    json: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    let view = value.view();
    at.for_each_rule(|rule| apply_one(rule, value, &view, json, at, reader));
}

fn apply_one(
    rule: &Rule,
    value: &dyn Inspect,
    view: &View<'_>,
    json: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    match (rule.test(view.subject()), rule) {
        (Ruling::Broken(Code::Conflict) | Ruling::IfFound(_) | Ruling::Soft, _)
            if !reader.runs_rules() => {}
        (Ruling::Broken(code), _) => report_breach(rule, code, view, json, at, reader),
        (Ruling::IfDistinct, Rule::UniqueBy(key)) => {
            identity::check_keys(value, key, json, at, reader);
        }
        (Ruling::IfDistinct, _) => identity::check_unique(value, json, at, reader),
        (Ruling::IfFound(sign), _) => {
            if let Some(json) = json {
                grounded::ground(view, sign, json, at, reader);
            }
        }
        (Ruling::Soft, Rule::Soft(Soft(severity, inner))) => {
            reader.with_severity(*severity, |it| apply_one(inner, value, view, json, at, it));
        }
        (Ruling::Kept | Ruling::Soft, _) => {}
    }
}

/// Applies the rules of `at` to a value that has been read, and those that reach them to its parts.
/// The value's own rules do not run again.
pub(super) fn apply_within(
    value: &dyn Inspect,
    json: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    // The parts of a list that came encoded in a string have only that string to point to.
    let encoded = json.filter(|json| matches!(json.value(), Value::Text(_)));
    let member = |key: &str| {
        let path = Path::root().key(key.to_owned());
        json.and_then(|json| canonical::locate(json, &path))
            .or(encoded)
    };
    match value.view() {
        View::Record(record, inner) if record.is_newtype_struct() => {
            return apply_within(inner.field(0), json, at, reader);
        }
        View::Record(record, inner) if record.hands_rules_to(CITED_VALUE) => {
            let key = record.fields[CITED_VALUE].wire;
            let at = at.key(key, &[]).inheriting();
            return apply_within(inner.field(CITED_VALUE), member(key), &at, reader);
        }
        View::List(items) => {
            let mut nodes = json.and_then(identity::items);
            for (index, item) in items.enumerate() {
                let node = nodes.as_mut().and_then(Iterator::next).or(encoded);
                apply_within(item, node, &at.element(index), reader);
            }
        }
        View::Map(entries) if at.has_rules() => {
            for (key, item) in entries {
                let key = key_text(key);
                apply_within(item, member(&key), &at.map_value(&key), reader);
            }
        }
        _ => {}
    }
    apply(value, json, at, reader);
}

#[cold]
fn report_breach(
    rule: &Rule,
    code: Code,
    view: &View<'_>,
    json: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    let expected = || rule.expectation(view.subject());
    match json {
        // The flag's value is no fault, and so is not shown as one.
        _ if code == Code::Conflict => reader.report(at, json, code, expected),
        Some(json) => reader.refuse(json, at, code, expected),
        None => reader.report_with(at, None, code, || match identity::scalar_text(view) {
            Some(text) => Issue::new(code, expected()).with_received(text),
            None => Issue::new(code, expected()),
        }),
    };
}
