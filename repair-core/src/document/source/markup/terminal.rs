use anstyle_parse::state::{State, state_change};

use crate::document::source::rewrite::Edits;

/// Takes out a terminal's escape sequences. One that is still open at the end of its line stays.
pub(in crate::document::source) fn colours(text: &str) -> Edits {
    let mut edits = Edits::default();
    let mut open = None;
    let first = text.find('\x1b').unwrap_or(text.len());
    for (at, byte) in text.bytes().enumerate().skip(first) {
        open = match (open, byte) {
            (None, 0x1b) => Some((at, State::Escape)),
            (None, _) | (_, b'\n') => None,
            (Some((start, state)), _) if byte.is_ascii() => match state_change(state, byte).0 {
                State::Ground => {
                    edits.replace(start..at + 1, "");
                    None
                }
                State::Anywhere => open,
                next => Some((start, next)),
            },
            _ => open,
        };
    }
    edits
}
