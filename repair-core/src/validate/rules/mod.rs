//! Applies the rules of a place to the value read there.

mod constant;
mod format;
mod grounded;
mod identity;

pub use constant::Const;
pub(super) use format::{dated, moment_format};
pub(super) use grounded::ground_all;
pub(super) use identity::{key_text, report_repeat};

use super::check::Amount;
use super::kind::is_within;
use super::place::Place;
use super::reader::Reader;
use super::view::{Inspect, View};
use crate::issue::{Code, Issue};
use crate::schema::{Literal, Rule};
use crate::syntax::Json;

/// `json` is `None` for a value that did not come from a reply.
#[inline]
pub(super) fn apply(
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

/// Settles the commonest rules quickly. `false` only means that a closer look is needed.
#[inline]
fn surely_passes(value: &impl Inspect, at: &Place<'_>) -> bool {
    let Some(rules) = at.own_rules_only() else {
        return false;
    };
    match value.view() {
        View::Text(text) => rules.iter().all(|rule| match rule {
            Rule::Regex(pattern) => pattern.is_match(&text),
            // A character takes one to four bytes, which mostly settles it without counting.
            Rule::Length { min, max } => {
                *min <= text.len().div_ceil(4) && max.is_none_or(|max| text.len() <= max)
            }
            _ => matches!(rule, Rule::Hint(_) | Rule::Example(_)),
        }),
        View::Number(number) => rules.iter().all(|rule| match rule {
            Rule::Range(low, high) => is_within(number, *low, *high),
            _ => matches!(rule, Rule::Hint(_) | Rule::Example(_)),
        }),
        _ => false,
    }
}

fn apply_each(
    value: &dyn Inspect,
    json: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    let view = value.view();
    at.for_each_rule(|rule| match (rule, &view) {
        (Rule::Unique, View::List(_)) => identity::check_unique(value, json, at, reader),
        (Rule::Conflict, View::Bool(true)) => {
            reader.report(at, json, Code::Conflict, || "the source contradicts itself");
        }
        (Rule::Grounded, _) => json
            .into_iter()
            .for_each(|json| grounded::ground(&view, json, at, reader)),
        _ => {
            if let Some(code) = breach(rule, &view) {
                report_breach(rule, code, &view, json, at, reader);
            }
        }
    });
}

/// The code of the issue, if the value breaks the rule.
#[inline]
fn breach(rule: &Rule, view: &View<'_>) -> Option<Code> {
    let (holds, code) = match (rule, view) {
        (Rule::Range(low, high), View::Number(number)) => {
            (is_within(*number, *low, *high), Code::OutOfRange)
        }
        (Rule::MultipleOf(step), View::Number(number)) => (
            Amount::from(*number).is_multiple_of((*step).into()),
            Code::OutOfRange,
        ),
        (Rule::Length { min, max }, _) => (
            (*min..=max.unwrap_or(usize::MAX)).contains(&length(view)?),
            Code::Length,
        ),
        (Rule::Regex(pattern), View::Text(text)) => (pattern.is_match(text), Code::RegexFailed),
        (Rule::Format(format, pattern), View::Text(text)) => {
            (format::fits(text, *format, pattern), Code::Format)
        }
        (Rule::OneOf(allowed), View::Text(_) | View::Number(_) | View::Bool(_)) => (
            allowed.iter().any(|literal| equals(literal, view)),
            Code::EnumViolation,
        ),
        _ => return None,
    };
    (!holds).then_some(code)
}

#[inline]
fn length(view: &View<'_>) -> Option<usize> {
    match view {
        View::Text(text) => Some(text.chars().count()),
        View::List(items) => Some(items.len()),
        View::Map(entries) => Some(entries.len()),
        _ => None,
    }
}

fn equals(literal: &Literal, view: &View<'_>) -> bool {
    match (literal, view) {
        (Literal::Text(allowed), View::Text(text)) => allowed == text,
        (Literal::Number(allowed), View::Number(number)) => allowed
            .compare(*number)
            .is_some_and(std::cmp::Ordering::is_eq),
        (Literal::Bool(allowed), View::Bool(value)) => allowed == value,
        _ => false,
    }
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
    let expected = || {
        let expected = rule.expectation(if matches!(view, View::Text(_)) {
            "character"
        } else {
            "item"
        });
        match length(view).filter(|_| code == Code::Length) {
            Some(length) => format!("{expected}, not {length}"),
            None => expected,
        }
    };
    match (json, identity::scalar_text(view)) {
        (Some(json), _) => reader.refuse(json, at, code, expected),
        (None, Some(text)) => reader.report_with(at, None, code, || {
            Issue::new(code, expected()).with_received(text)
        }),
        (None, None) => reader.report(at, None, code, expected),
    };
}
