//! What a line looks like, coarsely enough that the rows of one table look the same.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::document::source::{is_amount, is_figure};

const WORD: u8 = 1;
const FIGURE: u8 = 1 << 1;
const TWO_FIGURES: u8 = 1 << 2;
const OPENING_FIGURE: u8 = 1 << 3;
/// It has cells or an amount.
const TABULAR: u8 = 1 << 4;
/// It is no running prose.
const TERSE: u8 = 1 << 5;
const BULLET: u8 = 1 << 6;
const HEADING: u8 = 1 << 7;

const MAX_TERSE_WORDS: usize = 12;
const MAX_LABEL_BYTES: usize = 32;

#[derive(Clone, Copy, Default)]
pub(crate) struct Shape {
    traits: u8,
    /// A digest of the label that opens the line, as in `Name: Ann`.
    label: Option<u64>,
}

impl Shape {
    pub(super) fn of(text: &str, cells: usize) -> Self {
        let count = words(text).count();
        let figures = words(text).filter(|word| is_figure(word)).count();
        let has_amount = count < 2 * MAX_TERSE_WORDS && words(text).any(is_amount);
        let is_tabular = cells > 1 || has_amount;
        let is_word = |word: &str| word.chars().filter(|c| c.is_alphabetic()).count() > 1;
        let mark = text.split_whitespace().next();
        let traits = [
            (WORD, words(text).any(is_word)),
            (FIGURE, figures > 0),
            (TWO_FIGURES, figures > 1),
            (OPENING_FIGURE, words(text).next().is_some_and(is_figure)),
            (TABULAR, is_tabular),
            (TERSE, is_tabular || count <= MAX_TERSE_WORDS),
            (BULLET, matches!(mark, Some("-" | "*" | "•"))),
        ];
        let label = label(text).map(|label| {
            let mut hasher = DefaultHasher::new();
            label.hash(&mut hasher);
            hasher.finish()
        });
        let held = traits.into_iter().filter(|(_, is_held)| *is_held);
        Self {
            traits: held.map(|(bit, _)| bit).sum(),
            label,
        }
    }

    pub(super) fn mark_heading(&mut self) {
        self.traits |= HEADING;
    }

    pub fn is_of_a_kind_with(self, other: Self) -> bool {
        (self.traits, self.label) == (other.traits, other.label)
    }

    /// Whether it is surely a heading, a table's header or a page's number.
    pub fn is_heading(self) -> bool {
        self.traits & HEADING != 0
    }

    pub fn is_table_row(self) -> bool {
        self.traits & (FIGURE | TABULAR | HEADING) == FIGURE | TABULAR
    }

    pub fn has_figure(self) -> bool {
        self.traits & FIGURE != 0
    }

    pub fn is_terse(self) -> bool {
        self.traits & TERSE != 0
    }
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c: char| c.is_whitespace() || c == '|' || c == ';');
    pieces.filter(|word| word.contains(char::is_alphanumeric))
}

/// The few words before a colon that open a line.
pub(super) fn label(text: &str) -> Option<&str> {
    let (label, _) = text.trim_start().split_once(':')?;
    (label.len() <= MAX_LABEL_BYTES && !is_figure(label)).then_some(label)
}
