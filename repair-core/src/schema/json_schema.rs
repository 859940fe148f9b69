//! A schema as JSON Schema, draft 2020-12.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Serialize, Serializer};

use super::keywords::{
    append, decimal, describe, literals, one, or_null, require, text, typed, with,
};
use super::map_keys::integer_pattern;
use super::{Node, Object, Property, Rule, Schema, Shape};
use crate::json::{Members, Number, Ordered};

/// A JSON Schema whose properties stay in the order of their declaration.
///
/// It displays as compact JSON, and indented under `{:#}`. Serialize it directly: a
/// `serde_json::Value` would sort the keys, and a model answers in the order it is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JsonSchema(pub(crate) Ordered);

impl fmt::Display for JsonSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for JsonSchema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl Schema {
    /// The type as JSON Schema, draft 2020-12. Cross-field rules are told in descriptions.
    ///
    #[doc = include_str!("json_schema.md")]
    pub fn json_schema(&self) -> JsonSchema {
        let own = match self.root.shape {
            Shape::Ref(index) if self.root.rules.is_empty() => Some(index),
            _ => None,
        };
        let writer = JsonSchemaWriter {
            schema: self,
            uses: self.uses(),
            own,
        };
        let root = own.map_or(&self.root, |index| &self.definitions[index].node);
        let mut members = vec![
            (
                "$schema".to_owned(),
                "https://json-schema.org/draft/2020-12/schema".into(),
            ),
            ("title".to_owned(), self.name().into()),
        ];
        if let Ordered::Object(root) = writer.node(root, &[]) {
            members.extend(root);
        }
        let shared: Vec<_> = self
            .definitions
            .iter()
            .enumerate()
            .filter(|&(index, _)| writer.uses[index] > 1 && Some(index) != own)
            .map(|(_, shared)| (shared.name.clone(), writer.node(&shared.node, &[])))
            .collect();
        if !shared.is_empty() {
            members.push(("$defs".to_owned(), Ordered::object(shared)));
        }
        JsonSchema(Ordered::object(members))
    }
}

struct JsonSchemaWriter<'a> {
    schema: &'a Schema,
    uses: Vec<usize>,
    /// The definition that is the whole document.
    own: Option<usize>,
}

impl JsonSchemaWriter<'_> {
    /// `outer` are the rules that reach `node` from above.
    fn node(&self, node: &Node, outer: &[Rule]) -> Ordered {
        let rules = [outer, &node.rules].concat();
        let mut json = match node.shape {
            Shape::Optional(ref inner) => or_null(self.node(inner, &rules)),
            Shape::Ref(index) if self.uses[index] == 1 => {
                self.node(&self.schema.definitions[index].node, &rules)
            }
            ref shape => {
                let mut json = self.shape(shape, &rules);
                self.schema
                    .rule_context(shape, &rules)
                    .add_keywords(&mut json);
                json
            }
        };
        describe(&mut json, node.description.as_deref());
        json
    }

    fn shape(&self, shape: &Shape, rules: &[Rule]) -> Ordered {
        let each = Rule::of_elements(rules);
        match shape {
            Shape::Any | Shape::Optional(_) => Ordered::Object(Members::default()),
            Shape::Null => typed("null"),
            Shape::Bool => typed("boolean"),
            Shape::Integer { min, zero, .. } if !zero && min.to_f64() < 0.0 => {
                with(typed("integer"), "not", one("const", Number::ZERO))
            }
            Shape::Integer { .. } => typed("integer"),
            Shape::Number => typed("number"),
            Shape::Decimal => decimal(),
            Shape::Text(format) => text(*format),
            Shape::List(item) => with(typed("array"), "items", self.node(item, &each)),
            Shape::Tuple(items) => {
                let mut json = typed("array");
                if !items.is_empty() {
                    json.set(
                        "prefixItems",
                        Ordered::list(items.iter().map(|item| self.node(item, &each))),
                    );
                }
                with(with(json, "minItems", items.len()), "maxItems", items.len())
            }
            Shape::Map { key, value } => {
                let keys = self.keys(key);
                let mut json = typed("object");
                if keys != typed("string") {
                    json.set("propertyNames", keys);
                }
                with(json, "additionalProperties", self.node(value, &each))
            }
            Shape::Object(object) => self.object(object),
            Shape::Literals {
                names,
                aliases,
                open,
                reserved,
            } => literals(names, aliases, open.then_some(reserved)),
            Shape::Union(arms) if arms.is_empty() => {
                one("not", Ordered::Object(Members::default()))
            }
            Shape::Union(arms) => one(
                "anyOf",
                Ordered::list(arms.iter().map(|arm| self.node(arm, &[]))),
            ),
            Shape::Ref(index) if Some(*index) == self.own => one("$ref", "#"),
            Shape::Ref(index) => one(
                "$ref",
                format!("#/$defs/{}", self.schema.definitions[*index].name),
            ),
        }
    }

    fn keys(&self, key: &Node) -> Ordered {
        match *self.schema.behind(&key.shape) {
            Shape::Integer { min, max, zero } => one("pattern", integer_pattern(min, max, zero)),
            Shape::Bool => one("enum", Ordered::list(["true", "false"])),
            _ => self.node(key, &[]),
        }
    }

    fn object(&self, object: &Object) -> Ordered {
        let mut json = typed("object");
        let properties = object.properties.iter().flat_map(|property| {
            let mut value = self.node(&property.node, &[]);
            let condition = property.required_if.as_ref();
            append(
                &mut value,
                condition.map(|condition| format!("Required if {condition}.")),
            );
            spellings(property).map(move |name| (name, value.clone()))
        });
        let excluded: BTreeSet<_> = object.excluded.iter().map(String::as_str).collect();
        let excluded = excluded.into_iter().map(|name| (name, false.into()));
        json.set("properties", Ordered::object(properties.chain(excluded)));
        let (plain, aliased): (Vec<_>, Vec<_>) = object
            .properties
            .iter()
            .partition(|property| spellings(property).count() == 1);
        let required = plain.iter().filter(|property| property.required);
        let required: Vec<_> = required.map(|property| &*property.name).collect();
        if !required.is_empty() {
            json.set("required", Ordered::list(required));
        }
        for property in aliased {
            require(&mut json, "oneOf", one_spelling(property));
        }
        match &object.rest {
            Some(rest) => json.set("additionalProperties", self.node(rest, &[])),
            None if object.closed => json.set("additionalProperties", false),
            None => {}
        }
        append(
            &mut json,
            object.checks.iter().map(|check| format!("Rule: {check}")),
        );
        json
    }
}

fn spellings(property: &Property) -> impl Iterator<Item = &str> {
    let aliases = property
        .aliases
        .iter()
        .filter(|alias| **alias != property.name);
    [&property.name]
        .into_iter()
        .chain(aliases)
        .map(String::as_str)
}

/// The ways for a field with aliases to be there once, or not at all.
fn one_spelling(property: &Property) -> Ordered {
    let present = spellings(property).map(|name| one("required", Ordered::list([name])));
    let mut ways: Vec<_> = present.collect();
    if !property.required {
        ways.push(one("not", one("anyOf", Ordered::List(ways.clone()))));
    }
    Ordered::List(ways)
}
