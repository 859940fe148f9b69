//! Where a text may go on when it runs down a column.
//!
//! It leaves a row at the end of a cell, and goes on at the start of the next cell below. So it
//! skips other columns and the margins of pages, and never a word of its own column.

use std::ops::Range;

use super::wanted::Printed;
use crate::document::source::{Cell, Source, are_columns, is_code, overlap};

/// The most lines from one piece to the next, within a page.
const MAX_LINES: usize = 4;

/// The most bytes of amounts and codes that are skipped at the end of a row without wide gaps.
const LONGEST_TAIL: usize = 96;

/// The most bytes of a currency, or of a code's letters, before the first digit of such a tail.
const LONGEST_PREFIX: usize = 8;

pub(super) struct Column<'a> {
    source: &'a Source,
    printed: Printed<'a>,
}

impl<'a> Column<'a> {
    pub(super) fn new(source: &'a Source, printed: Printed<'a>) -> Self {
        Self { source, printed }
    }

    /// The words at which a text that has come as far as the word `last` may go on.
    pub(super) fn entries_below(&self, last: usize, has_turned: bool) -> Vec<usize> {
        let mut entries = Vec::new();
        let Some((number, has_tail)) = self.exit(last) else {
            return entries;
        };
        let layout = self.source.layout();
        let cell = &layout.cells[number];
        let from = &layout.rows[cell.row];
        let in_table = has_turned || has_tail || from.cells.len() > 1;
        let (mut lines, mut previous) = (0, from);
        for row in &layout.rows[cell.row + 1..] {
            if row.page == previous.page && !row.is_margin() && !previous.is_margin() {
                lines += row.line - previous.line;
            }
            previous = row;
            // Columns counted in cells and in characters have only the first in common.
            let is_alike =
                row.is_ruled == from.is_ruled || cell.columns.start == 0 || row.is_margin();
            if lines > MAX_LINES || row.page > from.page + 1 || !is_alike {
                break;
            }
            let cells = layout.cells_of(row);
            let below =
                cells.get(cells.partition_point(|other| other.columns.end <= cell.columns.start));
            match below.filter(|below| overlap(&below.columns, &cell.columns)) {
                Some(below) => {
                    if !self.spans_gutter(number, below) {
                        self.add_entries(below, in_table, &mut entries);
                    }
                    if !row.is_margin() {
                        break;
                    }
                }
                None if row.opens_item && from.has_amounts() => break,
                None => {}
            }
        }
        entries
    }

    /// Whether these words reach into a row that opens an item of a table.
    ///
    /// A row that they take whole does not count, since its amounts are then part of the text.
    pub(super) fn enters_next_item(&self, run: Range<usize>) -> bool {
        let (layout, words) = (self.source.layout(), &self.printed.folded.words);
        let bytes = words[run.start].span.start..words[run.end - 1].span.end;
        let before = run
            .start
            .checked_sub(1)
            .map_or(0, |word| words[word].span.end);
        let after = words
            .get(run.end)
            .map_or(usize::MAX, |word| word.span.start);
        let rows = &layout.rows[layout
            .rows
            .partition_point(|row| row.span.end <= bytes.start)..];
        let mut rows = rows.iter().take_while(|row| row.span.start < bytes.end);
        rows.any(|row| row.opens_item && (before > row.span.start || after < row.span.end))
    }

    /// The cell that a text may leave after the word `last`, and whether figures follow in it.
    fn exit(&self, last: usize) -> Option<(usize, bool)> {
        let Printed { text, folded } = self.printed;
        let gap = folded.gap_before(last + 1, text);
        let between = &text[gap.clone()];
        // This is asked of every word, and most are followed by a space and more letters.
        let mut ahead = text[gap.end..].bytes().take(LONGEST_PREFIX + 1);
        let is_inside = between == " " && !ahead.any(|byte| byte.is_ascii_digit());
        if is_inside || !between.contains(|c: char| c.is_whitespace() || c == '|') {
            return None;
        }
        let layout = self.source.layout();
        let number = layout.cell_at(folded.words[last].span.start)?;
        let end = layout.cells[number].span.end;
        if end <= gap.end {
            return Some((number, false));
        }
        let tail = text[gap.start..end].trim_start_matches(|c: char| !c.is_whitespace());
        (tail.len() <= LONGEST_TAIL && are_columns(tail)).then_some((number, true))
    }

    /// Whether `below` also lies under the words to the right of the cell `number`. The gap between
    /// those is then no gutter, but a wide space in a sentence.
    fn spans_gutter(&self, number: usize, below: &Cell) -> bool {
        let cells = &self.source.layout().cells;
        let right = cells
            .get(number + 1)
            .filter(|right| right.row == cells[number].row);
        right.is_some_and(|right| {
            overlap(&right.columns, &below.columns)
                && !self.printed.text[right.span.clone()].contains(|c: char| c.is_ascii_digit())
        })
    }

    /// The first word of `cell`. In a table, a column of codes may have run into it on the left.
    fn add_entries(&self, cell: &Cell, in_table: bool, entries: &mut Vec<usize>) {
        let Printed { text, folded } = self.printed;
        let word_from = |at: usize| folded.words.partition_point(|word| word.span.start < at);
        entries.push(word_from(cell.span.start));
        if let Some((first, _)) = text[cell.span.clone()].split_once(' ')
            && in_table
            && is_code(first)
        {
            let second = word_from(cell.span.start + first.len());
            entries.extend(
                folded
                    .words
                    .get(second)
                    .filter(|word| word.span.end <= cell.span.end)
                    .map(|_| second),
            );
        }
    }
}
