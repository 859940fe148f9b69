use std::fmt;

use serde::{Deserialize, Serialize};

/// The kind of an [`Issue`](crate::Issue). It displays in snake case, as in `out_of_range`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// The reply holds no JSON that can be read.
    Syntax,
    /// The reply stops before its end.
    Truncated,
    /// The reply holds two answers that differ.
    Ambiguous,
    /// The reply passes a limit on size, depth or number of issues.
    TooLarge,
    /// A required key is not there.
    Missing,
    /// A value has the wrong type.
    TypeMismatch,
    /// A value is not one of those allowed.
    EnumViolation,
    /// A key belongs to no field, and cannot safely be dropped.
    UnknownField,
    /// A key stands twice.
    DuplicateKey,
    /// A number breaks `range`, `positive`, `multiple_of` or the bounds of its type.
    OutOfRange,
    /// A string or collection has the wrong length.
    Length,
    /// A string does not match its `regex`.
    RegexFailed,
    /// A string is not in its format.
    Format,
    /// A list repeats an element.
    NotUnique,
    /// A `check` does not hold.
    CrossField,
    /// A user's validator or conversion refused the value.
    Custom,
    /// The model says that the source lacks a required value.
    Absent,
    /// The source contradicts itself.
    Conflict,
    /// A `grounded` value does not stand in the source.
    Ungrounded,
    /// A repair changed a value that the source has, and nothing settles which of the two is right.
    Disputed,
    /// A value's score does not pass the gate, or it has none.
    LowConfidence,
    /// A rule in `review(..)` is broken. A person decides, and the model is not told.
    NeedsReview,
    /// A value rests on a word that OCR is not sure of.
    Illegible,
    /// A part of the document's file could not be read, and may hold other values.
    Unread,
    /// A `grounded` value could not be checked, since the document has a picture without its text.
    Unchecked,
    /// A later release stored a code that this one does not know.
    #[serde(other)]
    Unknown,
}

/// What an issue calls for: the model can fix all but [`Class::AbsentFromSource`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Class {
    /// The reply could not be read as one JSON value.
    Syntax,
    /// The JSON has the wrong shape.
    Structural,
    /// A value breaks a rule.
    Semantic,
    /// The source lacks a value, contradicts itself or cannot be read, so another attempt could only invent one.
    AbsentFromSource,
}

impl Code {
    /// The code as it stands in feedback and dead letters.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Truncated => "truncated",
            Self::Ambiguous => "ambiguous",
            Self::TooLarge => "too_large",
            Self::Missing => "missing",
            Self::TypeMismatch => "type_mismatch",
            Self::EnumViolation => "enum_violation",
            Self::UnknownField => "unknown_field",
            Self::DuplicateKey => "duplicate_key",
            Self::OutOfRange => "out_of_range",
            Self::Length => "length",
            Self::RegexFailed => "regex_failed",
            Self::Format => "format",
            Self::NotUnique => "not_unique",
            Self::CrossField => "cross_field",
            Self::Custom => "custom",
            Self::Absent => "absent",
            Self::Conflict => "conflict",
            Self::Ungrounded => "ungrounded",
            Self::Disputed => "disputed",
            Self::LowConfidence => "low_confidence",
            Self::NeedsReview => "needs_review",
            Self::Illegible => "illegible",
            Self::Unread => "unread",
            Self::Unchecked => "unchecked",
            Self::Unknown => "unknown",
        }
    }

    /// The class that the code belongs to.
    pub fn class(self) -> Class {
        match self {
            Self::Syntax | Self::Truncated | Self::Ambiguous | Self::TooLarge => Class::Syntax,
            Self::Missing
            | Self::TypeMismatch
            | Self::EnumViolation
            | Self::UnknownField
            | Self::DuplicateKey => Class::Structural,
            Self::OutOfRange
            | Self::Length
            | Self::RegexFailed
            | Self::Format
            | Self::NotUnique
            | Self::CrossField
            | Self::Custom
            | Self::Ungrounded => Class::Semantic,
            Self::Absent
            | Self::Conflict
            | Self::Disputed
            | Self::LowConfidence
            | Self::NeedsReview
            | Self::Illegible
            | Self::Unread
            | Self::Unchecked
            | Self::Unknown => Class::AbsentFromSource,
        }
    }
}

impl Class {
    /// Whether the loop asks the model to fix an issue of this class.
    pub fn is_retryable(self) -> bool {
        self != Self::AbsentFromSource
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
