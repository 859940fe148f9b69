//! All that the loop knows of a type, so that the loop is compiled once.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::options::ReadOptions;
use super::reply::{Reading, read_in_full};
use super::wire::{Wire, schema_of};
use crate::schema::Schema;

/// A schema, and the way to read a reply against it.
pub(crate) trait Contract: Send + Sync {
    fn schema(&self) -> &Arc<Schema>;

    /// The reading's `value` says only whether a record could be built.
    fn read(&self, text: &str, options: &ReadOptions) -> Reading<()>;
}

struct Typed {
    schema: Arc<Schema>,
    read: fn(&str, &ReadOptions) -> Reading<()>,
}

impl Contract for Typed {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&self, text: &str, options: &ReadOptions) -> Reading<()> {
        (self.read)(text, options)
    }
}

/// The contract of `T`, which is made once, as a pipeline asks for the same types over and over.
pub(crate) fn contract_of<T: Wire>() -> Arc<dyn Contract> {
    static KNOWN: Mutex<BTreeMap<TypeId, Arc<dyn Contract>>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let contract = known.entry(TypeId::of::<T>()).or_insert_with(|| {
        Arc::new(Typed {
            schema: Arc::new(schema_of::<T>()),
            read: read_in_full::<T>,
        })
    });
    Arc::clone(contract)
}
