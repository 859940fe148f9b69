//! What a model is told beyond the issues themselves.

use crate::issue::{Code, Issues};

/// A piece of advice, after the codes that call for it.
pub(super) type Advice = (&'static [Code], &'static str);

pub(super) const ON_SYNTAX: Advice = (
    &[Code::Syntax],
    "Write one valid JSON value. Put keys and strings in double quotes, write a quote inside a \
     string as \\\", and write each number as plain digits, with no arithmetic.",
);

pub(super) const ON_RECORDS: &[Advice] = &[
    ON_SYNTAX,
    (
        &[Code::Truncated],
        "The reply stopped before its end. Write the JSON compactly, from its start, and close \
         every string, list and object.",
    ),
    (
        &[Code::Ambiguous],
        "Give exactly one JSON value, with no drafts or alternatives.",
    ),
    (
        &[Code::TooLarge],
        "Give only the fields that were asked for, each once.",
    ),
    (
        &[Code::CrossField],
        "Check each value against the document, and keep those that it prints as they are.",
    ),
    (
        &[Code::Absent, Code::Conflict],
        "What the source lacks or contradicts needs no fix, unless you misread the source.",
    ),
];

/// The advice that fits `issues`.
pub(super) fn advice(all: &[Advice], issues: &Issues) -> impl Iterator<Item = &'static str> {
    let fitting =
        (all.iter()).filter(|(codes, _)| issues.iter().any(|issue| codes.contains(&issue.code())));
    fitting.map(|&(_, advice)| advice)
}
