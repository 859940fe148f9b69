use std::fmt;
use std::ops::Bound;
use std::sync::OnceLock;

use super::Number;
use super::matcher::Matcher;
use crate::issue::quoted;

/// What `#[extract(...)]` says about one value. The derive emits these as statics.
#[derive(Debug)]
#[repr(u8)] // A tag of its own is far quicker to test than one hidden in a bound.
pub enum Rule {
    /// `range`, and `positive` as an excluded 0.
    Range(Bound<Number>, Bound<Number>),
    MultipleOf(Number),
    /// Both ends are included.
    Length {
        min: usize,
        max: Option<usize>,
    },
    Regex(&'static Pattern),
    /// The pattern is what a string of the format looks like; dates are also checked by calendar.
    Format(Format, &'static Pattern),
    OneOf(&'static [Literal]),
    Unique,
    /// Rules for each element of a list, or each value of a map.
    Each(&'static [Rule]),
    Example(Literal),
    Hint(&'static str),
    /// On a list it holds for each element.
    Grounded,
    Conflict,
}

/// A constant in an attribute. It displays as JSON.
#[derive(Clone, Copy, Debug)]
pub enum Literal {
    Bool(bool),
    Number(Number),
    Text(&'static str),
    List(&'static [Literal]),
}

/// A kind of string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Date,
    /// `HH:MM:SS`, with an optional fraction and offset.
    Time,
    /// RFC 3339, so with an offset.
    DateTime,
    /// A time of day with no offset, which JSON Schema has no name for.
    LocalTime,
    /// A date and time with no offset, which JSON Schema has no name for.
    LocalDateTime,
    Email,
    Uri,
    Uuid,
    Ipv4,
    Ipv6,
    /// Either of the two.
    Ip,
}

/// A regex that the derive has checked, compiled on first use.
#[derive(Debug)]
pub struct Pattern {
    source: &'static str,
    ascii: &'static str,
    compiled: OnceLock<Option<Matcher>>,
}

impl Pattern {
    /// `ascii` is `source` with `\d`, `\w` and `\b` narrowed to their meaning in JSON Schema.
    pub const fn new(source: &'static str, ascii: &'static str) -> Self {
        Self {
            source,
            ascii,
            compiled: OnceLock::new(),
        }
    }

    /// The pattern as it was declared.
    pub(crate) fn source(&self) -> &'static str {
        self.source
    }

    pub(crate) fn is_match(&self, text: &str) -> bool {
        let compiled = self.compiled.get_or_init(|| Matcher::new(self.ascii));
        compiled.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => f.write_str(&quoted(text)),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(Self::to_string).collect();
                write!(f, "[{}]", items.join(", "))
            }
        }
    }
}
