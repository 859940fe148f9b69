//! A type's shape and rules as data, and the texts made from them.

mod bounds;
mod fingerprint;
mod json_schema;
mod keywords;
mod map_keys;
mod matcher;
mod node;
mod number;
mod prompt;
mod rule;
mod walk;
mod wording;

pub use json_schema::JsonSchema;
pub use node::{Definition, Node, Object, Property, Shape};
pub use number::Number;
pub use rule::{Format, Literal, Pattern, Rule};

/// The shape and rules of an [`Extractable`](crate::Extractable) type.
#[derive(Clone, Debug)]
pub struct Schema {
    pub(crate) name: String,
    /// The type's name with its module, which tells `a::Invoice` from `b::Invoice`.
    pub(crate) type_path: String,
    pub(crate) root: Node,
    /// Every derived type that the root reaches, itself included.
    pub(crate) definitions: Vec<Definition>,
}

impl Schema {
    /// The type's name without its module, as in `Invoice` or `Vec<Item>`.
    pub fn name(&self) -> &str {
        &self.name
    }
}
