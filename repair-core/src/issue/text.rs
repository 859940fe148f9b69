//! Makes text from a model or a document fit for one line of a prompt or a terminal.

use std::borrow::Cow;
use std::fmt::Write;

const EXCERPT_CHARS: usize = 80;

/// The start of `text`, on one line.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(EXCERPT_CHARS) {
        Some((end, _)) => format!("{}…", printable(&text[..end])),
        None => printable(text).into_owned(),
    }
}

/// Whether [`excerpt`] would return `text` unchanged.
pub(super) fn is_short_and_plain(text: &str) -> bool {
    text.len() <= EXCERPT_CHARS && text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

/// `text` as a JSON string.
pub(crate) fn quoted(text: &str) -> String {
    if text
        .bytes()
        .all(|byte| !matches!(byte, b'"' | b'\\' | ..b' '))
    {
        return ["\"", text, "\""].concat();
    }
    serde_json::Value::from(text).to_string()
}

/// `text` with JSON escapes for whatever could break a line or steer a terminal.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\r' | '\t' => out.extend(c.escape_default()),
            c if is_unprintable(c) => _ = write!(out, "\\u{:04x}", u32::from(c)),
            c => out.push(c),
        }
    }
    Cow::Owned(out)
}

fn is_unprintable(c: char) -> bool {
    // Line and paragraph separators, and the controls that reorder text.
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
