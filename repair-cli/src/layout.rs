//! The order of a schema's fields, which a `Value` does not keep.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use repair_core::Schema;
use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

/// As many as a spreadsheet has.
const MAX_COLUMNS: usize = 16_384;

/// The keys that lead to a value in a record.
pub type Column = Vec<String>;

pub struct Layout {
    root: Node,
    /// By the `$ref` that names them.
    shared: BTreeMap<String, Node>,
}

#[derive(Default)]
struct Node {
    reference: Option<String>,
    fields: Vec<(String, Node)>,
    /// Whether it may have keys besides its fields, as a map has.
    is_open: bool,
    items: Option<Box<Node>>,
}

/// A record that serialises in the order of its schema.
#[derive(Clone, Copy)]
pub struct Ordered<'a> {
    layout: &'a Layout,
    node: Option<&'a Node>,
    value: &'a Value,
}

/// An object's members as they are written. Anything else has none.
fn members(json: &RawValue) -> Vec<(String, &RawValue)> {
    let members: BTreeMap<_, &RawValue> = serde_json::from_str(json.get()).unwrap_or_default();
    let mut members = Vec::from_iter(members);
    members.sort_by_key(|(_, value)| value.get().as_ptr());
    members
}

impl Node {
    fn of(json: &RawValue) -> Self {
        let mut node = Self::default();
        for (keyword, value) in members(json) {
            match &*keyword {
                "$ref" => node.reference = serde_json::from_str(value.get()).ok(),
                "items" => node.items = Some(Box::new(Self::of(value))),
                "additionalProperties" => node.is_open = value.get() != "false",
                "properties" => {
                    let allowed = members(value)
                        .into_iter()
                        .filter(|it| it.1.get() != "false");
                    node.fields = allowed.map(|(name, it)| (name, Self::of(it))).collect();
                }
                // An optional value is laid out as the value is.
                "anyOf" => {
                    if let Ok([arm, null]) = serde_json::from_str::<[&RawValue; 2]>(value.get())
                        && null.get() == r#"{"type":"null"}"#
                    {
                        return Self::of(arm);
                    }
                }
                _ => {}
            }
        }
        node
    }
}

impl Layout {
    pub fn of(schema: &Schema) -> Result<Self> {
        let json = serde_json::value::to_raw_value(&schema.json_schema())?;
        let definitions = members(&json).into_iter().filter(|(key, _)| key == "$defs");
        let shared = (definitions.flat_map(|(_, definitions)| members(definitions)))
            .map(|(name, json)| (format!("#/$defs/{name}"), Node::of(json)))
            .chain([("#".to_owned(), Node::of(&json))]);
        Ok(Self {
            root: Node::of(&json),
            shared: shared.collect(),
        })
    }

    pub fn ordered<'a>(&'a self, value: &'a Value) -> Ordered<'a> {
        Ordered {
            layout: self,
            node: Some(&self.root),
            value,
        }
    }

    /// A column for each value that every record has in the same place. A list, a map, a choice of
    /// objects and an object within itself are one value.
    pub fn columns(&self) -> Result<Vec<Column>> {
        let mut columns = Vec::new();
        let mut waiting = vec![(Column::new(), &self.root, vec!["#"])];
        while let Some((column, node, mut within)) = waiting.pop() {
            let reference = node.reference.as_deref();
            let is_cycle = reference.is_some_and(|it| within.contains(&it));
            within.extend(reference);
            let node = self.behind(node);
            if node.fields.is_empty() || node.is_open || is_cycle {
                columns.push(column);
            } else {
                waiting.extend(node.fields.iter().rev().map(|(name, field)| {
                    let column = column.iter().chain([name]).cloned().collect();
                    (column, field, within.clone())
                }));
            }
            ensure!(
                columns.len() + waiting.len() <= MAX_COLUMNS,
                "the schema has over {MAX_COLUMNS} columns, which is too many for CSV"
            );
        }
        Ok(columns)
    }

    fn behind<'a>(&'a self, node: &'a Node) -> &'a Node {
        let shared = node.reference.as_ref().and_then(|it| self.shared.get(it));
        shared.unwrap_or(node)
    }
}

impl<'a> Ordered<'a> {
    pub fn value(self) -> &'a Value {
        self.value
    }

    pub fn at(self, column: &[String]) -> Option<Self> {
        column.iter().try_fold(self, |outer, key| {
            let field = outer.fields().iter().find(|(name, _)| name == key);
            Some(outer.inner(field.map(|(_, node)| node), outer.value.get(key)?))
        })
    }

    fn node(self) -> Option<&'a Node> {
        self.node.map(|node| self.layout.behind(node))
    }

    fn fields(self) -> &'a [(String, Node)] {
        self.node().map_or(&[], |node| &node.fields)
    }

    fn inner(self, node: Option<&'a Node>, value: &'a Value) -> Self {
        Self {
            node,
            value,
            ..self
        }
    }
}

impl Serialize for Ordered<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.value {
            Value::Array(elements) => {
                let items = self.node().and_then(|node| node.items.as_deref());
                to.collect_seq(elements.iter().map(|it| self.inner(items, it)))
            }
            Value::Object(members) => {
                let mut others: BTreeMap<_, _> = members.iter().collect();
                let known = self.fields().iter().filter_map(|(name, node)| {
                    Some((name, self.inner(Some(node), others.remove(name)?)))
                });
                let mut all: Vec<_> = known.collect();
                all.extend((others.into_iter()).map(|(key, it)| (key, self.inner(None, it))));
                to.collect_map(all)
            }
            scalar => scalar.serialize(to),
        }
    }
}
