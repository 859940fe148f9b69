//! Paths, codes, issues and mends, as data.

mod candidate;
mod code;
mod confidence;
#[cfg(feature = "miette")]
mod diagnostic;
mod evidence;
mod list;
mod mend;
mod page_box;
mod path;
mod text;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use candidate::{Candidate, Replacement, Score};
pub use code::{Class, Code};
pub use confidence::Confidence;
#[cfg(feature = "miette")]
pub use diagnostic::ReplyDiagnostic;
pub use evidence::Evidence;
pub use list::Issues;
pub use mend::{Mend, MendKind};
pub use page_box::PageBox;
pub use path::{Path, Segment};
use text::is_short_and_plain;
pub(crate) use text::{excerpt, printable, quoted};

/// One fault in a reply or a value.
///
/// It displays as `line_items.0.quantity: [out_of_range] must be from 1 to 1000 (received 0)`.
///
/// ```
/// let issue = repair_core::Issue::custom("must be one of our vendors").at("vendor");
/// assert_eq!(issue.to_string(), "vendor: [custom] must be one of our vendors");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Issue {
    path: Path,
    code: Code,
    expected: Cow<'static, str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    received: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    span: Option<Range<usize>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hint: Option<Cow<'static, str>>,
}

impl Issue {
    /// An issue at the root, where `expected` says what is allowed.
    pub fn new(code: Code, expected: impl Into<Cow<'static, str>>) -> Self {
        Self {
            path: Path::root(),
            code,
            expected: expected.into(),
            received: None,
            span: None,
            hint: None,
        }
    }

    /// An issue with the code `custom`, as a validator reports it.
    pub fn custom(expected: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Code::Custom, expected)
    }

    /// Places the issue. In a validator, the path starts at the value being validated.
    #[must_use]
    pub fn at(mut self, path: impl Into<Path>) -> Self {
        self.path = path.into();
        self
    }

    /// Adds advice to the issue's feedback.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<Cow<'static, str>>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub(crate) fn with_code(mut self, code: Code) -> Self {
        self.code = code;
        self
    }

    pub(crate) fn with_expected(mut self, expected: impl Into<Cow<'static, str>>) -> Self {
        self.expected = expected.into();
        self
    }

    pub(crate) fn with_received(mut self, json: String) -> Self {
        self.received = Some(if is_short_and_plain(&json) {
            json
        } else {
            excerpt(&json)
        });
        self
    }

    pub(crate) fn with_span(mut self, span: Option<Range<usize>>) -> Self {
        self.span = span;
        self
    }

    /// Where the fault is, with keys as the JSON spells them.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The kind of fault.
    pub fn code(&self) -> Code {
        self.code
    }

    /// The class of the issue's code, which decides whether the model is asked again.
    pub fn class(&self) -> Class {
        self.code.class()
    }

    /// What is allowed, in words.
    pub fn expected(&self) -> &str {
        &self.expected
    }

    /// The offending value as JSON, cut short when long.
    pub fn received(&self) -> Option<&str> {
        self.received.as_deref()
    }

    /// The bytes of the reply that hold the fault.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.clone()
    }

    /// The advice declared for the field.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }
}

impl fmt::Display for Issue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let expected = printable(&self.expected);
        write!(f, "{}: [{}] {expected}", self.path, self.code)?;
        match &self.received {
            Some(received) => write!(f, " (received {})", printable(received)),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Issue {}
