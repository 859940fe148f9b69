//! `OpenDocument`'s tables, which are the same in a text and in a spreadsheet.

use std::ops::Range;

use super::OdfReader;
use crate::flow::{Flow, Table};
use crate::office::sheet::{NO_RESULT, general, with_sign};
use crate::office::xml::{Element, Xml};
use crate::style::TextStyle;
use crate::{FileError, SheetCell};

/// Columns that one element describes.
struct ColumnRun<'a> {
    columns: Range<usize>,
    element: Xml<'a>,
}

impl<'a> OdfReader<'a, '_, '_> {
    pub(super) fn table(&mut self, table: Xml<'a>, style: TextStyle) -> Result<Flow, FileError> {
        Ok(self.table_and_cells(table, style)?.0)
    }

    /// There are cells only for a spreadsheet that is read as data.
    pub(super) fn table_and_cells(
        &mut self,
        table: Xml<'a>,
        style: TextStyle,
    ) -> Result<(Flow, Vec<SheetCell>), FileError> {
        let mut style = self.styles.apply("table", table.attr("style-name"), style);
        if style.is_hidden {
            return Ok((Flow::default(), Vec::new()));
        }
        if table.child("conditional-formats").is_some() {
            style.background = None;
        }
        let budget = self.embedded.budget;
        let mut next_column = 0;
        let runs = grouped(table, "table-column").into_iter().map(|element| {
            let columns = advance(&mut next_column, element, "number-columns-repeated");
            ColumnRun { columns, element }
        });
        let runs: Vec<_> = runs.collect();

        let mut cells = Table::default();
        let mut next_row = 0;
        for row in grouped(table, "table-row") {
            budget.check_time()?;
            let rows = advance(&mut next_row, row, "number-rows-repeated");
            if !is_visible(row) {
                continue;
            }
            let style = self
                .styles
                .apply("table-row", row.attr("style-name"), style);
            let mut next_column = 0;
            for cell in row.children().filter(Xml::is_element) {
                let columns = advance(&mut next_column, cell, "number-columns-repeated");
                // The others are covered by a merged cell.
                if cell.name() != "table-cell" {
                    continue;
                }
                let run = runs.get(runs.partition_point(|run| run.columns.end <= columns.start));
                let defaults = [row].into_iter().chain(run.map(|run| run.element));
                let mut defaults = defaults.filter_map(|it| it.attr("default-cell-style-name"));
                let name = cell.attr("style-name").or_else(|| defaults.next());
                let content = self.cell(cell, self.styles.apply("table-cell", name, style))?;
                // A sheet ends with a million repeats of an empty row.
                if !content.is_blank() {
                    for row in rows.clone() {
                        for column in columns.clone() {
                            cells.put(row, column, content.clone(), budget)?;
                        }
                    }
                }
            }
        }
        for run in runs
            .iter()
            .filter(|run| !is_visible(run.element) && !run.columns.is_empty())
        {
            budget.check_time()?;
            cells.clear(0..=usize::MAX, &(run.columns.start..=run.columns.end - 1));
        }
        let data = self.embedded.wants_cells().then(|| cells.cells());
        let mut flow = cells.into_flow(budget)?;
        for shapes in table.all("shapes") {
            self.children(shapes, style, &mut flow)?;
        }
        Ok((flow, data.unwrap_or_default()))
    }

    /// A cell's paragraphs hold its value as it was displayed. Some programs write only the value.
    fn cell(&mut self, cell: Xml<'a>, style: TextStyle) -> Result<Flow, FileError> {
        let mut content = Flow::default();
        if cell.child("p").is_none() {
            let names = [
                "value",
                "date-value",
                "time-value",
                "boolean-value",
                "string-value",
            ];
            match names.into_iter().find_map(|name| cell.attr(name)) {
                Some(value) => content.push_styled(value, style),
                None if cell.attr("formula").is_some() => self.embedded.unread(NO_RESULT),
                None => {}
            }
        }
        self.children(cell, style, &mut content)?;
        if self.embedded.wants_cells()
            && let Some(stored) = as_stored(cell, &content.clone().finish())
        {
            return Ok(stored.as_str().into());
        }
        Ok(match cell.number::<f64>("value") {
            Some(value) if value < 0.0 => with_sign(&content.finish(), value).as_str().into(),
            _ => content,
        })
    }
}

/// `None` where what is `shown` is the value, as for a text, `19%` and `00042`.
fn as_stored(cell: Xml<'_>, shown: &str) -> Option<String> {
    let is_padded = matches!(shown.as_bytes(), [b'0', b'0'..=b'9', ..]);
    match cell.attr("value-type")? {
        "float" | "currency" if !is_padded => cell.number("value").map(general),
        "date" => cell.attr("date-value").map(str::to_owned),
        "boolean" => cell.attr("boolean-value").map(str::to_owned),
        _ => None,
    }
}

/// The rows or columns of a table, also those in groups.
fn grouped<'a>(parent: Xml<'a>, name: &str) -> Vec<Xml<'a>> {
    let found = parent.children().flat_map(|child| match child.name() {
        own if own == name => vec![child],
        "table-row" | "table-column" | "shapes" => Vec::new(),
        _ => grouped(child, name),
    });
    found.collect()
}

/// The rows or columns that an element stands for, from `next` on.
fn advance(next: &mut usize, element: Xml<'_>, repeats: &str) -> Range<usize> {
    let start = *next;
    *next = start.saturating_add(element.number(repeats).unwrap_or(1usize).max(1));
    start..*next
}

fn is_visible(row_or_column: Xml<'_>) -> bool {
    matches!(row_or_column.attr("visibility"), None | Some("visible"))
}
