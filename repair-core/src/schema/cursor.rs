//! Follows a path through a schema.

use std::collections::HashSet;
use std::{fmt, ptr};

use super::rules::{Each, Formatted};
use super::{Format, Node, Object, Property, Rule, Schema, Shape};
use crate::issue::{Path, Segment};

/// What a [`Schema`] says of the value at one path, from [`Schema::cursor`].
///
/// It looks through options, newtypes and references, and into every arm of a union. At a path that
/// the schema does not have, it has no keys and no elements.
///
/// ```
/// let schema = repair_core::Schema::from_json_schema(r#"{"properties": {
///     "lines": {"items": {"properties": {"sku": {"type": "string"}, "qty": {"type": "integer"}}}}
/// }}"#)?;
/// assert_eq!(schema.cursor().field("lines").element(0).keys(), ["sku", "qty"]);
/// # Ok::<(), repair_core::SchemaError>(())
/// ```
#[derive(Clone)]
pub struct SchemaCursor<'s> {
    schema: &'s Schema,
    /// What the value may be besides null, in the order of the arms. None is an option, a reference
    /// or a union.
    shapes: Vec<&'s Shape>,
    /// Those of the field, of its type, and of `each` on the list around it.
    rules: Vec<&'s Rule>,
    /// That of the field, and not of its type.
    description: Option<&'s str>,
    is_nullable: bool,
    is_in_union: bool,
}

impl Schema {
    /// A cursor at the root. It gives the order of the fields, which a `Value` does not keep.
    pub fn cursor(&self) -> SchemaCursor<'_> {
        let mut cursor = SchemaCursor::nowhere(self);
        cursor.add_node(&self.root);
        cursor
    }

    /// The keys of the record, or of its elements if it is a list.
    #[cfg(feature = "extractor")]
    pub(crate) fn outermost_keys(&self) -> impl Iterator<Item = &str> {
        let root = self.cursor();
        root.keys().into_iter().chain(root.element(0).keys())
    }
}

impl<'s> SchemaCursor<'s> {
    /// The cursor of an object's field, by its name or an alias, or of a map's value.
    #[must_use]
    pub fn field(&self, key: &str) -> Self {
        self.below(|shape| match shape {
            Shape::Object(object) => {
                let named = object.fields().into_iter().find(|it| it.has_name(key));
                named.map(|it| &it.node).or(object.rest.as_deref())
            }
            Shape::Map { value, .. } => Some(&**value),
            _ => None,
        })
    }

    /// The cursor of an element of a list or a tuple.
    #[must_use]
    pub fn element(&self, index: usize) -> Self {
        self.below(|shape| match shape {
            Shape::List(element) => Some(&**element),
            Shape::Tuple(elements) => elements.get(index),
            _ => None,
        })
    }

