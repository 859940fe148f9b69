//! What follows a numeral and multiplies it.

use std::ops::Range;

use super::cardinals::power_of_ten;
use super::fold::is_spaced_letter;
use super::sign::{past_currency, without_currency};
use crate::document::spelling::scale_word;

pub(super) struct Scale {
    powers: Vec<i32>,
    /// The bytes that say so.
    pub(super) length: usize,
    /// Whether they may also be a unit or another word, so that the bare number counts too.
    pub(super) is_doubtful: bool,
}

impl Scale {
    /// The scale of the numeral at `span`.
    pub(super) fn after(text: &str, span: &Range<usize>) -> Self {
        let after = &text[span.end..];
        (Self::exponent(after))
            .or_else(|| Self::word(&text[..span.start], after))
            .or_else(|| Self::unspaced(after))
            .unwrap_or(Self::none(0))
    }

    pub(super) fn none(length: usize) -> Self {
        Self::sure([], length)
    }

    /// The powers of ten that the numeral may be multiplied by.
    pub(super) fn powers(&self) -> impl Iterator<Item = i32> {
        let bare = (self.is_doubtful || self.powers.is_empty()).then_some(0);
        self.powers.iter().copied().chain(bare)
    }

    pub(super) fn sure_power(&self) -> Option<u32> {
        match self.powers[..] {
            [power] if !self.is_doubtful => power.try_into().ok(),
            _ => None,
        }
    }

    fn sure(powers: impl IntoIterator<Item = i32>, length: usize) -> Self {
        Self {
            powers: powers.into_iter().collect(),
            length,
            is_doubtful: false,
        }
    }

    fn doubtful_if(self, is_doubtful: bool) -> Self {
        Self {
            is_doubtful,
            ..self
        }
    }

    fn exponent(after: &str) -> Option<Self> {
        let exponent = after.strip_prefix(['e', 'E'])?;
        let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        let power = exponent[..exponent.len() - rest.len()].parse().ok()?;
        Some(Self::sure([power], after.len() - rest.len()))
    }

    /// A word in full is sure. An abbreviation is so only where a currency closes it in.
    fn word(before: &str, after: &str) -> Option<Self> {
        let spaced = after.strip_prefix([' ', '\u{a0}', '\u{202f}']);
        let start = spaced.unwrap_or(after);
        // The nukta is no letter, and stands in Hindi's thousand and crore.
        let rest = start.trim_start_matches(|c| is_spaced_letter(c) || c == '\u{93c}');
        let (word, length) = (&start[..start.len() - rest.len()], after.len() - rest.len());
        if word.is_empty() || rest.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        if let Some(power) = power_of_ten(word) {
            return Some(Self::sure([power.into()], length));
        }
        let is_closed = || past_currency(rest.strip_prefix('.').unwrap_or(rest)).is_some();
        let is_led = || without_currency(before).is_some();
        match (word, spaced) {
            ("k", None) => Some(Self::sure([3], length)),
            ("bn", _) => Some(Self::sure([9], length)),
            // These are also kelvins, metres and bytes.
            ("k" | "K" | "m" | "M" | "B", _) if spaced.is_none() || is_closed() || is_led() => {
                let power = match word {
                    "k" | "K" => 3,
                    "B" => 9,
                    _ => 6,
                };
                Some(Self::sure([power], length).doubtful_if(true))
            }
            _ => {
                let letters = word.chars().count();
                let known = scale_word(word).filter(|_| letters > 1)?;
                let is_credit = word.eq_ignore_ascii_case("cr");
                let is_sure = (known.is_in_full && letters > 3)
                    || (!is_credit && (is_closed() || (spaced.is_none() && is_led())));
                let scale = Self::sure(known.powers.iter().copied().map(i32::from), length);
                (is_sure || letters > 2 || is_led()).then(|| scale.doubtful_if(!is_sure))
            }
        }
    }

    /// The longest word of a script that has no spaces. Korean `조` is also an article of a law.
    fn unspaced(after: &str) -> Option<Self> {
        let start = after.strip_prefix(' ').unwrap_or(after);
        let first = start
            .chars()
            .next()
            .filter(|&c| c.is_alphabetic() && !is_spaced_letter(c))?;
        let ends = start
            .char_indices()
            .take(9)
            .map(|(at, c)| at + c.len_utf8());
        let (known, end) = ends
            .filter_map(|end| Some((scale_word(&start[..end])?, end)))
            .last()?;
        let powers = known.powers.iter().copied().map(i32::from);
        Some(Self::sure(powers, after.len() - start.len() + end).doubtful_if(first == '조'))
    }
}
