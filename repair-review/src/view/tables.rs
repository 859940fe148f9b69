//! The text of a sheet, a word processor's file or a CSV file, with its tables as tables.

use std::ops::Range;

use super::nodes::NodeTree;

/// A line for each paragraph or row, and a tab between cells. A row of one cell has no tab, and
/// stays in its table if more rows follow.
pub(super) fn add_flowing(tree: &mut NodeTree<'_>, span: Range<usize>) {
    let text = tree.text;
    let lines: Vec<_> = split(text, span, '\n', false).collect();
    let has_cells = |line: &Range<usize>| text[line.clone()].contains('\t');
    for block in lines.split(Range::is_empty) {
        let first = block.iter().position(has_cells).unwrap_or(block.len());
        let end = block
            .iter()
            .rposition(has_cells)
            .map_or(first, |last| last + 1);
        for line in &block[..first] {
            tree.element("p", line.clone());
        }
        add_table(tree, &block[first..end], '\t', false);
        for line in &block[end..] {
            tree.element("p", line.clone());
        }
    }
}

/// The separator is the mark that the first lines have most of.
pub(super) fn add_delimited(tree: &mut NodeTree<'_>, span: Range<usize>) {
    const SAMPLED_LINES: usize = 20;

    let text = tree.text;
    let lines: Vec<_> = split(text, span, '\n', true)
        .filter(|line| !line.is_empty())
        .collect();
    // A decimal comma is in some lines, and a separator in all of them.
    let spread = |mark: &char| {
        let cells = |line: &Range<usize>| split(text, line.clone(), *mark, true).count();
        lines
            .iter()
            .take(SAMPLED_LINES)
            .filter(|line| cells(line) > 1)
            .count()
    };
    let separator = [',', '|', ';', '\t'].into_iter().max_by_key(spread);
    add_table(tree, &lines, separator.unwrap_or(','), true);
}

fn add_table(tree: &mut NodeTree<'_>, rows: &[Range<usize>], separator: char, has_quotes: bool) {
    if rows.is_empty() {
        return;
    }
    let text = tree.text;
    tree.open("table");
    for row in rows {
        tree.open("tr");
        for cell in split(text, row.clone(), separator, has_quotes) {
            let unquoted = text[cell.clone()]
                .strip_prefix('"')
                .and_then(|it| it.strip_suffix('"'));
            let quote = usize::from(has_quotes && unquoted.is_some());
            tree.element("td", cell.start + quote..cell.end - quote);
        }
        tree.close("tr");
    }
    tree.close("table");
}

/// The stretches between the marks, which are ASCII. The `csv` crate would not tell where a cell stands.
fn split(
    text: &str,
    span: Range<usize>,
    mark: char,
    has_quotes: bool,
) -> impl Iterator<Item = Range<usize>> {
    let (mut start, mut is_quoted, mut last) = (span.start, false, '\n');
    let pieces = text[span].split(move |c| {
        // A quotation mark within a cell, as in `12" pipe`, opens nothing.
        is_quoted ^= has_quotes
            && c == '"'
            && (is_quoted || matches!(last, '\n' | ',' | ';' | '|' | '\t' | '"'));
        last = c;
        c == mark && !is_quoted
    });
    pieces.map(move |piece| {
        let span = start..start + piece.trim_end_matches('\r').len();
        start += piece.len() + 1;
        span
    })
}
