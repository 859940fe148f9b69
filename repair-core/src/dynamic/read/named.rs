//! Reads structs and enums, in the steps that the derive writes out for a type.

use std::any::TypeId;
use std::ptr;

use super::datum::Datum;
use super::forms::FormReader;
use crate::issue::Code;
use crate::json::Number;
use crate::json::syntax::{Json, Tree, Value};
use crate::schema::declaration::{self, Body, Missing};
use crate::schema::record::{Enum, Record};
use crate::schema::rules::Computed;
use crate::schema::{Expr, Form, Schema, Style};
use crate::validate::ReadOptions;
use crate::validate::check;
use crate::validate::derived::{Fields, Slot, one_of, read_positions, read_unit, read_variants};
use crate::validate::place::Place;
use crate::validate::reader::{AN_OBJECT, Reader};
use crate::validate::rules;
use crate::validate::view::{Inspect, Read};
use crate::validate::wire::FieldReader;

/// One struct or variant, in the two forms that reading it needs.
#[derive(Clone, Copy)]
struct RecordPair<'r> {
    /// As the readers of derived types take it.
    record: &'r Record<'r>,
    /// With the form and the default of each field.
    declared: &'r declaration::Record,
}

impl<'r> FormReader<'r> {
    pub fn new(schema: &'r Schema) -> Self {
        Self {
            types: &schema.declaration().types,
            records: schema.records(),
            read_named: |forms, index, json, at, reader| forms.named(index, json, at, reader),
            is_standard: false,
            is_default: false,
            depth: 0,
        }
    }

    fn named(
        mut self,
        index: usize,
        json: Json<'_>,
        at: &Place<'_>,
        reader: &mut Reader<'_>,
    ) -> Read<Datum<'r>> {
        let records = &self.records[index];
        match &self.types[index].body {
            Body::Enum(declared) => {
                // Reading an enum takes twice the stack that reading a struct does.
                self.depth += 1;
                self.enumeration(declared, records, json, at, reader)
            }
            Body::Struct(declared) | Body::Cited(declared) => {
                if declared.style == Style::Unit {
                    read_unit(json, at, reader)?;
                }
                let record = &records[0];
                self.record(RecordPair { record, declared }, json, at, reader)
            }
        }
    }

    fn enumeration(
        self,
        declared: &'r declaration::Enum,
        variants: &'r [Record<'r>],
        json: Json<'_>,
        at: &Place<'_>,
        reader: &mut Reader<'_>,
    ) -> Read<Datum<'r>> {
        let borrowed = Enum {
            description: None,
            tagging: declared.tagging.map(String::as_str),
            variants,
            tagged: declared.tagged,
            other: declared.other,
        };
        if variants.is_empty() && self.is_standard {
            return Err(reader.mismatch(json, at, "must not be there"));
        }
        // serde also takes a name as `{"name": null}`.
        if self.is_standard && matches!(json.value(), Value::Object(_)) && declared.is_names() {
            return Err(reader.mismatch(json, at, one_of(&borrowed)));
        }
        let read = |index: usize, json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>| {
            let pair = RecordPair {
                record: &variants[index],
                declared: &declared.variants[index],
            };
            self.record(pair, json, at, reader)
        };
        let id = (TypeId::of::<Datum<'_>>(), ptr::from_ref(declared).addr());
        let faults_before = reader.tally.faults;
        let datum = read_variants(id, &borrowed, json, at, reader, read)?;
        if self.is_standard && reader.tally.faults == faults_before {
            bound_number_in_text(declared, json, at, reader);
        }
        if declared.exclusive && reader.runs_rules() && reader.tally.faults == faults_before {
            let tallies =
                (0..variants.len()).map(|it| reader.trial(|reader| read(it, json, at, reader)).1);
            if tallies.filter(|it| it.faults + it.mends == 0).count() > 1 {
                let expected = "must have exactly one of the allowed forms, but fits several";
                return Err(reader.refuse(json, at, Code::TypeMismatch, || expected));
            }
        }
        Ok(datum)
    }

    fn record(
        self,
        pair: RecordPair<'r>,
        json: Json<'_>,
        at: &Place<'_>,
        reader: &mut Reader<'_>,
    ) -> Read<Datum<'r>> {
        let RecordPair { record, declared } = pair;
        let datum = match record.style {
            Style::Named => return self.object(pair, json, at, reader),
            Style::Tuple => self.positions(pair, json, at, reader)?,
            Style::Newtype => {
                let field = &declared.fields[0];
                let inner = self.read(&field.form, json, &at.inside(&field.rules), reader);
                Datum::Record(record, vec![inner]).assembled()
            }
            Style::Unit => Datum::Record(record, Vec::new()),
        };
        if record.has_conditions {
            check::run_all_on(&datum, json, at, reader);
        }
        Ok(datum)
    }

    fn positions(
        self,
        RecordPair { record, declared }: RecordPair<'r>,
        json: Json<'_>,
        at: &Place<'_>,
        reader: &mut Reader<'_>,
    ) -> Read<Datum<'r>> {
        let lengths = declared.shortest()..=declared.fields.len();
        read_positions(json, at, reader, lengths, record.fields, |positions| {
            let fields = declared.fields.iter().enumerate();
            let fields = fields
                .map(|(index, field)| positions.read(index, &self.field_reader(field, false)));
            Ok(Datum::Record(record, fields.map(Result::unwrap_or_default).collect()).assembled())
        })
    }

    fn object(
        self,
        pair: RecordPair<'r>,
        json: Json<'_>,
        at: &Place<'_>,
        reader: &mut Reader<'_>,
    ) -> Read<Datum<'r>> {
        let RecordPair { record, declared } = pair;
        let Value::Object(members) = json.value() else {
            return reader.decode(json, at, AN_OBJECT, &mut |json, reader| {
                self.object(pair, json, at, reader)
            });
        };
        let ignores_strays = self.is_standard && !reader.may_mend();
        let mut slots = vec![Slot::Empty; record.fields.len()];
        let mut claims = None;
        let mut fields = Fields::open(record, json, members, &mut slots, &mut claims, at, reader);
        if ignores_strays {
            fields.ignore_strays();
        }
        let mut values: Vec<_> = record.fields.iter().map(|_| Datum::Unread).collect();
        for flatten in [true, false] {
            for (index, field) in
                declared.fields.iter().enumerate().filter(|(_, it)| {
                    it.flatten == flatten && Computed::formula(&it.rules).is_none()
                })
            {
                let field_reader = self.field_reader(field, record.hands_rules_to(index));
                let read = if flatten {
                    fields.read_flattened(index, &field_reader)
                } else {
                    fields.read_with_care(index, &at.key(&field.name, &field.rules), &field_reader)
                };
                values[index] = read.unwrap_or_default();
            }
        }
        for index in computing_order(record) {
            let field_reader = self.field_reader(&declared.fields[index], false);
            let known: Vec<_> = values.iter().map(|value| value as &dyn Inspect).collect();
            values[index] = fields
                .compute(index, &field_reader, &known)
                .unwrap_or_default();
        }
        fields.close();
        let datum = Datum::Record(record, values).assembled();
        if record.has_conditions {
            check::run_all_on(&datum, json, at, reader);
        }
        Ok(datum)
    }

    fn field_reader(
        self,
        field: &'r declaration::Field,
        inherits: bool,
    ) -> DeclaredFieldReader<'r> {
        DeclaredFieldReader {
            forms: self,
            field,
            inherits,
        }
    }
}

