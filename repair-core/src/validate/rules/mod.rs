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

use super::place::Place;
use super::reader::Reader;
use super::view::{Inspect, View};
use crate::issue::{Code, Issue};
use crate::json::syntax::Json;
use crate::schema::Rule;
use crate::schema::rules::{Ruling, Subject};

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
    at.for_each_rule(|rule| match rule.test(view.subject()) {
        Ruling::Kept => {}
        Ruling::Broken(Code::Conflict) | Ruling::IfFound { .. } if !reader.runs_rules() => {}
        Ruling::Broken(code) => report_breach(rule, code, &view, json, at, reader),
        Ruling::IfDistinct => identity::check_unique(value, json, at, reader),
        Ruling::IfFound { abs } => {
            if let Some(json) = json {
                grounded::ground(&view, abs, json, at, reader);
            }
        }
    });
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
