use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

/// A token that a model wrote, with how likely it found it.
///
/// ```
/// use repair_core::{Reply, Token};
///
/// let digit = Token::new("7", -0.4).with_alternatives([Token::new("1", -1.2)]);
/// let reply = Reply::new("[7]").with_tokens([Token::new("[", 0.0), digit, Token::new("]", 0.0)]);
/// assert_eq!(reply.tokens[1].alternatives()[0].bytes(), b"1");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Token {
    #[serde(rename = "token")]
    spelling: TokenBytes,
    #[serde(rename = "logprob")]
    log_probability: LogProbability,
    #[serde(rename = "top", default, skip_serializing_if = "Vec::is_empty")]
    alternatives: Vec<Token>,
}

impl Token {
    /// A token from its text or bytes, and the natural logarithm of its probability.
    pub fn new(bytes: impl Into<Vec<u8>>, log_probability: f64) -> Self {
        let spelling = String::from_utf8(bytes.into()).map_or_else(
            |error| TokenBytes::Bytes(error.into_bytes()),
            TokenBytes::Text,
        );
        Self {
            spelling,
            log_probability: log_probability.into(),
            alternatives: Vec::new(),
        }
    }

    /// Sets the likeliest tokens at this place, which may include this one.
    #[must_use]
    pub fn with_alternatives(mut self, alternatives: impl IntoIterator<Item = Self>) -> Self {
        self.alternatives = alternatives.into_iter().collect();
        self
    }

    /// What the token spells. It may be part of a character.
    pub fn bytes(&self) -> &[u8] {
        match &self.spelling {
            TokenBytes::Text(text) => text.as_bytes(),
            TokenBytes::Bytes(bytes) => bytes,
        }
    }

    /// The natural logarithm of its probability: finite, at most zero, and good to seven digits.
    pub fn log_probability(&self) -> f64 {
        self.log_probability.0.into()
    }

    /// The likeliest tokens at this place, which may include this one.
    pub fn alternatives(&self) -> &[Self] {
        &self.alternatives
    }
}

/// Stored as text if it is valid UTF-8, so that a recording stays readable.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
enum TokenBytes {
    Text(String),
    Bytes(Vec<u8>),
}

// An untagged enum cannot read numbers under serde_json's `arbitrary_precision`.
impl<'de> Deserialize<'de> for TokenBytes {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> serde::de::Visitor<'de> for Visitor {
            type Value = TokenBytes;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("text or a list of bytes")
            }

            fn visit_str<E>(self, text: &str) -> Result<TokenBytes, E> {
                Ok(TokenBytes::Text(text.to_owned()))
            }

            fn visit_seq<A: serde::de::SeqAccess<'de>>(
                self,
                seq: A,
            ) -> Result<TokenBytes, A::Error> {
                let bytes = serde::de::value::SeqAccessDeserializer::new(seq);
                Vec::deserialize(bytes).map(TokenBytes::Bytes)
            }
        }

        from.deserialize_any(Visitor)
    }
}

/// Single precision is what models compute, and it comes back from JSON bit for bit.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "f64")]
struct LogProbability(f32);

impl From<f64> for LogProbability {
    /// NaN becomes the lowest probability.
    #[expect(clippy::cast_possible_truncation, reason = "the rest is noise")]
    fn from(value: f64) -> Self {
        Self(if value >= 0.0 {
            0.0
        } else {
            (value as f32).max(f32::MIN)
        })
    }
}

impl PartialEq for LogProbability {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for LogProbability {}

impl Hash for LogProbability {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}
