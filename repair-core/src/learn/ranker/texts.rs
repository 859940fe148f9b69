//! The texts of a document as candidates: runs of terms in a cell, and cells down a column.

use std::ops::Range;

use super::candidates::{CandidateList, PrintedSpelling, PrintedValue};
use super::context::{Cue, Describer};
use super::grid::Grid;
use super::hash::{ByHash, TextHash, mix};
use super::table::GroupId;

/// The most terms of a text that is part of a cell, and of one that runs to the cell's end.
const MAX_PART: usize = 12;
const MAX_TERMS: usize = 48;

const MAX_ROWS: usize = 6;

/// Punctuation that parts a value from its surroundings, and is not its own.
const SEPARATORS: [char; 10] = [',', ';', ':', '*', '-', '|', '=', '：', '，', '。'];

const BRACKETS: [(char, char); 4] = [('(', ')'), ('[', ']'), ('<', '>'), ('“', '”')];

/// A text that has been listed, and may go on in the cell below.
struct Opening {
    first: usize,
    letters: TextHash,
    inside: Vec<GroupId>,
    terms: usize,
    rows: usize,
}

struct TextLister<'a> {
    grid: &'a Grid<'a>,
    describer: Describer<'a>,
    values: Vec<PrintedValue>,
    /// By term: the groups of a text that starts with it, that ends with it, and that holds it.
    starts: Vec<GroupId>,
    ends: Vec<GroupId>,
    insides: Vec<GroupId>,
    /// By cell, the group of a text that holds all of it.
    cells: Vec<GroupId>,
    lengths: ByHash<u64, GroupId>,
}

pub(super) fn list(describer: Describer<'_>) -> CandidateList {
    let mut lister = TextLister::new(describer);
    for first in 0..lister.grid.terms.len() {
        lister.add_from(first);
    }
    CandidateList {
        values: lister.values,
        table: lister.describer.table,
    }
}

impl<'a> TextLister<'a> {
    fn new(mut describer: Describer<'a>) -> Self {
        let grid = describer.grid;
        let (mut starts, mut ends, mut insides) = (Vec::new(), Vec::new(), Vec::new());
        for (index, term) in grid.terms.iter().enumerate() {
            let shape = mix(term.shape, term.style as u64);
            describer.add_left(index);
            describer.add(Cue::FirstTerm, term.letters.value);
            describer.add(Cue::FirstShape, shape);
            starts.push(describer.table.close_group());

            describer.add_right(index);
            describer.add(Cue::LastTerm, term.letters.value);
            describer.add(Cue::LastShape, shape);
            ends.push(describer.table.close_group());

            insides.push(describer.inside(index..index + 1));
        }
        let cells = grid.cells.iter();
        Self {
            cells: cells.map(|it| describer.inside(it.terms.clone())).collect(),
            grid,
            describer,
            values: Vec::new(),
            starts,
            ends,
            insides,
            lengths: ByHash::default(),
        }
    }

    /// Lists the texts that start with this term. One of several terms starts or ends at an edge of
    /// its cell, or has a break at both ends.
    fn add_from(&mut self, first: usize) {
        let grid = self.grid;
        let cell = &grid.cells[grid.terms[first].cell];
        let starts_cell = first == cell.terms.start;
        let mut text = Opening {
            first,
            letters: TextHash::EMPTY,
            inside: Vec::new(),
            terms: 0,
            rows: 1,
        };
        let reach = if self.is_break(first) {
            MAX_TERMS
        } else {
            MAX_PART
        };
        for last in (first..cell.terms.end).take(reach) {
            text.letters = text.letters.then(grid.terms[last].letters);
            text.inside.push(self.insides[last]);
            text.terms += 1;
            let is_between_breaks = self.is_break(first) && self.is_break(last + 1);
            let is_part = last == first || starts_cell || is_between_breaks;
            if last + 1 == cell.terms.end || (is_part && text.terms <= MAX_PART) {
                self.add(&text, first..last + 1, PrintedSpelling::Text);
            }
        }
        let follows_label = grid.text[..grid.terms[first].span.start]
            .trim_end_matches(' ')
            .ends_with([':', '：']);
        if (starts_cell || follows_label) && first + text.terms == cell.terms.end {
            if starts_cell {
                text.inside = vec![self.cells[grid.terms[first].cell]];
            }
            self.add_cells_below(text);
        }
    }

