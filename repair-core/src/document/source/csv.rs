//! Commas that part the cells of a table, and so are no part of a number.

use std::ops::Range;

use super::rewrite::Edits;

/// Rules off the cells of each table of comma-separated values with `|`.
///
/// A table is a header of bare names, and then rows with as many commas up to a blank line.
pub(super) fn edits(text: &str) -> Edits {
    let mut edits = Edits::default();
    let (mut table, mut start) = (Vec::<Range<usize>>::new(), 0);
    let mut columns = 0;
    for line in text.split_inclusive('\n').chain([""]) {
        let span = start..start + line.len();
        start = span.end;
        if !table.is_empty() && !line.contains(char::is_alphanumeric) {
            let rows = &text[table[0].start..span.start];
            // `Smith,Ann` over `Total 1,240.50` is too little to go by.
            if table.len() > 2 || (table.len() == 2 && (columns > 1 || !rows.contains(' '))) {
                let rows = table.iter().map(|row| (row.start, &text[row.clone()]));
                for at in rows.flat_map(|(start, row)| commas(row).map(move |at| start + at)) {
                    edits.replace(at..at + 1, "|");
                }
            }
            table.clear();
        } else if !table.is_empty() && commas(line).count() == columns {
            table.push(span);
        } else {
            table.clear();
            if is_header(line) {
                columns = commas(line).count();
                table.extend((columns > 0).then_some(span));
            }
        }
    }
    edits
}

fn is_header(line: &str) -> bool {
    let is_name = |name: &str| {
        name.trim_start_matches('"')
            .starts_with(char::is_alphabetic)
    };
    line.contains(',')
        && line.split(',').all(is_name)
        && !line.contains([';', '\t', '|'])
        && !line
            .split(' ')
            .skip(1)
            .any(|word| word.starts_with(|c: char| c.is_ascii_digit()))
}

/// Those outside quotation marks.
fn commas(line: &str) -> impl Iterator<Item = usize> {
    let mut is_quoted = false;
    line.bytes().enumerate().filter_map(move |(at, byte)| {
        is_quoted ^= byte == b'"';
        (byte == b',' && !is_quoted).then_some(at)
    })
}
