//! Bytes as base64 text, for `#[serde(with)]`.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Deserializer, Serializer, de::Error};
use std::sync::Arc;

pub(super) fn serialize<S: Serializer>(data: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&BASE64_STANDARD.encode(data))
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Arc<[u8]>, D::Error> {
    let bytes = BASE64_STANDARD.decode(String::deserialize(from)?);
    bytes.map(Arc::from).map_err(D::Error::custom)
}
