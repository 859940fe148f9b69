//! Strings that cannot be borrowed as they stand: those with escapes, and those that need a mend.

use super::Tree;
use super::fault::{Expected, Fault};
use super::scan::{self, byte};
use super::tree::{Content, Span, narrow};

/// What a backslash turned out to begin.
#[derive(Clone, Copy, PartialEq)]
enum Escape {
    /// An escape of JSON that nobody writes for its letters, such as `\"`.
    Certain,
    /// An escape of JSON that is also how `C:\temp`, `\\host` or `\frac` looks when left unescaped.
    Likely,
    /// `\'`, or an escaped curly quote.
    Quote,
    /// No escape, as in `\sigma`: the backslash stands for itself.
    Unknown,
}

impl Tree<'_> {
    #[inline(never)]
    pub(super) fn decode_string(
        &mut self,
        start: usize,
        opening: char,
        closing: char,
    ) -> Result<usize, Fault> {
        let text = self.text;
        let decoded_start = self.decoded.len();
        let mut flawed = opening != '"';
        let (mut likely, mut unknown) = (false, None);
        let mut at = start + opening.len_utf8();
        loop {
            let stop = next_stop(text, at, opening, closing);
            self.decoded.push_str(&text[at..stop]);
            let Some(c) = text[stop..].chars().next() else {
                return Err(Fault::new(stop, Expected::Value));
            };
            at = stop + c.len_utf8();
            match c {
                _ if c == closing => break,
                '\\' => {
                    let (c, escape, end) = escape(text, stop, closing)?;
                    match escape {
                        Escape::Certain => {}
                        Escape::Likely => likely = true,
                        _ if self.syntax.strict => return Err(Fault::new(stop, Expected::Escape)),
                        Escape::Quote => flawed = true,
                        Escape::Unknown => unknown = unknown.or(Some(stop)),
                    }
                    self.decoded.push(c);
                    at = end;
                }
                ..' ' if self.syntax.strict => return Err(Fault::new(stop, Expected::NoControl)),
                _ if c == opening || (c == '"' && ends_a_string(&text[at..])) => {
                    return Err(Fault::new(stop, Expected::MatchingQuote));
                }
                _ => {
                    self.decoded.push(c);
                    flawed = true;
                }
            }
        }
        if let (true, Some(backslash)) = (likely, unknown) {
            // In `C:\temp\sub` the `\s` shows that the `\t` may be no tab.
            return Err(Fault::new(backslash, Expected::Escape).seen_to(at));
        }
        if flawed || unknown.is_some() {
            self.forgive(start..at, self.as_next_node(), Expected::Value)?;
        }
        let index = narrow(self.decoded_spans.len());
        self.decoded_spans
            .push(Span::new(decoded_start, self.decoded.len()));
        Ok(self.push(start, at, Content::Decoded(index)))
    }
}

/// The next character of a string that cannot just be copied.
fn next_stop(text: &str, at: usize, opening: char, closing: char) -> usize {
    if opening == '"' {
        return scan::plain_text(text.as_bytes(), at);
    }
    // A string that opens curly is often closed straight, and must not run on into the next.
    let is_stop = |c| c == '\\' || c == closing || c == opening || (c == '"' && closing == '”');
    text[at..].find(is_stop).map_or(text.len(), |len| at + len)
}

/// Whether a quote before `rest` stands where a string could end.
pub(super) fn ends_a_string(rest: &str) -> bool {
    rest.trim_start().starts_with([',', ':', ']', '}'])
}

/// The character that the backslash at `at` stands for, and where the string goes on.
fn escape(text: &str, at: usize, closing: char) -> Result<(char, Escape, usize), Fault> {
    let Some(letter) = text[at + 1..].chars().next() else {
        return Err(Fault::new(text.len(), Expected::Escape));
    };
    let end = at + 1 + letter.len_utf8();
    let after = &text.as_bytes()[end..];
    let is_hex = |count| {
        let digits: Option<&[u8]> = after.get(..count);
        digits.is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
    };
    let (c, escape) = match letter {
        '"' | '/' => (letter, Escape::Certain),
        '\\' => ('\\', Escape::Likely),
        'b' => ('\u{8}', Escape::Likely),
        'f' => ('\u{c}', Escape::Likely),
        'n' => ('\n', Escape::Likely),
        'r' => ('\r', Escape::Likely),
        't' => ('\t', Escape::Likely),
        'u' if !goes_on_as_a_word(after) => {
            return unicode(text.as_bytes(), at).map(|(c, end)| (c, Escape::Certain, end));
        }
        _ if letter == '\'' || letter == closing => (letter, Escape::Quote),
        // Other languages have escapes of their own here, so there are two readings.
        '\n' | '\r' => return Err(Fault::new(at, Expected::Escape)),
        'x' if is_hex(2) => return Err(Fault::new(at, Expected::Escape)),
        'U' if is_hex(8) => return Err(Fault::new(at, Expected::Escape)),
        _ => return Ok(('\\', Escape::Unknown, at + 1)),
    };
    Ok((c, escape, end))
}

/// Tells `\users` and `\underline` from a damaged `\u00e9`.
fn goes_on_as_a_word(after_u: &[u8]) -> bool {
    let letters = after_u.iter().take(4);
    let mut letters = letters.take_while(|byte| byte.is_ascii_lowercase());
    letters.any(|letter| !letter.is_ascii_hexdigit())
}

/// Reads `\uXXXX`, or two of them that make a surrogate pair.
fn unicode(bytes: &[u8], at: usize) -> Result<(char, usize), Fault> {
    let first = code_unit(bytes, at, Expected::Escape)?;
    let (second, end) = match first {
        0xd800..0xdc00 => (code_unit(bytes, at + 6, Expected::Surrogate)?, at + 12),
        _ => (0, at + 6),
    };
    match char::decode_utf16([first, second]).next() {
        Some(Ok(c)) => Ok((c, end)),
        _ => Err(Fault::new(at, Expected::Surrogate)),
    }
}

fn code_unit(bytes: &[u8], start: usize, expected: Expected) -> Result<u16, Fault> {
    (start..start + 6).try_fold(0, |unit, at| match (at - start, byte(bytes, at)) {
        (0, b'\\') | (1, b'u') => Ok(unit),
        (2.., digit @ b'0'..=b'9') => Ok(unit << 4 | u16::from(digit - b'0')),
        (2.., digit @ (b'a'..=b'f' | b'A'..=b'F')) => Ok(unit << 4 | u16::from((digit & 7) + 9)),
        _ if at == bytes.len() => Err(Fault::new(at, expected)),
        _ => Err(Fault::new(start, expected)),
    })
}
