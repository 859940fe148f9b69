//! The digits of other scripts, as ASCII.

use std::ops::Range;

/// Arabic, Persian, Devanagari, Bengali, Thai and full-width.
const ZEROS: [char; 6] = ['٠', '۰', '०', '০', '๐', '０'];

pub(super) fn ascii_digit(c: char) -> Option<char> {
    let above = |zero: &char| u32::from(c).checked_sub(u32::from(*zero));
    (ZEROS.iter().filter_map(above)).find_map(|value| char::from_digit(value, 10))
}

/// A text with its digits, and the marks among them, in ASCII.
pub(super) struct AsciiDigits {
    text: String,
    /// Where each replaced character ends, here and in the original.
    ends: Vec<(usize, usize)>,
}

impl AsciiDigits {
    pub(super) fn new(original: &str) -> Self {
        let mut ends = Vec::new();
        if original.is_ascii() {
            let text = original.to_owned();
            return Self { text, ends };
        }
        let mut text = String::with_capacity(original.len());
        let mut after_digit = false;
        for (at, c) in original.char_indices() {
            let digit = ascii_digit(c);
            let ascii = digit.or(match c {
                // After an ASCII digit, the wide comma is that of the sentence.
                '，' | '٬' if after_digit => Some(','),
                '．' | '٫' => Some('.'),
                '／' => Some('/'),
                '－' => Some('-'),
                '：' => Some(':'),
                _ => None,
            });
            after_digit = digit.is_some();
            text.push(ascii.unwrap_or(c));
            if ascii.is_some() {
                ends.push((text.len(), at + c.len_utf8()));
            }
        }
        Self { text, ends }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn original(&self, span: &Range<usize>) -> Range<usize> {
        let original = |at: usize| {
            let replaced = &self.ends[..self.ends.partition_point(|&(end, _)| end <= at)];
            replaced
                .last()
                .map_or(at, |&(here, there)| there + at - here)
        };
        original(span.start)..original(span.end)
    }
}
