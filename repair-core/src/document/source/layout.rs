//! The rows and cells of a text.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use super::figures::is_figure;
use super::{items, pages};

/// A line that has a letter or a digit.
pub(crate) struct Row {
    pub(crate) span: Range<usize>,
    /// Its place among all lines, and the page breaks before it.
    pub(crate) line: usize,
    pub(crate) page: usize,
    /// Its part of [`Layout::cells`].
    pub(crate) cells: Range<usize>,
    /// Whether bars or tabs part its cells, whose columns are then counted in cells.
    pub(crate) is_ruled: bool,
    /// Whether the next item of a table begins here.
    pub(crate) opens_item: bool,
    pub(crate) content: Content,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    Text,
    Amounts,
    /// Part of a page's header or footer.
    Margin,
    /// The part of a margin that numbers the page.
    PageNumber,
}

impl Row {
    pub(crate) fn is_margin(&self) -> bool {
        matches!(self.content, Content::Margin | Content::PageNumber)
    }

    #[cfg(feature = "extractor")]
    pub(crate) fn numbers_page(&self) -> bool {
        self.content == Content::PageNumber
    }

    pub(crate) fn has_amounts(&self) -> bool {
        self.content == Content::Amounts
    }
}

#[derive(Clone)]
pub(crate) struct Cell {
    pub(crate) span: Range<usize>,
    pub(crate) columns: Range<usize>,
    pub(crate) row: usize,
}

pub(crate) struct Layout {
    pub(crate) rows: Vec<Row>,
    pub(crate) cells: Vec<Cell>,
}

impl Layout {
    pub(super) fn new(text: &str) -> Self {
        let mut layout = Self {
            rows: Vec::new(),
            cells: Vec::new(),
        };
        let (mut start, mut page) = (0, 0);
        for (line, content) in text.split_inclusive(['\n', '\x0c']).enumerate() {
            layout.add_line(text, start..start + content.trim_end().len(), line, page);
            start += content.len();
            page += usize::from(content.ends_with('\x0c'));
        }
        layout.close_narrow_gaps(text);
        pages::mark_margins(text, &mut layout);
        items::mark(text, &mut layout);
        layout
    }

    pub(crate) fn cells_of(&self, row: &Row) -> &[Cell] {
        &self.cells[row.cells.clone()]
    }

    /// The number of the cell that holds the letter or digit at `at`.
    pub(crate) fn cell_at(&self, at: usize) -> Option<usize> {
        let cell = self.cells.partition_point(|cell| cell.span.end <= at);
        (cell < self.cells.len()).then_some(cell)
    }

    fn add_line(&mut self, text: &str, span: Range<usize>, line: usize, page: usize) {
        let content = &text[span.clone()];
        let is_ruled = content.contains('|') || content.contains('\t');
        let (first, row) = (self.cells.len(), self.rows.len());
        let mut add = |inner: Range<usize>, columns| {
            if content[inner.clone()].contains(char::is_alphanumeric) {
                let span = span.start + inner.start..span.start + inner.end;
                self.cells.push(Cell { span, columns, row });
            }
        };
        if is_ruled {
            let mut start = 0;
            for (column, cell) in content.split(['|', '\t']).enumerate() {
                let end = start + cell.trim_end().len();
                add(end - cell.trim().len()..end, column..column + 1);
                start += cell.len() + 1;
            }
        } else {
            split_at_gaps(content, add);
        }
        if self.cells.len() > first {
            let cells = first..self.cells.len();
            self.rows.push(Row {
                span,
                line,
                page,
                cells,
                is_ruled,
                opens_item: false,
                content: Content::Text,
            });
        }
    }

    /// Prose has double spaces too. They part cells only beside a figure, or where the row above
    /// or below has a cell in the same place.
    fn close_narrow_gaps(&mut self, text: &str) {
        let mut cells: Vec<Cell> = Vec::with_capacity(self.cells.len());
        let mut ranges = Vec::with_capacity(self.rows.len());
        for (number, row) in self.rows.iter().enumerate() {
            let first = cells.len();
            let is_aligned = |cell: &Cell| {
                let near = [number.wrapping_sub(1), number + 1].into_iter();
                near.filter_map(|near| self.rows.get(near)).any(|near| {
                    let starts = |other: &Cell| other.columns.start;
                    self.cells_of(near)
                        .binary_search_by_key(&cell.columns.start, starts)
                        .is_ok()
                })
            };
            for cell in self.cells_of(row) {
                if let Some(last) = cells[first..].last_mut()
                    && !row.is_ruled
                    && cell.columns.start - last.columns.end <= 2
                    && !text[last.span.clone()]
                        .split_whitespace()
                        .next_back()
                        .is_some_and(is_figure)
                    && !text[cell.span.clone()]
                        .split_whitespace()
                        .next()
                        .is_some_and(is_figure)
                    && !is_aligned(cell)
                {
                    (last.span.end, last.columns.end) = (cell.span.end, cell.columns.end);
                } else {
                    cells.push(cell.clone());
                }
            }
            ranges.push(first..cells.len());
        }
        for (row, range) in self.rows.iter_mut().zip(ranges) {
            row.cells = range;
        }
        self.cells = cells;
    }
}

/// Gives the bytes and columns of each stretch of `line` that has no gap of two spaces in it.
fn split_at_gaps(line: &str, mut add: impl FnMut(Range<usize>, Range<usize>)) {
    let mut open: Option<(Range<usize>, Range<usize>)> = None;
    let mut column = 0;
    for (at, c) in line.char_indices() {
        let width = c.width().unwrap_or(0);
        let (end, next) = (at + c.len_utf8(), column + width);
        if !c.is_whitespace() {
            match &mut open {
                Some((span, columns)) if column < columns.end + 2 => {
                    (span.end, columns.end) = (end, next);
                }
                _ => {
                    if let Some((span, columns)) = open.replace((at..end, column..next)) {
                        add(span, columns);
                    }
                }
            }
        }
        column = next;
    }
    if let Some((span, columns)) = open {
        add(span, columns);
    }
}

pub(crate) fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
