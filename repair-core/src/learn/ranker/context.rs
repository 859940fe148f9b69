//! Describes a place in a document by what surrounds it. Nothing here knows a language or a kind
//! of document: words are hashes, and training finds those that matter.

use std::ops::Range;

use super::grid::{FIGURE, Grid, Term};
use super::hash::{mix, short};
use super::table::{FeatureTable, GroupId};
use crate::issue::PageBox;

/// How many terms to each side, and of a neighbouring row or cell, are looked at.
const NEAR: usize = 8;

/// What a feature says. A gate stores hashes of these positions, so new ones go at the end.
#[derive(Clone, Copy)]
pub(super) enum Cue {
    Left,
    TwoLeft,
    AllLeft,
    AnyLeft,
    MarksLeft,
    Label,
    RowStart,
    Right,
    TwoRight,
    AllRight,
    AnyRight,
    MarksRight,
    RowAbove,
    StartAbove,
    EndAbove,
    AnyAbove,
    CellAbove,
    AnyInCellAbove,
    Header,
    TermAbove,
    RowBelow,
    StartBelow,
    AnyBelow,
    CellBelow,
    Row,
    Tenth,
    Page,
    Column,
    BoxLeft,
    BoxTop,
    BoxHeight,
    Shape,
    Form,
    Count,
    Rank,
    Order,
    Reading,
    Arithmetic,
    LabelElsewhere,
    FirstTerm,
    FirstShape,
    LastTerm,
    LastShape,
    AnyTerm,
    AnyShape,
    Length,
    ShapeAbove,
    ShapeBelow,
    ClosingAbove,
    RowStyles,
}

/// Writes the features of one kind of candidate. Each group is written once, when it is first needed.
pub(super) struct Describer<'a> {
    pub grid: &'a Grid<'a>,
    /// Where the page shows each cell. Empty for a document that has no boxes.
    boxes: &'a [Option<PageBox>],
    pub table: FeatureTable,
    above: Vec<Option<GroupId>>,
    below: Vec<Option<GroupId>>,
}

impl<'a> Describer<'a> {
    pub fn new(grid: &'a Grid<'a>, boxes: &'a [Option<PageBox>]) -> Self {
        Self {
            grid,
            boxes,
            table: FeatureTable::default(),
            above: vec![None; grid.cells.len()],
            below: vec![None; grid.cells.len()],
        }
    }

    pub fn add(&mut self, cue: Cue, value: u64) {
        self.table.add_feature(short(mix(cue as u64, value)));
    }

    /// Adds what stands before a term in its row.
    pub fn add_left(&mut self, term: usize) {
        let grid = self.grid;
        let row = &grid.row_of(term).terms;
        let left = || grid.terms[row.start..term].iter().rev().take(NEAR);
        let starts_cell = grid.cells[grid.terms[term].cell].terms.start == term;
        self.add(Cue::Left, phrase(left().take(1)));
        self.add(Cue::TwoLeft, phrase(left().take(2)));
        self.add(Cue::AllLeft, phrase(left()));
        self.add(Cue::Label, label(grid, term));
        self.add(Cue::RowStart, grid.terms[row.start].word);
        self.add(
            Cue::MarksLeft,
            mix(grid.terms[term].marks, starts_cell.into()),
        );
        self.add_words(Cue::AnyLeft, left().take(5));

        // Where single spaces part a table's columns, only the count from the right lines them up.
        let number = grid.cells[grid.terms[term].cell].row;
        if let Some(above) = grid.rows[..number].last() {
            let mut terms = grid.terms[above.terms.clone()].iter();
            let over = terms.nth_back(row.end - 1 - term);
            self.add(Cue::TermAbove, over.map_or(0, |it| it.word));
        }
    }

    /// Adds what stands after a term in its row.
    pub fn add_right(&mut self, term: usize) {
        let grid = self.grid;
        let row = grid.row_of(term);
        let rest = &grid.terms[term + 1..row.terms.end];
        let ends_cell = grid.cells[grid.terms[term].cell].terms.end == term + 1;
        let marks = rest.first().map_or(mix(1, row.closing), |next| next.marks);
        self.add(Cue::Right, phrase(rest.iter().take(1)));
        self.add(Cue::TwoRight, phrase(rest.iter().take(2)));
        self.add(Cue::AllRight, phrase(rest.iter().take(NEAR)));
        self.add(Cue::MarksRight, mix(marks, ends_cell.into()));
        self.add_words(Cue::AnyRight, rest.iter().take(3));
    }

