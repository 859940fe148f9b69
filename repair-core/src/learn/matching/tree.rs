//! A record as its schema reads it.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Shapes, spelled};
use crate::document::spelling::DateOrder;
use crate::issue::Path;
use crate::json::Comparable;
use crate::schema::Schema;

/// A value with its place. Two trees are equal if their values are.
pub(crate) struct Tree<'a> {
    pub json: &'a Value,
    pub path: Path,
    /// The path without positions in lists, and with `*` for a map's key, as in `lines.amount`.
    pub column: String,
    pub(super) form: Form<'a>,
    /// True for a map and a tuple, where a label cannot leave a member out.
    pub(super) is_whole: bool,
}

#[derive(PartialEq)]
pub(super) enum Form<'a> {
    /// `null`, blank text or an empty list.
    Nothing,
    Leaf(String),
    Fields(BTreeMap<String, Tree<'a>>),
    Rows(Vec<Tree<'a>>),
}

/// Where a record does not fit its schema.
pub(crate) enum Flaw {
    /// A column that the schema lacks. It is left out of the tree.
    Unknown(String),
    /// Text that is not the number, date or record that it should be. It is compared as text.
    Unreadable {
        column: String,
        text: String,
        why: &'static str,
    },
}

impl<'a> Tree<'a> {
    pub fn new(json: &'a Value, schema: &Schema, order: Option<DateOrder>) -> Self {
        Self::with_flaws(json, schema, order).0
    }

    pub fn with_flaws(
        json: &'a Value,
        schema: &Schema,
        order: Option<DateOrder>,
    ) -> (Self, Vec<Flaw>) {
        let flaws = Vec::new();
        let mut builder = Builder { order, flaws };
        let tree = builder.tree(json, &Shapes::of(schema), Path::root(), None);
        (tree, builder.flaws)
    }

    /// The values that hold no others, blank ones included.
    pub fn leaves(&self) -> Vec<&Self> {
        match &self.form {
            Form::Fields(fields) if !fields.is_empty() => {
                fields.values().flat_map(Self::leaves).collect()
            }
            Form::Rows(rows) => rows.iter().flat_map(Self::leaves).collect(),
            _ => vec![self],
        }
    }

    pub fn is_blank(&self) -> bool {
        match &self.form {
            Form::Nothing => true,
            Form::Fields(fields) => fields.is_empty(),
            Form::Leaf(_) | Form::Rows(_) => false,
        }
    }
}

impl PartialEq for Tree<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.form == other.form
    }
}

struct Builder {
    order: Option<DateOrder>,
    flaws: Vec<Flaw>,
}

impl Builder {
    fn tree<'a>(
        &mut self,
        json: &'a Value,
        shapes: &Shapes<'_>,
        path: Path,
        column: Option<&str>,
    ) -> Tree<'a> {
        // Many quotations show one value, so only the value counts, and a label may give it bare.
        if let Some((key, shapes)) = shapes.cited() {
            return match json.get(key) {
                Some(value) => self.tree(value, &shapes, path.key(key.to_owned()), column),
                None => self.tree(json, &shapes, path, column),
            };
        }
        let below = |name: &str| column.map_or(name.to_owned(), |above| format!("{above}.{name}"));
        let own_column = column.unwrap_or("root").to_owned();
        let form = match json {
            Value::Null => Form::Nothing,
            Value::String(text) if text.trim().is_empty() => Form::Nothing,
            Value::Array(items) if items.is_empty() => Form::Nothing,
            Value::Bool(value) => Form::Leaf(value.to_string()),
            Value::Number(number) => {
                Form::Leaf(Comparable::number(&number.to_string()).to_string())
            }
            Value::String(text) => Form::Leaf(self.leaf(text, shapes, &own_column)),
            Value::Array(items) if shapes.is_tuple() => {
                let fields = items.iter().enumerate().map(|(index, item)| {
                    let (name, shapes) = (index.to_string(), shapes.element(index));
                    let tree = self.tree(item, &shapes, path.index(index), Some(&below(&name)));
                    (name, tree)
                });
                Form::Fields(fields.collect())
            }
            Value::Array(items) => {
                let (items, shapes) = (items.iter().enumerate(), shapes.element(0));
                let row = |(index, item)| self.tree(item, &shapes, path.index(index), column);
                Form::Rows(items.map(row).collect())
            }
            Value::Object(members) => {
                let fields = members.iter().filter_map(|(key, member)| {
                    let Some((name, shapes)) = shapes.field(key) else {
                        self.flaws.push(Flaw::Unknown(below(key)));
                        return None;
                    };
                    let column = below(name.unwrap_or("*"));
                    let tree = self.tree(member, &shapes, path.key(key.clone()), Some(&column));
                    Some((name.unwrap_or(key).to_owned(), tree))
                });
                Form::Fields(fields.collect())
            }
        };
        Tree {
            is_whole: shapes.is_map() || shapes.is_tuple(),
            column: own_column,
            json,
            path,
            form,
        }
    }

    fn leaf(&mut self, text: &str, shapes: &Shapes<'_>, column: &str) -> String {
        let by_value = match shapes.format() {
            Some(format) => spelled::moment(text, format, self.order),
            None if column == "root" && shapes.is_record() => {
                Some(Err("is text, and not an object"))
            }
            None => shapes.is_number().then(|| spelled::printed_number(text)),
        };
        match by_value {
            Some(Ok(value)) => return value,
            Some(Err(why)) => self.flaws.push(Flaw::Unreadable {
                column: column.to_owned(),
                text: text.to_owned(),
                why,
            }),
            None => {}
        }
        Comparable::text(text).to_string()
    }
}
