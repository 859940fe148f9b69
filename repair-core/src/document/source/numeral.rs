//! Runs of digits in a source, and the habits by which its writer marks them.

use std::iter;
use std::ops::Range;

use super::sign::is_beside_currency;
use crate::document::spelling::{Yearless, is_group_mark, with_decimal_mark};

const LONGEST_LINE: usize = 256;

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

/// How strongly a document shows that a mark is its decimal one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Proof {
    #[default]
    None,
    /// By `4.15`, which could also be a section or a time.
    Slight,
    Firm,
}

/// What a document's unmistakable amounts show about the way it writes the others.
#[derive(Default)]
pub(super) struct Habits {
    decimal_point: Proof,
    decimal_comma: Proof,
    /// Where the first two slight proofs stand.
    slight: Vec<usize>,
    /// Thousands are grouped by some other mark, so `1 240.00` is a quantity and a price.
    pub(super) unspaced_thousands: bool,
}

impl Habits {
    /// A `stated` decimal mark outweighs what the numerals show.
    pub(super) fn of(text: &str, numerals: &[Range<usize>], stated: Option<char>) -> Self {
        let mut habits = Self::default();
        for span in numerals {
            let numeral = &text[span.clone()];
            let (mark, habit) = match numeral.as_bytes() {
                [.., b'.', _, _] => ('.', &mut habits.decimal_point),
                [.., b',', _, _] => (',', &mut habits.decimal_comma),
                _ => continue,
            };
            if let Some(amount) = with_decimal_mark(numeral, mark) {
                if *habit != Proof::Firm {
                    let proof = proof(text, span);
                    *habit = proof.max(*habit);
                    if proof == Proof::Slight && habits.slight.len() < 2 {
                        habits.slight.push(span.start);
                    }
                }
                habits.unspaced_thousands |=
                    amount.len() < numeral.len() && !numeral.contains(char::is_whitespace);
            }
        }
        if let Some(mark) = stated {
            let proof = |of| if mark == of { Proof::Firm } else { Proof::None };
            (habits.decimal_point, habits.decimal_comma) = (proof('.'), proof(','));
        }
        habits
    }

    /// The JSON numbers that the numeral at `span` could mean. `1,250` has two, unless habit settles it.
    ///
    /// Slight proof does not give money three decimals, and one alone counts only on its own line.
    pub(super) fn readings(&self, text: &str, span: &Range<usize>) -> Vec<String> {
        let numeral = &text[span.clone()];
        if numeral.bytes().all(|byte| byte.is_ascii_digit()) {
            return vec![numeral.to_owned()];
        }
        let [point, comma] = ['.', ','].map(|mark| with_decimal_mark(numeral, mark));
        let settles = |mark: char, proof: Proof, other: Proof| match (proof, other) {
            (Proof::Firm, Proof::None) => true,
            (Proof::Slight, Proof::None) => {
                let is_near = |at: usize| {
                    at.abs_diff(span.start) < LONGEST_LINE
                        && !text[at.min(span.start)..at.max(span.start)].contains('\n')
                };
                (self.slight.len() > 1 || self.slight.iter().copied().any(is_near))
                    && !(numeral.contains(mark) && is_beside_currency(text, span))
            }
            _ => false,
        };
        match (point, comma) {
            (Some(point), Some(comma)) if point == comma => vec![point],
            (Some(point), _) if settles('.', self.decimal_point, self.decimal_comma) => vec![point],
            (_, Some(comma)) if settles(',', self.decimal_comma, self.decimal_point) => vec![comma],
            (point, comma) => point.into_iter().chain(comma).collect(),
        }
    }
}

/// What the numeral at `span`, which has two decimals, shows about its mark.
fn proof(text: &str, span: &Range<usize>) -> Proof {
    let numeral = &text[span.clone()];
    if numeral.len() > "00.00".len() || numeral.contains(',') || is_beside_currency(text, span) {
        return Proof::Firm;
    }
    let is_padded = matches!(numeral.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let is_day = matches!(numeral.as_bytes(), [.., b'.', b'0' | b'1', _])
        && Yearless::starting(numeral, None).is_some()
        && &numeral[numeral.len() - 2..] <= "12";
    if is_padded || is_day {
        Proof::None
    } else {
        Proof::Slight
    }
}
