//! Keeps text from a model or a document from steering a terminal.

use std::fmt::Write;

/// The text with JSON escapes for whatever could steer a terminal, so a line of JSON keeps its value.
pub fn plain(text: &str) -> String {
    escaped(text, steers)
}

/// The text with a JSON escape for each chosen character, but for line feeds and tabs.
pub fn escaped(text: &str, is_chosen: fn(char) -> bool) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        if is_chosen(character) && !matches!(character, '\n' | '\t') {
            for unit in character.encode_utf16(&mut [0; 2]) {
                _ = write!(shown, "\\u{unit:04x}");
            }
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Controls, the characters that reorder text or break its lines, and tags, which hide text.
fn steers(character: char) -> bool {
    let is_mark = matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}');
    let is_layout = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{206f}');
    let is_tag = matches!(character, '\u{e0000}'..='\u{e007f}');
    is_mark || is_layout || is_tag || character.is_control()
}
