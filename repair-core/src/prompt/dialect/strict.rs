//! A schema in a dialect.

use std::fmt;

use super::decoder::{Decoder, Dialect, Purpose};
use super::{has_type, structure, wrapper};
use crate::issue::printable;
use crate::json::Ordered;
use crate::schema::{JsonSchema, Schema};

/// What to hold a provider's decoder to, when you call the model with a client of your own.
///
/// ```
/// use repair_core::{Dialect, Extractable, Schema};
///
/// let strict = Schema::of::<Vec<u8>>().strict(Dialect::OpenAi)?;
/// assert!(strict.json_schema().to_string().starts_with(r#"{"type":"object""#));
///
/// let record = strict.record(r#"{"extracted": [1, 2]}"#);
/// assert_eq!(Vec::<u8>::from_reply(record)?.value, [1, 2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Use it only where `request.expects` is `Expects::Record`, since a patch or a question is no whole
/// record. Where a dialect cannot take the schema, ask without one: the prompt describes it too.
///
/// A model answers in the order of the schema's properties. If your client wants a `serde_json::Value`,
/// turn on `serde_json`'s `preserve_order`, or they are sorted.
#[derive(Clone, Debug)]
pub struct StrictSchema {
    pub(crate) schema: JsonSchema,
    /// Whether the record stands under a key of its own, for want of being an object.
    pub(crate) is_wrapped: bool,
}

/// The error for a schema that a [`Dialect`] cannot express, such as one with a map for OpenAI.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnsupportedSchema {
    name: String,
    /// What the schema has that the dialect lacks, as in `a map`.
    pub(crate) obstacle: String,
}

impl Schema {
    /// The schema as our own clients send it for a provider's JSON Schema output format.
    ///
    /// It holds types, keys and enums. The rules are told in descriptions, so validate the reply.
    pub fn strict(&self, dialect: Dialect) -> Result<StrictSchema, UnsupportedSchema> {
        dialect.decoder().write(self, Purpose::Record)
    }
}

impl StrictSchema {
    /// What goes into the request.
    pub fn json_schema(&self) -> &JsonSchema {
        &self.schema
    }

    /// The text of the record in a reply that was held to this schema.
    ///
    /// Where the root must be an object, any other record travels as `{"extracted": …}`, and this
    /// takes that off. Every other reply comes back as it is.
    pub fn record<'a>(&self, reply: &'a str) -> &'a str {
        let record = self.is_wrapped.then(|| wrapper::unwrap(reply));
        record.flatten().unwrap_or(reply)
    }
}

impl Decoder {
    pub(crate) fn write(
        &self,
        schema: &Schema,
        purpose: Purpose,
    ) -> Result<StrictSchema, UnsupportedSchema> {
        let unsupported = |obstacle| UnsupportedSchema {
            name: schema.name().to_owned(),
            obstacle,
        };
        let (root, definitions) = structure::of(schema, self, purpose).map_err(unsupported)?;
        let is_wrapped =
            !(has_type(&root, "object") || self.any_root && purpose == Purpose::Record);
        let mut json = if is_wrapped {
            wrapper::wrap(root)
        } else {
            root
        };
        if definitions != (object! {}) {
            json.set("$defs", definitions);
        }
        self.limits.check(&json).map_err(unsupported)?;
        Ok(StrictSchema {
            schema: JsonSchema(json),
            is_wrapped,
        })
    }
}

impl fmt::Display for UnsupportedSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, obstacle) = (printable(&self.name), &self.obstacle);
        write!(
            f,
            "a model cannot be held to {name}, because it has {obstacle}"
        )
    }
}

impl std::error::Error for UnsupportedSchema {}
