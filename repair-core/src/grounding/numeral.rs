//! Runs of digits in a source, and the habits by which its writer marks them.

use std::iter;
use std::ops::Range;

use crate::spelling::{is_group_mark, with_decimal_mark};

/// Each run of digits with the marks between them, but for the plain space.
pub(super) fn numerals(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    iter::from_fn(move || {
        let start = from + text[from..].find(|c: char| c.is_ascii_digit())?;
        let mut rest = &text[start..];
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            match rest.strip_prefix(|c| c != ' ' && is_group_mark(c)) {
                Some(more) if more.starts_with(|c: char| c.is_ascii_digit()) => rest = more,
                _ => break,
            }
        }
        from = text.len() - rest.len();
        Some(start..from)
    })
}

/// What a source's unmistakable amounts show about the way it writes the others.
#[derive(Default)]
pub(super) struct Habits {
    decimal_point: bool,
    decimal_comma: bool,
    /// An amount in the thousands has no space in it, so `1 240.00` is a quantity and a price.
    pub(super) unspaced_thousands: bool,
}

impl Habits {
    pub(super) fn of<'a>(numerals: impl Iterator<Item = &'a str>) -> Self {
        let mut habits = Self::default();
        for numeral in numerals {
            let (amount, habit) = match numeral.as_bytes() {
                [.., b'.', _, _] => (with_decimal_mark(numeral, '.'), &mut habits.decimal_point),
                [.., b',', _, _] => (with_decimal_mark(numeral, ','), &mut habits.decimal_comma),
                _ => continue,
            };
            if let Some(amount) = amount {
                *habit = true;
                habits.unspaced_thousands |=
                    amount.len() >= "1000.00".len() && !numeral.contains(char::is_whitespace);
            }
        }
        habits
    }

    /// The JSON numbers that `numeral` could mean. `1,250` has two, unless habit settles it.
    pub(super) fn readings(&self, numeral: &str) -> Vec<String> {
        if numeral.bytes().all(|byte| byte.is_ascii_digit()) {
            return vec![numeral.to_owned()];
        }
        let [point, comma] = ['.', ','].map(|mark| with_decimal_mark(numeral, mark));
        match (point, comma) {
            (Some(point), Some(comma)) => match (self.decimal_point, self.decimal_comma) {
                (false, true) => vec![comma],
                (true, false) => vec![point],
                _ if point == comma => vec![point],
                _ => vec![point, comma],
            },
            (point, comma) => point.or(comma).into_iter().collect(),
        }
    }
}
