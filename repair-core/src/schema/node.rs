use super::{Check, Expr, Format, Rule};
use crate::json::Number;

/// A derived type, which [`Shape::Ref`] points to.
#[derive(Clone, Debug)]
pub struct Definition {
    /// Unique in its schema, and made of letters, digits and `_`.
    pub name: String,
    pub node: Node,
}

/// One value of a schema.
#[derive(Clone, Debug)]
pub struct Node {
    pub shape: Shape,
    pub description: Option<String>,
    /// These rules apply through `Shape::Optional` and `Shape::Ref`, beside the rules found there.
    pub rules: Vec<Rule>,
}

/// The JSON type of a value. Enums with data and flattened fields are unions of objects.
#[derive(Clone, Debug)]
pub enum Shape {
    Any,
    Null,
    Bool,
    /// The bounds are those of the Rust type. `zero` is false for the `NonZero` types.
    Integer {
        min: Number,
        max: Number,
        zero: bool,
    },
    Number,
    /// A number, which is also accepted in a string because serde writes it so.
    Decimal,
    Text(Option<Format>),
    /// The value or `null`.
    Optional(Box<Node>),
    List(Box<Node>),
    Tuple(Vec<Node>),
    /// `key` is text, literals, or an integer or boolean written as text, perhaps behind a `Ref`.
    Map {
        key: Box<Node>,
        value: Box<Node>,
    },
    Object(Object),
    /// A unit enum, or a tag.
    Literals {
        /// The wire names, with their descriptions.
        names: Vec<(String, Option<String>)>,
        /// More spellings that are accepted but never offered.
        aliases: Vec<String>,
        /// `#[serde(other)]`: any other string is accepted too.
        open: bool,
        /// What `open` leaves out, because it names a variant in another arm of the union.
        reserved: Vec<String>,
    },
    /// Any one of these. They may overlap.
    Union(Vec<Node>),
    /// An index into the schema's definitions.
    Ref(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Object {
    pub properties: Vec<Property>,
    /// The value of every other key, where a map is flattened in.
    pub rest: Option<Box<Node>>,
    /// Whether other keys are refused.
    pub closed: bool,
    /// Keys that must not be there, because they would select another arm of the union.
    pub excluded: Vec<String>,
    /// Those that the model is told, with the formula of each computed field in place of its name.
    pub checks: Vec<Check>,
    /// The checks in `warn` and `review`, which the model is not told.
    pub soft_checks: Vec<Check>,
    /// The `computed` fields, which the model is not asked for. Each has its position among all fields.
    pub computed: Vec<(usize, Property)>,
    /// Whether this is a `Cited` value. The rules of its field stand on its last property.
    pub is_cited: bool,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub name: String,
    pub aliases: Vec<String>,
    /// Carries the field's description and rules.
    pub node: Node,
    /// False for an `Option` and for a field with a default.
    pub required: bool,
    /// True for the key that names an enum's variant: `null` there is a fault, never an absence.
    pub is_tag: bool,
    pub required_if: Option<Expr>,
}

impl Object {
    pub(super) fn field_count(&self) -> usize {
        self.properties.len() + self.computed.len()
    }

    /// The fields of a finished record, which are the properties and the computed ones, in order.
    pub(super) fn fields(&self) -> Vec<&Property> {
        let mut fields: Vec<_> = self.properties.iter().collect();
        for (position, field) in &self.computed {
            fields.insert(fields.len().min(*position), field);
        }
        fields
    }
}

impl Node {
    /// Whether `conflict` is among the node's own rules.
    pub(crate) fn is_conflict_flag(&self) -> bool {
        self.rules
            .iter()
            .any(|rule| matches!(rule, Rule::Conflict(_)))
    }
}

impl From<Shape> for Node {
    fn from(shape: Shape) -> Self {
        Self {
            shape,
            description: None,
            rules: Vec::new(),
        }
    }
}
