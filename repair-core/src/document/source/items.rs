//! Where one item of a table ends and the next begins.
//!
//! An item may take several rows, but has one amount in each column. So a row that has an amount
//! under one of the current item's opens the next item.

use std::ops::Range;

use super::figures::{is_amount, is_figure, telling_words};
use super::layout::{Cell, Content, Layout, Row, overlap};
use crate::document::spelling::{PrintedDate, Yearless};

/// A wider table is told by its first columns.
const MAX_AMOUNTS: usize = 32;

/// A row that begins further right is part of a block beside something else.
const WIDEST_INDENT: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Money,
    /// A position, a quantity, or a whole number that ends a row with one text.
    Count,
    /// A date that opens its row.
    Date,
}

pub(super) fn mark(text: &str, layout: &mut Layout) {
    let (mut item, mut amounts) = (Vec::new(), Vec::<(Kind, Range<usize>)>::new());
    for number in 0..layout.rows.len() {
        let row = &layout.rows[number];
        let cells = layout.cells_of(row).iter().filter(|_| !row.is_margin());
        amounts.extend(
            cells
                .filter_map(|cell| amount(text, layout, row, cell))
                .take(MAX_AMOUNTS),
        );
        let is_taken = |(kind, columns): &(Kind, Range<usize>)| {
            (item.iter()).any(|(other, above)| kind == other && overlap(columns, above))
        };
        if amounts.iter().any(is_taken) {
            item.clear();
            let first = number - usize::from(is_centred(layout, number));
            layout.rows[first].opens_item = true;
        }
        if !amounts.is_empty() {
            layout.rows[number].content = Content::Amounts;
        }
        item.append(&mut amounts);
        item.truncate(MAX_AMOUNTS);
    }
}

fn amount(text: &str, layout: &Layout, row: &Row, cell: &Cell) -> Option<(Kind, Range<usize>)> {
    let content = &text[cell.span.clone()];
    let mut words = telling_words(content);
    let last = words.next_back()?;
    let is_alone = words.next().is_none();
    let is_date = || {
        let whole = PrintedDate::starting(content, None).map(|(_, length)| length);
        whole.or_else(|| Some(Yearless::starting(content, None)?.1)) == Some(content.len())
    };
    let cells = layout.cells_of(row);
    let before = &cells[..cells.partition_point(|other| other.span.start < cell.span.start)];
    let digits =
        Some(last.trim_end_matches('.')).filter(|digits| is_alone && digits.parse::<u32>().is_ok());
    // A label that is not the row's first cell begins another block, as beside an address.
    let is_labelled = matches!(before, [_, .., label] if text[label.span.clone()].ends_with(':'));
    let ends_plain_row = || {
        let has_word = |cell: &&Cell| {
            telling_words(&text[cell.span.clone()]).any(|word| word.len() > 3 && !is_figure(word))
        };
        cells[0].columns.start <= WIDEST_INDENT
            && before.len() + 1 == cells.len()
            && before.iter().filter(has_word).count() == 1
    };
    let kind = if is_labelled {
        return None;
    } else if is_amount(last) {
        Kind::Money
    } else if digits.is_some_and(|digits| digits.len() <= 3 || ends_plain_row()) {
        Kind::Count
    } else if before.is_empty() && is_figure(content) && is_date() {
        Kind::Date
    } else {
        return None;
    };
    // A row that has lost its spacing could have had its amount in any column.
    let is_squeezed = kind == Kind::Money && row.cells.len() == 1 && !is_alone;
    Some((
        kind,
        if is_squeezed {
            0..usize::MAX
        } else {
            cell.columns.clone()
        },
    ))
}

/// Whether the amounts of row `number` stand in the middle of a paragraph that began a row earlier.
fn is_centred(layout: &Layout, number: usize) -> bool {
    let Some([before, above, row, below]) = layout
        .rows
        .get(number.wrapping_sub(2)..number.saturating_add(2))
    else {
        return false;
    };
    before.page == row.page
        && before.line + 1 < above.line
        && above.line + 2 == below.line
        && !above.has_amounts()
        && above.cells.len() == 1
        && below.cells.len() == 1
}
