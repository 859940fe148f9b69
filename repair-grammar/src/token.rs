//! Tokens, and the spans by which everything later points back at them.

use std::fmt;
use std::ops::Range;

/// The punctuation of the language. Of two that begin alike, the longer comes first.
pub const MARKS: [&str; 26] = [
    "..=", "..", "==", "!=", "<=", ">=", "&&", "||", "::", "(", ")", "[", "]", "{", "}", ",", ".",
    "=", "<", ">", "+", "-", "*", "/", "!", "|",
];

/// Where the attributes are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// In Rust code, where they may name constants, functions and types.
    Rust,
    /// In a JSON Schema, where there is no code to name.
    Schema,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    Word(String),
    /// A word that is a field's name, whatever it looks like: `r#if`, or a key in backticks.
    Name(String),
    /// In decimal, with no sign, suffix or `_`.
    Number(String),
    Text(String),
    /// One of [`MARKS`].
    Mark(&'static str),
    /// A token of Rust that the language has no use for.
    Other(String),
}

impl Token {
    /// How far the token moves the depth of brackets.
    pub(crate) fn nesting(&self) -> isize {
        match self {
            Self::Mark("(" | "[" | "{") => 1,
            Self::Mark(")" | "]" | "}") => -1,
            _ => 0,
        }
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(text) | Self::Name(text) | Self::Number(text) | Self::Other(text) => {
                f.write_str(text)
            }
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Mark(mark) => f.write_str(mark),
        }
    }
}

/// Some neighbouring tokens, by their positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// From the start of this span to the end of `last`.
    pub(crate) fn to(self, last: Self) -> Self {
        Self {
            start: self.start,
            end: last.end,
        }
    }

    /// The tokens as a person would write them.
    pub fn text(self, tokens: &[Token]) -> String {
        let mut text = String::new();
        let mut previous = None;
        for token in &tokens[self.range()] {
            if previous.is_some_and(|previous| has_space_between(previous, token)) {
                text.push(' ');
            }
            text.push_str(&token.to_string());
            previous = Some(token);
        }
        text
    }
}

fn has_space_between(left: &Token, right: &Token) -> bool {
    !matches!(
        (left, right),
        (Token::Mark("(" | "[" | "." | "::" | "!"), _)
            | (_, Token::Mark(")" | "]" | "." | "::" | ","))
            | (Token::Word(_), Token::Mark("(" | "!"))
    )
}
