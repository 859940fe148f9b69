//! What XLSX and XLS share: number formats, hidden and merged cells, headers and footers.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use crate::embedded::Embedded;
use crate::flow::{Flow, Margins, Table};
use crate::{FileError, Page};

/// Excel's own limit.
const MAX_FORMAT_BYTES: usize = 1024;

pub(super) const NO_RESULT: &str =
    "a formula has no stored result: open the file in a spreadsheet program and save it";

/// A workbook's number formats, by their ids.
pub(super) struct NumberFormats {
    formats: HashMap<u16, CellFormat>,
    options: FormatOptions,
    /// Whether numbers and dates are spelled one way, whatever their format.
    is_for_data: bool,
}

struct CellFormat {
    code: String,
    parsed: NumberFormat,
}

impl NumberFormats {
    pub fn new(is_for_data: bool) -> Self {
        let mut formats = Self {
            formats: HashMap::new(),
            options: FormatOptions::default(),
            is_for_data,
        };
        for id in 1..=58 {
            if let Some(code) = built_in(id) {
                formats.define(id, code);
            }
        }
        formats
    }

    pub fn count_from_1904(&mut self) {
        self.options.date_system = DateSystem::Date1904;
    }

    pub fn define(&mut self, id: u16, code: &str) {
        self.formats.remove(&id);
        if code.len() <= MAX_FORMAT_BYTES
            && !code.eq_ignore_ascii_case("general")
            && let Ok(parsed) = NumberFormat::parse(code)
        {
            let code = code.to_owned();
            self.formats.insert(id, CellFormat { code, parsed });
        }
    }

    pub fn number(&self, id: u16, value: f64) -> String {
        let Some(format) = self.formats.get(&id) else {
            return general(value);
        };
        if self.is_for_data
            && let Some(stored) = self.as_stored(format, value)
        {
            return stored;
        }
        // The sections are for positive numbers, negative ones and zero. An empty one hides them.
        let sections: Vec<_> = format.code.split(';').collect();
        let index = if value < 0.0 {
            1
        } else {
            2 * usize::from(value == 0.0)
        };
        let section = sections.get(index).unwrap_or(&sections[0]);
        if section.is_empty() {
            return String::new();
        }
        // The formatter's digits overflow on larger numbers, and no date is that late.
        if value.abs() >= 1e15 {
            return general(value);
        }
        let shown = format
            .parsed
            .try_format(for_rounding(value, section), &self.options);
        match shown.as_deref().map(str::trim) {
            Ok(shown) if value == 0.0 || !shown.is_empty() => with_sign(shown, value),
            _ => general(value),
        }
    }

    /// `None` where the format is part of the value, as in `19%` and `00042`.
    fn as_stored(&self, format: &CellFormat, value: f64) -> Option<String> {
        if !format.parsed.is_date_format() {
            let is_meant = format.code.contains('%') || format.code.starts_with("00");
            return (!is_meant).then(|| general(value));
        }
        let shows_time = format.code.contains(':');
        let code = if value < 1.0 {
            "hh:mm:ss"
        } else if shows_time || value.fract() != 0.0 {
            "yyyy-mm-dd hh:mm:ss"
        } else {
            "yyyy-mm-dd"
        };
        let iso = NumberFormat::parse(code)
            .ok()
            .filter(|_| value.abs() < 1e15)?;
        iso.try_format(value, &self.options).ok()
    }

    pub fn text(&self, id: u16, text: &str) -> String {
        match self.formats.get(&id) {
            // Each `@` repeats the text.
            Some(format) if format.code.matches('@').count() > 1 => text.to_owned(),
            Some(format) if format.code.split(';').nth(3) == Some("") => String::new(),
            Some(format) => format.parsed.format_text(text, &self.options),
            None => text.to_owned(),
        }
    }
}

/// The value for which the formatter rounds as Excel does.
fn for_rounding(value: f64, section: &str) -> f64 {
    // Each comma after the last digit scales by 1,000, and the formatter cuts off what is left.
    if let Some((_, after_digits)) = section.rsplit_once(['0', '#'])
        && after_digits.starts_with(',')
        && !section.contains('.')
    {
        let commas = after_digits.chars().take_while(|&c| c == ',');
        let scale = commas.fold(1.0, |scale, _| scale * 1000.0);
        return (value / scale).round() * scale;
    }
    // The float nearest to 1.005 lies just below it, and must still round up.
    if value.fract() == 0.0 {
        value
    } else {
        value * (1.0 + 2.0 * f64::EPSILON)
    }
}

