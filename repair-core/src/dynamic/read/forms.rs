//! Reads each form as the Rust type that it stands for is read.

use std::collections::HashSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use serde_json::Value as Any;

use super::datum::Datum;
use crate::issue::Code;
use crate::json::syntax::{Json, Value};
use crate::json::{Exact, Number};
use crate::schema::declaration::{Body, Core, Type};
use crate::schema::record::Record;
use crate::schema::rules::Formatted;
use crate::schema::{Form, Format, Rule};
use crate::validate::claims::Claims;
use crate::validate::derived::{read_positions, read_unit};
use crate::validate::place::Place;
use crate::validate::reader::{A_LIST, AN_OBJECT, Reader};
use crate::validate::view::{PartialValue, Read};
use crate::validate::wire::ReadValue;
use crate::validate::{rules, types, written};

/// How many forms may be open at once, so that a 2 MiB stack holds them all in a debug build.
const MAX_DEPTH: usize = 300;

/// Reads the named type with this index. It is a pointer, so that this file need not import `named`.
pub(super) type ReadNamed =
    for<'r> fn(FormReader<'r>, usize, Json<'_>, &Place<'_>, &mut Reader<'_>) -> Read<Datum<'r>>;

/// Reads a value by its `Form`, where a derived type would have code for it.
#[derive(Clone, Copy)]
pub(super) struct FormReader<'r> {
    pub types: &'r [Type],
    pub records: &'r [Vec<Record<'r>>],
    pub read_named: ReadNamed,
    /// Whether the form came from a JSON Schema.
    pub is_standard: bool,
    /// Whether a default is being read, which takes no further defaults.
    pub is_default: bool,
    pub depth: usize,
}

