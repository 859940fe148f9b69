//! Cuts a text into the lines that a reader sees, which together hold every byte of it.

use std::ops::Range;

use super::shape::Shape;
use crate::document::source::Source;

/// A longer line of prose is cut into sentences, and these into pieces of at most so many bytes.
const MOST_PROSE: usize = 400;
/// The same for a row of a table, with its markup.
const MOST_ROW: usize = 4000;

/// What stands before a line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    /// It goes on from the piece before it.
    None,
    Line,
    Paragraph,
    Page,
}

/// A line while the outline is being made.
pub(super) struct Draft<'a> {
    pub span: Range<usize>,
    /// As it was given, and without markup.
    pub raw: &'a str,
    pub text: &'a str,
    pub shape: Shape,
    pub cells: usize,
    pub page: usize,
    pub gap: Gap,
    pub opens_item: bool,
    pub is_margin: bool,
}

pub(super) fn of(source: &Source) -> Vec<Draft<'_>> {
    let (whole, plain, rows) = (source.text(), source.plain(), &source.layout().rows);
    let mut starts = Vec::with_capacity(rows.len() + 1);
    let mut end = 0;
    for row in rows {
        let content = plain.original(row.span.clone());
        let between = whole.get(end..content.start).filter(|_| !starts.is_empty());
        starts.push(end + between.map_or(0, boundary));
        end = whole.ceil_char_boundary(content.end.max(end));
    }
    starts.push(whole.len());

    let mut drafts = Vec::with_capacity(rows.len());
    for (number, row) in rows.iter().enumerate() {
        let span = starts[number]..starts[number + 1];
        let (text, cells) = (&plain.text()[row.span.clone()], row.cells.len());
        let gap = match rows[..number].last() {
            Some(above) if above.page != row.page => Gap::Page,
            Some(above) if above.line + 1 == row.line => Gap::Line,
            _ => Gap::Paragraph,
        };
        let draft = |span: Range<usize>, text, cells, gap| Draft {
            raw: &whole[span.clone()],
            shape: Shape::of(text, cells),
            page: row.page,
            opens_item: row.opens_item && gap != Gap::None,
            is_margin: row.is_margin(),
            span,
            text,
            cells,
            gap,
        };
        if span.len() <= MOST_ROW && (cells > 1 || text.len() <= MOST_PROSE) {
            drafts.push(draft(span, text, cells, gap));
            continue;
        }
        let mut start = span.start;
        while start < span.end {
            let piece = start..start + first_sentence(&whole[start..span.end]);
            let gap = if start == span.start { gap } else { Gap::None };
            start = piece.end;
            drafts.push(draft(piece.clone(), &whole[piece], 1, gap));
        }
    }
    drafts
}

/// Where the next line begins in the blanks, rules and markup between two lines.
fn boundary(between: &str) -> usize {
    let opens = |&(at, _): &(usize, &str)| between[at + 1..].starts_with(char::is_alphabetic);
    let tag = between.match_indices('<').find(opens).map(|(at, _)| at);
    let before = &between[..tag.unwrap_or(between.len())];
    let line = before.rfind(['\n', '\x0c']);
    line.map_or(before.len(), |at| at + 1)
}

/// The length of the first sentence, or else of as many words as a piece may have.
fn first_sentence(text: &str) -> usize {
    const ENDS: [&str; 8] = [". ", "; ", "? ", "! ", "。", "},", "\n", "\r"];
    /// `Ms. ` and `No. ` end none.
    const SHORTEST: usize = 16;

    let head = &text[..text.floor_char_boundary(MOST_PROSE)];
    let from = head.ceil_char_boundary(SHORTEST);
    let ends = ENDS.map(|end| Some(from + head[from..].find(end)? + end.len()));
    let word = || {
        head.rfind([' ', ',', '>'])
            .filter(|_| head.len() < text.len())
    };
    let end = ends.into_iter().flatten().min();
    end.or_else(|| Some(word()? + 1)).unwrap_or(head.len())
}
