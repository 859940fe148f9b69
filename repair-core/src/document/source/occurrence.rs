//! One place where a document prints a value.

use std::ops::Range;
use std::sync::Arc;

use super::layout::overlap;
use super::plain::Plain;

pub(crate) type Occurrences = Arc<[Occurrence]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Occurrence {
    /// The bytes of the original text, from the first piece to the last.
    pub(crate) start: usize,
    pub(crate) end: usize,
    /// The pieces of a text that runs down a column. Empty if it is in one piece.
    pub(crate) pieces: Box<[Range<usize>]>,
    /// The line breaks and the page breaks before it. A row of an HTML table is one line.
    pub(crate) line: usize,
    pub(crate) page: usize,
}

impl Occurrence {
    pub(super) fn new(pieces: &[Range<usize>], plain: &Plain, breaks: &Breaks) -> Option<Self> {
        let (first, last) = (pieces.first()?, pieces.last()?);
        let Range { start, end } = plain.original(first.start..last.end);
        let several = pieces.iter().filter(|_| pieces.len() > 1);
        Some(Self {
            start,
            end,
            pieces: several.map(|piece| plain.original(piece.clone())).collect(),
            line: breaks.lines.partition_point(|&at| at < first.start),
            page: breaks.pages.partition_point(|&at| at < first.start),
        })
    }

    /// Bytes of the original that the plain text lacks.
    pub(crate) fn in_markup(span: Range<usize>) -> Self {
        let Range { start, end } = span;
        Self {
            start,
            end,
            pieces: Box::default(),
            line: 0,
            page: 0,
        }
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.spans()
            .any(|ours| other.spans().any(|theirs| overlap(&ours, &theirs)))
    }

    /// The bytes of each piece.
    pub(crate) fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        let whole = self.pieces.is_empty().then_some(self.start..self.end);
        self.pieces.iter().cloned().chain(whole)
    }
}

/// In order, without each occurrence that overlaps the one before it.
pub(super) fn without_overlaps(mut found: Vec<Occurrence>) -> Occurrences {
    found.sort_by_key(|one| one.start);
    found.dedup_by(|one, kept| one.overlaps(kept));
    found.into()
}

/// Where the lines and the pages of a text end.
pub(super) struct Breaks {
    lines: Vec<usize>,
    pages: Vec<usize>,
}

impl Breaks {
    pub(super) fn new(text: &str) -> Self {
        let places = |mark| text.match_indices(mark).map(|(at, _)| at).collect();
        Self {
            lines: places('\n'),
            pages: places('\x0c'),
        }
    }
}