/// The positions of the computed fields, each after those that its formula reads.
fn computing_order(record: &Record<'_>) -> Vec<usize> {
    let formulas = record.fields.iter().enumerate();
    let mut waiting: Vec<_> = formulas
        .filter_map(|(index, it)| Some((index, it.formula()?)))
        .collect();
    let mut order = Vec::new();
    while !waiting.is_empty() {
        let is_awaited = |part: &Expr| {
            let first = part.steps().and_then(<[_]>::first);
            first.is_some_and(|step| step.computed && !order.contains(&step.index))
        };
        // Only a damaged stored schema has a cycle, whose fields then cannot be computed.
        let next = waiting
            .iter()
            .position(|(_, formula)| formula.find(&is_awaited).is_none());
        order.push(waiting.remove(next.unwrap_or(0)).0);
    }
    order
}

/// pydantic writes a `Decimal` as a number with its bounds, or else any string. A string that spells
/// a number must not get past the bounds that way.
fn bound_number_in_text(
    union: &declaration::Enum,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    if let [number, text] = &union.variants[..]
        && let ([number], [text]) = (&number.fields[..], &text.fields[..])
        && let (Form::Double, Form::Text, []) = (&number.form, &text.form, &text.rules[..])
        && union.tagged == 0
        && let Value::Text(written) = json.value()
        && let Some(spelled) = written
            .trim()
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite())
    {
        let datum = Datum::number(Number::Double(spelled));
        rules::apply(&datum, Some(json), &at.inside(&number.rules), reader);
    }
}

struct DeclaredFieldReader<'r> {
    forms: FormReader<'r>,
    field: &'r declaration::Field,
    /// Whether the rules on the record apply to this field, as they do to the value of a `Cited`.
    inherits: bool,
}

impl<'r> FieldReader<Datum<'r>> for DeclaredFieldReader<'r> {
    fn read(&self, json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<Datum<'r>> {
        let at = if self.inherits { &at.inheriting() } else { at };
        Ok(self.forms.read(&self.field.form, json, at, reader))
    }

    fn default(&self) -> Option<Datum<'r>> {
        match &self.field.missing {
            Missing::Refused | Missing::Null => None,
            Missing::Default(text) if !self.forms.is_default => {
                Some(self.read_default(text).unwrap_or(Datum::Omitted))
            }
            Missing::Default(_) | Missing::Omitted => Some(Datum::Omitted),
        }
    }

    fn missing(&self) -> Option<Datum<'r>> {
        (self.field.missing == Missing::Null).then_some(Datum::NULL)
    }

    fn inspect<'v>(&self, value: &'v Datum<'r>) -> &'v dyn Inspect {
        value
    }
}

impl<'r> DeclaredFieldReader<'r> {
    /// In a JSON Schema a default is an annotation, so an invalid one is ignored.
    fn read_default(&self, text: &str) -> Option<Datum<'r>> {
        let Self {
            mut forms, field, ..
        } = *self;
        forms.is_default = true;
        let mut options = ReadOptions::new();
        options.strict = forms.is_standard;
        let tree = Tree::parse(text, options.syntax()).ok()?;
        let mut reader = Reader::new(&options);
        let rules = if forms.is_standard {
            &field.rules[..]
        } else {
            &[]
        };
        let datum = forms.read(
            &field.form,
            tree.root(),
            &Place::root().inside(rules),
            &mut reader,
        );
        (datum.is_built() && (!forms.is_standard || reader.tally.faults == 0)).then_some(datum)
    }
}
