//! Reads by a schema that is known only at run time.
//!
//! It does what the derive's output does, and no more: it calls the same readers of leaves, fields
//! and variants, on the same kind of records.

mod datum;
mod forms;
mod named;

use std::any::Any;
use std::cell::OnceCell;
use std::convert::identity;
use std::sync::Arc;

use serde_json::Value;

use self::forms::FormReader;
use crate::issue::Issues;
use crate::json::syntax::Json;
use crate::schema::Schema;
use crate::validate::place::Place;
use crate::validate::reader::Reader;
use crate::validate::reply::{Parsed, Reading, read_reply};
use crate::validate::root_shape::RootShape;
use crate::validate::view::{PartialValue, Read};
use crate::validate::{ErasedSchema, ReadOptions};

impl Schema {
    /// Reads a reply, mending what has exactly one reading, and checks every rule.
    ///
    /// The value has the schema's own spellings and its defaults, and no unknown key.
    pub fn read(&self, reply: &str, options: &ReadOptions) -> Result<Parsed<Value>, Issues> {
        reading(self, reply, options, false, identity).into_result()
    }
}

fn reading<V>(
    schema: &Schema,
    text: &str,
    options: &ReadOptions,
    in_full: bool,
    keep: fn(Value) -> V,
) -> Reading<V> {
    let root_shape = OnceCell::new();
    let root_shape = || root_shape.get_or_init(|| RootShape::of_schema(schema));
    read_reply(text, options, in_full, &root_shape, |json, reader| {
        read_declared(schema, json, &Place::root(), reader)
            .ok()
            .map(keep)
    })
}

/// Reads one value of a reply by `schema`.
pub(super) fn read_declared(
    schema: &Schema,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> Read<Value> {
    let datum = FormReader::new(schema).read(&schema.declaration().root, json, at, reader);
    datum.to_json().ok_or(PartialValue::NOTHING)
}

/// The erased schema of a run-time schema, whose records are `serde_json::Value`s.
struct RuntimeSchema(Arc<Schema>);

impl ErasedSchema for RuntimeSchema {
    fn schema(&self) -> &Arc<Schema> {
        &self.0
    }

    fn read(&self, text: &str, options: &ReadOptions) -> Reading<()> {
        reading(&self.0, text, options, true, drop)
    }

    fn build_any(&self, text: &str, options: &ReadOptions) -> Option<Box<dyn Any>> {
        Some(reading(&self.0, text, &options.for_building(), false, Box::new).value?)
    }

    fn visit(&self, json: Json<'_>, reader: &mut Reader<'_>) {
        drop(read_declared(&self.0, json, &Place::root(), reader));
    }
}

impl Schema {
    pub(crate) fn erased(&self) -> Arc<dyn ErasedSchema> {
        Arc::new(RuntimeSchema(Arc::new(self.clone())))
    }
}
