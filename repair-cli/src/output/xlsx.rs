//! A workbook with typed cells. Text is written as text, so none of it can be a formula.

use anyhow::Result;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet};

use super::table::TableCell;

/// Excel's limits. It keeps so many digits of a number, and counts text in UTF-16.
const MAX_ROWS: u32 = 1 << 20;
const MAX_DIGITS: usize = 15;
const MAX_TEXT_UNITS: usize = 32_767;

const LONG_TEXTS: &str = "Long texts";
const COLUMN_WIDTH: usize = 14;

/// One row, as it is kept until the workbook is written.
pub(super) fn line(cells: &[TableCell]) -> Result<String> {
    Ok(serde_json::to_string(cells)? + "\n")
}

pub struct WorkbookWriter<'a> {
    workbook: Workbook,
    header: &'a [String],
    sheets: usize,
    next_row: u32,
    /// The texts that no cell can hold.
    long_texts: Vec<String>,
}

impl<'a> WorkbookWriter<'a> {
    pub fn new(header: &'a [String]) -> Result<Self> {
        let mut writer = Self {
            workbook: Workbook::new(),
            header,
            sheets: 0,
            next_row: 0,
            long_texts: Vec::new(),
        };
        writer.add_sheet()?;
        Ok(writer)
    }

    /// Adds the rows of some [`line`]s. They go on in a new sheet when one is full.
    pub fn add(&mut self, lines: &str) -> Result<()> {
        for line in lines.lines() {
            if self.next_row == MAX_ROWS {
                self.add_sheet()?;
            }
            let sheet = self.workbook.worksheet_from_index(self.sheets - 1)?;
            for (column, cell) in (0..).zip(serde_json::from_str::<Vec<TableCell>>(line)?) {
                if let Some(text) = write_typed(sheet, self.next_row, column, cell)? {
                    let text = within_a_cell(text, &mut self.long_texts);
                    sheet.write_string(self.next_row, column, text)?;
                }
            }
            self.next_row += 1;
        }
        Ok(())
    }

    pub fn into_bytes(mut self) -> Result<Vec<u8>> {
        if !self.long_texts.is_empty() {
            let sheet = self.workbook.add_worksheet().set_name(LONG_TEXTS)?;
            for (row, text) in (0..).zip(&self.long_texts) {
                let characters: Vec<_> = text.chars().collect();
                for (column, piece) in (0..).zip(characters.chunks(MAX_TEXT_UNITS / 2)) {
                    sheet.write_string(row, column, String::from_iter(piece))?;
                }
            }
        }
        Ok(self.workbook.save_to_buffer()?)
    }

    fn add_sheet(&mut self) -> Result<()> {
        self.sheets += 1;
        let sheet = self.workbook.add_worksheet_with_constant_memory()?;
        match self.sheets {
            1 => sheet.set_name("Records")?,
            number => sheet.set_name(format!("Records {number}"))?,
        };
        sheet.set_freeze_panes(1, 0)?;
        let bold = Format::new().set_bold();
        for (column, name) in (0..).zip(self.header) {
            let width = u8::try_from(name.chars().count().max(COLUMN_WIDTH));
            sheet.set_column_width(column, width.unwrap_or(u8::MAX))?;
            sheet.write_string_with_format(0, column, name, &bold)?;
        }
        self.next_row = 1;
        Ok(())
    }
}

/// Writes the cell, or returns it as text: so too a number or a date that Excel would alter.
fn write_typed(
    sheet: &mut Worksheet,
    row: u32,
    column: u16,
    cell: TableCell,
) -> Result<Option<String>> {
    match cell {
        TableCell::Empty => {}
        TableCell::Bool(it) => _ = sheet.write_boolean(row, column, it)?,
        TableCell::Number(number) => match number.as_f64() {
            Some(it) if number.is_f64() || fits(&number.to_string()) => {
                sheet.write_number(row, column, it)?;
            }
            _ => return Ok(Some(number.to_string())),
        },
        TableCell::Decimal(text) => match text.parse::<f64>() {
            Ok(it) if it.is_finite() && fits(&text) => _ = sheet.write_number(row, column, it)?,
            _ => return Ok(Some(text)),
        },
        TableCell::Date(text) => match ExcelDateTime::parse_from_str(&text) {
            Ok(day) => {
                let format = Format::new().set_num_format("yyyy-mm-dd");
                sheet.write_datetime_with_format(row, column, day, &format)?;
            }
            Err(_) => return Ok(Some(text)),
        },
        TableCell::Text(text) | TableCell::Json(text) => return Ok(Some(text)),
    }
    Ok(None)
}

fn fits(number: &str) -> bool {
    let digits: String = number.chars().filter(char::is_ascii_digit).collect();
    let significant = digits.trim_start_matches('0');
    if number.contains('.') {
        significant.trim_end_matches('0').len() <= MAX_DIGITS
    } else {
        significant.len() <= MAX_DIGITS
    }
}

/// The text, or where to find it if it is too long.
fn within_a_cell(text: String, long_texts: &mut Vec<String>) -> String {
    if text.encode_utf16().count() <= MAX_TEXT_UNITS {
        return text;
    }
    // Each row of a record's list repeats the record's fields.
    if long_texts.last() != Some(&text) {
        long_texts.push(text);
    }
    format!("See row {} of the sheet {LONG_TEXTS}", long_texts.len())
}
