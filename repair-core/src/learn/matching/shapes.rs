//! What a schema says of one place in a record.

use crate::document::spelling::same_name;
use crate::schema::{Format, Node, Property, Rule, Schema, Shape};

/// The shapes that a value may have, with options, unions and references opened.
pub(crate) struct Shapes<'a> {
    schema: &'a Schema,
    all: Vec<&'a Shape>,
    format: Option<Format>,
}

impl<'a> Shapes<'a> {
    pub fn of(schema: &'a Schema) -> Self {
        Self::new(schema, vec![&schema.root])
    }

    fn new(schema: &'a Schema, mut pending: Vec<&'a Node>) -> Self {
        let (mut all, mut opened, mut format) = (Vec::new(), Vec::new(), None);
        while let Some(node) = pending.pop() {
            for rule in &node.rules {
                if let Rule::Formatted(declared) = rule {
                    format = Some(declared.0);
                }
            }
            match &node.shape {
                Shape::Optional(inner) => pending.push(inner),
                Shape::Union(arms) => pending.extend(arms),
                Shape::Ref(index) if !opened.contains(index) => {
                    opened.push(*index);
                    pending.push(&schema.definitions[*index].node);
                }
                Shape::Ref(_) | Shape::Null => {}
                shape => all.push(shape),
            }
        }
        let format = match all[..] {
            [Shape::Text(own)] => own.or(format),
            _ => None,
        };
        Self {
            schema,
            all,
            format,
        }
    }

    /// The field that `key` names, with its name in the schema. `None` is for the key of a map.
    pub(super) fn field(&self, key: &str) -> Option<(Option<&'a str>, Self)> {
        let objects = self.all.iter().filter_map(|shape| match shape {
            Shape::Object(object) => Some(object),
            _ => None,
        });
        let properties = objects.flat_map(|object| &object.properties);
        let named = |is_named: &dyn Fn(&Property) -> bool| {
            let named: Vec<_> = properties.clone().filter(|it| is_named(it)).collect();
            let name: &str = &named.first().copied()?.name;
            let nodes = named.into_iter().map(|property| &property.node);
            Some((Some(name), Self::new(self.schema, nodes.collect())))
        };
        let others = || {
            let nodes = self.all.iter().filter_map(|shape| match shape {
                Shape::Object(object) => object.rest.as_deref(),
                Shape::Map { value, .. } => Some(&**value),
                _ => None,
            });
            let nodes: Vec<_> = nodes.collect();
            // Where the schema has no object at all, the type writes itself in a form of its own.
            let is_open = !self.all.iter().any(|it| matches!(it, Shape::Object(_)));
            (is_open || !nodes.is_empty()).then(|| (None, Self::new(self.schema, nodes)))
        };
        named(&|it| it.name == key || it.aliases.iter().any(|alias| alias == key))
            .or_else(others)
            .or_else(|| named(&|it| same_name(&it.name, key)))
    }

    pub(super) fn element(&self, index: usize) -> Self {
        let nodes = self.all.iter().filter_map(|shape| match shape {
            Shape::List(element) => Some(&**element),
            Shape::Tuple(elements) => elements.get(index),
            _ => None,
        });
        Self::new(self.schema, nodes.collect())
    }

    /// Whether a [column](super::Tree::column) leads to a value.
    pub fn has(self, column: &str) -> bool {
        let step = |mut shapes: Self, key: &str| {
            for _ in 0..=shapes.schema.definitions.len() + 2 {
                if shapes.are(|shape| matches!(shape, Shape::List(_))) {
                    shapes = shapes.element(0);
                } else if let Some((_, value)) = shapes.cited() {
                    shapes = value;
                }
            }
            if shapes.is_tuple() {
                return Some(shapes.element(key.parse().ok()?));
            }
            let (name, below) = shapes.field(key)?;
            (name.unwrap_or("*") == key).then_some(below)
        };
        column == "root" || column.split('.').try_fold(self, step).is_some()
    }

    /// For a `Cited` value, the key and the shapes of the value itself.
    pub(super) fn cited(&self) -> Option<(&'a str, Self)> {
        let [Shape::Object(object)] = self.all[..] else {
            return None;
        };
        let value = object.properties.last().filter(|_| object.is_cited)?;
        Some((&value.name, Self::new(self.schema, vec![&value.node])))
    }

    pub(super) fn format(&self) -> Option<Format> {
        self.format
    }

    pub(super) fn is_number(&self) -> bool {
        self.are(|shape| {
            matches!(
                shape,
                Shape::Integer { .. } | Shape::Number | Shape::Decimal
            )
        })
    }

    pub(super) fn is_tuple(&self) -> bool {
        self.are(|shape| matches!(shape, Shape::Tuple(_)))
    }

    pub(super) fn is_record(&self) -> bool {
        self.are(|shape| matches!(shape, Shape::Object(_)))
    }

    pub(super) fn is_map(&self) -> bool {
        self.are(|shape| matches!(shape, Shape::Map { .. }))
    }

    fn are(&self, is: impl Fn(&Shape) -> bool) -> bool {
        !self.all.is_empty() && self.all.iter().all(|shape| is(shape))
    }
}
