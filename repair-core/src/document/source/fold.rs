//! A text reduced to its letters and digits, in one case and one Unicode form.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::numeral::numerals;
use crate::document::spelling::{is_currency, with_decimal_mark};

/// What stood before a byte of folded text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gap {
    None,
    /// A word begins here.
    Break,
    /// A word begins here, after a comma or in another cell.
    List,
    /// A mark that groups the digits of one number.
    Group,
    DecimalPoint,
    /// It may also be the comma of a list, as in `55,57`.
    DecimalComma,
}

impl Gap {
    fn ends_word(self) -> bool {
        matches!(self, Self::Break | Self::List)
    }
}

pub(crate) struct Word {
    /// Where it begins in the folded text.
    pub(crate) start: usize,
    /// Its bytes in the original.
    pub(crate) span: Range<usize>,
}

#[derive(Default)]
pub(crate) struct Folded {
    pub(crate) text: String,
    /// One for each byte of `text`.
    pub(crate) gaps: Vec<Gap>,
    pub(crate) words: Vec<Word>,
}

impl Folded {
    pub(crate) fn new(original: &str) -> Self {
        let mut folded = Self::default();
        let mut marks = number_marks(original).peekable();
        let (mut at, mut previous, mut gap) = (0, ' ', Gap::Break);
        folded.text.reserve(original.len());
        while let Some(c) = original[at..].chars().next() {
            let rest = original[at + c.len_utf8()..]
                .trim_start_matches(|next| is_attached(next) && c.is_alphanumeric());
            let span = at..original.len() - rest.len();
            at = span.end;
            if !c.is_alphanumeric() {
                let mark = marks.next_if(|&(at, _)| at == span.start);
                gap = match mark {
                    Some((_, gap)) => gap,
                    None if gap == Gap::List || matches!(c, ',' | ';' | '|') => Gap::List,
                    None => Gap::Break,
                };
                continue;
            }
            let is_apart = is_unspaced(c)
                || is_unspaced(previous)
                || folded.ends_in_currency(original, c)
                || folded.takes_note(original, previous, c);
            if is_apart && !gap.ends_word() {
                gap = Gap::Break;
            }
            folded.push(original, span, gap);
            (previous, gap) = (c, Gap::None);
        }
        folded
    }

    /// Where a word begins in the folded text. After the last comes the text's end.
    pub(crate) fn start_of(&self, word: usize) -> usize {
        self.words
            .get(word)
            .map_or(self.text.len(), |word| word.start)
    }

    /// The bytes of `original` between a word and the one before it.
    pub(crate) fn gap_before(&self, word: usize, original: &str) -> Range<usize> {
        let last = word.checked_sub(1).and_then(|last| self.words.get(last));
        let end = self
            .words
            .get(word)
            .map_or(original.len(), |word| word.span.start);
        last.map_or(0, |last| last.span.end)..end
    }

    /// Whether `next` is the first digit of an amount such as `RM12.50`.
    fn ends_in_currency(&self, original: &str, next: char) -> bool {
        next.is_ascii_digit()
            && !self.text.ends_with(|c: char| c.is_ascii_digit())
            && (self.words.last()).is_some_and(|word| is_currency(&original[word.span.clone()]))
    }

    /// Whether `next` is a footnote's mark. After a number or a unit, as in `m²`, it is a power.
    fn takes_note(&self, original: &str, previous: char, next: char) -> bool {
        let is_unit = |word: &Word| {
            word.span.len() <= 2 && original[word.span.clone()].starts_with(char::is_lowercase)
        };
        is_superscript(next)
            && previous.is_alphabetic()
            && !is_superscript(previous)
            && !self.words.last().is_some_and(is_unit)
    }

    /// Adds one letter or digit with its accents.
    fn push(&mut self, original: &str, span: Range<usize>, gap: Gap) {
        let start = self.text.len();
        match &original.as_bytes()[span.clone()] {
            [ascii] => self.text.push(ascii.to_ascii_lowercase().into()),
            _ => fold(&original[span.clone()], &mut self.text),
        }
        if self.text.len() == start {
            return;
        }
        self.gaps.push(gap);
        self.gaps.resize(self.text.len(), Gap::None);
        match self.words.last_mut() {
            Some(word) if !gap.ends_word() => word.span.end = span.end,
            _ => self.words.push(Word { start, span }),
        }
    }
}

fn fold(letter: &str, out: &mut String) {
    // The way through upper case joins ß with ss and ς with σ.
    let lower = letter.nfkd().flat_map(char::to_lowercase);
    for c in lower
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
    {
        let is_turkish_dot = c == '\u{307}' && out.ends_with('i');
        if (c.is_alphanumeric() || is_combining_mark(c)) && !is_turkish_dot {
            out.push(c);
        }
    }
}

/// The points and commas inside numbers, by their place in `text`.
fn number_marks(text: &str) -> impl Iterator<Item = (usize, Gap)> {
    let has_marks =
        |span: &Range<usize>| !text[span.clone()].bytes().all(|byte| byte.is_ascii_digit());
    numerals(text).filter(has_marks).flat_map(move |span| {
        let numeral = &text[span.clone()];
        let readings = ['.', ','].map(|mark| with_decimal_mark(numeral, mark));
        let decimal = match readings {
            [Some(_), _] => Some(('.', Gap::DecimalPoint)),
            [_, Some(_)] => Some((',', Gap::DecimalComma)),
            // A date, a version or a list, whose parts are words.
            _ => None,
        };
        let marks = numeral.char_indices().filter(|(_, c)| !c.is_ascii_digit());
        marks.filter_map(move |(at, mark)| {
            let (decimal_mark, gap) = decimal?;
            Some((
                span.start + at,
                if mark == decimal_mark {
                    gap
                } else {
                    Gap::Group
                },
            ))
        })
    })
}

pub(crate) fn is_superscript(c: char) -> bool {
    matches!(c, '¹' | '²' | '³' | '⁰' | '⁴'..='⁹' | 'ᵃ'..='ᵛ' | 'ᶜ' | 'ᶠ')
}

/// Whether `c` belongs to the character before it.
fn is_attached(c: char) -> bool {
    // Hangul vowels and finals, and the half-width voicing marks of kana.
    !c.is_ascii()
        && (is_combining_mark(c) || matches!(c, '\u{1160}'..='\u{11ff}' | '\u{ff9e}' | '\u{ff9f}'))
}

/// Whether `c` is of a script that does not mark where a word ends, so that it may end anywhere.
fn is_unspaced(c: char) -> bool {
    !c.is_ascii()
        && matches!(c,
            '\u{e00}'..='\u{109f}' // Thai, Lao, Tibetan, Myanmar
            | '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7ff}' // Hangul, with its particles
            | '\u{1780}'..='\u{17ff}' // Khmer
            | '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' // Han, kana
            | '\u{ff66}'..='\u{ffdc}' // half-width forms
        )
}

/// Whether `c` is a letter that makes one word with what it touches.
pub(crate) fn is_spaced_letter(c: char) -> bool {
    c.is_alphabetic() && !is_unspaced(c)
}
