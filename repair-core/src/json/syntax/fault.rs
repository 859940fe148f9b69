//! Where parsing stopped. A fault is cheap, since prose is full of them; words come on request.

use super::Syntax;
use super::scan::word;
use super::tree::narrow;
use crate::issue::{Code, Issue, quoted};

#[derive(Clone, Copy, Debug)]
pub(super) struct Fault {
    at: u32,
    seen_to: u32,
    expected: Expected,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Expected {
    Value,
    Key,
    Colon,
    /// A comma, or this closing bracket.
    CommaOr(u8),
    Digit,
    End,
    Escape,
    Surrogate,
    EscapedQuote,
    MatchingQuote,
    NoControl,
    NoComment,
    NoOmission,
    NoTrailingComma,
    LessDepth,
}

impl Fault {
    /// A fault at the end of the text means that the text was cut off.
    #[inline]
    pub fn new(at: usize, expected: Expected) -> Self {
        Self {
            at: narrow(at),
            seen_to: narrow(at),
            expected,
        }
    }

    /// Notes how far the parser had looked ahead. A search that goes on from there stays linear.
    pub fn seen_to(mut self, end: usize) -> Self {
        self.seen_to = narrow(end);
        self
    }

    pub fn resume_at(self) -> usize {
        self.seen_to as usize
    }

    /// Whether a whole value was read, and the fault is what follows it.
    pub fn is_after_the_end(self) -> bool {
        self.expected == Expected::End
    }

    pub fn code(self, text: &str) -> Code {
        let (before, rest) = text.split_at(self.at as usize);
        // A fence can be closed around a value that is not.
        let at_fence = || rest.starts_with("```") && before.ends_with('\n');
        match self.expected {
            Expected::LessDepth => Code::TooLarge,
            Expected::End => Code::Syntax,
            _ if (rest.is_empty() || at_fence()) && !before.trim_end().is_empty() => {
                Code::Truncated
            }
            _ => Code::Syntax,
        }
    }

    #[cold]
    pub fn issue(self, text: &str, syntax: Syntax) -> Issue {
        let at = self.at as usize;
        let code = self.code(text);
        let place = place(text, at);
        let expected = match code {
            Code::TooLarge => format!("must nest at most {} levels deep", syntax.max_depth),
            Code::Truncated => format!("must be complete, but the JSON stops at {place}"),
            _ => format!("expected {} at {place}", self.expected.in_words()),
        };
        let issue = Issue::new(code, expected);
        let Some(first) = text[at..].chars().next() else {
            let last = text.trim_end().char_indices().next_back();
            return issue.with_span(last.map(|(at, c)| at..at + c.len_utf8()));
        };
        let len = word(&text[at..]).len().max(first.len_utf8());
        let received: String = text[at..].chars().take(RECEIVED_CHARS).collect();
        let issue = issue.with_span(Some(at..at + len));
        issue.with_received(quoted(&received))
    }
}

/// Enough for a model to find the place, since it cannot count columns.
const RECEIVED_CHARS: usize = 24;

impl Expected {
    fn in_words(self) -> &'static str {
        match self {
            Self::Value => "a JSON value",
            Self::Key => "a key in double quotes",
            Self::Colon => "`:` after the key",
            Self::CommaOr(b']') => "`,` or `]`",
            Self::CommaOr(_) => "`,` or `}`",
            Self::Digit => "a digit",
            Self::End => "nothing after the JSON value",
            Self::Escape => r"a JSON escape, or `\\` for a backslash,",
            Self::Surrogate => "both halves of a surrogate pair",
            Self::EscapedQuote => r#"`\"` for a quote inside a string"#,
            Self::MatchingQuote => "straight double quotes around the string",
            Self::NoControl => r"an escape such as `\n` for the control character",
            Self::NoComment => "only JSON, without comments or unusual spaces,",
            Self::NoOmission => "every value written out, with no comment in place of some,",
            Self::NoTrailingComma => "no comma before the closing bracket",
            Self::LessDepth => "less nesting",
        }
    }
}

/// The line and column of an offset, both from 1, with columns in characters.
pub(super) fn place(text: &str, at: usize) -> String {
    let before = &text[..at];
    let line = before.split('\n').count();
    let line_start = before.rfind('\n').map_or(0, |end| end + 1);
    let column = before[line_start..].chars().count() + 1;
    format!("line {line}, column {column}")
}

/// The issue for a reply of more than `limit` bytes.
#[cold]
pub(crate) fn too_long(limit: usize) -> Issue {
    Issue::new(Code::TooLarge, format!("must be at most {limit} bytes"))
}
