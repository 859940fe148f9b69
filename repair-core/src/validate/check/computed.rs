//! Works out a `computed` field.
//!
//! The result is written as JSON and read as the field's type, so that every type has its usual limits.
//! The model knows no such field, so what goes wrong is reported at a field that the formula reads.

use std::cell::Cell;

use super::failure::report_at;
use super::scope::CheckScope;
use super::wording::Wording;
use crate::issue::{Code, Issue, quoted};
use crate::json::syntax::{Json, Member, Tree};
use crate::schema::record::Record;
use crate::schema::{Expr, Scalar};
use crate::validate::place::Place;
use crate::validate::reader::Reader;
use crate::validate::sum::NoValue;
use crate::validate::view::{Inspect, Opaque, PartialValue, Read, View};
use crate::validate::wire::FieldReader;

/// A record that is being read, with the fields that a formula needs.
pub(in crate::validate) struct Unfinished<'a> {
    pub record: &'a Record<'a>,
    pub fields: &'a [&'a dyn Inspect],
    pub json: Json<'a>,
    pub at: &'a Place<'a>,
}

impl Inspect for Unfinished<'_> {
    fn view(&self) -> View<'_> {
        View::Record(self.record, self)
    }

    fn field(&self, index: usize) -> &dyn Inspect {
        self.fields.get(index).copied().unwrap_or(&Opaque)
    }
}

impl Unfinished<'_> {
    /// The value of the computed field at `index`. `given` is what the reply has for it.
    pub fn compute<T>(
        &self,
        index: usize,
        given: Option<Member<'_>>,
        field_reader: &impl FieldReader<T>,
        reader: &mut Reader<'_>,
    ) -> Read<T> {
        let mut value = None;
        // The rest needs no `T`, and so is compiled once.
        self.compute_with(index, given, reader, &mut |json, at, reader| {
            let read = match json {
                Some(json)
                    if json.is_null() && !reader.fits(|it| field_reader.read(json, at, it)) =>
                {
                    field_reader.missing().or_else(|| field_reader.default())
                }
                Some(json) => field_reader.read(json, at, reader).ok(),
                None => None,
            };
            value =
                read.filter(|value| !matches!(field_reader.inspect(value).view(), View::Unread));
            value.is_some()
        });
        value.ok_or(PartialValue::NOTHING)
    }

    fn compute_with(
        &self,
        index: usize,
        given: Option<Member<'_>>,
        reader: &mut Reader<'_>,
        read: ReadField<'_>,
    ) {
        let field = &self.record.fields[index];
        let Some(formula) = field.formula() else {
            return;
        };
        if let Some(given) = given {
            reader.omit(given.value);
        }
        let scope = CheckScope {
            record: self.record,
            value: self,
            options: reader.options,
            row: None,
            visits: &Cell::new(0),
        };
        let result = scope.value(formula);
        let spellings = match &result {
            Ok(value) => spellings(value),
            Err(NoValue::Null | NoValue::NoRow) => vec!["null".to_owned()],
            Err(_) => Vec::new(),
        };
        let at = self.at.key(field.wire, field.rules);
        let mut misfit = None;
        for text in spellings {
            let Ok(tree) = Tree::parse(&text, reader.options.syntax()) else {
                continue;
            };
            let json = Some(tree.root());
            let (is_built, tally) = reader.trial(|reader| read(json, &at, reader));
            if is_built && tally.mends == 0 {
                // A value that differs is a mend. One that agrees loses nothing.
                if let Some(given) = given.filter(|given| !given.value.same_as(tree.root())) {
                    reader.drop_member(given, self.at);
                }
                reader.read_computed(self.json, &at, &text, |reader| _ = read(json, &at, reader));
                return;
            }
            misfit = misfit.or_else(|| reader.first_issue(|reader| _ = read(json, &at, reader)));
        }
        read(None, &at, reader);
        if reader.runs_rules() {
            let misfit = misfit.as_ref().map(Issue::expected);
            self.report(scope, formula, result, misfit, reader);
        }
    }

    /// `misfit` is what the field's type asks, if the formula has a result that it refuses.
    fn report<'a>(
        &self,
        scope: CheckScope<'a, '_>,
        formula: &'a Expr,
        result: Result<Scalar<'a>, NoValue>,
        misfit: Option<&str>,
        reader: &mut Reader<'_>,
    ) {
        let wording = Wording {
            scope,
            is_for_model: true,
        };
        let shown = wording.shown(formula);
        let mut culprit = shown.first_field();
        let (code, expected) = match result {
            Ok(value) => {
                let misfit = misfit.unwrap_or("is not of its type");
                (
                    Code::CrossField,
                    format!("{shown} is {value}, but {misfit}"),
                )
            }
            Err(NoValue::Null | NoValue::NoRow) => {
                let is_null = |part: &Expr| matches!(part, Expr::Field(steps) if scope.reach(steps).err() == Some(NoValue::Null));
                culprit = shown.find(&is_null).and_then(Expr::steps).or(culprit);
                (
                    Code::Absent,
                    format!("is needed for {shown}, but the source does not give it"),
                )
            }
            // The operand that could not be read has an issue of its own.
            Err(NoValue::Unread) if reader.tally.faults > 0 => return,
            Err(_) => {
                let facts = wording.facts(formula);
                (
                    Code::CrossField,
                    format!("{facts}, so {shown} cannot be computed"),
                )
            }
        };
        let steps = culprit.unwrap_or_default();
        report_at(scope, steps, code, Some(self.json), self.at, reader, || {
            expected
        });
    }
}

/// Reads the field from some JSON and keeps it, or with `None` forgets it. Tells whether it was built.
type ReadField<'f> = &'f mut dyn FnMut(Option<Json<'_>>, &Place<'_>, &mut Reader<'_>) -> bool;

/// The ways to write a value as JSON, of which a type may take only one.
fn spellings(value: &Scalar<'_>) -> Vec<String> {
    match value {
        Scalar::Bool(value) => vec![value.to_string()],
        Scalar::Text(text) => vec![quoted(text)],
        Scalar::Moment(moment) => vec![quoted(&moment.to_string())],
        Scalar::Amount(amount) => {
            let text = amount.to_string();
            let whole = text.strip_suffix(".00").map(str::to_owned);
            let in_a_string = quoted(&text);
            [Some(text), whole, Some(in_a_string)]
                .into_iter()
                .flatten()
                .collect()
        }
    }
}
