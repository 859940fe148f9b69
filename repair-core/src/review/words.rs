//! Issues as sentences for a person, to stand at their fields.

use crate::issue::{Code, Issue};

/// What a rule asks for.
pub(super) fn problem(issue: &Issue) -> String {
    let expected = issue.expected().trim_end_matches('.');
    let lacks_subject = ["must ", "is ", "has "]
        .iter()
        .any(|verb| expected.starts_with(verb));
    match issue.code() {
        Code::Absent => "This is required, and has no value.".to_owned(),
        Code::CrossField => format!("A check fails: {expected}."),
        _ if lacks_subject => format!("This {expected}."),
        _ => {
            let mut letters = expected.chars();
            let capital = letters.next().into_iter().flat_map(char::to_uppercase);
            capital.chain(letters).chain(['.']).collect()
        }
    }
}

/// Why the extraction doubted a value.
pub(super) fn doubt(issue: &Issue) -> String {
    match issue.code() {
        Code::Ungrounded => "This value was not found in the document.".to_owned(),
        Code::LowConfidence => "The model was unsure of this value.".to_owned(),
        Code::Absent => "The model said that the document does not give this.".to_owned(),
        _ => problem(issue),
    }
}
