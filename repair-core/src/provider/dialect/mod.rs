//! The JSON Schema that a provider's constrained decoder gets.
//!
//! A grammar bends a value to fit instead of failing: under `maximum: 99` it cuts 1815 to 18. So a
//! decoder gets structure only, with the rules as description text. For the same reason every value
//! may be null, which is the model's way to say that the source lacks it.

macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        Ordered::object::<&str>([$(($key, Ordered::from($value))),*])
    };
}

mod limits;
mod structure;
mod wrapper;

pub(super) use limits::Limits;
pub(super) use wrapper::{StreamUnwrapper, rewrap, unwrap};

use crate::json::Ordered;
use crate::message::Mode;
use crate::schema::Schema;

/// What one provider's decoder accepts.
#[derive(Debug)]
pub(super) struct Dialect {
    pub maps: bool,
    pub recursion: bool,
    /// Whether the root may be other than an object in native mode. A tool's never may.
    pub any_root: bool,
    pub limits: Limits,
}

/// A schema in a dialect.
pub(super) struct Constraint {
    pub schema: Ordered,
    /// Whether the record stands under a key of its own, for want of being an object.
    pub is_wrapped: bool,
}

impl Dialect {
    pub const PLAINEST: Self = Self {
        maps: false,
        recursion: false,
        any_root: false,
        limits: Limits::NONE,
    };

    /// The error says what the schema has that the dialect lacks, as in `a map`.
    pub fn constraint(&self, schema: &Schema, mode: Mode) -> Result<Constraint, String> {
        let (root, definitions) = structure::of(schema, self)?;
        let is_wrapped = !has_type(&root, "object") && (mode == Mode::Tool || !self.any_root);
        let mut schema = if is_wrapped {
            wrapper::wrap(root)
        } else {
            root
        };
        if definitions != (object! {}) {
            schema.set("$defs", definitions);
        }
        self.limits.check(&schema)?;
        Ok(Constraint { schema, is_wrapped })
    }
}

fn has_type(schema: &Ordered, name: &str) -> bool {
    matches!(schema.get("type"), Some(Ordered::Text(kind)) if kind == name)
}
