//! A type's shape and rules as data, and its JSON Schema.

mod check;
mod fingerprint;
mod format;
mod json_schema;
mod keywords;
mod kind;
mod literal;
mod lookup;
mod map_keys;
mod moment;
mod node;
mod pattern;
pub mod rules;
mod shared;
mod site;
mod walk;

pub use check::{Check, Comparison, Constant, Expr, Scalar, Step};
pub(crate) use check::{Operand, Role, dotted};
pub use format::Format;
pub use json_schema::JsonSchema;
pub use kind::{Family, Kind};
pub use literal::Literal;
pub use moment::Moment;
pub use node::{Definition, Node, Object, Property, Shape};
pub use pattern::Pattern;
pub use rules::Rule;
pub use shared::Shared;
pub(crate) use site::Site;

/// The shape and rules of an [`Extractable`](crate::Extractable) type.
///
/// ```
/// #[derive(repair_core::Extractable)]
/// struct Crate {
///     #[extract(range = 1..=99)]
///     kg: u32,
/// }
///
/// let schema = repair_core::Schema::of::<Crate>();
/// println!("{}", schema.prompt());
/// assert!(schema.json_schema().to_string().contains(r#""maximum":99"#));
/// ```
#[derive(Clone, Debug)]
pub struct Schema {
    pub(crate) name: String,
    /// The type's name with its module, which tells `a::Invoice` from `b::Invoice`.
    #[cfg_attr(
        not(feature = "extractor"),
        expect(dead_code, reason = "letters store it")
    )]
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