    /// The names of an object's fields in their order, computed ones included. For a union,
    /// those of each arm in turn.
    pub fn keys(&self) -> Vec<&'s str> {
        let mut seen = HashSet::new();
        let allowed = self.properties().filter(|it| !self.is_forbidden(&it.node));
        let names = allowed.map(|property| &*property.name);
        names.filter(|name| seen.insert(*name)).collect()
    }

    /// Whether the value, unless it is null, is an object that can have no keys but [`Self::keys`].
    /// A map is not, and neither is a choice between several objects.
    pub fn has_fixed_keys(&self) -> bool {
        matches!(self.shapes[..], [Shape::Object(object)] if object.rest.is_none())
    }

    /// Whether the value, unless it is null, is a day, which a record holds as `2026-03-04`.
    pub fn is_date(&self) -> bool {
        self.format() == Some(Format::Date)
    }

    /// Whether the value, unless it is null, is a number. A record may hold a decimal as text.
    pub fn is_number(&self) -> bool {
        self.is_always(|shape| {
            matches!(
                shape,
                Shape::Integer { .. } | Shape::Number | Shape::Decimal
            )
        })
    }

    /// Whether both stand at the same definition, as happens on the way into a recursive type.
    pub fn has_same_type(&self, other: &Self) -> bool {
        let addresses = |cursor: &Self| cursor.shapes().map(ptr::from_ref).collect::<Vec<_>>();
        addresses(self) == addresses(other)
    }

    pub(crate) fn at(&self, path: &Path) -> Self {
        path.segments()
            .fold(self.clone(), |cursor, segment| match segment {
                Segment::Key(key) => cursor.field(key),
                // A path that was parsed from text has an index for a map's key of digits.
                Segment::Index(index) if cursor.is_map() => cursor.field(&index.to_string()),
                Segment::Index(index) => cursor.element(index),
            })
    }

    /// The cursor of all elements of a list or a tuple together.
    pub(crate) fn any_element(&self) -> Self {
        self.below(|shape| match shape {
            Shape::List(element) => std::slice::from_ref(&**element),
            Shape::Tuple(elements) => elements,
            _ => &[],
        })
    }

    /// The cursor of the values inside all lists and maps, or this one if it is neither.
    pub(super) fn innermost(mut self) -> Self {
        // `struct Nest(Vec<Nest>)` has no innermost value.
        let mut passed: Vec<&Shape> = Vec::new();
        while let [shape] = self.shapes[..]
            && shape.element().is_some()
            && !passed.iter().any(|other| ptr::eq(*other, shape))
        {
            passed.push(shape);
            self = self.below(Shape::element);
        }
        self
    }

    pub(crate) fn shapes(&self) -> impl Iterator<Item = &'s Shape> {
        self.shapes.iter().copied()
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = &'s Object> {
        self.shapes().filter_map(|shape| match shape {
            Shape::Object(object) => Some(object),
            _ => None,
        })
    }

    fn properties(&self) -> impl Iterator<Item = &'s Property> {
        self.objects().flat_map(Object::fields)
    }

    pub(crate) fn rules(&self) -> impl Iterator<Item = &'s Rule> {
        self.rules.iter().copied()
    }

    pub(crate) fn description(&self) -> Option<&'s str> {
        self.description
    }

    pub(crate) fn is_nullable(&self) -> bool {
        self.is_nullable
    }

    /// The format of a value that can only be a string, from its type or its rules.
    pub(crate) fn format(&self) -> Option<Format> {
        let [Shape::Text(own)] = self.shapes[..] else {
            return None;
        };
        own.or_else(|| self.rules().find_map(Formatted::of))
    }

    pub(crate) fn is_map(&self) -> bool {
        self.is_always(|shape| matches!(shape, Shape::Map { .. }))
    }

    /// Whether the schema has this path, and every arm there passes `test`.
    pub(crate) fn is_always(&self, test: impl Fn(&Shape) -> bool) -> bool {
        !self.shapes.is_empty() && self.shapes().all(test)
    }

    /// Whether no value can stand at `node`, as with the JSON Schema `false`.
    fn is_forbidden(&self, node: &'s Node) -> bool {
        let mut cursor = Self::nowhere(self.schema);
        cursor.add_node(node);
        cursor.shapes.is_empty() && !cursor.is_nullable
    }

    /// The cursor of a value that has this shape and these rules, wherever it stands.
    pub(super) fn of(schema: &'s Schema, shape: &'s Shape, rules: &'s [Rule]) -> Self {
        let mut cursor = Self::nowhere(schema);
        cursor.rules.extend(rules);
        cursor.add_shape(shape, &mut Vec::new());
        cursor
    }

    fn nowhere(schema: &'s Schema) -> Self {
        Self {
            schema,
            shapes: Vec::new(),
            rules: Vec::new(),
            description: None,
            is_nullable: false,
            is_in_union: false,
        }
    }

    /// One step down, to the nodes that `children` picks from each arm.
    fn below<Nodes>(&self, children: impl Fn(&'s Shape) -> Nodes) -> Self
    where
        Nodes: IntoIterator<Item = &'s Node>,
    {
        let mut below = Self::nowhere(self.schema);
        below.is_in_union = self.is_in_union;
        for rule in self.rules() {
            if let Rule::Each(Each(rules)) = rule {
                below.rules.extend(rules.iter());
            }
        }
        for node in self.shapes().flat_map(children) {
            below.add_node(node);
        }
        below
    }

    fn add_node(&mut self, node: &'s Node) {
        self.description = self.description.or(node.description.as_deref());
        self.rules.extend(&node.rules);
        self.add_shape(&node.shape, &mut Vec::new());
    }

    /// `followed` has the definitions that are added already, since a union may be an arm of itself.
    fn add_shape(&mut self, shape: &'s Shape, followed: &mut Vec<usize>) {
        self.is_nullable |= matches!(shape, Shape::Null | Shape::Optional(_));
        self.is_in_union |= matches!(shape, Shape::Union(_));
        let inner = match shape {
            Shape::Null => return,
            Shape::Optional(inner) => std::slice::from_ref(&**inner),
            Shape::Union(arms) => arms,
            Shape::Ref(index) if followed.contains(index) => return,
            Shape::Ref(index) => {
                followed.push(*index);
                std::slice::from_ref(&self.schema.definitions[*index].node)
            }
            // Arms that share a type would otherwise double it at every step.
            _ if self.shapes().any(|added| ptr::eq(added, shape)) => return,
            _ => return self.shapes.push(shape),
        };
        for node in inner {
            self.rules.extend(&node.rules);
            self.add_shape(&node.shape, followed);
        }
    }
}

#[cfg(feature = "extractor")]
impl<'s> SchemaCursor<'s> {
    /// The name of the field that has `key` as its name or as an alias.
    pub(crate) fn name_of(&self, key: &str) -> Option<&'s str> {
        let named = self.properties().find(|property| property.has_name(key));
        named.map(|property| &*property.name)
    }

    /// For a `Cited` value, the key of the value itself.
    pub(crate) fn cited_key(&self) -> Option<&'s str> {
        let is_cited = self.is_always(|shape| matches!(shape, Shape::Object(it) if it.is_cited));
        let value = self.properties().last().filter(|_| is_cited)?;
        Some(&value.name)
    }

    /// Whether the value, unless it is null, is a list.
    pub fn is_list(&self) -> bool {
        self.is_always(|shape| matches!(shape, Shape::List(_)))
    }

    pub(crate) fn is_tuple(&self) -> bool {
        self.is_always(|shape| matches!(shape, Shape::Tuple(_)))
    }

    /// Whether this value, or one around it, is one of several arms.
    pub(crate) fn is_in_union(&self) -> bool {
        self.is_in_union
    }
}

impl Property {
    fn has_name(&self, key: &str) -> bool {
        self.name == key || self.aliases.iter().any(|alias| alias == key)
    }
}

impl fmt::Debug for SchemaCursor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("SchemaCursor");
        debug.field("keys", &self.keys()).finish_non_exhaustive()
    }
}
