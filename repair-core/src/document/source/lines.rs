//! Cuts a text into the lines that a reader sees, which together hold every byte of it.

use std::ops::Range;

use super::Source;

/// A longer line of prose is cut into sentences, and these into pieces of at most so many bytes.
const MAX_PROSE: usize = 400;
/// The same for a row of a table, with its markup.
const MAX_ROW: usize = 4000;

/// What separates a line from the one before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LineBreak {
    /// Both are pieces of one long line.
    None,
    Line,
    Paragraph,
    Page,
}

/// A row of the layout, or one sentence of a row that is too long to be taken as a whole.
pub(crate) struct TextLine {
    /// Its bytes in the original text, with the blanks and rules after it.
    pub span: Range<usize>,
    /// Its index among the layout's rows.
    pub row: usize,
    /// The line number that an editor would show, from 1. A row of an HTML table counts as a line.
    pub number: usize,
    pub cells: usize,
    pub break_before: LineBreak,
    is_sentence: bool,
}

impl Source {
    pub(crate) fn lines(&self) -> &[TextLine] {
        self.lines.get_or_init(|| split(self))
    }

    /// The index of the line that holds this byte of the original text.
    pub(crate) fn line_at(&self, byte: usize) -> usize {
        let started = self.lines().partition_point(|line| line.span.start <= byte);
        started.saturating_sub(1)
    }

    /// The text of a line, without markup unless it is a sentence of a longer one.
    pub(crate) fn line_text(&self, line: &TextLine) -> &str {
        if line.is_sentence {
            &self.text()[line.span.clone()]
        } else {
            &self.plain().text()[self.layout().rows[line.row].span.clone()]
        }
    }
}

fn split(source: &Source) -> Vec<TextLine> {
    let rows = &source.layout().rows;
    let starts = row_starts(source);
    let mut lines = Vec::with_capacity(rows.len());
    let mut number = 1;
    let mut counted = 0;
    for (index, row) in rows.iter().enumerate() {
        number += source.plain().text()[counted..row.span.start]
            .matches('\n')
            .count();
        counted = row.span.start;
        let span = starts[index]..starts[index + 1];
        let mut break_before = match rows[..index].last() {
            Some(above) if above.page != row.page => LineBreak::Page,
            Some(above) if above.line + 1 == row.line => LineBreak::Line,
            _ => LineBreak::Paragraph,
        };
        let is_whole =
            span.len() <= MAX_ROW && (row.cells.len() > 1 || row.span.len() <= MAX_PROSE);
        let mut start = span.start;
        while start < span.end {
            let rest = &source.text()[start..span.end];
            let length = if is_whole {
                rest.len()
            } else {
                first_sentence(rest)
            };
            lines.push(TextLine {
                span: start..start + length,
                row: index,
                number,
                cells: if is_whole { row.cells.len() } else { 1 },
                break_before,
                is_sentence: !is_whole,
            });
            start += length;
            break_before = LineBreak::None;
        }
    }
    lines
}

/// Where each row begins in the original text, and then where the text ends.
fn row_starts(source: &Source) -> Vec<usize> {
    let text = source.text();
    let mut starts = Vec::new();
    let mut end = 0;
    for row in &source.layout().rows {
        let content = source.plain().original(row.span.clone());
        let between = text.get(end..content.start).filter(|_| !starts.is_empty());
        starts.push(end + between.map_or(0, boundary));
        end = text.ceil_char_boundary(content.end.max(end));
    }
    starts.push(text.len());
    starts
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

    let head = &text[..text.floor_char_boundary(MAX_PROSE)];
    let from = head.ceil_char_boundary(SHORTEST);
    let ends = ENDS.map(|end| Some(from + head[from..].find(end)? + end.len()));
    let word = || {
        head.rfind([' ', ',', '>'])
            .filter(|_| head.len() < text.len())
    };
    let end = ends.into_iter().flatten().min();
    end.or_else(|| Some(word()? + 1)).unwrap_or(head.len())
}
