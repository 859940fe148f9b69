//! What an agent is told as the result of a tool call whose arguments failed.

use super::advice::{Advice, ON_SYNTAX, advice};
use super::lines::lines;
use crate::issue::{Code, Issue, Issues};

/// The start of a tool's name, where that of its schema gives none.
pub(crate) const UNNAMED: &str = "tool";

pub(crate) const NONE_TAKEN: &str = "must be {}, since the tool takes no arguments";

const ADVICE: &[Advice] = &[
    ON_SYNTAX,
    (
        &[Code::Truncated],
        "The arguments stopped before their end. Write them compactly, and close every string, \
         list and object.",
    ),
    (
        &[Code::Ambiguous],
        "Give one set of arguments in each call.",
    ),
    (
        &[Code::Conflict],
        "A contradiction is for the user to settle: report it, and do not clear its flag.",
    ),
];

const ORDER: &str = "If these are your own slips, call the tool again with all its arguments. Never \
    invent a value, or change one that you were given, to pass: ask the user instead.";

const FOR_REVIEW: &str = "The tool did not run, because a person must approve this call. Tell the \
    user so, and do not call it again with other values.";

pub(crate) fn refusal(issues: &Issues) -> String {
    let issues = &issues.for_model();
    if issues.is_empty() {
        return FOR_REVIEW.to_owned();
    }
    let plural = if issues.len() == 1 { "" } else { "s" };
    let count = issues.len();
    let mut text = vec![format!(
        "The tool did not run, because its arguments have {count} issue{plural}."
    )];
    text.extend(lines(&issues.iter().map(without_document).collect()));
    text.extend(advice(ADVICE, issues).chain([ORDER]).map(str::to_owned));
    text.join("\n")
}

/// An agent has no document, which two kinds of issue speak of.
fn without_document(issue: &Issue) -> Issue {
    let expected = match issue.code() {
        Code::Absent => "is required, and may not be null",
        Code::Ungrounded => "must stand in the text that you were given, and does not",
        _ => return issue.clone(),
    };
    issue.clone().with_expected(expected)
}
