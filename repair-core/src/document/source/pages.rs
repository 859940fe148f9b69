//! The headers and footers of pages, which a text may run past.

use std::collections::HashMap;

use super::figures::{is_amount, is_figure};
use super::layout::{Content, Layout, Row};

const MAX_MARGIN_ROWS: usize = 8;
/// Where no form feed ends a page, only its name tells a page number from other short rows.
const PAGE: [&str; 6] = ["page", "seite", "página", "pagina", "sida", "strona"];

pub(super) fn mark_margins(text: &str, layout: &mut Layout) {
    if layout.rows.first().map(|row| row.page) != layout.rows.last().map(|row| row.page) {
        mark_page_edges(text, &mut layout.rows);
        mark_carried_amounts(text, &mut layout.rows);
    }
    mark_named_pages(text, &mut layout.rows);
}

/// Marks the run of rows at each page's edge that number the page or stand on another page too.
fn mark_page_edges(text: &str, rows: &mut [Row]) {
    let wording = |row: &Row| -> String {
        let letters = text[row.span.clone()].chars().filter(|c| c.is_alphabetic());
        letters.collect()
    };
    // The page that a wording stands on, or `None` for several.
    let mut pages = HashMap::new();
    for row in &*rows {
        let page = pages.entry(wording(row)).or_insert(Some(row.page));
        *page = page.filter(|&page| page == row.page);
    }
    let is_margin = |(depth, row): &(usize, &mut Row)| {
        let is_numbered = *depth < 2 && ends_in_page_number(&text[row.span.clone()], row.page + 1);
        amounts(text, row).next().is_none() && (pages[&wording(row)].is_none() || is_numbered)
    };
    let mark = |rows: &mut dyn Iterator<Item = &mut Row>| {
        for (_, row) in rows.take(MAX_MARGIN_ROWS).enumerate().take_while(is_margin) {
            row.content = Content::Margin;
        }
    };
    for page in rows.chunk_by_mut(|a, b| a.page == b.page) {
        mark(&mut page.iter_mut());
        mark(&mut page.iter_mut().rev());
    }
}

/// Marks a balance that is carried forward: a label and one amount, which the row on the other side
/// of the page break ends in too.
fn mark_carried_amounts(text: &str, rows: &mut [Row]) {
    let body: Vec<_> = (0..rows.len())
        .filter(|&row| !rows[row].is_margin())
        .collect();
    for pair in body.windows(2) {
        let [above, below] = [&rows[pair[0]], &rows[pair[1]]];
        if above.page == below.page || amounts(text, above).last() != amounts(text, below).last() {
            continue;
        }
        for &index in pair {
            let row = &mut rows[index];
            let first_word = text[row.span.clone()].split_whitespace().next();
            if amounts(text, row).count() == 1 && !first_word.is_some_and(is_figure) {
                row.content = Content::Margin;
            }
        }
    }
}

/// Marks rows such as `Page 3 of 7`, and the rows that stand beside more than one of them.
fn mark_named_pages(text: &str, rows: &mut [Row]) {
    let mut beside = HashMap::<&str, Vec<usize>>::new();
    for index in 0..rows.len() {
        if !names_page(text, &rows[index]) {
            continue;
        }
        rows[index].content = Content::PageNumber;
        for near in [index.wrapping_sub(1), index + 1] {
            if let Some(row) = rows
                .get(near)
                .filter(|row| amounts(text, row).next().is_none())
            {
                beside
                    .entry(text[row.span.clone()].trim())
                    .or_default()
                    .push(near);
            }
        }
    }
    for index in beside.into_values().filter(|all| all.len() > 1).flatten() {
        if !rows[index].is_margin() {
            rows[index].content = Content::Margin;
        }
    }
}

fn names_page(text: &str, row: &Row) -> bool {
    const MAX_WORDS: usize = 6;

    let words = || {
        let pieces = text[row.span.clone()].split([' ', '\t', '|']);
        pieces.filter(|word| word.contains(char::is_alphanumeric))
    };
    if row.cells.len() > 2 || words().nth(MAX_WORDS).is_some() {
        return false;
    }
    let is_name = |word: &str| PAGE.iter().any(|name| name.eq_ignore_ascii_case(word));
    let number = words().skip_while(|word| !is_name(word)).nth(1);
    number.is_some_and(is_figure)
        && !words().next().is_some_and(is_figure)
        && amounts(text, row).next().is_none()
}

fn amounts<'a>(text: &'a str, row: &Row) -> impl Iterator<Item = &'a str> + use<'a> {
    let words = text[row.span.clone()].split([' ', '\t', '|']);
    words.filter(|word| is_amount(word))
}

/// `Page 3 of 7` and `- 3 -`, or a longer row that has this page's number near its end.
fn ends_in_page_number(row: &str, page: usize) -> bool {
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
