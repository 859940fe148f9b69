//! Reads by a schema that is known only at run time.
//!
//! It does what the derive's output does, and no more: it calls the same readers of leaves, fields
//! and variants, on the same kind of records.

mod datum;
mod forms;
mod lent;
mod named;

use std::cell::OnceCell;
use std::convert::identity;

use serde_json::Value;

use self::forms::Scope;
use super::options::ReadOptions;
use super::place::Place;
use super::reader::Reader;
use super::reply::{Parsed, Reading, read_reply};
use super::sketch::Sketch;
use super::view::{Read, Remains};
use crate::issue::Issues;
use crate::json::syntax::Json;
use crate::schema::Schema;

impl Schema {
    /// Reads a reply, mending what has exactly one reading, and checks every rule.
    ///
    /// The value has the schema's own spellings and its defaults, and no unknown key.
    pub fn read(&self, reply: &str, options: &ReadOptions) -> Result<Parsed<Value>, Issues> {
        reading(self, reply, options, false, identity).into_result()
    }
}

pub(super) fn reading<V>(
    schema: &Schema,
    text: &str,
    options: &ReadOptions,
    in_full: bool,
    keep: fn(Value) -> V,
) -> Reading<V> {
    let sketch = OnceCell::new();
    let sketch = || sketch.get_or_init(|| Sketch::of_schema(schema));
    read_reply(text, options, in_full, &sketch, |json, reader| {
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
    let declaration = schema.declaration();
    lent::with_records(&declaration.types, |records| {
        let datum =
            Scope::new(&declaration.types, records).read(&declaration.root, json, at, reader);
        datum.to_json().ok_or(Remains::NOTHING)
    })
}
