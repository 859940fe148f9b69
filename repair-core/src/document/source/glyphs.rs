//! One character for what is printed in several ways, and none for what is not seen.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::compose;

use super::rewrite::Edits;

/// The zero-width space. It stays between two letters or digits, and there ends a word.
pub(super) const WORD_BREAK: &str = "\u{200b}";

/// Arabic, Persian, Devanagari, Bengali, Thai and full-width.
const ZEROS: [char; 6] = ['٠', '۰', '०', '০', '๐', '０'];

pub(super) fn edits(text: &str) -> Edits {
    let mut edits = Edits::default();
    let mut from = 0;
    let is_odd = |byte: u8| !byte.is_ascii() || matches!(byte, b'`' | b'(' | b'\r');
    while let Some(skipped) = text.as_bytes()[from..]
        .iter()
        .position(|&byte| is_odd(byte))
    {
        let at = from + skipped;
        let (before, rest) = text.split_at(at);
        let Some(c) = rest.chars().next() else { break };
        let after = &rest[c.len_utf8()..];
        from = at + c.len_utf8();
        if let Some(plain) = plain_form(c, before, after) {
            edits.replace(at..from, plain.to_string());
        } else if is_invisible(c) {
            let after = after.trim_start_matches(is_invisible);
            from = text.len() - after.len();
            let parts_words = text[at..from].contains(WORD_BREAK)
                && before.ends_with(char::is_alphanumeric)
                && after.starts_with(char::is_alphanumeric);
            edits.replace(at..from, if parts_words { WORD_BREAK } else { "" });
        } else if let Some(length) = unknown_glyph(rest) {
            from = at + length;
            edits.replace(at..from, " ");
        } else if let Some(accent) = combining_form(c) {
            // TeX prints an accent before its letter and a cedilla after. Some readers put all after.
            let (last, next) = (before.chars().next_back(), after.chars().next());
            let joined =
                |letter: Option<char>| Some((letter?.len_utf8(), accented(letter?, accent)?));
            let ahead = joined(next).filter(|_| c != '`' || last.is_some_and(char::is_alphabetic));
            let is_apostrophe = c == '`' || (c == '´' && next.is_some_and(char::is_alphabetic));
            let behind = joined(last).filter(|_| !is_apostrophe && (c == '¸' || ahead.is_none()));
            if let Some((length, letter)) = behind {
                edits.replace(at - length..from, letter.to_string());
            } else if let Some((length, letter)) = ahead {
                from += length;
                edits.replace(at..from, letter.to_string());
            }
        }
    }
    edits
}

fn plain_form(c: char, before: &str, after: &str) -> Option<char> {
    match c {
        '\r' => (!after.starts_with('\n')).then_some('\n'),
        '‐' | '‑' | '‒' | '–' | '−' | '﹣' | '˗' | '➖' => Some('-'),
        '│' | '┃' | '║' => Some('|'),
        '٫' => Some('.'),
        '٪' => Some('%'),
        // After an ASCII digit, the wide comma is that of the sentence.
        '，' | '٬' => before
            .chars()
            .next_back()
            .and_then(ascii_digit)
            .map(|_| ','),
        '．' | '／' | '－' | '：' | '＜' | '＞' | '＝' | '＋' | '％' | '＃' | '＠' | '（'
        | '）' | '｜' | '＄' | '￡' | '￥' | '￦' => [c].into_iter().nfkc().next(),
        _ => ascii_digit(c),
    }
}

fn ascii_digit(c: char) -> Option<char> {
    let above = |zero: &char| u32::from(c).checked_sub(u32::from(*zero));
    (ZEROS.iter().filter_map(above)).find_map(|value| char::from_digit(value, 10))
}

/// The soft hyphen, joiners, marks of direction, variation selectors and the byte order mark.
fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
    )
}

/// The length of `(cid:12)`, which PDF readers print for a glyph that has no character.
fn unknown_glyph(text: &str) -> Option<usize> {
    let rest = text
        .strip_prefix("(cid:")?
        .trim_start_matches(|c: char| c.is_ascii_digit());
    Some(text.len() - rest.strip_prefix(')')?.len())
}

fn combining_form(accent: char) -> Option<char> {
    match accent {
        '`' => Some('\u{300}'),
        'ˆ' => Some('\u{302}'),
        'ˇ' => Some('\u{30c}'),
        '´' | '¨' | '¸' | '˘'..='˝' => [accent].into_iter().nfkd().last(),
        _ => None,
    }
}

/// Before a consonant, as in `it´s`, an acute or grave accent is an apostrophe.
fn accented(letter: char, accent: char) -> Option<char> {
    let letter = if letter == 'ı' { 'i' } else { letter };
    let is_apostrophe = matches!(accent, '\u{300}' | '\u{301}') && !"aeiouAEIOU".contains(letter);
    compose(letter, accent).filter(|_| !is_apostrophe)
}
