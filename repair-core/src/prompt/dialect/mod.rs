//! The JSON Schema that a provider's constrained decoder gets, for a record or for a tool.
//!
//! A grammar bends a value to fit instead of failing: under `maximum: 99` it cuts 1815 to 18. So a
//! decoder gets structure only, with the rules as description text. For the same reason every value
//! of a record may be null, which is the model's way to say that the source lacks it.

macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        Ordered::object::<&str>([$(($key, Ordered::from($value))),*])
    };
}

mod decoder;
mod limits;
#[cfg(feature = "http")]
mod stream;
mod strict;
mod structure;
mod tool;
mod wrapper;

pub use decoder::Dialect;
pub use strict::{StrictSchema, UnsupportedSchema};
pub use tool::{InvalidArguments, Tool};
#[cfg(feature = "http")]
pub(crate) use {
    decoder::{Decoder, Purpose},
    stream::{StreamUnwrapper, rewrap},
    wrapper::unwrap,
};

use crate::json::Ordered;

fn has_type(schema: &Ordered, name: &str) -> bool {
    matches!(schema.get("type"), Some(Ordered::Text(kind)) if kind == name)
}
