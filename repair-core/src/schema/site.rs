//! A value of a schema with all the rules that reach it, which together decide how each is told.

use std::ops::Bound::Included;

use super::rules::{Formatted, Range, Unit};
use super::{Format, Rule, Schema, Shape};
use crate::json::Ordered;

#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub schema: &'a Schema,
    pub shape: &'a Shape,
    pub rules: &'a [Rule],
}

impl<'a> Site<'a> {
    /// What the shape and its rules ask of a value beyond its JSON type, as a prompt says it.
    pub fn notes(self) -> Vec<String> {
        self.notes_on(self.rules)
    }

    /// [`Self::notes`] on some of the rules, for a caller that tells the others elsewhere.
    pub fn notes_on(self, rules: &[Rule]) -> Vec<String> {
        let (mut first, mut last, mut range) = (None, None, Range::ALL);
        match *self.shape {
            Shape::Integer { min, max, zero } => {
                range = Range::telling(min, max);
                last = (!zero && min.to_f64() < 0.0).then_some("not 0");
            }
            Shape::Text(format) => first = format.map(Format::note),
            _ => {}
        }
        let (first, last) = (first.map(str::to_owned), last.map(str::to_owned));
        let rules = range.joined(rules);
        let notes = rules.iter().filter_map(|rule| rule.note(self));
        first.into_iter().chain(notes).chain(last).collect()
    }

    /// Adds the keywords for the rules, and for the bounds of the shape.
    pub(super) fn add_keywords(self, json: &mut Ordered) {
        let range = match *self.shape {
            Shape::Integer { min, max, .. } => Range(Included(min), Included(max)),
            _ => Range::ALL,
        };
        for rule in range.joined(self.rules) {
            rule.add_keywords(json, self);
        }
    }

    /// The shape that the rules apply to.
    pub(super) fn target(self) -> &'a Shape {
        self.schema.behind(self.shape)
    }

    /// The shape of each element of a list, or each value of a map.
    pub(super) fn element(self) -> Option<&'a Shape> {
        self.target().element().map(|node| &node.shape)
    }

    /// What a length counts here.
    pub(super) fn unit(self) -> Unit {
        match self.target() {
            Shape::List(_) | Shape::Tuple(_) | Shape::Map { .. } => Unit::Item,
            _ => Unit::Character,
        }
    }

    /// The shape inside any lists, maps and newtypes, and the format that its type or rules give it.
    pub(super) fn leaf(self) -> (&'a Shape, Option<Format>) {
        let (mut shape, mut rules) = (self.shape, self.rules.to_vec());
        // `struct Nest(Vec<Nest>)` has no leaf.
        let mut hops = 0..self.schema.definitions.len();
        loop {
            let node = match shape {
                Shape::Optional(inner) => inner,
                Shape::Ref(index) if hops.next().is_some() => &self.schema.definitions[*index].node,
                Shape::List(element) | Shape::Map { value: element, .. } => {
                    rules = Rule::of_elements(&rules);
                    element
                }
                Shape::Text(Some(format)) => return (shape, Some(*format)),
                _ => return (shape, rules.iter().find_map(Formatted::of)),
            };
            shape = &node.shape;
            rules.extend_from_slice(&node.rules);
        }
    }
}
