//! Builds a value through the user's own conversion: `from`, `try_from`, `as` and `with`.

use std::fmt::Display;

use serde::de::value::Error as MissingError;
use serde::de::{Error as _, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_json::de::StrRead;

use crate::issue::Code;
use crate::json::syntax::{Json, Value};
use crate::schema::Form;
use crate::validate::definitions::Definitions;
use crate::validate::place::Place;
use crate::validate::reader::Reader;
use crate::validate::verify::verify;
use crate::validate::view::{PartialValue, Read};
use crate::validate::wire::{Codec, ReadFn, ReadValue};
use crate::validate::{canonical, rules};

type DeserializeFn<T> = fn(&mut serde_json::Deserializer<StrRead<'_>>) -> serde_json::Result<T>;

/// Reads a `U`, and converts it if it passed its rules.
pub fn converted<U, T, E: Display>(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    read: ReadFn<U>,
    convert: fn(U) -> Result<T, E>,
) -> Read<T> {
    let faults_before = reader.tally.faults;
    let source = read(json, at, reader)
        .ok()
        .filter(|_| reader.tally.faults == faults_before);
    convert(source.ok_or(PartialValue::NOTHING)?)
        .map_err(|error| reader.refuse(json, at, Code::Custom, || error.to_string()))
}

/// Reads a `U` for its shape, mends and rules, and then hands the mended JSON to serde.
pub fn foreign<U, T>(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    read: ReadFn<U>,
    deserialize: DeserializeFn<T>,
) -> Read<T> {
    if let (Value::Null, Ok(value)) = (json.value(), from_text("null", deserialize)) {
        return Ok(value);
    }
    let mark = reader.mark();
    if read(json, at, reader).is_err() || reader.tally.faults > mark.tally.faults {
        return Err(PartialValue::NOTHING);
    }
    // A trial keeps no edits, so serde would be shown what was not yet mended.
    if !reader.runs_rules() && reader.tally.mends > mark.tally.mends {
        return Err(PartialValue::NOTHING);
    }
    let text = canonical::write(json, &reader.edits[mark.edits..]);
    from_text(&text, deserialize)
        .map_err(|error| reader.refuse(json, at, Code::Custom, || without_position(&error)))
}

/// Builds a value by a function whose wire shape is not declared, and checks the rules on the result.
pub fn verified<T>(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    codec: &Codec<T>,
    deserialize: DeserializeFn<T>,
) -> Read<T> {
    let value = foreign(
        json,
        &at.unruled(),
        reader,
        serde_json::Value::read,
        deserialize,
    )?;
    let inspect = (codec.inspect)(&value);
    verify(inspect, at, reader);
    rules::ground_all(inspect, json, at, reader);
    Ok(value)
}

pub fn describe_foreign<T>(
    definitions: &mut Definitions,
    describe: fn(&mut Definitions) -> Form,
    deserialize: DeserializeFn<T>,
) -> Form {
    match describe(definitions) {
        form @ (Form::Any | Form::Optional(_)) => form,
        form if from_text("null", deserialize).is_ok() => Form::Optional(Box::new(form)),
        form => form,
    }
}

pub fn describe_any(_: &mut Definitions) -> Form {
    Form::Any
}

fn from_text<T>(text: &str, deserialize: DeserializeFn<T>) -> serde_json::Result<T> {
    deserialize(&mut serde_json::Deserializer::from_str(text))
}

/// The position is one in our own copy of the value, and would mislead.
fn without_position(error: &serde_json::Error) -> String {
    let position = format!(" at line {} column {}", error.line(), error.column());
    error.to_string().trim_end_matches(&position).to_owned()
}

/// Gives what serde makes of a missing field: `None` for an `Option`, however that is spelled.
pub struct MissingField;

impl<'de> Deserializer<'de> for MissingField {
    type Error = MissingError;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, MissingError> {
        Err(MissingError::custom("the field is required"))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, MissingError> {
        visitor.visit_none()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
