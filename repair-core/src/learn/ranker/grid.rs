//! A document as the ranker reads it: terms in cells in rows, and which cell stands above which.

use std::ops::Range;

use super::hash::{TextHash, mix, short};
use crate::document::source::{Source, overlap};

/// Of a longer document only so many words are read, half at each end. That bounds time and memory.
const MAX_WORDS: usize = 16_000;

/// How many rows apart two cells can be, and still be one above the other.
const REACH: usize = 3;

/// The [`Term::word`] of every term with a digit, since figures change and the words around them stay.
pub(super) const FIGURE: u64 = 1;

/// A word, or words that are tied together, as in `INV-2025/17`.
pub(super) struct Term {
    /// Its bytes in the plain text.
    pub span: Range<usize>,
    pub letters: TextHash,
    pub word: u64,
    /// The hash of its kinds of character, as in `A-9999/99`.
    pub shape: u64,
    pub style: TermStyle,
    /// The hash of the punctuation before it in its row, or 0.
    pub marks: u64,
    pub cell: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TermStyle {
    Figure,
    Upper,
    Capitalised,
    /// Lower case, or a script that has no case.
    Lower,
}

pub(super) struct GridCell {
    pub span: Range<usize>,
    pub terms: Range<usize>,
    pub columns: Range<usize>,
    pub row: usize,
    /// The hash of its words.
    pub phrase: u64,
    pub above: Option<usize>,
    pub below: Option<usize>,
    /// The nearest cell up its column that has no figure.
    pub header: Option<usize>,
}

pub(super) struct GridRow {
    pub terms: Range<usize>,
    pub cells: Range<usize>,
    pub phrase: u64,
    /// The hash of the styles that follow one another in it.
    pub styles: u64,
    /// The hash of the punctuation that it ends in, or 0.
    pub closing: u64,
    pub page: usize,
}

pub(super) struct Grid<'s> {
    /// The source's plain text.
    pub text: &'s str,
    pub terms: Vec<Term>,
    pub cells: Vec<GridCell>,
    pub rows: Vec<GridRow>,
    /// False if the middle of the document was left out.
    pub is_whole: bool,
}

impl<'s> Grid<'s> {
    pub fn new(source: &'s Source) -> Self {
        let (text, layout) = (source.plain().body(), source.layout());
        let folded = &source.words().folded;
        let count = folded.words.partition_point(|it| it.span.end <= text.len());
        let head = count.min(MAX_WORDS / 2);
        let tail = head.max(count.saturating_sub(MAX_WORDS / 2));
        let mut grid = Self {
            text,
            terms: Vec::new(),
            cells: Vec::new(),
            rows: Vec::new(),
            is_whole: head == tail,
        };
        let (mut last_cell, mut last_row) = (None, None);
        for word in (0..head).chain(tail..count) {
            let span = folded.words[word].span.clone();
            let Some(index) = layout.cell_at(span.start) else {
                continue;
            };
            let cell = &layout.cells[index];
            // No text may run over what was left out.
            let is_after_gap = word == tail && !grid.is_whole;
            if last_row.replace(cell.row) != Some(cell.row) || is_after_gap {
                grid.open_row(layout.rows[cell.row].page);
            }
            if is_after_gap {
                if let (Some(before), Some(term)) = (grid.cells.last_mut(), grid.terms.last()) {
                    before.span.end = term.span.end;
                }
                grid.open_cell(span.start..cell.span.end, cell.columns.clone());
            } else if last_cell != Some(index) {
                grid.open_cell(cell.span.clone(), cell.columns.clone());
            }
            last_cell = Some(index);
            let letters = &folded.text[folded.start_of(word)..folded.start_of(word + 1)];
            grid.add_word(span, TextHash::of(letters));
        }
        grid.describe_terms();
        grid.link_cells();
        grid
    }

    pub fn row_of(&self, term: usize) -> &GridRow {
        &self.rows[self.cells[self.terms[term].cell].row]
    }

    /// The terms that these bytes of the plain text touch. There are none in a part that was left out.
    pub fn terms_in(&self, span: &Range<usize>) -> Range<usize> {
        let first = self.terms.partition_point(|it| it.span.end <= span.start);
        first..self.terms.partition_point(|it| it.span.start < span.end)
    }

    /// What documents of one layout share: how each cell begins, and how the one above it does.
    pub fn layout(&self) -> Vec<u32> {
        let opening = |cell: &GridCell| self.terms[cell.terms.start].word;
        let mut marks = Vec::new();
        for cell in self.cells.iter().filter(|cell| opening(cell) != FIGURE) {
            let words = self.terms[cell.terms.clone()].iter().take(2);
            let above = cell.above.map_or(0, |above| opening(&self.cells[above]));
            marks.push(short(words.fold(0, |hash, term| mix(hash, term.word))));
            marks.push(short(mix(above, opening(cell))));
        }
        marks.sort_unstable();
        marks.dedup();
        marks
    }

    fn open_row(&mut self, page: usize) {
        let (terms, cells) = (self.terms.len(), self.cells.len());
        self.rows.push(GridRow {
            terms: terms..terms,
            cells: cells..cells,
            phrase: 0,
            styles: 0,
            closing: 0,
            page,
        });
    }

