//! Reads the structs and variants whose fields have no names.

use super::Record;
use crate::syntax::{Json, Value};
use crate::validate::check;
use crate::validate::place::Place;
use crate::validate::reader::Reader;
use crate::validate::types::{Positions, read_positions};
use crate::validate::view::Inspect;
use crate::validate::wire::{Read, ReadFn};

pub fn read_tuple<T: Inspect>(
    record: &'static Record,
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
    record: &'static Record,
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
