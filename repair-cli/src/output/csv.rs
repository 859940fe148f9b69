//! CSV in which text stays text. CSV libraries quote by content, and so write `"007"` as a number.

use super::table::TableCell;
use crate::escape::escaped;

/// What a spreadsheet takes for the start of a formula, in both widths.
const FORMULA: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// A spreadsheet that expects another separator ignores our quotes, and starts a cell after these.
const OTHER_SEPARATORS: [char; 3] = [';', '\t', '\n'];

#[derive(Clone, Copy)]
pub enum Flavour {
    /// With a byte order mark, without which Excel does not read UTF-8, and with CRLF.
    Excel,
    Plain,
}

impl Flavour {
    pub(super) fn header(self, names: &[String]) -> String {
        let cells: Vec<_> = names.iter().cloned().map(TableCell::Text).collect();
        match self {
            Self::Excel => format!("\u{feff}{}", self.line(&cells)),
            Self::Plain => self.line(&cells),
        }
    }

    pub(super) fn line(self, cells: &[TableCell]) -> String {
        let cells: Vec<_> = cells.iter().map(field).collect();
        let end = match self {
            Self::Excel => "\r\n",
            Self::Plain => "\n",
        };
        cells.join(",") + end
    }
}

fn field(cell: &TableCell) -> String {
    let quoted = |text: &str| format!("\"{}\"", guarded(text).replace('"', "\"\""));
    match cell {
        TableCell::Empty => String::new(),
        TableCell::Bool(it) => it.to_string(),
        TableCell::Number(it) => it.to_string(),
        TableCell::Decimal(text) | TableCell::Date(text) | TableCell::Text(text) => quoted(text),
        // An escape keeps the value, which a guard would change.
        TableCell::Json(json) => quoted(&json.replace(';', "\\u003b")),
    }
}

/// The text with a `'` wherever a spreadsheet could start a formula, and with escapes for controls.
pub(super) fn guarded(text: &str) -> String {
    let text = escaped(&text.replace("\r\n", "\n"), char::is_control);
    let mut guarded = String::with_capacity(text.len());
    for (index, piece) in text.split_inclusive(OTHER_SEPARATORS).enumerate() {
        let needs_guard = if index == 0 {
            text.starts_with('\t') || is_formula(&text)
        } else {
            is_formula(
                piece
                    .trim_start_matches('"')
                    .trim_end_matches(OTHER_SEPARATORS),
            )
        };
        if needs_guard {
            guarded.push('\'');
        }
        guarded.push_str(piece);
    }
    guarded
}

fn is_formula(text: &str) -> bool {
    text.trim_start().starts_with(FORMULA) && !is_negative_number(text)
}

/// A decimal travels as text, and must not be altered.
fn is_negative_number(text: &str) -> bool {
    let is_digits = |it: &str| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_digit());
    (text.strip_prefix('-')).is_some_and(|number| number.splitn(2, '.').all(is_digits))
}
