//! Reads tuples, and the structs and variants whose fields have no names.

use std::ops::RangeInclusive;

use crate::issue::Code;
use crate::json::syntax::{Items, Json, Value};
use crate::schema::Rule;
use crate::schema::record::{Field, Record};
use crate::schema::rules::{Counts, Unit};
use crate::validate::check;
use crate::validate::place::Place;
use crate::validate::reader::{A_LIST, Reader};
use crate::validate::verify::verify;
use crate::validate::view::{Inspect, PartialValue, Read};
use crate::validate::wire::{FieldReader, ReadFn};

/// The items of one list, which are asked for in order.
pub struct Positions<'a, 's> {
    items: Items<'a>,
    fields: &'a [Field<'a>],
    at: &'a Place<'a>,
    reader: &'a mut Reader<'s>,
}

impl<'a> Positions<'a, '_> {
    pub fn read<T>(&mut self, index: usize, field_reader: &impl FieldReader<T>) -> Read<T> {
        if let Some(read) = self.read_by(index, |json, at, reader| {
            field_reader.read(json, at, reader)
        }) {
            return read;
        }
        let value = field_reader.default().ok_or(PartialValue::NOTHING)?;
        verify(
            field_reader.inspect(&value),
            &self.at.position(index, self.rules(index)),
            self.reader,
        );
        Ok(value)
    }

    /// `None` if the list has ended.
    pub(crate) fn read_by<T>(
        &mut self,
        index: usize,
        read: impl FnOnce(Json<'_>, &Place<'_>, &mut Reader<'_>) -> Read<T>,
    ) -> Option<Read<T>> {
        let at = self.at.position(index, self.rules(index));
        Some(read(self.items.next()?, &at, self.reader))
    }

    fn rules(&self, index: usize) -> &'a [Rule] {
        self.fields.get(index).map_or(&[], |field| field.rules)
    }
}

pub(crate) fn read_positions<T>(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    lengths: RangeInclusive<usize>,
    fields: &[Field<'_>],
    build: impl Fn(&mut Positions<'_, '_>) -> Read<T> + Copy,
) -> Read<T> {
    match json.value() {
        Value::List(items) if lengths.contains(&items.len()) => build(&mut Positions {
            items,
            fields,
            at,
            reader,
        }),
        // With an item too few or too many, no position can be trusted.
        Value::List(_) => {
            let counts = Counts {
                min: *lengths.start(),
                max: Some(*lengths.end()),
            };
            Err(reader.refuse(json, at, Code::Length, || counts.expectation(Unit::Item)))
        }
        _ => reader.decode(json, at, A_LIST, &mut |json, reader| {
            read_positions(json, at, reader, lengths.clone(), fields, build)
        }),
    }
}

pub fn read_tuple<T: Inspect>(
    record: &Record<'_>,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    required: usize,
    build: fn(&mut Positions<'_, '_>) -> Read<T>,
) -> Read<T> {
    let value = read_positions(
        json,
        at,
        reader,
        required..=record.fields.len(),
        record.fields,
        build,
    );
    if record.has_conditions {
        check::run_all_on(&value, json, at, reader);
    }
    value
}

#[inline]
pub fn read_newtype<T>(
    record: &Record<'_>,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    read: ReadFn<T>,
) -> Read<T> {
    read(
        json,
        &at.inside(record.fields.first().map_or(&[], |field| field.rules)),
        reader,
    )
}

/// A unit is `null`, and takes no key of an object that it is flattened into.
pub fn read_unit(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<()> {
    match json.value() {
        Value::Null => Ok(()),
        _ if at.claims.is_some() => Ok(()),
        _ => Err(reader.mismatch(json, at, "must be null")),
    }
}
