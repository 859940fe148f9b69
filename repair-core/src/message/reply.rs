use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Token, Usage};

/// What a model answered to one request.
///
/// ```
/// use repair_core::{Reply, Stop, Usage};
///
/// let cut_off = Reply::new(r#"{"sku":"K"#).with_stop(Stop::TokenCap).with_usage(Usage::new(90, 4));
/// assert_eq!(cut_off.usage.total(), 94);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    /// The answer as the model wrote it, without its thinking. For a tool call, the arguments.
    pub text: String,
    /// Why the model stopped.
    #[serde(default)]
    pub stop: Stop,
    /// The tokens of this one call.
    #[serde(default)]
    pub usage: Usage,
    /// How the model was held to the schema.
    #[serde(default)]
    pub mode: Mode,
    /// The name of the model that was asked, as in `anthropic/claude-sonnet-5-5`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The provider's id for the response, or for the request if the response has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Whatever the client needs to send this turn back unchanged, such as thinking blocks and
    /// tool calls. It means something only to the client that wrote it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opaque: Option<String>,
    /// The tokens that the model wrote, if the request asked for log-probabilities and the provider
    /// has them. They may spell more than `text`, such as thinking before it or a wrapper around it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tokens: Vec<Token>,
    #[cfg(feature = "extractor")]
    #[serde(skip)]
    pub(crate) origin: super::Origin,
}

/// Why a model stopped writing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// It had finished.
    #[default]
    Finished,
    /// It reached the request's `max_tokens`.
    TokenCap,
    /// It filled the context window, or wrote the most that its server allows, so a larger cap
    /// would not help.
    ContextFull,
    /// It refused, or a content filter stopped it, for this reason.
    Refused(String),
}

/// How a model is held to the schema. In every mode the schema is also in the prompt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// By the prompt alone.
    #[default]
    Prompt,
    /// By the provider's JSON Schema output format.
    Native,
    /// By a strict tool whose arguments are the record.
    Tool,
}

impl Reply {
    /// A finished reply of plain text that used no tokens.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// Sets why the model stopped.
    #[must_use]
    pub fn with_stop(mut self, stop: Stop) -> Self {
        self.stop = stop;
        self
    }

    /// Sets the tokens used.
    #[must_use]
    pub fn with_usage(mut self, usage: Usage) -> Self {
        self.usage = usage;
        self
    }

    /// Sets the tokens written, with their log-probabilities.
    #[must_use]
    pub fn with_tokens(mut self, tokens: impl IntoIterator<Item = Token>) -> Self {
        self.tokens = tokens.into_iter().collect();
        self
    }
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<&String> for Reply {
    fn from(text: &String) -> Self {
        Self::new(text)
    }
}

impl From<&str> for Reply {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Prompt => "prompt",
            Self::Native => "native",
            Self::Tool => "tool",
        })
    }
}