    fn open_cell(&mut self, span: Range<usize>, columns: Range<usize>) {
        let row = self.rows.len() - 1;
        self.rows[row].cells.end += 1;
        self.cells.push(GridCell {
            span,
            terms: self.terms.len()..self.terms.len(),
            columns,
            row,
            phrase: 0,
            above: None,
            below: None,
            header: None,
        });
    }

    fn add_word(&mut self, span: Range<usize>, letters: TextHash) {
        let (cell, row) = (self.cells.len() - 1, self.rows.len() - 1);
        if let Some(last) = self.terms.last_mut().filter(|last| last.cell == cell)
            && are_tied(self.text, &last.span, &span)
        {
            (last.span.end, last.letters) = (span.end, last.letters.then(letters));
            return;
        }
        let before = self.terms[self.rows[row].terms.clone()].last();
        let from = before.map_or(self.cells[cell].span.start, |before| before.span.end);
        let marks = marks(self.text.get(from..span.start).unwrap_or_default());
        self.terms.push(Term {
            span,
            letters,
            word: 0,
            shape: 0,
            style: TermStyle::Lower,
            marks,
            cell,
        });
        self.cells[cell].terms.end += 1;
        self.rows[row].terms.end += 1;
    }

    fn describe_terms(&mut self) {
        for term in &mut self.terms {
            let text = &self.text[term.span.clone()];
            (term.shape, term.style) = (shape(text), style(text));
            term.word = match term.style {
                TermStyle::Figure => FIGURE,
                _ => term.letters.value,
            };
            let cell = &mut self.cells[term.cell];
            cell.phrase = mix(cell.phrase, term.word);
            self.rows[cell.row].phrase = mix(self.rows[cell.row].phrase, term.word);
        }
        for row in &mut self.rows {
            let terms = &self.terms[row.terms.clone()];
            let runs = terms.chunk_by(|a, b| a.style == b.style).take(4);
            row.styles = runs.fold(0, |hash, run| mix(hash, run[0].style as u64));
            if let Some(last) = terms.last() {
                let after = last.span.end..self.cells[last.cell].span.end;
                row.closing = marks(self.text.get(after).unwrap_or_default());
            }
        }
    }

    fn link_cells(&mut self) {
        for index in 0..self.cells.len() {
            let GridCell { row, columns, .. } = &self.cells[index];
            let in_column = |row| self.cell_in(row, columns);
            let above = (row.saturating_sub(REACH)..*row).rev().find_map(in_column);
            let below = (row + 1..self.rows.len()).take(REACH).find_map(in_column);
            let header = above.and_then(|above| {
                let GridCell { terms, header, .. } = &self.cells[above];
                let has_figure = self.terms[terms.clone()].iter().any(|it| it.word == FIGURE);
                if has_figure { *header } else { Some(above) }
            });
            let cell = &mut self.cells[index];
            (cell.above, cell.below, cell.header) = (above, below, header);
        }
    }

    /// The row's first cell that shares any of these columns.
    fn cell_in(&self, row: usize, columns: &Range<usize>) -> Option<usize> {
        let range = self.rows[row].cells.clone();
        let cells = &self.cells[range.clone()];
        let first = cells.partition_point(|cell| cell.columns.end <= columns.start);
        overlap(&cells.get(first)?.columns, columns).then_some(range.start + first)
    }
}

/// Whether two words are parts of one code, date, time or address. `No.17` is two terms.
fn are_tied(text: &str, first: &Range<usize>, second: &Range<usize>) -> bool {
    let ends_in_digit = text[first.clone()].ends_with(char::is_numeric);
    let starts_with_digit = text[second.clone()].starts_with(char::is_numeric);
    match &text[first.end..second.start] {
        "-" | "/" | "_" | "@" | "&" | "+" | "'" | "’" => true,
        "." => ends_in_digit || !starts_with_digit,
        ":" => ends_in_digit && starts_with_digit,
        _ => false,
    }
}

/// The hash of the first punctuation in a gap between words, or 0.
fn marks(gap: &str) -> u64 {
    let marks = gap.chars().filter(|c| !c.is_whitespace()).take(3);
    marks.fold(0, |hash, mark| mix(hash, mark.into()))
}

/// The hash of a text's kinds of character. A run of letters counts once, and one of digits up to six times.
pub(super) fn shape(text: &str) -> u64 {
    let (mut hash, mut last, mut run) = (0, ' ', 0);
    for c in text.chars() {
        let (kind, longest) = match c {
            _ if c.is_numeric() => ('9', 6),
            _ if c.is_alphabetic() => ('a', 1),
            _ => (c, 1),
        };
        run = if kind == last { run + 1 } else { 1 };
        last = kind;
        if run <= longest {
            hash = mix(hash, kind.into());
        }
    }
    hash
}

fn style(text: &str) -> TermStyle {
    if text.contains(char::is_numeric) {
        TermStyle::Figure
    } else if !text.starts_with(char::is_uppercase) {
        TermStyle::Lower
    } else if text.contains(char::is_lowercase) {
        TermStyle::Capitalised
    } else {
        TermStyle::Upper
    }
}
