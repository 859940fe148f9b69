//! A document as lines: what each looks like, what it falls under, and where a part may end.

mod headings;
mod lines;
mod shape;

use std::ops::Range;

pub(crate) use shape::Shape;

use super::source::{LineBreak, Source};
use crate::message::{Document, WordIndex};

pub(crate) struct Outline {
    pub document: Document,
    /// Empty if the document has no source text. It is then one line, and cannot be split.
    pub text: String,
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
    pub fn new(document: Document, source: Option<&Source>) -> Self {
        let text = source.map(|it| it.text().to_owned()).unwrap_or_default();
        let mut drafts = source.map(lines::of).unwrap_or_default();
        let headings = headings::find(&mut drafts);

        let mut lines: Vec<Line> = Vec::with_capacity(drafts.len());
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
                span: draft.span,
                page: draft.page,
                shape: draft.shape,
                cut,
            });
        }
        if lines.is_empty() {
            lines.push(Line {
                span: 0..text.len(),
                ..Line::default()
            });
        }
        Self {
            words: WordIndex::of(&document),
            document,
            text,
            lines,
            headings,
        }
    }

    pub fn shape(&self, line: usize) -> Shape {
        self.lines[line].shape
    }

    /// The lines that this one falls under, in order. A heading is its own last.
    pub fn above(&self, line: usize) -> &[usize] {
        let passed = self.headings.partition_point(|(at, _)| *at <= line);
        self.headings[..passed].last().map_or(&[], |(_, held)| held)
    }

    /// The lines that these bytes lie in.
    pub fn lines_of(&self, span: &Range<usize>) -> Range<usize> {
        let first = self
            .lines
            .partition_point(|line| line.span.end <= span.start);
        first
            ..self
                .lines
                .partition_point(|line| line.span.start < span.end)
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
        let text = self.text[start..end].trim_end();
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
