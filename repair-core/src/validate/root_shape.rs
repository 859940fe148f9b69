//! The top of a type's schema: enough to tell its answer from other JSON, and nothing of its rules.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

use super::wire::{ReadValue, schema_of};
use crate::document::spelling::same_name;
use crate::json::syntax::{Broken, Json, Members, Value};
use crate::schema::{Object, Property, Schema, SchemaCursor, Shape};

/// How many lists deep a root shape goes. A recursive type would have no end of them.
const LIST_DEPTH: usize = 3;

/// The kinds of JSON that a value may be.
#[derive(Default)]
pub(crate) struct RootShape {
    scalars: Vec<ScalarKind>,
    records: Vec<Object>,
    /// A map, whose keys say nothing.
    any_object: bool,
    elements: Option<Box<RootShape>>,
    /// Lists whose elements are not looked at.
    any_list: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum ScalarKind {
    Null,
    Bool,
    Number,
    Text,
}

/// How much a value looks like the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// It is another kind of JSON, or no key of it is known.
    None,
    /// It lacks required keys, and at least half of its own are unknown.
    Slight,
    /// It lacks required keys.
    Partial,
    Full,
}

impl RootShape {
    pub fn of<T: ReadValue>() -> &'static Self {
        static KNOWN: RwLock<BTreeMap<TypeId, &RootShape>> = RwLock::new(BTreeMap::new());