impl<'r> FormReader<'r> {
    pub fn read(
        mut self,
        form: &'r Form,
        json: Json<'_>,
        at: &Place<'_>,
        reader: &mut Reader<'_>,
    ) -> Datum<'r> {
        self.depth += 1;
        let read = match form {
            _ if self.depth > MAX_DEPTH => {
                Err(reader.refuse(json, at, Code::TooLarge, || "must nest less deeply"))
            }
            Form::Named(index) => (self.read_named)(self, *index, json, at, reader),
            Form::Optional(inner) => Ok(self.optional(inner, json, at, reader)),
            Form::List(item) | Form::Array(item, _) | Form::Set(item) => {
                self.list(form, item, json, at, reader)
            }
            Form::Tuple(items) => self.tuple(items, json, at, reader),
            Form::Map(key, value) => self.map(key, value, json, at, reader),
            Form::Ruled { form, rules, .. } => {
                return self.read(form, json, &at.inside(rules), reader);
            }
            Form::Coded(code, form) => {
                reader.leave_unchecked(code, json, at);
                return self.read(form, json, at, reader);
            }
            Form::Standard(form) => {
                self.is_standard = true;
                return self.read(form, json, at, reader);
            }
            _ => self.leaf(form, json, at, reader),
        };
        read.unwrap_or_default()
    }

    fn apply(self, datum: &Datum<'_>, json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) {
        rules::apply(datum, Some(json), at, reader);
        self.count_in_trial(datum, json, at, reader);
    }

    /// Runs the rules even while the arms of a union are tried, since the arms of an `anyOf` may
    /// differ in their rules alone.
    fn count_in_trial(
        self,
        datum: &Datum<'_>,
        json: Json<'_>,
        at: &Place<'_>,
        reader: &mut Reader<'_>,
    ) {
        if self.is_standard && !reader.runs_rules() {
            rules::apply_each(datum, Some(json), at, reader);
        }
    }

    #[inline(never)]
    fn leaf(
        self,
        form: &Form,
        json: Json<'_>,
        at: &Place<'_>,
        reader: &mut Reader<'_>,
    ) -> Read<Datum<'r>> {
        let datum = match *form {
            Form::Unit => read_unit(json, at, reader).map(|()| Datum::NULL)?,
            Form::Bool => Datum::Json(bool::read(json, at, reader)?.into()),
            Form::Double => self.as_written(Number::Double(f64::read(json, at, reader)?), json),
            Form::Single => Datum::number(Number::Single(f32::read(json, at, reader)?)),
            Form::Text => Datum::Json(String::read(json, at, reader)?.into()),
            Form::Char => text::<char>(json, at, reader)?,
            Form::Socket => text::<SocketAddr>(json, at, reader)?,
            Form::Parsed(Format::Ip) => text::<IpAddr>(json, at, reader)?,
            Form::Parsed(Format::Ipv4) => text::<Ipv4Addr>(json, at, reader)?,
            Form::Parsed(Format::Ipv6) => text::<Ipv6Addr>(json, at, reader)?,
            #[cfg(feature = "url")]
            Form::Parsed(Format::Uri) => text::<url::Url>(json, at, reader)?,
            #[cfg(feature = "uuid")]
            Form::Parsed(Format::Uuid) => text::<uuid::Uuid>(json, at, reader)?,
            Form::Parsed(format) if !format.is_moment() => {
                let rule = Formatted::new(format).map(Rule::Formatted);
                Datum::Json(String::read(json, &at.inside(rule.as_slice()), reader)?.into())
            }
            Form::Parsed(_) | Form::Integer { .. } | Form::Decimal | Form::DecimalText => {
                let datum = self.exact(form, json, at, reader)?;
                rules::apply(&datum, Some(json), at, reader);
                datum
            }
            _ => Datum::Json(Any::read(json, at, reader)?),
        };
        self.count_in_trial(&datum, json, at, reader);
        Ok(datum)
    }

    /// The leaves that no one Rust type stands for.
    fn exact(
        self,
        form: &Form,
        json: Json<'_>,
        at: &Place<'_>,
        reader: &mut Reader<'_>,
    ) -> Read<Datum<'r>> {
        match *form {
            Form::Parsed(format) => {
                types::read_moment(json, at, reader, format, Some).map(Datum::Moment)
            }
            Form::Integer { min, max, zero } => {
                types::read_within(json, at, reader, &(min, max), zero, self.is_standard)
                    .map(Datum::number)
            }
            Form::DecimalText if !reader.may_mend() && !matches!(json.value(), Value::Text(_)) => {
                Err(reader.mismatch(json, at, "must be a number in a string"))
            }
            _ => {
                let number = types::read_decimal(json, at, reader)?;
                let as_number = match json.value() {
                    Value::Number(text) if self.is_standard && matches!(form, Form::Decimal) => {
                        lossless(text)
                    }
                    _ => None,
                };
                Ok(Datum::Number(
                    number,
                    as_number.unwrap_or_else(|| number.to_string().into()),
                ))
            }
        }
    }

    /// JSON Schema has one kind of number, so 12 does not become 12.0.
    fn as_written(self, number: Number, json: Json<'_>) -> Datum<'r> {
        match json.value() {
            Value::Number(text)
                if self.is_standard
                    && let Some(json) = lossless(text) =>
            {
                Datum::Number(number, json)
            }
            _ => Datum::number(number),
        }
    }

    fn optional(
        self,
        inner: &'r Form,
        json: Json<'_>,
        at: &Place<'_>,
        reader: &mut Reader<'_>,
    ) -> Datum<'r> {
        let is_cited = || matches!(Core::of(inner, &[], self.types).body, Some(Body::Cited(_)));
        if json.is_null() {
            return Datum::NULL;
        }
        if types::spells_null(json, at, is_cited())
            && reader.may_mend()
            && !reader.fits(|reader| Ok(self.read(inner, json, at, reader)))
        {
            reader.mend_to_null(json, at);
            return Datum::NULL;
        }
        let count_free = || at.claims.map(Claims::count_free);
        let mark = reader.mark();
        let free_before = count_free();
        let datum = self.read(inner, json, at, reader);
        // A flattened `Option` is `None` when the object has none of its keys.
        if free_before.is_some() && !datum.is_built() && count_free() == free_before {
            reader.rewind(&mark);
            return Datum::NULL;
        }
        datum
    }

    fn list(
        self,
        form: &'r Form,
        item: &'r Form,
        json: Json<'_>,
        at: &Place<'_>,
        reader: &mut Reader<'_>,
    ) -> Read<Datum<'r>> {
        let Value::List(items) = json.value() else {
            return reader.decode(json, at, A_LIST, &mut |json, reader| {
                self.list(form, item, json, at, reader)
            });
        };
        let mut elements = Vec::new();
        for (index, json) in items.enumerate() {
            elements.push(self.read(item, json, &at.element(index), reader));
        }
        let count = elements.len();
        let list = Datum::List(elements);
        self.apply(&list, json, at, reader);
        let list = list.assembled();
        match *form {
            Form::Array(_, length) if count != length => {
                types::report_length(length, json, at, reader);
                return Ok(Datum::Unbuilt(Box::new(list)));
            }
            Form::Set(_) if list.is_built() && !types::is_declared_unique(at) => {
                rules::check_unique(&list, Some(json), at, reader);
            }
            _ => {}
        }
        Ok(list)
    }

    fn tuple(
        self,
        items: &'r [Form],
        json: Json<'_>,
        at: &Place<'_>,
        reader: &mut Reader<'_>,
    ) -> Read<Datum<'r>> {
        read_positions(
            json,
            at,
            reader,
            items.len()..=items.len(),
            &[],
            |positions| {
                let items = items.iter().enumerate().map(|(index, item)| {
                    let read = positions.read_by(index, |json, at, reader| {
                        Ok(self.read(item, json, at, reader))
                    });
                    read.and_then(Result::ok).unwrap_or_default()
                });
                Some(Datum::List(items.collect()).assembled())
                    .filter(Datum::is_built)
                    .ok_or(PartialValue::NOTHING)
            },
        )
    }

    fn map(
        self,
        key: &'r Form,
        value: &'r Form,
        json: Json<'_>,
        at: &Place<'_>,
        reader: &mut Reader<'_>,
    ) -> Read<Datum<'r>> {
        let Value::Object(members) = json.value() else {
            return reader.decode(json, at, AN_OBJECT, &mut |json, reader| {
                self.map(key, value, json, at, reader)
            });
        };
        let members = types::distinct(members, at, reader);
        let mut entries = Vec::new();
        let mut seen = HashSet::new();
        let mut repeats = Vec::new();
        for (member, is_contested) in members {
            let key = self.read(key, member.key, &at.map_key(member.name), reader);
            // Two spellings can be one key, as with two letter cases of a variant.
            if key
                .to_json()
                .is_some_and(|key| !seen.insert(written::key(key)))
            {
                repeats.push(member);
            }
            let value = (!is_contested)
                .then(|| self.read(value, member.value, &at.map_value(member.name), reader));
            entries.push((key, value.unwrap_or_default()));
        }
        let map = Datum::Map(entries);
        self.apply(&map, json, at, reader);
        let map = map.assembled();
        if !map.is_built() || repeats.is_empty() {
            return Ok(map);
        }
        for member in repeats {
            types::report_duplicate(member, at, reader);
        }
        Err(PartialValue::NOTHING)
    }
}

fn text<'r, T: ReadValue + ToString>(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> Read<Datum<'r>> {
    T::read(json, at, reader).map(|value| Datum::Json(value.to_string().into()))
}

/// The JSON number with this text, if a `Value` holds all its digits.
fn lossless(text: &str) -> Option<Any> {
    let number: serde_json::Number = text.parse().ok()?;
    (Exact::parse(&number.to_string()) == Exact::parse(text)).then_some(Any::Number(number))
}
