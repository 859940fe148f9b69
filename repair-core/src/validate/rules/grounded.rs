//! `grounded`: the value must stand in the source.

use std::ops::Range;

use jiff::civil::Time;

use super::format::moment_format;
use crate::grounding::Source;
use crate::issue::{Code, Evidence};
use crate::json::Number;
use crate::schema::rules::{Constraint, Grounded};
use crate::schema::{Format, Moment, Rule};
use crate::syntax::{Json, Value};
use crate::validate::place::Place;
use crate::validate::reader::Reader;
use crate::validate::view::{Inspect, View};

pub(super) fn ground(
    view: &View<'_>,
    abs: bool,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    if !matches!(view, View::Text(_) | View::Number(_) | View::Moment(_)) {
        return;
    }
    let spelled = match (view, moment_format(at)) {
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
    match reader.options.indexed_source().map(|source| match spelled {
        View::Number(number) if abs => {
            find(source, spelled).or_else(|| find(source, &View::Number(-*number)))
        }
        _ => find(source, spelled),
    }) {
        Some(None) => {
            reader.refuse(json, at, Code::Ungrounded, || {
                Grounded(abs).expectation(view.subject())
            });
        }
        found => reader
            .evidence
            .push(Evidence::new(at.path(), found.flatten())),
    }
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
pub(in crate::validate) fn ground_all(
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
        view => at.for_each_rule(|rule| {
            if let Rule::Grounded(Grounded(abs)) = *rule {
                ground(&view, abs, json, at, reader);
            }
        }),
    }
}

fn find(source: &Source, view: &View<'_>) -> Option<Range<usize>> {
    match view {
        View::Text(text) => source.find_text(text),
        // Unlike `Number`'s own form, a float's has no exponent.
        View::Number(Number::Double(value)) => source.find_number(&value.to_string()),
        View::Number(Number::Single(value)) => source.find_number(&value.to_string()),
        View::Number(number) => source.find_number(&number.to_string()),
        View::Moment(Moment::Time(time)) => source.find_time(*time),
        // Midnight is how a date with no printed time is given.
        View::Moment(Moment::Local(local) | Moment::Instant(local, _))
            if local.time() != Time::midnight() =>
        {
            source.find_time(local.time())?;
            source.find_date(local.date())
        }
        View::Moment(moment) => source.find_date(moment.date()?),
        _ => None,
    }
}
