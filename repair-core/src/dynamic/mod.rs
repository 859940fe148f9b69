//! Schemas that are known only at run time: loading a JSON Schema, storing a schema, and reading a
//! reply by either.

mod limits;
mod load;
mod read;
#[cfg(feature = "schemars")]
mod schemars;
mod stored;

pub use load::SchemaError;
#[cfg(feature = "schemars")]
pub use schemars::FromSchemars;
