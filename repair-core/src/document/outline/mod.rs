//! A document as lines: what each looks like, what it falls under, and where a part may end.

mod headings;
mod lines;
mod shape;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use shape::Shape;

use super::source::{Lexeme, LexemeKind, LineBreak, Source};
use crate::message::{Document, WordIndex};

pub(crate) struct Outline {
    pub document: Document,
    /// Empty if the document has no source text. It is then one line, and cannot be split.
    pub source: Arc<Source>,
    /// One for each of the source's lines.
    pub lines: Vec<Line>,
    pub words: WordIndex,
    headings: Vec<(usize, Vec<usize>)>,
}

#[derive(Default)]
pub(crate) struct Line {
    /// Its bytes, with the blanks and rules after it.
    pub span: Range<usize>,
    /// The page breaks before it.
    pub page: usize,
    pub shape: Shape,
    pub cut: Cut,
    /// Whether no item runs into it from the line before.
    pub starts_anew: bool,
    pub is_margin: bool,
    /// The line above that prints what this row leaves out, such as the date of its day.
    pub group_head: Option<usize>,
}

/// What a cut before a line would part, from the worst to the best.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cut {
    Sentences,
    HeadingFromText,
    #[default]
    Lines,
    Items,
    Paragraphs,
    Pages,
    Sections,
}

impl Outline {
    pub fn new(document: Document, source: Arc<Source>) -> Self {
        let mut drafts = lines::of(&source);
        let headings = headings::find(&mut drafts);

        let mut lines: Vec<Line> = Vec::with_capacity(drafts.len());
        let mut group_heads = group_heads(&source).into_iter();
        for draft in drafts {
            let above = lines.last().map(|line| line.shape).unwrap_or_default();
            let cut = match draft.gap {
                LineBreak::None => Cut::Sentences,
                LineBreak::Page => Cut::Pages,
                _ if above.is_heading() => Cut::HeadingFromText,
                _ if draft.shape.is_heading() => Cut::Sections,
                LineBreak::Paragraph => Cut::Paragraphs,
                LineBreak::Line if draft.opens_item => Cut::Items,
                LineBreak::Line => Cut::Lines,
            };
            let is_between_rows = above.is_table_row() && draft.shape.is_table_row();
            lines.push(Line {
                starts_anew: is_between_rows && draft.opens_item,
                is_margin: draft.is_margin,
                group_head: group_heads.next().flatten(),
                span: draft.span,
                page: draft.page,
                shape: draft.shape,
                cut,
            });
        }
        if lines.is_empty() {
            lines.push(Line {
                span: 0..source.text().len(),
                ..Line::default()
            });
        }
        Self {
            words: WordIndex::of(&document),
            document,
            source,
            lines,
            headings,
        }
    }

    pub fn text(&self) -> &str {
        self.source.text()
    }

    pub fn shape(&self, line: usize) -> Shape {
        self.lines[line].shape
    }

    /// The lines that this one falls under, in order. A heading is its own last.
    pub fn above(&self, line: usize) -> &[usize] {
        let passed = self.headings.partition_point(|(at, _)| *at <= line);
        self.headings[..passed].last().map_or(&[], |(_, held)| held)
    }

    pub fn bytes(&self, lines: &[usize]) -> usize {
        lines.iter().map(|&line| self.lines[line].span.len()).sum()
    }

    /// The bytes from the first of these lines to the last, without blanks at either end.
    pub fn span(&self, lines: &[usize]) -> Range<usize> {
        let (Some(&first), Some(&last)) = (lines.first(), lines.last()) else {
            return 0..0;
        };
        let (start, end) = (self.lines[first].span.start, self.lines[last].span.end);
        let text = self.text()[start..end].trim_end();
        let end = start + text.len();
        end - text.trim_start().len()..end
    }

    /// How many of these lines make a part of at most `size` bytes. It ends at the best cut in its
    /// last quarter, and has at least one line.
    pub fn part(&self, lines: &[usize], size: usize) -> usize {
        let (mut bytes, mut best) = (0, (Cut::Sentences, 1));
        for (count, &line) in lines.iter().enumerate() {
            let Line { span, cut, .. } = &self.lines[line];
            if count > 0 {
                let is_late = bytes >= size - size / 4;
                best = best.max((if is_late { *cut } else { Cut::Sentences }, count));
            }
            bytes += span.len();
            if bytes > size {
                return best.1;
            }
        }
        lines.len()
    }
}

/// For each line, the last row above it with a date that the line lacks, or else with a first cell
/// that the line leaves blank.
fn group_heads(source: &Source) -> Vec<Option<usize>> {
    let mut last_dated = None;
    let mut last_full: Option<(usize, usize)> = None;
    let mut heads = Vec::with_capacity(source.lines().len());
    for (index, line) in source.lines().iter().enumerate() {
        let lexemes = source.lexemes(index);
        let row = &source.layout().rows[line.row];
        let is_dated = lexemes
            .iter()
            .take(2)
            .any(|lexeme| lexeme.kind == LexemeKind::Date);
        let has_number = lexemes.iter().any(Lexeme::is_numeric);
        let first_cell = &source.layout().cells[row.cells.start].columns;
        let indented_under = last_full.filter(|&(_, end)| end <= first_cell.start);
        let head = last_dated.or(indented_under.map(|(line, _)| line));
        heads.push(head.filter(|_| !is_dated));
        if row.is_margin() {
            continue;
        }
        if is_dated && (has_number || lexemes.len() <= 2) {
            last_dated = Some(index);
        }
        if has_number && line.cells > 1 && indented_under.is_none() {
            last_full = Some((index, first_cell.end));
        }
    }
    heads
}
