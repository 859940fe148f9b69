use std::fmt;

use crate::issue::excerpt;

/// A terminal shows this many rows of a table that lists documents. The page shows all.
const MAX_TERMINAL_ROWS: usize = 20;

/// A table for the terminal and the page. One without rows is not shown.
pub(super) struct ReportTable {
    /// The first cell is the table's title.
    pub header: Vec<&'static str>,
    /// How many columns hold words. The others hold figures, and are set to the right.
    /// Only a list of documents has more than one.
    pub text_columns: usize,
    pub rows: Vec<Vec<String>>,
    pub note: Option<String>,
}

impl ReportTable {
    pub fn new(header: &[&'static str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self {
            header: header.to_vec(),
            text_columns: 1,
            rows: rows.into_iter().collect(),
            note: None,
        }
    }
}

/// The cells of a row.
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}

pub(super) use cells;

impl fmt::Display for ReportTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.is_empty() {
            return Ok(());
        }
        let header = self.header.iter().map(ToString::to_string).collect();
        let most = if self.text_columns > 1 {
            MAX_TERMINAL_ROWS
        } else {
            usize::MAX
        };
        let rows = self.rows.iter().take(most);
        let rows = rows.map(|row| row.iter().map(|cell| excerpt(cell)).collect());
        let lines: Vec<Vec<String>> = [header].into_iter().chain(rows).collect();
        let width = |column: usize| {
            let cells = lines.iter().filter_map(|line| line.get(column));
            cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
        };
        let widths: Vec<_> = (0..self.header.len()).map(width).collect();
        writeln!(f)?;
        for line in &lines {
            let cells = line
                .iter()
                .enumerate()
                .map(|(column, cell)| match widths[column] {
                    width if column < self.text_columns => format!("{cell:<width$}"),
                    width => format!("{cell:>width$}"),
                });
            writeln!(f, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        if self.rows.len() > most {
            writeln!(f, "and {} more", self.rows.len() - most)?;
        }
        self.note.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}
