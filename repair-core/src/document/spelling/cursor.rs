//! The unread rest of a text, for the grammars of dates and times.

use std::ops::RangeInclusive;

use unicode_normalization::char::is_combining_mark;

/// No month or scale word has more letters.
const LONGEST_NAME: usize = 16;

/// Whether `gap` parts two cells or two lines.
pub(super) fn is_wide(gap: &str) -> bool {
    gap.contains("  ") || gap.contains(['\n', '\t', '\x0c'])
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub(super) &'a str);

impl<'a> Cursor<'a> {
    /// Runs `read`, and moves on only if it succeeds.
    pub(super) fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let value = read(&mut ahead)?;
        *self = ahead;
        Some(value)
    }

    /// All the digits that come next, if their count is in `count`.
    pub(super) fn digits(&mut self, count: RangeInclusive<usize>) -> Option<&'a str> {
        self.attempt(|cursor| {
            let digits = cursor.take_while(|c| c.is_ascii_digit());
            count.contains(&digits.len()).then_some(digits)
        })
    }

    /// The Latin letters that come next. A script without spaces could run on to the end.
    fn letters(&mut self) -> &'a str {
        self.take_while(|c| c.is_alphabetic() && c < '\u{250}')
    }

    /// The word of any script that comes next, cut off where it is too long to be a name.
    pub(super) fn name(&mut self) -> &'a str {
        let is_letter = |c: &char| c.is_alphabetic() || (!c.is_ascii() && is_combining_mark(*c));
        let letters = self.0.chars().take(LONGEST_NAME).take_while(is_letter);
        let (name, rest) = self.0.split_at(letters.map(char::len_utf8).sum());
        self.0 = rest;
        name
    }

    /// Runs `skip`, and fails if that left the cell or the line.
    pub(super) fn close_by(&mut self, skip: impl FnOnce(&mut Self)) -> Option<()> {
        let ((), skipped) = self.passing(skip);
        (!is_wide(skipped)).then_some(())
    }

    /// What `read` gives, and the text that it passed.
    pub(super) fn passing<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> (T, &'a str) {
        let before = self.0;
        let value = read(self);
        (value, &before[..before.len() - self.0.len()])
    }

    /// The next word, if it is one of `words` in any letter case.
    pub(super) fn word(&mut self, words: &[&'static str]) -> Option<&'static str> {
        self.attempt(|cursor| {
            let next = cursor.letters();
            let mut words = words.iter().copied();
            words.find(|word| word.eq_ignore_ascii_case(next))
        })
    }

    /// The next character, if it is one of `marks`.
    pub(super) fn mark(&mut self, marks: &[char]) -> Option<char> {
        let next = self.0.chars().next().filter(|c| marks.contains(c))?;
        self.0 = &self.0[next.len_utf8()..];
        Some(next)
    }

    /// Skips white space, and tells whether there was any.
    pub(super) fn spaces(&mut self) -> bool {
        !self.take_while(char::is_whitespace).is_empty()
    }

    /// Skips white space with at most one of `marks` in it.
    pub(super) fn gap(&mut self, marks: &[char]) -> Option<char> {
        self.spaces();
        let mark = self.mark(marks);
        self.spaces();
        mark
    }

    /// Whether one of `marks` and then a digit come next.
    pub(super) fn goes_on_with(mut self, marks: &[char]) -> bool {
        self.mark(marks).is_some() && self.0.starts_with(|c: char| c.is_ascii_digit())
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.0.trim_start_matches(wanted);
        let taken = &self.0[..self.0.len() - rest.len()];
        self.0 = rest;
        taken
    }
}
