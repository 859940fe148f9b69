//! A schema as JSON Schema, draft 2020-12.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Bound::{Excluded, Included, Unbounded};

use serde::{Serialize, Serializer};

use super::bounds::narrowed;
use super::keywords::{
    append, decimal, describe, format_name, literals, one, or_null, require, text, typed, with,
};
use super::map_keys::integer_pattern;
use super::{Node, Number, Object, Property, Rule, Schema, Shape};
use crate::json::{Members, Ordered};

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
    pub fn json_schema(&self) -> JsonSchema {
        let own = match self.root.shape {
            Shape::Ref(index) if self.root.rules.is_empty() => Some(index),
            _ => None,
        };
        let writer = Writer {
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
        let shared: Vec<_> = (self.definitions.iter().enumerate())
            .filter(|&(index, _)| writer.uses[index] > 1 && Some(index) != own)
            .map(|(_, shared)| (shared.name.clone(), writer.node(&shared.node, &[])))
            .collect();
        if !shared.is_empty() {
            members.push(("$defs".to_owned(), Ordered::object(shared)));
        }
        JsonSchema(Ordered::object(members))
    }
}

struct Writer<'a> {
    schema: &'a Schema,
    uses: Vec<usize>,
    /// The definition that is the whole document.
    own: Option<usize>,
}

impl Writer<'_> {
    /// `outer` are the rules that reach `node` from above.
    fn node(&self, node: &Node, outer: &[&'static Rule]) -> Ordered {
        let rules = [outer, &node.rules].concat();
        let mut json = match node.shape {
            Shape::Optional(ref inner) => or_null(self.node(inner, &rules)),
            Shape::Ref(index) if self.uses[index] == 1 => {
                self.node(&self.schema.definitions[index].node, &rules)
            }
            ref shape => {
                let mut json = self.shape(shape, &rules);
                self.apply(&mut json, shape, &rules);
                json
            }
        };
        describe(&mut json, node.description);
        json
    }

    fn shape(&self, shape: &Shape, rules: &[&'static Rule]) -> Ordered {
        let each = each(rules);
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
        let excluded: BTreeSet<_> = object.excluded.iter().copied().collect();
        let excluded = excluded.into_iter().map(|name| (name, false.into()));
        json.set("properties", Ordered::object(properties.chain(excluded)));
        let (plain, aliased): (Vec<_>, Vec<_>) =
            (object.properties.iter()).partition(|property| spellings(property).count() == 1);
        let required = plain.iter().filter(|property| property.required);
        let required: Vec<_> = required.map(|property| property.name).collect();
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

    /// Adds the keywords for `rules` and for the bounds of `shape`.
    fn apply(&self, json: &mut Ordered, shape: &Shape, rules: &[&'static Rule]) {
        let (low, high) = match *shape {
            Shape::Integer { min, max, .. } => narrowed((Included(min), Included(max)), rules),
            _ => narrowed((Unbounded, Unbounded), rules),
        };
        let ends = [
            (low, "minimum", "exclusiveMinimum"),
            (high, "maximum", "exclusiveMaximum"),
        ];
        for (bound, included, excluded) in ends {
            match bound {
                Included(number) => json.set(included, number),
                Excluded(number) => json.set(excluded, number),
                Unbounded => {}
            }
        }
        let target = self.schema.behind(shape);
        let (fewest, most, elements) = match target {
            Shape::List(_) | Shape::Tuple(_) => ("minItems", "maxItems", "items"),
            Shape::Map { .. } => ("minProperties", "maxProperties", "additionalProperties"),
            _ => ("minLength", "maxLength", ""),
        };
        for rule in rules {
            match **rule {
                Rule::Length { min, max } => {
                    let ends = [(fewest, (min > 0).then_some(min)), (most, max)];
                    for (keyword, count) in ends {
                        count.inspect(|&count| require(json, keyword, count));
                    }
                }
                Rule::MultipleOf(step) => require(json, "multipleOf", step),
                Rule::Regex(pattern) => require(json, "pattern", pattern.source()),
                // Most validators take `format` as a remark, so the pattern goes too.
                Rule::Format(format, pattern) => {
                    format_name(format).inspect(|&name| require(json, "format", name));
                    require(json, "pattern", pattern.source());
                }
                Rule::OneOf(values) => require(json, "enum", Ordered::list(values.iter().copied())),
                Rule::Unique => json.set("uniqueItems", true),
                Rule::Example(value) => json.set("examples", Ordered::list([value])),
                Rule::Grounded => append(json, Some("Must stand in the source.".to_owned())),
                Rule::Conflict => append(
                    json,
                    Some("True if the source contradicts itself.".to_owned()),
                ),
                Rule::Range(..) | Rule::Each(_) | Rule::Hint(_) => {}
            }
        }
        // The elements of a named list are out of reach, so their rules stand beside the `$ref`.
        let each = each(rules);
        if let (Shape::Ref(_), Some(element), false) =
            (shape, target.children().pop(), each.is_empty())
            && !elements.is_empty()
        {
            let mut element_json = Ordered::Object(Members::default());
            self.apply(&mut element_json, &element.shape, &each);
            json.set(elements, element_json);
        }
    }
}

fn each(rules: &[&'static Rule]) -> Vec<&'static Rule> {
    let inner = rules.iter().flat_map(|rule| match rule {
        Rule::Each(inner) => *inner,
        _ => &[],
    });
    inner.collect()
}

fn spellings(property: &Property) -> impl Iterator<Item = &'static str> {
    let aliases = property
        .aliases
        .iter()
        .filter(|&&alias| alias != property.name);
    [property.name].into_iter().chain(aliases.copied())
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