    /// The group of what stands above a cell, and of where the cell is.
    pub fn above(&mut self, index: usize) -> GroupId {
        if let Some(group) = self.above[index] {
            return group;
        }
        let grid = self.grid;
        let cell = &grid.cells[index];
        let row = grid.rows[..cell.row].last();
        let terms = row.map_or(&[][..], |row| &grid.terms[row.terms.clone()]);
        self.add(Cue::RowAbove, row.map_or(0, |row| row.phrase));
        self.add(Cue::StartAbove, phrase(terms.iter().take(1)));
        self.add(Cue::EndAbove, phrase(terms.iter().rev().take(1)));
        self.add_words(Cue::AnyAbove, terms.iter().take(NEAR));
        self.add_figures(Cue::ShapeAbove, terms.iter().take(NEAR));
        self.add(Cue::ClosingAbove, row.map_or(0, |row| row.closing));
        self.add(Cue::RowStyles, mix(0, row.map_or(0, |row| row.styles)));
        self.add(Cue::RowStyles, mix(1, grid.rows[cell.row].styles));

        // In a row of one cell, the cell above is no more than the row above.
        if grid.rows[cell.row].cells.len() > 1 || row.is_some_and(|row| row.cells.len() > 1) {
            let phrase_of = |cell: Option<usize>| cell.map_or(0, |it| grid.cells[it].phrase);
            self.add(Cue::CellAbove, phrase_of(cell.above));
            self.add(Cue::Header, phrase_of(cell.header));
            self.add(
                Cue::Column,
                cell.columns
                    .start
                    .checked_ilog2()
                    .map_or(0, |it| it + 1)
                    .into(),
            );
            let over = cell.above.map_or(0..0, |it| grid.cells[it].terms.clone());
            self.add_words(Cue::AnyInCellAbove, grid.terms[over].iter().take(4));
        }

        let page = grid.rows[cell.row].page;
        let is_last_page = grid.rows.last().is_some_and(|last| last.page == page);
        self.add(Cue::Row, cell.row.min(12) as u64);
        self.add(Cue::Tenth, (10 * cell.row / grid.rows.len()) as u64);
        self.add(Cue::Page, mix(page.min(2) as u64, is_last_page.into()));
        if let Some(Some(bounds)) = self.boxes.get(index) {
            // Edges are in ten-thousandths of the page.
            self.add(Cue::BoxLeft, (bounds.left / 1000).into());
            self.add(Cue::BoxTop, (bounds.top / 500).into());
            self.add(
                Cue::BoxHeight,
                (bounds.bottom.abs_diff(bounds.top) / 40).into(),
            );
        }
        *self.above[index].insert(self.table.close_group())
    }

    /// The group of what stands below a cell.
    pub fn below(&mut self, index: usize) -> GroupId {
        if let Some(group) = self.below[index] {
            return group;
        }
        let grid = self.grid;
        let cell = &grid.cells[index];
        let row = grid.rows.get(cell.row + 1);
        let terms = row.map_or(&[][..], |row| &grid.terms[row.terms.clone()]);
        self.add(Cue::RowBelow, row.map_or(0, |row| row.phrase));
        self.add(Cue::StartBelow, phrase(terms.iter().take(1)));
        self.add_words(Cue::AnyBelow, terms.iter().take(NEAR));
        self.add_figures(Cue::ShapeBelow, terms.iter().take(NEAR));
        self.add(Cue::RowStyles, mix(2, row.map_or(0, |row| row.styles)));
        self.add(Cue::RowStyles, mix(3, grid.rows[cell.row].styles));
        if row.is_some_and(|row| row.cells.len() > 1) {
            self.add(
                Cue::CellBelow,
                cell.below.map_or(0, |it| grid.cells[it].phrase),
            );
        }
        *self.below[index].insert(self.table.close_group())
    }

    /// The group of what these terms are.
    pub fn inside(&mut self, terms: Range<usize>) -> GroupId {
        let terms = &self.grid.terms[terms];
        self.add_words(Cue::AnyTerm, terms.iter());
        self.add_figures(Cue::AnyShape, terms.iter());
        self.table.close_group()
    }

    fn add_words<'t>(&mut self, cue: Cue, terms: impl Iterator<Item = &'t Term>) {
        for term in terms.filter(|term| term.word != FIGURE) {
            self.add(cue, term.word);
        }
    }

    fn add_figures<'t>(&mut self, cue: Cue, terms: impl Iterator<Item = &'t Term>) {
        for term in terms.filter(|term| term.word == FIGURE) {
            self.add(cue, term.shape);
        }
    }
}

fn phrase<'t>(terms: impl Iterator<Item = &'t Term>) -> u64 {
    terms.fold(0, |hash, term| mix(hash, term.word))
}

/// The hash of the nearest words to the left of a term, past any figures.
pub(super) fn label(grid: &Grid<'_>, term: usize) -> u64 {
    let left = grid.terms[grid.row_of(term).terms.start..term].iter().rev();
    let mut words = left
        .take(NEAR)
        .skip_while(|it| it.word == FIGURE)
        .peekable();
    let cell = words.peek().map(|nearest| nearest.cell);
    phrase(words.take_while(|it| it.word != FIGURE && Some(it.cell) == cell))
}
