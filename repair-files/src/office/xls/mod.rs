//! Excel's XLS, of 1997 and later. Each visible sheet is a page.

mod drawing;
mod records;

use super::sheet::{self, Area, NumberFormats, Sheet};
use super::{Font, encrypted, tick, unsupported};
use crate::FileError;
use crate::embedded::Embedded;
use crate::file::Section;
use crate::flow::Flow;
use crate::style::{Color, TextStyle};
use records::{Record, RichString, records};

const FORMULA: u16 = 0x0006;
const EOF: u16 = 0x000a;
const HEADER: u16 = 0x0014;
const FOOTER: u16 = 0x0015;
const DATE_1904: u16 = 0x0022;
const FILE_PASSWORD: u16 = 0x002f;
const FONT: u16 = 0x0031;
const OBJECT: u16 = 0x005d;
const COLUMN_INFO: u16 = 0x007d;
const SHEET: u16 = 0x0085;
const MULTIPLE_RK: u16 = 0x00bd;
const RICH_LABEL: u16 = 0x00d6;
const CELL_FORMAT: u16 = 0x00e0;
const MERGED_CELLS: u16 = 0x00e5;
const DRAWING_GROUP: u16 = 0x00eb;
const SHARED_STRINGS: u16 = 0x00fc;
const SHARED_LABEL: u16 = 0x00fd;
const CONDITIONAL_FORMAT: u16 = 0x01b0;
const OBJECT_TEXT: u16 = 0x01b6;
const NUMBER: u16 = 0x0203;
const LABEL: u16 = 0x0204;
const BOOLEAN_OR_ERROR: u16 = 0x0205;
const FORMULA_STRING: u16 = 0x0207;
const ROW: u16 = 0x0208;
const RK: u16 = 0x027e;
const NUMBER_FORMAT: u16 = 0x041e;
const BOF: u16 = 0x0809;

const BIFF8: u16 = 0x0600;

pub(crate) fn open(
    stream: &[u8],
    embedded: Embedded<'_>,
) -> Result<Vec<Box<dyn Section>>, FileError> {
    let mut workbook = XlsReader {
        formats: NumberFormats::new(embedded.wants_cells()),
        embedded,
        fonts: Vec::new(),
        styles: Vec::new(),
        strings: Vec::new(),
    };
    let mut pages = Vec::new();
    for entry in workbook.globals(stream)? {
        let sheet = workbook.sheet(stream.get(entry.offset..).unwrap_or_default())?;
        pages.push(sheet.finish(&entry.name, &workbook.embedded)?);
        workbook.embedded.budget.check_pages(pages.len())?;
    }
    Ok(workbook.embedded.after(pages))
}

struct XlsReader<'a> {
    embedded: Embedded<'a>,
    formats: NumberFormats,
    fonts: Vec<TextStyle>,
    styles: Vec<XlsStyle>,
    strings: Vec<RichString>,
}

struct SheetEntry {
    name: String,
    offset: usize,
}

#[derive(Clone, Copy, Default)]
struct XlsStyle {
    font: u16,
    format: u16,
    is_unfilled: bool,
}

#[derive(Clone, Copy)]
struct XlsCell {
    row: usize,
    column: usize,
    style: XlsStyle,
}

/// The sheet that is being read, with what one record leaves for a later one.
#[derive(Default)]
struct OpenSheet {
    sheet: Sheet,
    is_recolored: bool,
    /// The formula whose result is the next string.
    formula: Option<XlsCell>,
    /// What stands before the text of the latest object, or `None` if that text is not shown.
    object_prefix: Option<&'static str>,
}

/// The records from a `BOF` to its `EOF`, without those of the charts within.
fn substream(stream: &[u8]) -> Result<Vec<Record<'_>>, FileError> {
    let mut own = Vec::new();
    let mut depth = 0usize;
    for record in records(stream) {
        match (record.kind, depth) {
            (BOF, _) => depth += 1,
            (_, 0) => break,
            (EOF, 1) => return Ok(own),
            (EOF, _) => depth -= 1,
            (_, 1) => own.push(record),
            _ => {}
        }
    }
    Err(FileError::broken("a sheet is cut off"))
}