    /// Continues the text that was listed last down its column.
    fn add_cells_below(&mut self, mut text: Opening) {
        let grid = self.grid;
        let mut index = grid.terms[text.first].cell;
        while let Some(below) = grid.cells[index].below
            && text.rows < MAX_ROWS
            && text.terms + grid.cells[below].terms.len() <= MAX_TERMS
        {
            let terms = grid.cells[below].terms.clone();
            for term in &grid.terms[terms.clone()] {
                text.letters = text.letters.then(term.letters);
            }
            text.inside.push(self.cells[below]);
            text.terms += terms.len();
            text.rows += 1;
            self.add(
                &text,
                terms,
                PrintedSpelling::Continued(self.values.len() - 1),
            );
            index = below;
        }
    }

    /// `piece` has the text's terms in its last cell.
    fn add(&mut self, text: &Opening, piece: Range<usize>, spelling: PrintedSpelling) {
        let (grid, last) = (self.grid, piece.end - 1);
        let [top, bottom] = [text.first, last].map(|term| grid.terms[term].cell);
        let starts_cell = grid.cells[top].terms.start == text.first;
        let ends_cell = grid.cells[bottom].terms.end == piece.end;
        let edges = mix(starts_cell.into(), ends_cell.into());
        let (terms, rows) = ((text.terms / 2).min(8) as u64, text.rows as u64);
        let describer = &mut self.describer;
        let length = self.lengths.entry(mix(mix(edges, terms), rows));
        let length = *length.or_insert_with(|| {
            describer.add(Cue::Length, mix(0, edges));
            describer.add(Cue::Length, mix(1, terms));
            describer.add(Cue::Length, mix(2, rows));
            describer.table.close_group()
        });
        let around = [
            self.starts[text.first],
            self.ends[last],
            describer.above(top),
            describer.below(bottom),
            length,
        ];
        let inside = text.inside.iter().copied();
        describer
            .table
            .add_candidate(around.into_iter().chain(inside));

        let cell = &grid.cells[bottom];
        let mut span = grid.terms[piece.start].span.start..grid.terms[last].span.end;
        if cell.terms.start == piece.start {
            span.start = span.start.min(cell.span.start);
        }
        if ends_cell {
            span.end = span.end.max(cell.span.end);
        }
        self.values.push(PrintedValue {
            key: text.letters.value,
            span,
            spelling,
        });
    }

    /// Whether a cell's edge, punctuation or a change of style stands before this term.
    fn is_break(&self, term: usize) -> bool {
        match self
            .grid
            .terms
            .get(term.wrapping_sub(1)..)
            .unwrap_or_default()
        {
            [before, after, ..] => {
                before.cell != after.cell || after.marks != 0 || before.style != after.style
            }
            _ => true,
        }
    }
}

/// The text of these pieces of `plain`. Their ends are moved to have the value's own punctuation,
/// and none of that around it.
pub(super) fn trimmed(plain: &str, pieces: &mut [Range<usize>]) -> String {
    let joined = |pieces: &[Range<usize>]| {
        let words = pieces
            .iter()
            .flat_map(|it| plain[it.clone()].split_whitespace());
        words.collect::<Vec<_>>().join(" ")
    };
    let whole = joined(pieces);
    let surplus = |of: char, over: char| whole.matches(of).count() > whole.matches(over).count();
    let is_foreign = |c: char| {
        let is_unpaired = |&(open, close): &(char, char)| {
            (c == open && surplus(open, close)) || (c == close && surplus(close, open))
        };
        c.is_whitespace() || SEPARATORS.contains(&c) || BRACKETS.iter().any(is_unpaired)
    };
    if let Some(first) = pieces.first_mut() {
        first.start = first.end - plain[first.clone()].trim_start_matches(is_foreign).len();
    }
    if let Some(last) = pieces.last_mut() {
        last.end = last.start + plain[last.clone()].trim_end_matches(is_foreign).len();
        // A full stop after a lone code ends the sentence, and one after `B.V` belongs to it.
        let (own, after) = (&plain[last.clone()], &plain[last.end..]);
        let last_word = own.rsplit(' ').next().unwrap_or_default();
        let closes =
            |&&(open, close): &&(char, char)| surplus(open, close) && after.starts_with(close);
        if let Some((_, close)) = BRACKETS.iter().find(closes) {
            last.end += close.len_utf8();
        } else if own.ends_with('.') && whole.split(['.', ' ']).count() == 2 {
            last.end -= 1;
        } else if after.starts_with('.') && last_word.contains('.') && last_word.len() <= 5 {
            last.end += 1;
        }
    }
    joined(pieces)
}
