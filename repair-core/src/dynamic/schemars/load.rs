//! Loads the schema that schemars writes for a type, once.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock};

use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use crate::dynamic::SchemaError;
use crate::json::Ordered;
use crate::schema::Schema;
use crate::validate::to_schemars::OURS;

type Loaded = Arc<Result<Schema, SchemaError>>;

static KNOWN: RwLock<BTreeMap<TypeId, Loaded>> = RwLock::new(BTreeMap::new());

pub(super) fn loaded<T: JsonSchema + 'static>() -> Loaded {
    let id = TypeId::of::<T>();
    if let Some(loaded) = KNOWN
        .read()
        .unwrap_or_else(PoisonError::into_inner)
        .get(&id)
    {
        return Arc::clone(loaded);
    }
    let loaded = Arc::new(load(SchemaGenerator::root_schema_for::<T>));
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    Arc::clone(known.entry(id).or_insert(loaded))
}

fn load(write: fn(&mut SchemaGenerator) -> schemars::Schema) -> Result<Schema, SchemaError> {
    let mut generator = SchemaGenerator::default();
    generator
        .definitions_mut()
        .insert(OURS.to_owned(), true.into());
    let written = write(&mut generator);
    if let Some(Value::String(ours)) = generator.definitions().get(OURS) {
        return Err(SchemaError::of_whole(format!(
            "it holds {ours}, not all of whose rules JSON Schema can carry; derive `Extractable` \
             for the type around it too"
        )));
    }
    Schema::from_json_schema(&in_order(written.as_value()).to_string())
}

/// A model answers in the order of the properties. Where `serde_json` has sorted them, `required`
/// still has that of the declaration.
fn in_order(value: &Value) -> Ordered {
    match value {
        Value::Null => Ordered::Null,
        Value::Bool(value) => Ordered::Bool(*value),
        Value::Number(number) => Ordered::Number(number.to_string()),
        Value::String(text) => Ordered::Text(text.clone()),
        Value::Array(items) => Ordered::list(items.iter().map(in_order)),
        Value::Object(keywords) => {
            let members = keywords.iter().map(|(key, member)| {
                let member = match (&**key, member, &value["required"]) {
                    ("properties", Value::Object(properties), Value::Array(required))
                        if are_keys_sorted() =>
                    {
                        required_first(properties, required)
                    }
                    _ => in_order(member),
                };
                (key, member)
            });
            Ordered::object(members)
        }
    }
}

fn required_first(properties: &Map<String, Value>, required: &[Value]) -> Ordered {
    let place = |key: &String| required.iter().position(|name| name == key);
    let mut properties: Vec<_> = properties.iter().collect();
    properties.sort_by_cached_key(|(key, _)| place(key).unwrap_or(usize::MAX));
    let properties = properties.into_iter();
    Ordered::object(properties.map(|(key, schema)| (key, in_order(schema))))
}

/// Any crate of the program can turn on `serde_json`'s `preserve_order`.
fn are_keys_sorted() -> bool {
    let probe = json!({"b": null, "a": null});
    probe
        .as_object()
        .map(Map::keys)
        .is_some_and(Iterator::is_sorted)
}
