//! The text that glyphs and strings stand for.

use hayro_interpret::font::Glyph;
use hayro_interpret::hayro_cmap::BfString;
use unicode_normalization::UnicodeNormalization;

use crate::layout::reordered;

/// Stands for a glyph whose font does not say what it is.
pub(super) const UNKNOWN: char = char::REPLACEMENT_CHARACTER;

/// A glyph's characters in the order of print.
pub(super) fn of_glyph(glyph: &Glyph<'_>) -> String {
    let text = match glyph.as_unicode() {
        Some(BfString::Char(character)) => printed(character.encode_utf8(&mut [0; 4])),
        Some(BfString::String(text)) => printed(&text),
        None => UNKNOWN.into(),
    };
    let is_blank = || matches!(glyph, Glyph::Outline(it) if it.outline().is_empty());
    let is_space_code = matches!(glyph.char_code(), 9..=13 | 32);
    // Fonts often leave their space unmapped. Other blank glyphs may be of a font that is missing.
    if text.starts_with(UNKNOWN) && is_blank() && (is_space_code || has_own_outlines(glyph)) {
        return " ".into();
    }
    text
}

fn has_own_outlines(glyph: &Glyph<'_>) -> bool {
    matches!(glyph, Glyph::Outline(it) if it.glyph_id().to_u32() != 0)
}

/// Text in the order of print, with ligatures spelled out and no line or page break.
pub(super) fn printed(characters: &str) -> String {
    let mut text = String::new();
    for character in characters.chars() {
        match character {
            '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => text.extend(character.nfkc()),
            '\u{e000}'..='\u{f8ff}' => text.push(symbol(character)),
            _ if character.is_whitespace() => text.push(' '),
            _ if character.is_control() => text.push(UNKNOWN),
            _ => text.push(character),
        }
    }
    if text.is_ascii() {
        return text;
    }
    reordered(&text).into_owned()
}

/// Office gives the ticks and bullets of Wingdings and Symbol as private characters.
fn symbol(private: char) -> char {
    match private {
        '\u{f06f}' | '\u{f071}' | '\u{f0a8}' => '☐',
        '\u{f078}' | '\u{f0fd}' => '☒',
        '\u{f0fe}' => '☑',
        '\u{f0fb}' => '✗',
        '\u{f0fc}' => '✓',
        '\u{f0a7}' | '\u{f0b7}' => '•',
        _ => UNKNOWN,
    }
}

/// A text string of a PDF: Unicode with a byte order mark, or else `PDFDocEncoding`.
pub(super) fn decode_string(bytes: &[u8]) -> String {
    /// Where `PDFDocEncoding` differs from Latin-1, from 0x80 on.
    const FROM_128: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(bytes) {
        return encoding.decode(bytes).0.into_owned();
    }
    let special = |byte: u8| FROM_128.chars().nth(byte.checked_sub(128)?.into());
    let character = |&byte: &u8| special(byte).unwrap_or(byte.into());
    bytes.iter().map(character).collect()
}
