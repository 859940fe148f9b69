//! Text with no fixed layout: a line for each paragraph or row, and a tab between cells.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::ops::RangeInclusive;

use crate::budget::Budget;
use crate::style::TextStyle;
use crate::{FileError, SheetCell};

/// Stands for a line break in a cell. One space would join `12` and `345` into a number.
const BREAK_IN_CELL: &str = "  ";
/// About what the map of a table takes for each cell.
const CELL_BYTES: u64 = 96;

#[derive(Clone, Default)]
pub(crate) struct Flow {
    text: String,
    /// The text boxes that are anchored in the open paragraph, and will follow it.
    floating: String,
    pub has_table: bool,
}

impl Flow {
    pub fn push(&mut self, text: &str) {
        self.text.extend(text.chars().filter_map(|c| match c {
            '\n' | '\t' => Some(c),
            '\x0b' | '\x0c' => Some('\n'),
            // A soft hyphen shows only where a line happens to break.
            '\u{ad}' => None,
            _ => (!c.is_control()).then_some(c),
        }));
    }

    /// Adds as much of the text as a person reads.
    pub fn push_styled(&mut self, text: &str, style: TextStyle) {
        if !style.is_read() {
            // The words on either side of a struck or white stretch still stand apart.
            if !style.is_hidden && text.contains(char::is_whitespace) {
                self.space();
            }
            return;
        }
        // A footnote's mark is no digit of the amount before it.
        let is_digit = |c: char| c.is_ascii_digit();
        if style.is_shifted && text.starts_with(is_digit) && self.text.ends_with(is_digit) {
            self.text.push(' ');
        }
        self.push(&style.font.shown(text));
    }

    /// Adds text in which any run of white space shows as one space, as in HTML.
    pub fn push_collapsed(&mut self, text: &str, style: TextStyle) {
        for (index, word) in text.split(|c: char| c.is_ascii_whitespace()).enumerate() {
            if index > 0 {
                self.space();
            }
            self.push_styled(word, style);
        }
    }

    /// Adds a space, unless the line is empty or ends in one.
    pub fn space(&mut self) {
        if self.text.ends_with(|c: char| !c.is_whitespace()) {
            self.text.push(' ');
        }
    }

    /// Ends the paragraph. Empty ones in a row give one blank line.
    pub fn end_paragraph(&mut self) {
        let end = self.text.trim_end_matches([' ', '\t', '\u{a0}']).len();
        self.text.truncate(end);
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
        self.text += &mem::take(&mut self.floating);
    }

    /// Ends the paragraph if it has any content.
    pub fn start_line(&mut self) {
        if !self.text.ends_with('\n') || !self.floating.is_empty() {
            self.end_paragraph();
        }
    }

    /// Adds a text box or a note after the open paragraph.
    pub fn float(&mut self, text_box: Self) {
        self.has_table |= text_box.has_table;
        self.floating += &text_box.finish();
    }

    /// Adds a header, a table or the like, with a blank line on either side.
    pub fn append(&mut self, block: Self) {
        if !block.is_blank() {
            self.has_table |= block.has_table;
            self.start_line();
            self.end_paragraph();
            self.text += &block.finish();
            self.end_paragraph();
        }
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty() && self.floating.is_empty()
    }

    pub fn len(&self) -> usize {
        self.text.len() + self.floating.len()
    }

    /// The text, which ends in one line break unless it is empty.
    pub fn finish(mut self) -> String {
        self.start_line();
        match self.text.trim_end().trim_start_matches('\n') {
            "" => String::new(),
            text => format!("{text}\n"),
        }
    }
}

impl From<&str> for Flow {
    fn from(text: &str) -> Self {
        let mut flow = Self::default();
        flow.push(text);
        flow
    }
}

/// The cells that show something, by row and column. Empty rows and columns take no room.
#[derive(Default)]
pub(crate) struct Table(BTreeMap<usize, BTreeMap<usize, Flow>>);

impl Table {
    /// Adds to what the cell shows.
    pub fn put(
        &mut self,
        row: usize,
        column: usize,
        content: Flow,
        budget: &Budget,
    ) -> Result<(), FileError> {
        if !content.is_blank() {
            budget.spend(CELL_BYTES + content.len() as u64)?;
            let cell = self.0.entry(row).or_default().entry(column).or_default();
            cell.append(content);
        }
        Ok(())
    }

    /// Empties the cells in these rows and columns. Neither range may be reversed.
    pub fn clear(&mut self, rows: RangeInclusive<usize>, columns: &RangeInclusive<usize>) {
        for (_, cells) in self.0.range_mut(rows) {
            cells
                .extract_if(columns.clone(), |_, _| true)
                .for_each(drop);
        }
    }

    pub fn cells(&self) -> Vec<SheetCell> {
        let cells = self.0.iter().flat_map(|(&row, cells)| {
            cells.iter().map(move |(&column, content)| {
                let text = content.clone().finish().trim_end().to_owned();
                SheetCell { row, column, text }
            })
        });
        cells.collect()
    }

    pub fn into_flow(self, budget: &Budget) -> Result<Flow, FileError> {
        let used: BTreeSet<_> = self.0.values().flat_map(BTreeMap::keys).copied().collect();
        let columns = Vec::from_iter(used);
        let mut flow = Flow {
            has_table: columns.len() > 1,
            ..Flow::default()
        };
        for cells in self.0.into_values().filter(|cells| !cells.is_empty()) {
            // A table of one column, or around other tables, only arranges the page.
            if columns.len() == 1 || cells.values().any(|cell| cell.has_table) {
                for cell in cells.into_values() {
                    flow.has_table |= cell.has_table;
                    flow.text += &cell.finish();
                }
                continue;
            }
            let mut tabs = 0;
            for (column, cell) in cells {
                let position = columns.partition_point(|&other| other < column);
                budget.spend((position - tabs) as u64)?;
                flow.text.extend((tabs..position).map(|_| '\t'));
                tabs = position;
                let text = cell.finish();
                let lines = text.split(['\n', '\t']).map(str::trim);
                let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
                flow.text += &lines.join(BREAK_IN_CELL);
            }
            flow.text.push('\n');
        }
        Ok(flow)
    }
}

/// The text of a file or a sheet, between its headers and footers.
#[derive(Default)]
pub(crate) struct Margins {
    pub headers: Vec<Flow>,
    pub footers: Vec<Flow>,
}

impl Margins {
    /// Gives each header and footer once, however many sections repeat it.
    pub fn around(self, body: Flow) -> String {
        let mut seen = BTreeSet::new();
        let mut is_new = |margin: &Flow| seen.insert(margin.clone().finish());
        let mut blocks: Vec<_> = self.headers.into_iter().filter(&mut is_new).collect();
        blocks.push(body);
        blocks.extend(self.footers.into_iter().filter(is_new));
        let mut all = Flow::default();
        for block in blocks {
            all.append(block);
        }
        all.finish()
    }
}
