//! Where a value stands, and the rules that reach it there.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::iter;

use super::claims::Claims;
use crate::issue::Path;
use crate::schema::Rule;
use crate::schema::rules::{Each, Hint};

/// A chain of these lives on the stack, so that a clean reply is read without building a path.
pub struct Place<'a> {
    parent: Option<&'a Place<'a>>,
    step: PlaceStep<'a>,
    rules: &'a [Rule],
    /// Whether some of the parent's rules may reach this value too.
    inherits: bool,
    /// Set where several types share the keys of one object.
    pub(crate) claims: Option<&'a Claims>,
    path: OnceCell<Path>,
}

#[derive(Clone, Copy)]
enum PlaceStep<'a> {
    /// The same value, seen as an inner type.
    Same,
    Field(&'static str),
    /// A field whose name a path must copy.
    Key(&'a str),
    Index(usize),
    MapKey(&'a str),
    MapValue(&'a str),
}

impl<'a> Place<'a> {
    pub(crate) fn root() -> Self {
        Self {
            parent: None,
            step: PlaceStep::Same,
            rules: &[],
            inherits: false,
            claims: None,
            path: OnceCell::new(),
        }
    }

    #[inline]
    fn child(&'a self, step: PlaceStep<'a>, rules: &'a [Rule], inherits: bool) -> Self {
        Self {
            parent: Some(self),
            step,
            rules,
            inherits,
            claims: None,
            path: OnceCell::new(),
        }
    }

    #[inline]
    pub(super) fn field(&'a self, wire: &'static str, rules: &'a [Rule]) -> Self {
        self.child(PlaceStep::Field(wire), rules, false)
    }

    #[inline]
    pub(crate) fn key(&'a self, wire: &'a str, rules: &'a [Rule]) -> Self {
        self.child(PlaceStep::Key(wire), rules, false)
    }

    /// The name of the field that this is.
    pub(super) fn name(&self) -> Cow<'static, str> {
        match self.step {
            PlaceStep::Field(wire) => wire.into(),
            PlaceStep::Key(wire) => wire.to_owned().into(),
            _ => Cow::default(),
        }
    }

    pub(super) fn position(&'a self, index: usize, rules: &'a [Rule]) -> Self {
        self.child(PlaceStep::Index(index), rules, false)
    }

    #[inline]
    pub(crate) fn element(&'a self, index: usize) -> Self {
        self.child(PlaceStep::Index(index), &[], self.has_rules())
    }

    pub(crate) fn map_key(&'a self, key: &'a str) -> Self {
        self.child(PlaceStep::MapKey(key), &[], false)
    }

    pub(crate) fn map_value(&'a self, key: &'a str) -> Self {
        self.child(PlaceStep::MapValue(key), &[], self.has_rules())
    }

    /// The inside of a newtype, which adds its own rules.
    #[inline]
    pub(crate) fn inside(&'a self, rules: &'a [Rule]) -> Self {
        Self {
            claims: self.claims,
            ..self.child(PlaceStep::Same, rules, self.has_rules())
        }
    }

    /// The same field, reached by the rules of its record as well.
    pub(crate) fn inheriting(&self) -> Self {
        Self {
            inherits: self.parent.is_some_and(Place::has_rules),
            path: OnceCell::new(),
            ..*self
        }
    }

    /// The same value, out of reach of its rules.
    pub(super) fn unruled(&'a self) -> Self {
        self.child(PlaceStep::Same, &[], false)
    }

    /// The same object, for a type that takes only some of its keys.
    pub(super) fn sharing(&'a self, claims: &'a Claims, rules: &'a [Rule]) -> Self {
        Self {
            claims: Some(claims),
            ..self.child(PlaceStep::Same, rules, false)
        }
    }

    #[inline]
    pub(super) fn has_rules(&self) -> bool {
        !self.rules.is_empty() || self.inherits
    }

    /// The rules of this place, unless more may reach it from above.
    #[inline]
    pub(super) fn own_rules_only(&self) -> Option<&'a [Rule]> {
        (!self.inherits).then_some(self.rules)
    }

    /// Visits the rules of the field, of the newtypes around the value, and of `each`.
    #[inline]
    pub(super) fn for_each_rule(&self, mut visit: impl FnMut(&'a Rule)) {
        if self.inherits {
            self.for_each_inherited_rule(&mut visit);
        }
        self.rules.iter().for_each(visit);
    }

    fn for_each_inherited_rule(&self, visit: &mut dyn FnMut(&'a Rule)) {
        let Some(parent) = self.parent else { return };
        parent.for_each_rule(|rule| match (self.step, rule) {
            (PlaceStep::Same | PlaceStep::Field(_) | PlaceStep::Key(_), _) => visit(rule),
            _ if rule.reaches_elements() => visit(rule),
            (_, Rule::Each(Each(rules))) => rules.iter().for_each(&mut *visit),
            _ => {}
        });
    }

    #[inline]
    pub(super) fn find_rule<T>(&self, pick: impl Fn(&'a Rule) -> Option<T>) -> Option<T> {
        if let Some(rules) = self.own_rules_only() {
            return rules.iter().find_map(pick);
        }
        let mut found = None;
        self.for_each_rule(|rule| found = found.take().or_else(|| pick(rule)));
        found
    }

    /// This place, and those above it that stand for the same value, whether or not their rules reach it.
    pub(super) fn of_same_value(&self) -> impl Iterator<Item = &Place<'a>> {
        iter::successors(Some(self), |place| {
            place
                .parent
                .filter(|_| matches!(place.step, PlaceStep::Same))
        })
    }

    /// The hint of this field, or else of the nearest one around it.
    pub(super) fn hint(&self) -> Option<Cow<'static, str>> {
        self.upwards().find_map(|place| {
            place.find_rule(|rule| match rule {
                Rule::Hint(Hint(hint)) => Some(hint.to_cow()),
                _ => None,
            })
        })
    }

    /// Whether the value is a map's key, where JSON writes even numbers as strings.
    pub(super) fn is_map_key(&self) -> bool {
        matches!(self.steps().next(), Some(PlaceStep::MapKey(_)))
    }

    pub(super) fn depth(&self) -> usize {
        self.steps().count()
    }

    pub(super) fn path(&self) -> Path {
        let path = self.path.get_or_init(|| {
            let parent = self.parent.map(Place::path).unwrap_or_default();
            match self.step {
                PlaceStep::Same => parent,
                PlaceStep::Field(wire) => parent.key(wire),
                PlaceStep::Index(index) => parent.index(index),
                PlaceStep::Key(key) | PlaceStep::MapKey(key) | PlaceStep::MapValue(key) => {
                    parent.key(key.to_owned())
                }
            }
        });
        path.clone()
    }

    fn upwards(&self) -> impl Iterator<Item = &Place<'a>> {
        iter::successors(Some(self), |place| place.parent)
    }

    fn steps(&self) -> impl Iterator<Item = PlaceStep<'a>> {
        self.upwards()
            .map(|place| place.step)
            .filter(|step| !matches!(step, PlaceStep::Same))
    }
}
