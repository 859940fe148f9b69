//! Reads a JSON Schema as a declaration.
//!
//! A value is described by all the schemas that apply to it, its parts. `$ref` and `allOf` add
//! parts, and each arm of a union is read together with the parts around it.

mod attribute;
mod collections;
mod expression;
mod fault;
mod fields;
mod finish;
mod fit;
mod javascript;
mod keywords;
mod loader;
mod parts;
mod placement;
mod scalars;
mod unions;

use std::str::FromStr;

pub use fault::SchemaError;

use self::loader::Loader;
use super::limits;
use super::stored::MARK;
use crate::json::Ordered;
use crate::json::syntax::{Syntax, Tree};
use crate::schema::Schema;
use crate::schema::declaration::{Declaration, Form};

const MAX_BYTES: usize = 1 << 20;
/// A stored schema says the same in more words.
const MAX_STORED_BYTES: usize = 16 << 20;
const UNTITLED: &str = "Record";

impl Schema {
    /// Reads a JSON Schema, as pydantic, zod and schemars write it.
    ///
    /// The keyword `x-extract` holds what would stand in `#[extract(...)]`. Unknown annotations are
    /// ignored, and a constraint that cannot be enforced is an error. Nothing is fetched.
    ///
    /// ```
    /// use repair_core::{ReadOptions, Schema};
    ///
    /// let schema = Schema::from_json_schema(r#"{
    ///     "properties": {"low": {"type": "integer"}, "high": {"type": "integer"}},
    ///     "required": ["low", "high"],
    ///     "x-extract": "check(low <= high)"
    /// }"#)?;
    /// assert!(schema.read(r#"{"low": 1, "high": "2"}"#, &ReadOptions::new()).is_ok());
    /// assert!(schema.read(r#"{"low": 3, "high": 2}"#, &ReadOptions::new()).is_err());
    /// # Ok::<(), repair_core::SchemaError>(())
    /// ```
    ///
    #[doc = include_str!("json_schema.md")]
    pub fn from_json_schema(text: &str) -> Result<Self, SchemaError> {
        let document = parse(text, MAX_BYTES)?;
        if is_stored(&document) {
            return Err(SchemaError::of_whole(
                "this is a stored schema; read it with `parse`",
            ));
        }
        let text_type = Ordered::object([("type", "string".into())]);
        let loaded = Loader::new(&document, &text_type).load();
        let (root, types) = loaded.map_err(|fault| fault.placed_in(&document))?;
        let root = Form::Standard(Box::new(root));
        let declaration = Declaration { root, types };
        limits::admit(&declaration).map_err(SchemaError::of_whole)?;
        let title = title(&document);
        let name = title.unwrap_or(UNTITLED).to_owned();
        let mut schema = Self::declared(name.clone(), name, declaration);
        // Otherwise each untitled schema would take the dead letters of all the others.
        if title.is_none() {
            schema.type_path = format!("{UNTITLED} {}", schema.fingerprint());
        }
        Ok(schema)
    }
}

/// Reads the text of a file that holds a stored schema or a JSON Schema.
impl FromStr for Schema {
    type Err = SchemaError;

    fn from_str(text: &str) -> Result<Self, SchemaError> {
        if is_stored(&parse(text, MAX_STORED_BYTES)?) {
            serde_json::from_str(without_bom(text)).map_err(SchemaError::of_whole)
        } else {
            Self::from_json_schema(text)
        }
    }
}

fn parse(text: &str, max_bytes: usize) -> Result<Ordered, SchemaError> {
    if text.len() > max_bytes {
        let why = format!("it is larger than {} MiB", max_bytes >> 20);
        return Err(SchemaError::of_whole(why));
    }
    let syntax = Syntax {
        strict: true,
        max_depth: 128,
    };
    let tree = Tree::parse(without_bom(text), syntax);
    let tree = tree.map_err(|issue| format!("it cannot be read as JSON: {}", issue.expected()));
    Ok(tree.map_err(SchemaError::of_whole)?.root().into())
}

fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

fn is_stored(document: &Ordered) -> bool {
    document.get(MARK.0) == Some(&MARK.1.into())
}

/// The root of a recursive model is only a `$ref`.
fn title(document: &Ordered) -> Option<&str> {
    let target = || parts::resolve(document, parts::text(document, "$ref")?);
    let title = parts::text(document, "title").or_else(|| parts::text(target()?, "title"));
    title.filter(|title| !title.trim().is_empty())
}
