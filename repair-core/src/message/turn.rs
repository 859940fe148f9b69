use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::document::joined_text;
use super::{Part, Reply};

/// One turn of a conversation with a model.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Turn {
    /// The document, between its delimiters.
    User(Vec<Part>),
    /// What the model answered.
    Assistant(Reply),
    /// What was wrong with the reply before it. It is the result of that reply's tool calls if
    /// there were any, and otherwise a user message.
    Feedback(String),
}

impl Turn {
    /// `user` or `assistant`, as chat APIs name the speaker.
    pub fn role(&self) -> &'static str {
        match self {
            Self::User(_) | Self::Feedback(_) => "user",
            Self::Assistant(_) => "assistant",
        }
    }

    /// The text of the turn, without its images and PDFs.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::User(parts) => joined_text(parts).unwrap_or_default(),
            Self::Assistant(Reply { text, .. }) | Self::Feedback(text) => Cow::Borrowed(text),
        }
    }
}
