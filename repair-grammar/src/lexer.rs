//! Makes tokens of the text of an `x-extract`.

use std::str::Chars;

use crate::mistake::shortened;
use crate::token::{MARKS, Token};

/// The error is a message.
pub fn tokenize(text: &str) -> Result<Vec<Token>, String> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let Some((token, after)) = next_token(rest) else {
            return Err(format!("cannot be read from {:?}", shortened(rest)));
        };
        tokens.push(token);
        rest = after.trim_start();
    }
    Ok(tokens)
}

/// The token that `text` begins with, and the text after it.
fn next_token(text: &str) -> Option<(Token, &str)> {
    if let Some(mark) = MARKS.iter().find(|mark| text.starts_with(**mark)) {
        return Some((Token::Mark(mark), &text[mark.len()..]));
    }
    for (open, close) in [("r\"", "\""), ("r#\"", "\"#")] {
        if let Some(inside) = text.strip_prefix(open) {
            let (raw, rest) = inside.split_once(close)?;
            return Some((Token::Text(raw.to_owned()), rest));
        }
    }
    if let Some(inside) = text.strip_prefix('`') {
        let (key, rest) = inside.split_once('`')?;
        return Some((Token::Name(key.to_owned()), rest));
    }
    if let Some(inside) = text.strip_prefix('"') {
        return string(inside);
    }
    word_or_number(text)
}

fn word_or_number(text: &str) -> Option<(Token, &str)> {
    let is_number = text.starts_with(|c: char| c.is_ascii_digit());
    let goes_on = |at: usize, c: char| match c {
        '.' => is_number && text[at + 1..].starts_with(|c: char| c.is_ascii_digit()),
        '+' | '-' => is_number && text[..at].ends_with(['e', 'E']),
        _ => c.is_alphanumeric() || c == '_',
    };
    let end = text.char_indices().find(|&(at, c)| !goes_on(at, c));
    let (word, rest) = text.split_at(end.map_or(text.len(), |(at, _)| at));
    if !is_number {
        return (!word.is_empty()).then(|| (Token::Word(word.to_owned()), rest));
    }
    let digits = word.replace('_', "");
    let is_finite = digits.parse().is_ok_and(f64::is_finite);
    is_finite.then_some((Token::Number(digits), rest))
}

/// Reads on after an opening quote. The escapes are those of JSON.
fn string(inside: &str) -> Option<(Token, &str)> {
    let mut chars = inside.chars();
    // An escape may be half of a surrogate pair.
    let mut units = Vec::new();
    loop {
        match chars.next()? {
            '"' => break,
            '\\' => units.push(escape(&mut chars)?),
            c => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
        }
    }
    let text = String::from_utf16(&units).ok()?;
    Some((Token::Text(text), chars.as_str()))
}

fn escape(chars: &mut Chars<'_>) -> Option<u16> {
    let byte = match chars.next()? {
        'u' => return u16::from_str_radix(&chars.take(4).collect::<String>(), 16).ok(),
        '"' => b'"',
        '\\' => b'\\',
        '/' => b'/',
        'b' => 0x08,
        'f' => 0x0c,
        'n' => b'\n',
        'r' => b'\r',
        't' => b'\t',
        _ => return None,
    };
    Some(byte.into())
}