        let id = TypeId::of::<T>();
        if let Some(known) = KNOWN
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&id)
        {
            return known;
        }
        let root_shape = Self::of_schema(&schema_of::<T>());
        let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
        known
            .entry(id)
            .or_insert_with(|| Box::leak(Box::new(root_shape)))
    }

    pub fn of_schema(schema: &Schema) -> Self {
        Self::new(&schema.cursor(), LIST_DEPTH)
    }

    fn new(cursor: &SchemaCursor<'_>, list_depth: usize) -> Self {
        use ScalarKind::{Bool, Null, Number, Text};

        let mut root = Self::default();
        root.scalars.extend(cursor.is_nullable().then_some(Null));
        let mut has_elements = false;
        for shape in cursor.shapes() {
            match shape {
                Shape::Any => {
                    root.scalars.extend([Null, Bool, Number, Text]);
                    root.any_object = true;
                    root.any_list = true;
                }
                Shape::Bool => root.scalars.extend([Bool, Text]),
                Shape::Integer { .. } | Shape::Number | Shape::Decimal => {
                    root.scalars.extend([Number, Text]);
                }
                Shape::Text(_) | Shape::Literals { .. } => root.scalars.push(Text),
                Shape::Tuple(parts) if parts.is_empty() => root.any_list = true,
                Shape::List(_) | Shape::Tuple(_) => has_elements = true,
                Shape::Map { .. } => root.any_object = true,
                Shape::Object(object) => root.records.push(object.clone()),
                // A cursor looks through these.
                Shape::Null | Shape::Optional(_) | Shape::Union(_) | Shape::Ref(_) => {}
            }
        }
        match list_depth.checked_sub(1) {
            _ if !has_elements => {}
            Some(less) => root.elements = Some(Box::new(Self::new(&cursor.any_element(), less))),
            None => root.any_list = true,
        }
        root
    }

    pub fn fit(&self, json: Json<'_>) -> Fit {
        let full_if = |fits| if fits { Fit::Full } else { Fit::None };
        let takes = |scalar| self.scalars.contains(&scalar);
        match json.value() {
            Value::Null => full_if(takes(ScalarKind::Null)),
            Value::Bool(_) => full_if(takes(ScalarKind::Bool)),
            Value::Number(_) => full_if(takes(ScalarKind::Number)),
            Value::Text(text) => {
                full_if(takes(ScalarKind::Text) || self.may_open(text.trim_start()))
            }
            Value::List(items) => match &self.elements {
                Some(elements) if !self.any_list && !items.is_empty() => {
                    best(items.map(|item| elements.fit(item)))
                }
                _ => full_if(self.takes_lists()),
            },
            Value::Object(_) if self.any_object => Fit::Full,
            Value::Object(members) => best(self.records.iter().map(|r| record_fit(r, &members))),
        }
    }

    /// Whether the value has the look of one element of the answer.
    pub fn fits_element(&self, json: Json<'_>) -> bool {
        self.elements
            .as_ref()
            .is_some_and(|elements| elements.fit(json) > Fit::Slight)
    }

    /// Whether a broken value could have been the answer, had it been whole.
    pub fn may_be(&self, broken: &Broken<'_>) -> bool {
        let text = broken.text();
        if broken.is_unfinished && (self.may_open(text) || text.contains('{')) {
            return true;
        }
        if text.starts_with('"') {
            return true;
        }
        let mut root_shape = self;
        while let (true, Some(elements)) = (text.starts_with('['), &root_shape.elements) {
            root_shape = elements;
            // Prose has `[see above]` too, but no `[1, 2 3]`.
            let first = text.trim_start_matches(|c: char| c == '[' || c.is_whitespace());
            let counts = first.starts_with(|c: char| c == '-' || c.is_ascii_digit());
            if root_shape.takes_scalars() && (broken.is_json || (counts && text.contains(','))) {
                return true;
            }
        }
        let mut levels = std::iter::successors(Some(self), |level| level.elements.as_deref());
        levels.any(|level| {
            let is_open = level.any_list || level.takes_any_key();
            (is_open && broken.is_json) || broken.keys().any(|key| level.has_field(key))
        })
    }

    /// Whether an object at the root may have this key.
    pub fn knows(&self, key: &str) -> bool {
        self.takes_any_key() || self.has_field(key)
    }

    pub fn takes_only_scalars(&self) -> bool {
        !self.takes_lists() && !self.takes_objects()
    }

    fn has_field(&self, key: &str) -> bool {
        let mut fields = self.records.iter().flat_map(|record| &record.properties);
        fields.any(|field| is_named(field, key))
    }

    fn may_open(&self, text: &str) -> bool {
        (text.starts_with('{') && self.takes_objects())
            || (text.starts_with('[') && self.takes_lists())
    }

    fn takes_scalars(&self) -> bool {
        self.scalars
            .iter()
            .any(|&scalar| scalar != ScalarKind::Null)
    }

    fn takes_lists(&self) -> bool {
        self.any_list || self.elements.is_some()
    }

    fn takes_objects(&self) -> bool {
        self.any_object || !self.records.is_empty()
    }

    fn takes_any_key(&self) -> bool {
        self.any_object || self.records.iter().any(|record| record.rest.is_some())
    }
}

fn best(fits: impl Iterator<Item = Fit>) -> Fit {
    let mut best = Fit::None;
    for fit in fits {
        if fit == Fit::Full {
            return fit;
        }
        best = best.max(fit);
    }
    best
}

fn record_fit(record: &Object, members: &Members<'_>) -> Fit {
    let fields = || record.properties.iter();
    let is_known = |key: &str| fields().any(|field| is_named(field, key));
    let known = members
        .clone()
        .filter(|member| is_known(member.name))
        .count();
    let is_given = |field| members.clone().any(|member| is_named(field, member.name));
    let is_whole = fields().filter(|field| field.required).all(is_given);
    match known {
        0 if is_whole && (members.is_empty() || record.rest.is_some()) => Fit::Full,
        0 => Fit::None,
        _ if is_whole => Fit::Full,
        _ if known * 2 > members.len() || record.rest.is_some() => Fit::Partial,
        _ => Fit::Slight,
    }
}

fn is_named(field: &Property, key: &str) -> bool {
    same_name(&field.name, key) || field.aliases.iter().any(|alias| same_name(alias, key))
}
