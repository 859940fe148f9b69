//! Lays records out in the order of their schema's fields, which a `Value` does not keep.

use std::collections::BTreeMap;

use repair_core::{Schema, SchemaCursor};
use serde::{Serialize, Serializer};
use serde_json::Value;

/// The keys that lead to a value in a record.
pub type Column = Vec<String>;

/// A column for each value that every record has in the same place. A list, a map, a choice of
/// objects and an object within itself are one value. There may be very many, so they end at `limit`.
pub fn columns(cursor: &SchemaCursor, limit: usize) -> Vec<Column> {
    let mut columns = Vec::new();
    add_columns(cursor, &[], &mut Vec::new(), &mut columns, limit);
    columns
}

fn add_columns<'s>(
    cursor: &SchemaCursor<'s>,
    column: &[String],
    ancestors: &mut Vec<SchemaCursor<'s>>,
    columns: &mut Vec<Column>,
    limit: usize,
) {
    if columns.len() == limit {
        return;
    }
    let keys = cursor.keys();
    let is_recursive = ancestors.iter().any(|outer| outer.has_same_type(cursor));
    if keys.is_empty() || !cursor.has_fixed_keys() || is_recursive {
        columns.push(column.to_vec());
        return;
    }
    ancestors.push(cursor.clone());
    for key in keys {
        let inner = [column, &[key.to_owned()]].concat();
        add_columns(&cursor.field(key), &inner, ancestors, columns, limit);
    }
    ancestors.pop();
}

/// A value that serializes with its keys in the order of its schema.
pub struct InSchemaOrder<'a> {
    cursor: SchemaCursor<'a>,
    value: &'a Value,
}

impl<'a> InSchemaOrder<'a> {
    pub fn new(record: &'a Value, schema: &'a Schema) -> Self {
        Self {
            cursor: schema.cursor(),
            value: record,
        }
    }

    pub fn value(&self) -> &'a Value {
        self.value
    }

    pub fn cursor(&self) -> &SchemaCursor<'a> {
        &self.cursor
    }

    /// None, unless it is a list.
    pub fn elements(&self) -> impl Iterator<Item = Self> {
        let elements = self.value.as_array().into_iter().flatten().enumerate();
        elements.map(|(index, value)| {
            let cursor = self.cursor.element(index);
            Self { cursor, value }
        })
    }

    pub fn at(&self, column: &[String]) -> Option<Self> {
        let mut cursor = self.cursor.clone();
        let mut value = self.value;
        for key in column {
            value = value.get(key)?;
            cursor = cursor.field(key);
        }
        Some(Self { cursor, value })
    }
}

impl Serialize for InSchemaOrder<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.value {
            Value::Array(_) => to.collect_seq(self.elements()),
            Value::Object(members) => {
                let mut others: BTreeMap<_, _> =
                    members.iter().map(|(key, it)| (&**key, it)).collect();
                let keys = self.cursor.keys().into_iter();
                let known: Vec<_> = keys.filter_map(|key| others.remove_entry(key)).collect();
                to.collect_map(known.into_iter().chain(others).map(|(key, value)| {
                    let cursor = self.cursor.field(key);
                    (key, Self { cursor, value })
                }))
            }
            scalar => scalar.serialize(to),
        }
    }
}
