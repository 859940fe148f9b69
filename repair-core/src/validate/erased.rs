//! All that the loop knows of a type, so that the loop is compiled once.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::options::ReadOptions;
use super::place::Place;
use super::reader::Reader;
use super::reply::{Reading, build, read_in_full};
use super::wire::{ReadValue, schema_of};
use crate::json::syntax::Json;
use crate::schema::Schema;

/// A schema, and the way to read a reply against it.
pub(crate) trait ErasedSchema: Send + Sync {
    fn schema(&self) -> &Arc<Schema>;

    /// The reading's `value` says only whether a record could be built.
    fn read(&self, text: &str, options: &ReadOptions) -> Reading<()>;

    /// The record in a reply that has been judged, whatever was wrong with it.
    fn build_any(&self, _text: &str, _options: &ReadOptions) -> Option<Box<dyn Any>> {
        None
    }

    /// Reads a bare value, for what that leaves in the reader.
    #[cfg_attr(
        not(feature = "extractor"),
        expect(dead_code, reason = "streams need it")
    )]
    fn visit(&self, _json: Json<'_>, _reader: &mut Reader<'_>) {}
}

impl dyn ErasedSchema + '_ {
    /// `None` also for a `T` that is not the erased schema's type.
    pub fn build<T: 'static>(&self, text: &str, options: &ReadOptions) -> Option<T> {
        self.build_any(text, options)?.downcast().ok().map(|it| *it)
    }
}

struct DerivedSchema {
    schema: Arc<Schema>,
    read: fn(&str, &ReadOptions) -> Reading<()>,
    build: fn(&str, &ReadOptions) -> Option<Box<dyn Any>>,
    visit: fn(Json<'_>, &mut Reader<'_>),
}

impl ErasedSchema for DerivedSchema {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&self, text: &str, options: &ReadOptions) -> Reading<()> {
        (self.read)(text, options)
    }

    fn build_any(&self, text: &str, options: &ReadOptions) -> Option<Box<dyn Any>> {
        (self.build)(text, options)
    }

    fn visit(&self, json: Json<'_>, reader: &mut Reader<'_>) {
        (self.visit)(json, reader);
    }
}

/// The erased schema of `T`, which is made once, as a pipeline asks for the same types over and over.
pub(crate) fn erased_schema_of<T: ReadValue>() -> Arc<dyn ErasedSchema> {
    static KNOWN: Mutex<BTreeMap<TypeId, Arc<dyn ErasedSchema>>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let erased = known.entry(TypeId::of::<T>()).or_insert_with(|| {
        Arc::new(DerivedSchema {
            schema: Arc::new(schema_of::<T>()),
            read: read_in_full::<T>,
            build: |text, options| Some(Box::new(build::<T>(text, options)?)),
            visit: |json, reader| drop(T::read(json, &Place::root(), reader)),
        })
    });
    Arc::clone(erased)
}
