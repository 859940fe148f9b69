//! Paragraphs and tables from RTF, which marks only where each paragraph, cell and row ends.

use std::mem;

use crate::FileError;
use crate::budget::Budget;
use crate::flow::{Flow, Table};

/// The body, a header, a note or a text box.
#[derive(Default)]
pub(super) struct Story {
    /// The text since the last table, or since the last cell.
    pub flow: Flow,
    /// The right edges of the open row's cells.
    pub edges: Vec<i32>,
    finished: Flow,
    is_in_table: bool,
    table: Table,
    rows: usize,
    cells: Vec<Flow>,
    /// The columns of the latest row.
    columns: Vec<usize>,
}

impl Story {
    /// Call before adding to `flow`, with whether the paragraph is in a table.
    pub fn enter(&mut self, is_in_table: bool, budget: &Budget) -> Result<(), FileError> {
        match (self.is_in_table, is_in_table) {
            (false, true) => self.finished.append(mem::take(&mut self.flow)),
            // Some writers mark only the first paragraph of a row.
            (true, false) if !self.cells.is_empty() => return Ok(()),
            (true, false) => self
                .finished
                .append(mem::take(&mut self.table).into_flow(budget)?),
            _ => {}
        }
        self.is_in_table = is_in_table;
        Ok(())
    }

    pub fn end_cell(&mut self, budget: &Budget) -> Result<(), FileError> {
        self.enter(true, budget)?;
        budget.spend(size_of::<Flow>() as u64)?;
        self.cells.push(mem::take(&mut self.flow));
        Ok(())
    }

    /// A cell's column is its left edge, so that a merged cell shifts none after it. A row with as
    /// many cells as the one above shares its columns, even if their edges differ a little.
    pub fn end_row(&mut self, budget: &Budget) -> Result<(), FileError> {
        let count = self.cells.len();
        if self.columns.len() != count {
            let edges = self
                .edges
                .iter()
                .map(|&edge| usize::try_from(edge).unwrap_or(0));
            self.columns = [0].into_iter().chain(edges).take(count).collect();
            if self.columns.len() != count || !self.columns.is_sorted_by(|left, right| left < right)
            {
                self.columns = (0..count).collect();
            }
        }
        for (cell, &column) in self.cells.drain(..).zip(&self.columns) {
            self.table.put(self.rows, column, cell, budget)?;
        }
        self.rows += 1;
        Ok(())
    }

    pub fn finish(mut self, budget: &Budget) -> Result<Flow, FileError> {
        self.end_row(budget)?;
        self.enter(false, budget)?;
        self.finished.append(self.flow);
        Ok(self.finished)
    }
}
