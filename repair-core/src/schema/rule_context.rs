//! Puts the rules of one value into words for the prompt, and into keywords for JSON Schema.

use std::ops::Bound::Included;

use super::rules::{Range, Unit};
use super::{Format, Rule, Schema, SchemaCursor, Shape};
use crate::json::Ordered;

/// A value with all its rules. The wording of one rule depends on the value's shape and on the others.
#[derive(Clone, Copy)]
pub(crate) struct RuleContext<'a> {
    pub schema: &'a Schema,
    pub shape: &'a Shape,
    pub rules: &'a [Rule],
}

impl<'a> RuleContext<'a> {
    /// What the shape and its rules ask of a value beyond its JSON type, as a prompt says it.
    pub fn notes(self) -> Vec<String> {
        self.notes_on(self.rules)
    }

    /// [`Self::notes`] on some of the rules, for a caller that tells the others elsewhere.
    pub fn notes_on(self, rules: &[Rule]) -> Vec<String> {
        let mut range = Range::ALL;
        let mut format = None;
        let mut nonzero = None;
        match *self.shape {
            Shape::Integer { min, max, zero } => {
                range = Range::telling(min, max);
                nonzero = (!zero && min.to_f64() < 0.0).then(|| "not 0".to_owned());
            }
            Shape::Text(Some(own)) => format = Some(own.note().to_owned()),
            _ => {}
        }
        let rules = range.joined(rules);
        let notes = rules.iter().filter_map(|rule| rule.note(self));
        format.into_iter().chain(notes).chain(nonzero).collect()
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
        let cursor = SchemaCursor::of(self.schema, self.shape, self.rules).innermost();
        let shape = cursor.shapes().next().unwrap_or(self.shape);
        (shape, cursor.format())
    }
}
