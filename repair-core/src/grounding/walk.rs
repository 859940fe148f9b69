//! Follows a text's letters through a document, from one word on.

use std::ops::Range;

use super::column::Column;
use super::wanted::{Printed, Wanted};
use crate::document::source::{Source, is_superscript};

/// A longer text is not followed down a column. This bounds the stack.
const MAX_PIECES: usize = 256;

/// What one search may spend on turns: this much at once, and a little more for each start.
const FIRST_TURNS: usize = 1 << 16;
const TURNS_PER_START: usize = 16;

pub(super) struct Walk<'a> {
    wanted: &'a Wanted<'a>,
    printed: Printed<'a>,
    column: Column<'a>,
    /// The runs of words that have matched so far.
    runs: Vec<Range<usize>>,
    /// A repetitive table offers more ways on than can be tried, from one start and from all.
    turns_left: usize,
    turns_saved: usize,
}

impl<'a> Walk<'a> {
    pub(super) fn new(source: &'a Source, wanted: &'a Wanted<'a>) -> Self {
        let printed = Printed {
            text: source.plain().text(),
            folded: &source.words().folded,
        };
        Self {
            wanted,
            printed,
            column: Column::new(source, printed),
            runs: Vec::new(),
            turns_left: 0,
            turns_saved: FIRST_TURNS,
        }
    }

    /// The pieces of the plain text that spell the wanted text, if it begins at `word`.
    pub(super) fn from(&mut self, word: usize) -> Option<Vec<Range<usize>>> {
        self.runs.clear();
        self.turns_saved += self.turns_left + TURNS_PER_START;
        self.turns_left = (4 * self.wanted.folded.words.len() + 16).min(self.turns_saved);
        self.turns_saved -= self.turns_left;
        self.follow(word, 0, false)
            .then(|| self.wanted.pieces(self.printed, &self.runs))
    }

    /// Whether the letters from `offset` on begin at the word `first`. Reading order is tried first.
    fn follow(&mut self, first: usize, offset: usize, has_turned: bool) -> bool {
        let (folded, rest) = (self.printed.folded, &self.wanted.letters()[offset..]);
        let start = folded.start_of(first);
        let ahead = &folded.text.as_bytes()[start..];
        let shared = ahead.iter().zip(rest).take_while(|(a, b)| a == b).count();
        let words = (first + 1..=folded.words.len())
            .take_while(|&end| folded.start_of(end) - start <= shared);
        let Some(longest) = words.last().filter(|_| self.runs.len() < MAX_PIECES) else {
            return false;
        };
        for end in (first + 1..=longest).rev() {
            let length = folded.start_of(end) - start;
            if has_turned && self.column.enters_next_item(first..end) {
                continue;
            }
            self.runs.push(first..end);
            let is_found = if length == rest.len() {
                self.wanted.agrees_with(self.printed, &self.runs)
            } else {
                self.turn(end, offset + length, has_turned)
            };
            if is_found {
                return true;
            }
            self.runs.pop();
        }
        false
    }

    /// Goes on somewhere else than at the word `next`: past a footnote's mark, or down the column.
    fn turn(&mut self, next: usize, offset: usize, has_turned: bool) -> bool {
        if self.turns_left == 0 {
            return false;
        }
        if self.is_note(next) && self.spend() && self.follow(next + 1, offset, has_turned) {
            return true;
        }
        let entries = self.column.entries_below(next - 1, has_turned);
        entries
            .into_iter()
            .any(|entry| self.spend() && self.follow(entry, offset, true))
    }

    fn spend(&mut self) -> bool {
        self.turns_left = self.turns_left.saturating_sub(1);
        self.turns_left > 0
    }

    /// `²`, `[2]` or `[^2]`.
    fn is_note(&self, word: usize) -> bool {
        let Printed { text, folded } = self.printed;
        folded.words.get(word).is_some_and(|word| {
            let (before, mark) = (&text[..word.span.start], &text[word.span.clone()]);
            let in_brackets = text[word.span.end..].starts_with(']')
                && (before.ends_with("[^")
                    || (before.ends_with('[') && mark.parse::<u8>().is_ok()));
            in_brackets || mark.chars().all(is_superscript)
        })
    }
}
