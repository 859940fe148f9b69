//! `grounded`: the value must stand in the source.

use jiff::civil::Time;

use super::format::moment_format;
use super::offset::ground_offset;
use crate::document::source::{Occurrences, Source};
use crate::grounding::{Claim, SignRule, ValueKind};
use crate::issue::Code;
use crate::json::Number;
use crate::json::syntax::{Json, Value};
use crate::schema::rules::{Constraint, Grounded, Sign, Soft};
use crate::schema::{Format, Moment, Rule};
use crate::validate::place::Place;
use crate::validate::reader::Reader;
use crate::validate::view::{Inspect, View};

pub(super) fn ground(
    view: &View<'_>,
    sign: Sign,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    if !matches!(view, View::Text(_) | View::Number(_) | View::Moment(_)) {
        return;
    }
    let spelled = match (view, at.of_same_value().find_map(moment_format)) {
        (View::Text(text), Some(format)) => match Moment::from_iso(text, format) {
            Some(moment) => &View::Moment(moment),
            // Its `format` issue says what to do, and may be all that is wrong.
            None => return,
        },
        (View::Moment(instant @ Moment::Instant(..)), _) => {
            &View::Moment(as_written(json, reader).unwrap_or(*instant))
        }
        _ => view,
    };
    let path = at.path();
    let source = reader.options.indexed_source();
    let occurrences = source.map(|source| match spelled {
        View::Number(number) if sign == Sign::Signed => source.find_signed(&digits(*number)),
        // In a row, its place tells which of two amounts with opposite signs is meant.
        View::Number(number) if sign == Sign::Abs => Some(find(source, spelled))
            .filter(|found| !found.is_empty() && path.element().is_none())
            .unwrap_or_else(|| source.find_magnitude(&digits(*number))),
        _ => find(source, spelled),
    });
    if occurrences.as_ref().is_some_and(|found| found.is_empty()) {
        reader.refuse(json, at, Code::Ungrounded, || {
            Grounded(sign).expectation(view.subject())
        });
        return;
    }
    let kind = match spelled {
        View::Moment(written) if !ground_offset(view, *written, json, at, reader) => return,
        // Under `warn` or `review`, a value in the wrong row must not fail the record.
        _ if !reader.severity().is_repair() => ValueKind::Hint,
        View::Moment(_) => ValueKind::Date,
        View::Number(number) => ValueKind::Number {
            value: number.to_f64(),
            sign: match sign {
                Sign::Plain => SignRule::AsPrinted,
                Sign::Abs => SignRule::Either,
                Sign::Signed => SignRule::ByDirection,
            },
        },
        _ => ValueKind::Text,
    };
    reader.evidence.push(Claim {
        path,
        kind,
        occurrences,
    });
}

/// An instant under the offset that the reply gave it. A UTC type has moved its hour, or its day.
fn as_written(json: Json<'_>, reader: &Reader<'_>) -> Option<Moment> {
    let Value::Text(text) = json.value() else {
        return None;
    };
    Moment::from_iso(text, Format::DateTime)
        .or_else(|| Moment::from_printed(text, Format::DateTime, reader.options.date_order).ok())
}

/// Grounds a value that a user's function built, and so was not grounded as it was read.
pub(crate) fn ground_all(
    value: &dyn Inspect,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    if !reader.runs_rules() {
        return;
    }
    match value.view().plain() {
        View::List(items) => items
            .enumerate()
            .for_each(|(index, item)| ground_all(item, json, &at.element(index), reader)),
        view => at.for_each_rule(|rule| match rule {
            Rule::Grounded(Grounded(sign)) => ground(&view, *sign, json, at, reader),
            Rule::Soft(Soft(severity, rule)) if let Rule::Grounded(Grounded(sign)) = **rule => {
                reader.with_severity(*severity, |reader| ground(&view, sign, json, at, reader));
            }
            _ => {}
        }),
    }
}

fn find(source: &Source, view: &View<'_>) -> Occurrences {
    match view {
        View::Text(text) => source.find_text(text),
        View::Number(number) => source.find_number(&digits(*number)),
        View::Moment(Moment::Time(time)) => source.find_time(*time),
        // Midnight is how a date with no printed time is given.
        View::Moment(Moment::Local(local) | Moment::Instant(local, _))
            if local.time() != Time::midnight() && source.find_time(local.time()).is_empty() =>
        {
            Occurrences::default()
        }
        View::Moment(moment) => moment
            .date()
            .map(|date| source.find_date(date))
            .unwrap_or_default(),
        _ => Occurrences::default(),
    }
}

/// Unlike `Number`'s own form, a float's has no exponent.
fn digits(number: Number) -> String {
    match number {
        Number::Double(value) => value.to_string(),
        Number::Single(value) => value.to_string(),
        number @ Number::Exact { .. } => number.to_string(),
    }
}
