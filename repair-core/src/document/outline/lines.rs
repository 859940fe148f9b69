//! The source's lines, with what the search for headings needs to know of each.

use std::ops::Range;

use super::shape::Shape;
use crate::document::source::{LineBreak, Source};

/// A line while the outline is being made.
pub(super) struct LineDraft<'a> {
    pub span: Range<usize>,
    /// As it was given, and without markup.
    pub raw: &'a str,
    pub text: &'a str,
    pub shape: Shape,
    pub cells: usize,
    pub page: usize,
    pub gap: LineBreak,
    pub opens_item: bool,
    pub is_margin: bool,
}

pub(super) fn of(source: &Source) -> Vec<LineDraft<'_>> {
    let drafts = source.lines().iter().map(|line| {
        let row = &source.layout().rows[line.row];
        let text = source.line_text(line);
        let mut shape = Shape::of(text, line.cells);
        if row.numbers_page() {
            shape.mark_heading();
        }
        LineDraft {
            span: line.span.clone(),
            raw: &source.text()[line.span.clone()],
            text,
            shape,
            cells: line.cells,
            page: row.page,
            gap: line.break_before,
            opens_item: row.opens_item && line.break_before != LineBreak::None,
            is_margin: row.is_margin(),
        }
    });
    drafts.collect()
}