impl XlsReader<'_> {
    /// Reads what all sheets share, and gives the visible ones.
    fn globals(&mut self, stream: &[u8]) -> Result<Vec<SheetEntry>, FileError> {
        if let Some(mut first) = records(stream).next()
            && first.u16()? != BIFF8
        {
            return Err(unsupported("from Excel 95 or earlier: save it as XLSX"));
        }
        let mut sheets = Vec::new();
        for mut record in substream(stream)? {
            match record.kind {
                FILE_PASSWORD => return Err(encrypted()),
                DATE_1904 if record.remaining().starts_with(&[1]) => self.formats.count_from_1904(),
                NUMBER_FORMAT => self.formats.define(record.u16()?, &record.string()?),
                FONT => self.fonts.push(font(&mut record)?),
                CELL_FORMAT => {
                    let font = record.u16()?;
                    let format = record.u16()?;
                    record.skip(10)?;
                    let is_unfilled = record.u32()? >> 26 == 0;
                    self.styles.push(XlsStyle {
                        font,
                        format,
                        is_unfilled,
                    });
                }
                SHARED_STRINGS => {
                    record.skip(4)?;
                    for _ in 0..record.u32()? {
                        if record.is_at_end() {
                            break;
                        }
                        self.embedded.budget.spend(size_of::<RichString>() as u64)?;
                        self.strings.push(record.rich_string()?);
                    }
                }
                SHEET => {
                    let offset = record.u32()? as usize;
                    let [visibility, kind] = record.bytes()?;
                    let name = record.short_string()?;
                    // The other kinds are charts and macros.
                    sheets.extend(
                        (visibility == 0 && kind == 0).then_some(SheetEntry { name, offset }),
                    );
                }
                DRAWING_GROUP => {
                    let mut bytes = record.remaining().to_vec();
                    while record.advance() {
                        bytes.extend(record.remaining());
                    }
                    drawing::pictures(&bytes, &mut self.embedded)?;
                }
                _ => {}
            }
        }
        Ok(sheets)
    }

    fn sheet(&mut self, stream: &[u8]) -> Result<Sheet, FileError> {
        let records = substream(stream)?;
        let mut open = OpenSheet {
            is_recolored: records
                .iter()
                .any(|record| record.kind == CONDITIONAL_FORMAT),
            ..OpenSheet::default()
        };
        for mut record in records {
            self.embedded.budget.check_time()?;
            match record.kind {
                SHARED_LABEL | LABEL | RICH_LABEL | NUMBER | RK | MULTIPLE_RK
                | BOOLEAN_OR_ERROR | FORMULA => {
                    self.cell(&mut record, &mut open)?;
                }
                FORMULA_STRING => {
                    if let Some(cell) = open.formula.take() {
                        let text = self.formats.text(cell.style.format, &record.string()?);
                        self.put(cell, &text, &mut open)?;
                    }
                }
                OBJECT => open.object_prefix = self.object(&mut record)?,
                OBJECT_TEXT => {
                    record.skip(10)?;
                    let length = record.index()?;
                    if let Some(prefix) = open.object_prefix.take() {
                        record.advance();
                        let text = format!("{prefix} {}", record.string_of(length)?);
                        open.sheet.text_boxes.append(text.trim().into());
                    }
                }
                _ => layout(&mut record, &mut open.sheet)?,
            }
        }
        Ok(open.sheet)
    }

    fn cell(&self, record: &mut Record<'_>, open: &mut OpenSheet) -> Result<(), FileError> {
        let mut cell = XlsCell {
            row: record.index()?,
            column: record.index()?,
            style: self.style(record)?,
        };
        let number = |cell: XlsCell, value| self.formats.number(cell.style.format, value);
        let text = match record.kind {
            SHARED_LABEL => {
                let string = self.strings.get(record.u32()? as usize);
                let string = string.ok_or_else(|| FileError::broken("it lacks a cell's text"))?;
                let text = self.rich_text(string, cell, open);
                let text = self.formats.text(cell.style.format, text.trim_end());
                return open.sheet.cells.put(
                    cell.row,
                    cell.column,
                    text.as_str().into(),
                    self.embedded.budget,
                );
            }
            LABEL | RICH_LABEL => self.formats.text(cell.style.format, &record.string()?),
            NUMBER => number(cell, f64::from_le_bytes(record.bytes()?)),
            BOOLEAN_OR_ERROR => match record.bytes()? {
                [value, 0] => sheet::boolean(value != 0).to_owned(),
                [code, _] => error(code).to_owned(),
            },
            FORMULA => match record.bytes()? {
                [0, _, _, _, _, _, 0xff, 0xff] => {
                    open.formula = Some(cell);
                    return Ok(());
                }
                [1, _, value, _, _, _, 0xff, 0xff] => sheet::boolean(value != 0).to_owned(),
                [2, _, code, _, _, _, 0xff, 0xff] => error(code).to_owned(),
                [.., 0xff, 0xff] => String::new(),
                bytes => number(cell, f64::from_le_bytes(bytes)),
            },
            _ => loop {
                let text = number(cell, rk_number(record.bytes()?));
                // A record of several numbers ends with the column of its last.
                if record.remaining().len() <= 2 {
                    break text;
                }
                self.put(cell, &text, open)?;
                cell.column += 1;
                cell.style = self.style(record)?;
            },
        };
        self.put(cell, &text, open)
    }

    fn put(&self, cell: XlsCell, text: &str, open: &mut OpenSheet) -> Result<(), FileError> {
        let mut content = Flow::default();
        content.push_styled(text, self.text_style(cell.style.font, cell, open));
        open.sheet
            .cells
            .put(cell.row, cell.column, content, self.embedded.budget)
    }

    fn rich_text(&self, string: &RichString, cell: XlsCell, open: &OpenSheet) -> String {
        let mut flow = Flow::default();
        let mut font = cell.style.font;
        let mut start = 0;
        for run in string.runs.iter().map(Some).chain([None]) {
            let end = run
                .map_or(usize::MAX, |run| run.start)
                .clamp(start, string.units.len());
            let text = String::from_utf16_lossy(&string.units[start..end]);
            flow.push_styled(&text, self.text_style(font, cell, open));
            font = run.map_or(font, |run| run.font);
            start = end;
        }
        flow.finish()
    }

    fn style(&self, record: &mut Record<'_>) -> Result<XlsStyle, FileError> {
        Ok(self
            .styles
            .get(record.index()?)
            .copied()
            .unwrap_or_default())
    }

    fn text_style(&self, font: u16, cell: XlsCell, open: &OpenSheet) -> TextStyle {
        // No font has the number 4.
        let index = usize::from(font - u16::from(font > 4));
        TextStyle {
            background: (cell.style.is_unfilled && !open.is_recolored).then_some(Color::WHITE),
            ..self.fonts.get(index).copied().unwrap_or_default()
        }
    }

    /// What stands before the object's text, or `None` if that text is not shown.
    fn object(&mut self, record: &mut Record<'_>) -> Result<Option<&'static str>, FileError> {
        const CHECKBOX: u16 = 0x0b;
        const RADIO_BUTTON: u16 = 0x0c;
        const LIST: u16 = 0x12;
        const COMMENT: u16 = 0x19;
        const STATE: u16 = 0x12;
        record.skip(4)?;
        match record.u16()? {
            CHECKBOX | RADIO_BUTTON => {
                record.skip(16)?;
                while record.remaining().len() >= 6 {
                    let field = record.u16()?;
                    let size = record.index()?;
                    if field == STATE {
                        return Ok(Some(tick(record.u16()? == 1)));
                    }
                    record.skip(size)?;
                }
                Ok(Some(tick(false)))
            }
            LIST => {
                self.embedded.unread("a sheet has a list control");
                Ok(None)
            }
            COMMENT => Ok(None),
            _ => Ok(Some("")),
        }
    }
}