/// Text has no colour, so an amount that is negative only by being red gets its sign.
pub(super) fn with_sign(shown: &str, value: f64) -> String {
    let has_digit = shown.contains(|c| matches!(c, '1'..='9'));
    let marks = ["-", "−", "(", "<", "▲", "△", "▼", "CR", "DR"];
    let uppercase = shown.to_uppercase();
    let is_unmarked = has_digit && !marks.iter().any(|mark| uppercase.contains(mark));
    let sign = if value < 0.0 && is_unmarked { "-" } else { "" };
    format!("{sign}{shown}")
}

/// Some ids follow the settings of the reader's computer. Dates then get the one order that cannot
/// be misread, and amounts get no currency.
fn built_in(id: u16) -> Option<&'static str> {
    match id {
        14 | 27..=31 | 36 | 50..=58 => Some("yyyy-mm-dd"),
        22 => Some("yyyy-mm-dd hh:mm"),
        32..=35 => Some("h:mm:ss"),
        5 | 6 | 41 | 42 => Some("#,##0"),
        7 | 8 | 43 | 44 => Some("#,##0.00"),
        _ => ssfmt::format_code_from_id(id.into()),
    }
}

/// Excel keeps 15 digits, and shows as many as the column has room for.
pub(super) fn general(value: f64) -> String {
    let rounded: f64 = format!("{value:.14e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-9..1e21).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:E}")
    }
}

pub(super) fn boolean(value: bool) -> &'static str {
    if value { "TRUE" } else { "FALSE" }
}

/// A rectangle of cells, from 0.
pub(super) struct Area {
    pub rows: RangeInclusive<usize>,
    pub columns: RangeInclusive<usize>,
}

#[derive(Default)]
pub(super) struct Sheet {
    pub cells: Table,
    pub margins: Margins,
    pub text_boxes: Flow,
    hidden: Vec<Area>,
}

impl Sheet {
    pub fn hide_row(&mut self, row: usize) {
        self.hide(row..=row, 0..=usize::MAX);
    }

    pub fn hide_columns(&mut self, columns: RangeInclusive<usize>) {
        self.hide(0..=usize::MAX, columns);
    }

    /// Merged cells show only the first one's content.
    pub fn merge(&mut self, area: Area) {
        let (top, left) = (*area.rows.start(), *area.columns.start());
        self.hide(top..=top, left + 1..=*area.columns.end());
        self.hide(top + 1..=*area.rows.end(), area.columns);
    }

    fn hide(&mut self, rows: RangeInclusive<usize>, columns: RangeInclusive<usize>) {
        if !rows.is_empty() && !columns.is_empty() {
            self.hidden.push(Area { rows, columns });
        }
    }

    /// The sheet as a page, whose text begins with its name.
    pub fn finish(mut self, name: &str, embedded: &Embedded<'_>) -> Result<Page, FileError> {
        let budget = embedded.budget;
        for area in self.hidden {
            budget.check_time()?;
            self.cells.clear(area.rows, &area.columns);
        }
        let cells = embedded.wants_cells().then(|| self.cells.cells());
        let mut body = self.cells.into_flow(budget)?;
        body.append(self.text_boxes);
        Ok(Page {
            cells: cells.unwrap_or_default(),
            ..titled(name, &self.margins.around(body)).into()
        })
    }
}

/// An empty sheet gets no title, so that an empty workbook has no text.
pub(super) fn titled(name: &str, text: &str) -> String {
    match text {
        "" => String::new(),
        _ => format!("{}\n{text}", Flow::from(name).finish()),
    }
}

/// A header or a footer without its codes, which set fonts or stand for the page number and the like.
pub(super) fn margin(coded: &str) -> Flow {
    let mut text = String::new();
    let mut chars = coded.chars().peekable();
    while let Some(c) = chars.next() {
        if c != '&' {
            text.push(c);
            continue;
        }
        match chars.next() {
            Some('&') => text.push('&'),
            Some('L' | 'C' | 'R') if !text.is_empty() => text.push('\n'),
            Some('"') => _ = chars.find(|&c| c == '"'),
            Some('K') => _ = chars.nth(5),
            Some('0'..='9') => _ = chars.next_if(char::is_ascii_digit),
            _ => {}
        }
    }
    text.as_str().into()
}
