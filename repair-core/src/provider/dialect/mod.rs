//! The JSON Schema that a provider's constrained decoder gets.
//!
//! A grammar bends a value to fit instead of failing: under `maximum: 99` it cuts 1815 to 18. So a
//! decoder gets structure only, with the rules as description text. For the same reason every value
//! may be null, which is the model's way to say that the source lacks it.

mod limits;
mod structure;
mod wrapper;

use limits::Limits;
pub(super) use wrapper::{StreamUnwrapper, unwrap};

use crate::json::Ordered;
use crate::message::Mode;
use crate::schema::Schema;

/// What one provider's decoder accepts.
#[derive(Debug)]
pub(super) struct Dialect {
    maps: bool,
    recursion: bool,
    /// Whether the root may be other than an object in native mode. A tool's never may.
    any_root: bool,
    limits: Limits,
}

/// A schema in a dialect.
pub(super) struct Constraint {
    pub schema: Ordered,
    /// Whether the record stands under a key of its own, for want of being an object.
    pub is_wrapped: bool,
}

impl Dialect {
    const PLAINEST: Self = Self {
        maps: false,
        recursion: false,
        any_root: false,
        limits: Limits::NONE,
    };
    pub const ANTHROPIC: Self = Self {
        limits: Limits::ANTHROPIC,
        ..Self::PLAINEST
    };
    pub const OPENAI: Self = Self {
        recursion: true,
        limits: Limits::OPENAI,
        ..Self::PLAINEST
    };
    /// Gemini unrolls recursion to a fixed depth, which would cut deeper data short.
    pub const GEMINI: Self = Self {
        maps: true,
        ..Self::PLAINEST
    };
    pub const OLLAMA: Self = Self {
        maps: true,
        any_root: true,
        ..Self::PLAINEST
    };
    /// The request may be routed to any of the others.
    pub const OPENROUTER: Self = Self {
        limits: Limits::OPENAI,
        ..Self::PLAINEST
    };

    /// The error says what the schema has that the dialect lacks, as in `a map`.
    pub fn constraint(&self, schema: &Schema, mode: Mode) -> Result<Constraint, String> {
        let (root, definitions) = structure::of(schema, self)?;
        let is_wrapped = root["type"].text() != "object" && (mode == Mode::Tool || !self.any_root);
        let mut schema = if is_wrapped {
            wrapper::wrap(root)
        } else {
            root
        };
        if !definitions.members().is_empty() {
            schema.set("$defs", definitions);
        }
        self.limits.check(&schema)?;
        Ok(Constraint { schema, is_wrapped })
    }
}
