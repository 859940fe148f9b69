//! Finds the keys of a label, and the columns of a report, in a schema.

use crate::document::spelling::same_name;
use crate::schema::{Schema, SchemaCursor, Shape};

/// What a key of a label stands for.
pub(super) enum LabelKey<'s> {
    /// The field with this name.
    Field(&'s str),
    MapKey,
}

/// `None` for a key that the object at `cursor` cannot have.
pub(super) fn label_key<'s>(cursor: &SchemaCursor<'s>, key: &str) -> Option<LabelKey<'s>> {
    if let Some(name) = cursor.name_of(key) {
        return Some(LabelKey::Field(name));
    }
    let has_map = cursor.shapes().any(|shape| match shape {
        Shape::Object(object) => object.rest.is_some(),
        _ => matches!(shape, Shape::Map { .. }),
    });
    // Where the schema has no object at all, the type serializes in a form of its own.
    if has_map || cursor.objects().next().is_none() {
        return Some(LabelKey::MapKey);
    }
    let mut names = cursor.keys().into_iter();
    names.find(|name| same_name(name, key)).map(LabelKey::Field)
}

/// The name of the field that a label's key stands for, however it is spelled.
pub(crate) fn field_name<'s>(cursor: &SchemaCursor<'s>, key: &str) -> Option<&'s str> {
    match label_key(cursor, key)? {
        LabelKey::Field(name) => Some(name),
        LabelKey::MapKey => None,
    }
}

/// Whether a [column](super::ValueTree::column) leads to a value.
pub(crate) fn has_column(schema: &Schema, column: &str) -> bool {
    let mut keys = column.split('.');
    column == "root"
        || keys
            .try_fold(schema.cursor(), |cursor, key| step(schema, cursor, key))
            .is_some()
}

fn step<'s>(schema: &Schema, mut cursor: SchemaCursor<'s>, key: &str) -> Option<SchemaCursor<'s>> {
    // A column names no position in a list, and no part of a `Cited`. A list may hold itself.
    for _ in 0..=schema.definitions.len() + 2 {
        if cursor.is_list() {
            cursor = cursor.element(0);
        } else if let Some(key) = cursor.cited_key() {
            cursor = cursor.field(key);
        }
    }
    if cursor.is_tuple() {
        return Some(cursor.element(key.parse().ok()?));
    }
    let name = match label_key(&cursor, key)? {
        LabelKey::Field(name) => name,
        LabelKey::MapKey => "*",
    };
    (name == key).then(|| cursor.field(key))
}
