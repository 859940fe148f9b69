//! The byte loops that most of the parser's time goes to.

/// The byte at `at`, or past the end a NUL, which no token begins with.
#[inline]
pub(super) fn byte(bytes: &[u8], at: usize) -> u8 {
    bytes.get(at).copied().unwrap_or(0)
}

/// The first quote, backslash or control character from `at` on, or else the end.
#[inline]
pub(super) fn plain_text(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    // Subtracting a limit from eight bytes at once borrows into the top bit of any below it.
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit));

    while let Some(chunk) = bytes.get(at..at + 8).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*chunk);
        // Flipping one bit moves the quote next to the control characters.
        let quote_or_control = below(word ^ (ONES * 2), b' ' + 1);
        let backslash = below(word ^ (ONES * u64::from(b'\\')), 1);
        let ascii = !word & (ONES << 7);
        let found = (quote_or_control | backslash) & ascii;
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    while !matches!(byte(bytes, at), b'"' | b'\\' | ..b' ') {
        at += 1;
    }
    at
}

/// The end of the JSON number at `at`, or else the place where a digit is lacking.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn number(bytes: &[u8], mut at: usize) -> Result<usize, usize> {
    at = match byte(bytes, at) {
        b'0' => at + 1,
        b'-' if byte(bytes, at + 1) == b'0' => at + 2,
        b'-' => digits(bytes, at + 1)?,
        _ => digits(bytes, at)?,
    };
    if byte(bytes, at) == b'.' {
        at = digits(bytes, at + 1)?;
    }
    if matches!(byte(bytes, at), b'e' | b'E') {
        let sign = usize::from(matches!(byte(bytes, at + 1), b'+' | b'-'));
        at = digits(bytes, at + 1 + sign)?;
    }
    Ok(at)
}

#[inline]
fn digits(bytes: &[u8], start: usize) -> Result<usize, usize> {
    let mut at = start;
    while byte(bytes, at).is_ascii_digit() {
        at += 1;
    }
    if at == start { Err(at) } else { Ok(at) }
}

/// `a == b` without the call to `memcmp`, which costs more than comparing a short key.
#[inline]
pub(super) fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match b.len() {
            2..4 => same_ends::<2>(a, b),
            4..8 => same_ends::<4>(a, b),
            8..=16 => same_ends::<8>(a, b),
            _ => a == b,
        }
}

/// The letters, digits, `_`, `$` and `-` that `text` begins with: a literal, or a bare key.
pub(super) fn word(text: &str) -> &str {
    &text[..text.find(|c| !is_in_word(c)).unwrap_or(text.len())]
}

pub(super) fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$' | '-')
}

pub(super) fn is_json_space(c: char) -> bool {
    matches!(c, ' ' | '\n' | '\r' | '\t')
}

/// Whether `c` shows as nothing: any white space, a byte order mark or a zero-width space.
pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// The quote that closes a string which `opening` opens.
pub(super) fn closing_quote(opening: char) -> Option<char> {
    match opening {
        '"' | '\'' => Some(opening),
        '“' | '”' => Some('”'),
        '‘' | '’' => Some('’'),
        _ => None,
    }
}
