use super::{Format, Number, Rule};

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
    pub description: Option<&'static str>,
    /// They apply through `Shape::Optional` and `Shape::Ref`, beside the rules found there.
    pub rules: Vec<&'static Rule>,
}

/// What JSON a value is. Enums with data and flattened fields are unions of objects.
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
        names: Vec<(&'static str, Option<&'static str>)>,
        /// More spellings that are accepted but never offered.
        aliases: Vec<&'static str>,
        /// `#[serde(other)]`: any other string is accepted too.
        open: bool,
        /// What `open` leaves out, because it names a variant in another arm of the union.
        reserved: Vec<&'static str>,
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
    pub excluded: Vec<&'static str>,
    /// The cross-field rules in wire names, as in `total == sum(lines.amount) unless disputed`.
    pub checks: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// Carries the field's description and rules.
    pub node: Node,
    /// False for an `Option` and for a field with a default.
    pub required: bool,
    /// True for the key that names an enum's variant: `null` there is a fault, never an absence.
    pub is_tag: bool,
    /// The `required_if` condition, in wire names.
    pub required_if: Option<String>,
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
