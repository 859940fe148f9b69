//! A record as its schema reads it.

use std::collections::BTreeMap;

use serde_json::Value;

use super::columns::{LabelKey, label_key};
use super::spelled::{self, ScalarKind};
use crate::document::spelling::DateOrder;
use crate::issue::Path;
use crate::json::Comparable;
use crate::schema::{Schema, SchemaCursor, Shape};

/// A value with its place. Two trees are equal if their values are.
pub(crate) struct ValueTree<'a> {
    pub json: &'a Value,
    pub path: Path,
    /// The path without positions in lists, and with `*` for a map's key, as in `lines.amount`.
    pub column: String,
    pub(super) form: TreeContent<'a>,
    /// True for a map and a tuple, where a label cannot leave a member out.
    pub(super) is_whole: bool,
}

#[derive(PartialEq)]
pub(super) enum TreeContent<'a> {
    /// `null`, blank text or an empty list.
    Nothing,
    Leaf(String),
    Fields(BTreeMap<String, ValueTree<'a>>),
    Rows(Vec<ValueTree<'a>>),
}

/// Where a record does not fit its schema.
pub(crate) enum LabelFlaw {
    /// A column that the schema lacks. It is left out of the tree.
    Unknown(String),
    /// A value that no right answer could equal. It is compared as it stands.
    Unreadable {
        column: String,
        json: String,
        why: &'static str,
    },
}

impl<'a> ValueTree<'a> {
    pub fn new(json: &'a Value, schema: &Schema, order: Option<DateOrder>) -> Self {
        Self::with_flaws(json, schema, order).0
    }

    pub fn with_flaws(
        json: &'a Value,
        schema: &Schema,
        order: Option<DateOrder>,
    ) -> (Self, Vec<LabelFlaw>) {
        let flaws = Vec::new();
        let mut builder = TreeBuilder { order, flaws };
        let tree = builder.tree(json, &schema.cursor(), Path::root(), None);
        (tree, builder.flaws)
    }

    /// The values that hold no others, blank ones included.
    pub fn leaves(&self) -> Vec<&Self> {
        match &self.form {
            TreeContent::Fields(fields) if !fields.is_empty() => {
                fields.values().flat_map(Self::leaves).collect()
            }
            TreeContent::Rows(rows) => rows.iter().flat_map(Self::leaves).collect(),
            _ => vec![self],
        }
    }

    /// For a value that holds no others, the text that is the same for all of its spellings.
    pub fn canonical(&self) -> Option<&str> {
        match &self.form {
            TreeContent::Leaf(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_blank(&self) -> bool {
        match &self.form {
            TreeContent::Nothing => true,
            TreeContent::Fields(fields) => fields.is_empty(),
            TreeContent::Leaf(_) | TreeContent::Rows(_) => false,
        }
    }
}

impl PartialEq for ValueTree<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.form == other.form
    }
}

struct TreeBuilder {
    order: Option<DateOrder>,
    flaws: Vec<LabelFlaw>,
}

impl TreeBuilder {
    fn tree<'a>(
        &mut self,
        json: &'a Value,
        cursor: &SchemaCursor<'_>,
        path: Path,
        column: Option<&str>,
    ) -> ValueTree<'a> {
        // Many quotations show one value, so only the value counts, and a label may give it bare.
        if let Some(key) = cursor.cited_key() {
            let cursor = cursor.field(key);
            return match json.get(key) {
                Some(value) => self.tree(value, &cursor, path.key(key.to_owned()), column),
                None => self.tree(json, &cursor, path, column),
            };
        }
        let below = |name: &str| column.map_or(name.to_owned(), |above| format!("{above}.{name}"));
        let own_column = column.unwrap_or("root").to_owned();
        if is_filled(json) && ScalarKind::at(cursor).is_some_and(|it| it != ScalarKind::Text) {
            self.add_unreadable(&own_column, json, "is not one value");
        }
        let form = match json {
            Value::Null => TreeContent::Nothing,
            Value::String(text) if text.trim().is_empty() => TreeContent::Nothing,
            Value::Array(items) if items.is_empty() => TreeContent::Nothing,
            Value::Bool(_) | Value::Number(_) | Value::String(_) => {
                TreeContent::Leaf(self.leaf(json, cursor, &own_column))
            }
            Value::Array(items) if cursor.is_tuple() => {
                let fields = items.iter().enumerate().map(|(index, item)| {
                    let name = index.to_string();
                    let cursor = cursor.element(index);
                    let tree = self.tree(item, &cursor, path.index(index), Some(&below(&name)));
                    (name, tree)
                });
                TreeContent::Fields(fields.collect())
            }
            Value::Array(items) => {
                let items = items.iter().enumerate();
                let cursor = cursor.element(0);
                let row = |(index, item)| self.tree(item, &cursor, path.index(index), column);
                TreeContent::Rows(items.map(row).collect())
            }
            Value::Object(members) => {
                let fields = members.iter().filter_map(|(key, member)| {
                    let name = match label_key(cursor, key) {
                        Some(LabelKey::Field(name)) => Some(name),
                        Some(LabelKey::MapKey) => None,
                        None => {
                            self.flaws.push(LabelFlaw::Unknown(below(key)));
                            return None;
                        }
                    };
                    let cursor = cursor.field(name.unwrap_or(key));
                    let column = below(name.unwrap_or("*"));
                    let tree = self.tree(member, &cursor, path.key(key.clone()), Some(&column));
                    Some((name.unwrap_or(key).to_owned(), tree))
                });
                TreeContent::Fields(fields.collect())
            }
        };
        ValueTree {
            is_whole: cursor.is_map() || cursor.is_tuple(),
            column: own_column,
            json,
            path,
            form,
        }
    }

    fn leaf(&mut self, json: &Value, cursor: &SchemaCursor<'_>, column: &str) -> String {
        let text = json
            .as_str()
            .map_or_else(|| json.to_string(), str::to_owned);
        let is_record = cursor.is_always(|shape| matches!(shape, Shape::Object(_)));
        let by_value = match (cursor.format(), ScalarKind::at(cursor)) {
            (Some(format), _) => spelled::moment(&text, format, self.order),
            (_, Some(ScalarKind::Number)) => Some(spelled::printed_number(&text)),
            (_, Some(ScalarKind::Choice)) => Some(spelled::choice(&text, cursor)),
            (_, Some(ScalarKind::Boolean)) => {
                let value = spelled::boolean(&text).map(|it| it.to_string());
                Some(value.ok_or("is neither true nor false"))
            }
            _ if cursor.is_list() || cursor.is_tuple() => Some(Err("is not a list")),
            _ if (is_record || cursor.is_map()) && json.is_string() => {
                Some(Err("is text, and not an object"))
            }
            _ if is_record || cursor.is_map() => Some(Err("is not an object")),
            _ => None,
        };
        match by_value {
            Some(Ok(value)) => return value,
            Some(Err(why)) => self.add_unreadable(column, json, why),
            None => {}
        }
        match json {
            Value::Number(_) => Comparable::number(&text).to_string(),
            _ => Comparable::text(&text).to_string(),
        }
    }

    fn add_unreadable(&mut self, column: &str, json: &Value, why: &'static str) {
        self.flaws.push(LabelFlaw::Unreadable {
            column: column.to_owned(),
            json: json.to_string(),
            why,
        });
    }
}

/// Whether it is a list or an object with something in it.
fn is_filled(json: &Value) -> bool {
    match json {
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
        _ => false,
    }
}
