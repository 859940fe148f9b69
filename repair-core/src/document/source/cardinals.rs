//! Whole numbers written out in English, as in `two hundred and forty`.

use std::ops::Range;

const UNITS: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] = [
    "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
];
const POWERS: [(&str, u8); 5] = [
    ("hundred", 2),
    ("thousand", 3),
    ("million", 6),
    ("billion", 9),
    ("trillion", 12),
];

pub(super) fn power_of_ten(word: &str) -> Option<u8> {
    let named = POWERS
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(word));
    named.map(|&(_, power)| power)
}

fn below_hundred(word: &str) -> Option<u64> {
    let mut values = UNITS
        .iter()
        .zip(0..)
        .chain(TENS.iter().zip((20..).step_by(10)));
    values.find_map(|(name, value)| name.eq_ignore_ascii_case(word).then_some(value))
}

/// Each number in words, read as far as it goes.
pub(super) fn cardinals(text: &str) -> Vec<(u64, Range<usize>)> {
    let mut found: Vec<Cardinal> = Vec::new();
    let mut at = 0;
    for piece in text.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let span = at..at + word.len();
        at += piece.len();
        if !matches!(word.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', _, _, ..]) {
            continue;
        }
        if let Some(last) = found.last_mut()
            && is_joint(&text[last.span.end..span.start], last.room)
            && last.extend(word).is_some()
        {
            last.span.end = span.end;
        } else if let Some(value) = below_hundred(word) {
            found.push(Cardinal {
                thousands: 0,
                rest: value,
                room: room_after(value),
                span,
            });
        }
    }
    let value = |cardinal: Cardinal| {
        (
            cardinal.thousands.saturating_add(cardinal.rest),
            cardinal.span,
        )
    };
    found.into_iter().map(value).collect()
}

fn is_joint(between: &str, room: u64) -> bool {
    matches!(between, " " | "-" | "\n" | "\r\n")
        || (room >= 100 && between.eq_ignore_ascii_case(" and "))
}

fn room_after(value: u64) -> u64 {
    if value >= 20 { 10 } else { 0 }
}

struct Cardinal {
    /// The groups that a word such as `thousand` has closed.
    thousands: u64,
    rest: u64,
    /// A word can be added if its value is below this.
    room: u64,
    span: Range<usize>,
}

impl Cardinal {
    fn extend(&mut self, word: &str) -> Option<()> {
        if let Some(power) = power_of_ten(word) {
            let scaled = self.rest.checked_mul(10_u64.pow(power.into()))?;
            (self.thousands, self.rest) = match power {
                2 => (self.thousands, scaled),
                _ => (self.thousands.checked_add(scaled)?, 0),
            };
            self.room = 100;
        } else {
            let value = below_hundred(word).filter(|&value| value < self.room)?;
            self.rest = self.rest.checked_add(value)?;
            self.room = room_after(value);
        }
        Some(())
    }
}
