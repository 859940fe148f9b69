//! Gathers the schema of a type and of every type it reaches.

use std::any::{TypeId, type_name};
use std::mem;

use crate::schema::rules::Each;
use crate::schema::{Definition, Node, Rule, Schema, Shape};

#[derive(Default)]
pub struct Definitions {
    entries: Vec<Definition>,
    types: Vec<TypeId>,
    /// Set while describing a type whose keys will be merged into another's.
    inline: bool,
}

type Describe = fn(&mut Definitions) -> Node;

impl Definitions {
    pub(super) fn gather(type_path: &str, describe: Describe) -> Schema {
        let mut definitions = Self::default();
        Schema {
            name: without_modules(type_path),
            type_path: type_path.to_owned(),
            root: describe(&mut definitions),
            definitions: definitions.entries,
        }
    }

    /// Describes a derived type once, and refers to that description.
    pub fn define<T: 'static>(&mut self, describe: Describe) -> Node {
        self.define_by_id(TypeId::of::<T>(), type_name::<T>(), describe)
    }

    fn define_by_id(&mut self, id: TypeId, full_name: &str, describe: Describe) -> Node {
        if self.inline {
            return describe(self);
        }
        if let Some(index) = self.types.iter().position(|known| *known == id) {
            return Shape::Ref(index).into();
        }
        // The entry comes first, so that a recursive type finds itself.
        let index = self.types.len();
        let name = self.unused_name(full_name);
        self.types.push(id);
        self.entries.push(Definition {
            name,
            node: Shape::Any.into(),
        });
        self.entries[index].node = describe(self);
        Shape::Ref(index).into()
    }

    /// Describes a value that stands inside the one being described.
    pub(super) fn nested(&mut self, describe: impl FnOnce(&mut Self) -> Node) -> Node {
        self.with_inline(false, describe)
    }

    /// Describes a type in place, so that its keys can be merged into an object.
    pub(super) fn inlined(&mut self, describe: impl FnOnce(&mut Self) -> Node) -> Node {
        self.with_inline(true, describe)
    }

    fn with_inline(&mut self, inline: bool, describe: impl FnOnce(&mut Self) -> Node) -> Node {
        let outer = mem::replace(&mut self.inline, inline);
        let node = describe(self);
        self.inline = outer;
        node
    }

    /// Puts a rule on `node`, or where it is meant for the value of a `Cited`, on that.
    pub(super) fn add_rule(&self, node: &mut Node, rule: &Rule) {
        if !self.reaches_cited(&node.shape, rule) {
            return node.rules.push(rule.clone());
        }
        match (&mut node.shape, rule) {
            (Shape::Optional(inner), _) => self.add_rule(inner, rule),
            // A newtype's other users do not have this rule, so this one gets a copy of it.
            (Shape::Ref(index), _) => {
                let Node {
                    shape,
                    description,
                    rules,
                } = self.entries[*index].node.clone();
                node.shape = shape;
                node.description = node.description.take().or(description);
                node.rules.extend(rules);
                self.add_rule(node, rule);
            }
            (Shape::Object(cited), _) => {
                if let Some(value) = cited.properties.last_mut() {
                    self.add_rule(&mut value.node, rule);
                }
            }
            (Shape::List(element) | Shape::Map { value: element, .. }, Rule::Each(Each(rules))) => {
                rules.iter().for_each(|rule| self.add_rule(element, rule));
            }
            _ => {}
        }
    }

    fn reaches_cited(&self, shape: &Shape, rule: &Rule) -> bool {
        match (shape.behind(&self.entries), rule) {
            (Shape::Object(object), _) => object.is_cited,
            (shape, Rule::Each(Each(rules))) => shape.element().is_some_and(|element| {
                (rules.iter()).any(|rule| self.reaches_cited(&element.shape, rule))
            }),
            _ => false,
        }
    }

    fn unused_name(&self, full_name: &str) -> String {
        let short = without_modules(full_name);
        let words = short.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let stem = words
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join("_");
        let mut name = stem.clone();
        let mut number = 1;
        while name.is_empty() || self.entries.iter().any(|known| known.name == name) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}

/// `alloc::vec::Vec<shop::Item>` becomes `Vec<Item>`.
fn without_modules(full_name: &str) -> String {
    let pieces = full_name.split_inclusive(['<', '(', '[', ' ']);
    pieces
        .filter_map(|piece| piece.rsplit("::").next())
        .collect()
}
