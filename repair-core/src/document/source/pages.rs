//! The headers and footers of pages, which a text may run past.

use std::collections::HashMap;

use super::figures::{is_amount, is_figure};
use super::layout::{Content, Layout, Row};

const MOST_MARGIN_ROWS: usize = 8;

/// A margin is the run of rows at a page's edge that number the page or stand on another page too.
pub(super) fn mark_margins(text: &str, layout: &mut Layout) {
    if layout.rows.first().map(|row| row.page) == layout.rows.last().map(|row| row.page) {
        return;
    }
    let wording = |row: &Row| -> String {
        text[row.span.clone()]
            .chars()
            .filter(|c| c.is_alphabetic())
            .collect()
    };
    // The page that a wording stands on, or `None` for several.
    let mut pages = HashMap::new();
    for row in &layout.rows {
        let page = pages.entry(wording(row)).or_insert(Some(row.page));
        *page = page.filter(|&page| page == row.page);
    }
    let is_margin = |(depth, row): &(usize, &mut Row)| {
        let content = &text[row.span.clone()];
        !content.split([' ', '|']).any(is_amount)
            && (pages[&wording(row)].is_none()
                || (*depth < 2 && numbers_page(content, row.page + 1)))
    };
    let mark = |rows: &mut dyn Iterator<Item = &mut Row>| {
        for (_, row) in rows
            .take(MOST_MARGIN_ROWS)
            .enumerate()
            .take_while(is_margin)
        {
            row.content = Content::Margin;
        }
    };
    for page in layout.rows.chunk_by_mut(|a, b| a.page == b.page) {
        mark(&mut page.iter_mut());
        mark(&mut page.iter_mut().rev());
    }
}

/// `Page 3 of 7` and `- 3 -`, or a longer row that has this page's number near its end.
fn numbers_page(row: &str, page: usize) -> bool {
    let words: Vec<_> = row
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let number = |word: &&str| word.parse::<usize>().ok();
    let is_short = words.len() <= 4 && words.iter().filter(|word| !is_figure(word)).count() <= 2;
    words.last().and_then(number).is_some()
        && (is_short
            || words
                .iter()
                .rev()
                .take(3)
                .any(|word| number(word) == Some(page)))
}
