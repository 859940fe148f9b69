//! The values that a document prints, each with its features.

use std::ops::Range;

use super::context::Describer;
use super::field::CandidateKind;
use super::grid::Grid;
use super::table::FeatureTable;
use super::{figures, texts};
use crate::document::source::Source;
use crate::issue::PageBox;
use crate::json::Ordered;
use crate::message::Document;

/// One place at which the document prints a value.
pub(super) struct PrintedValue {
    /// The hash of the value, which all its places share.
    pub key: u64,
    /// Its bytes in the plain text, or those of its last piece.
    pub span: Range<usize>,
    pub spelling: PrintedSpelling,
}

pub(super) enum PrintedSpelling {
    /// A number or a date, as a record holds it.
    Figure(Box<Ordered>),
    /// A text in one cell.
    Text,
    /// A text that goes on from the candidate with this index, in the cell below.
    Continued(usize),
}

/// A document's candidates of one kind. The table has their features, in the same order.
#[derive(Default)]
pub(super) struct CandidateList {
    pub values: Vec<PrintedValue>,
    pub table: FeatureTable,
}

impl CandidateList {
    /// A candidate's value, and its pieces in the plain text.
    pub fn read(&self, mut index: usize, source: &Source) -> (Ordered, Vec<Range<usize>>) {
        let mut pieces = Vec::new();
        loop {
            let printed = &self.values[index];
            pieces.insert(0, printed.span.clone());
            match &printed.spelling {
                PrintedSpelling::Figure(value) => return ((**value).clone(), pieces),
                PrintedSpelling::Continued(earlier) => index = *earlier,
                PrintedSpelling::Text => break,
            }
        }
        let text = texts::trimmed(source.plain().text(), &mut pieces);
        (Ordered::Text(text), pieces)
    }
}

/// All that the ranker knows of a document.
#[derive(Default)]
pub(super) struct DocumentCandidates {
    /// By [`CandidateKind`].
    pub lists: [CandidateList; 3],
    /// From [`Grid::layout`].
    pub layout: Vec<u32>,
    /// False if there is no text, or more than the ranker reads.
    pub is_whole: bool,
}

impl DocumentCandidates {
    /// Lists the candidates of these kinds.
    pub fn new(document: &Document, source: Option<&Source>, kinds: &[CandidateKind]) -> Self {
        let Some(source) = source else {
            return Self::default();
        };
        let grid = Grid::new(source);
        let boxes = boxes(document, source, &grid);
        let list = |kind| {
            let describer = Describer::new(&grid, &boxes);
            match kind {
                _ if !kinds.contains(&kind) => CandidateList::default(),
                CandidateKind::Number => figures::numbers(source, describer),
                CandidateKind::Date => figures::dates(source, describer),
                CandidateKind::Text => texts::list(describer),
            }
        };
        Self {
            lists: [
                CandidateKind::Number,
                CandidateKind::Date,
                CandidateKind::Text,
            ]
            .map(list),
            layout: grid.layout(),
            is_whole: grid.is_whole,
        }
    }

    pub fn of(&self, kind: CandidateKind) -> &CandidateList {
        &self.lists[kind as usize]
    }
}

/// The box of each cell's first word, if the document was opened from a PDF or a picture.
fn boxes(document: &Document, source: &Source, grid: &Grid<'_>) -> Vec<Option<PageBox>> {
    let words = document.words();
    let cells = grid.cells.iter().filter(|_| !words.is_empty());
    let boxes = cells.map(|cell| {
        let span = source.plain().original(cell.span.clone());
        let word = words.get(words.partition_point(|word| word.span.end <= span.start))?;
        (word.span.start < span.end).then_some(word.bounds)
    });
    boxes.collect()
}
