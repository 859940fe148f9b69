//! What `#[derive(ToSchemars)]` calls.

use std::borrow::Cow;

use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value};

use super::definitions::without_modules;
use super::wire::{ReadValue, schema_of};

/// A definition in the generator that `FromSchemars` uses. A type of ours puts its name there, since its
/// checks, grounding and validators would be lost on the way through JSON Schema.
pub(crate) const OURS: &str = "repair.ours";

pub fn schemars_name<T: ReadValue>() -> Cow<'static, str> {
    let name = without_modules(T::type_path());
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join("_").into()
}

/// Our JSON Schema as a part of the generator's, where references start at another root.
pub fn to_schemars<T: ReadValue + JsonSchema>(generator: &mut SchemaGenerator) -> schemars::Schema {
    if let Some(ours) = generator.definitions_mut().get_mut(OURS) {
        *ours = schemars_name::<T>().into();
        return false.into();
    }
    let json = serde_json::to_value(schema_of::<T>().json_schema());
    let mut schema = json
        .and_then(serde_json::from_value)
        .unwrap_or_else(|_| false.into());
    let prefix = unused_prefix(&schemars_name::<T>(), generator.definitions());
    let folder = generator
        .settings()
        .definitions_path
        .trim_matches(['#', '/'])
        .to_owned();

    RecursiveTransform(|schema: &mut schemars::Schema| {
        let target = match schema.get("$ref").and_then(Value::as_str) {
            None => return,
            Some("#") => return point_to_root::<T>(schema, generator),
            Some(target) => target.trim_start_matches("#/$defs/"),
        };
        let target = format!("#/{folder}/{prefix}{target}");
        schema.insert("$ref".to_owned(), target.into());
    })
    .transform(&mut schema);

    if let Some(Value::Object(shared)) = schema.remove("$defs") {
        let shared = shared
            .into_iter()
            .map(|(name, json)| (prefix.clone() + &name, json));
        generator.definitions_mut().extend(shared);
    }
    // The generator writes these on its root alone.
    schema.remove("$schema");
    schema.remove("title");
    schema
}

fn point_to_root<T: JsonSchema>(schema: &mut schemars::Schema, generator: &mut SchemaGenerator) {
    schema.remove("$ref");
    let mut root = generator.subschema_for::<T>();
    schema.ensure_object().append(root.ensure_object());
}

/// The generator cannot be told that a name is taken, but no name of a Rust type has a dot.
fn unused_prefix(name: &str, definitions: &Map<String, Value>) -> String {
    let mut prefix = format!("{name}.");
    while definitions.keys().any(|key| key.starts_with(&prefix)) {
        prefix.insert(prefix.len() - 1, '_');
    }
    prefix
}