/// Reads the records that hide or merge cells, and the header and footer.
fn layout(record: &mut Record<'_>, sheet: &mut Sheet) -> Result<(), FileError> {
    match record.kind {
        ROW => {
            const IS_HIDDEN: u8 = 0x20;
            let row = record.index()?;
            record.skip(10)?;
            if record.u8()? & IS_HIDDEN != 0 {
                sheet.hide_row(row);
            }
        }
        COLUMN_INFO => {
            const IS_HIDDEN: u8 = 0x01;
            let columns = record.index()?..=record.index()?;
            let width = record.u16()?;
            record.skip(2)?;
            if record.u8()? & IS_HIDDEN != 0 || width == 0 {
                sheet.hide_columns(columns);
            }
        }
        MERGED_CELLS => {
            for _ in 0..record.u16()? {
                sheet.merge(Area {
                    rows: record.index()?..=record.index()?,
                    columns: record.index()?..=record.index()?,
                });
            }
        }
        HEADER if !record.remaining().is_empty() => {
            sheet.margins.headers.push(sheet::margin(&record.string()?));
        }
        FOOTER if !record.remaining().is_empty() => {
            sheet.margins.footers.push(sheet::margin(&record.string()?));
        }
        _ => {}
    }
    Ok(())
}

fn font(record: &mut Record<'_>) -> Result<TextStyle, FileError> {
    const IS_STRUCK: u16 = 0x08;
    record.skip(2)?;
    let flags = record.u16()?;
    let color = record.u16()?;
    record.skip(2)?;
    let script = record.u16()?;
    record.skip(4)?;
    Ok(TextStyle {
        is_struck: flags & IS_STRUCK != 0,
        is_shifted: script != 0,
        color: matches!(color, 1 | 9).then_some(Color::WHITE),
        font: Font::named(&record.short_string()?),
        ..TextStyle::default()
    })
}

/// 30 bits of an integer or of a float's upper half, which may count hundredths.
fn rk_number(bytes: [u8; 4]) -> f64 {
    const IN_HUNDREDTHS: u8 = 0x01;
    const IS_INTEGER: u8 = 0x02;
    let value = if bytes[0] & IS_INTEGER == 0 {
        f64::from_bits(u64::from(u32::from_le_bytes(bytes) & !0b11) << 32)
    } else {
        f64::from(i32::from_le_bytes(bytes) >> 2)
    };
    if bytes[0] & IN_HUNDREDTHS == 0 {
        value
    } else {
        value / 100.0
    }
}

fn error(code: u8) -> &'static str {
    match code {
        0x00 => "#NULL!",
        0x07 => "#DIV/0!",
        0x0f => "#VALUE!",
        0x17 => "#REF!",
        0x1d => "#NAME?",
        0x24 => "#NUM!",
        _ => "#N/A",
    }
}
