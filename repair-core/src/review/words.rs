//! Issues as sentences for a person, to stand at their fields.

use crate::dead_letter::Letter;
use crate::issue::{Code, Issue};

/// What a rule asks for.
pub(super) fn problem(issue: &Issue) -> String {
    let expected = issue.expected().trim_end_matches('.');
    let lacks_subject = ["must ", "is ", "has ", "lacks ", "may "]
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

/// Why a letter needs a person.
pub(super) fn reason(letter: &Letter) -> String {
    match letter.issues.iter().next() {
        Some(issue) if issue.path().is_root() => doubt(issue),
        Some(issue) => format!("{}: {}", issue.path(), doubt(issue)),
        None => letter.last_error.clone(),
    }
}

/// Why the extraction doubted a value.
pub(super) fn doubt(issue: &Issue) -> String {
    match issue.code() {
        Code::Illegible => "The scan is hard to read here.".to_owned(),
        // A value that is printed, but not in its row, has words of its own.
        Code::Ungrounded if issue.expected().starts_with("must stand in the") => {
            "This value was not found in the document.".to_owned()
        }
        Code::LowConfidence => "The model was unsure of this value.".to_owned(),
        Code::Absent => "The model said that the document does not give this.".to_owned(),
        _ => problem(issue),
    }
}
