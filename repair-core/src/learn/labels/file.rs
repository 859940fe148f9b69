//! A labels file, in whichever format people save it.

use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::value::RawValue;

use super::cells::CellStyle;
use super::entry::{self, Entry, Place};
use super::opener::{Opener, bytes, name};
use super::{Error, Labelled, table};
use crate::issue::excerpt;

/// How XLSX and ODS begin, and how XLS does.
const WORKBOOK_STARTS: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

pub(crate) struct LabelsFile {
    path: PathBuf,
    pub entries: Vec<Entry>,
    /// For a table, how its cells are written.
    cells: Option<CellStyle>,
    /// Whether the record's fields stand beside `file` or `text`, and not in a `record`.
    is_flat: bool,
}

/// Why a file cannot be read, and where if that is known.
pub(super) struct FileFault {
    pub place: Option<Place>,
    pub why: String,
}

impl LabelsFile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = bytes(path).map_err(Error::new)?;
        let (entries, cells) = entries(bytes, path).map_err(|fault| fault.of_file(path))?;
        Ok(Self {
            path: path.to_owned(),
            is_flat: entries.first().is_some_and(Entry::lacks_record),
            entries,
            cells,
        })
    }

    /// Reads an entry, and opens its document.
    pub fn labelled(&self, entry: &Entry, opener: &Opener) -> Result<Labelled, Error> {
        let folder = self.path.parent().unwrap_or(&self.path);
        let mut labelled = entry::read(entry, self.is_flat, folder, opener)
            .map_err(|why| self.error(entry, why))?;
        labelled.cells = self.cells;
        Ok(labelled)
    }

    pub(super) fn error(&self, entry: &Entry, why: String) -> Error {
        FileFault::at(entry.place, why).of_file(&self.path)
    }
}

impl FileFault {
    pub fn new(why: impl fmt::Display) -> Self {
        let why = why.to_string();
        Self { place: None, why }
    }

    pub fn at(place: Place, why: impl fmt::Display) -> Self {
        let place = Some(place);
        Self {
            place,
            ..Self::new(why)
        }
    }

    fn of_file(self, path: &Path) -> Error {
        let place = self.place.map(|place| format!(", {place}"));
        let place = place.unwrap_or_default();
        Error::new(format!("{}{place}: {}", name(path), self.why))
    }
}

/// The extension decides between a table and JSON, and without a known one the first character does.
fn entries(bytes: Vec<u8>, path: &Path) -> Result<(Vec<Entry>, Option<CellStyle>), FileFault> {
    if WORKBOOK_STARTS.iter().any(|start| bytes.starts_with(start)) {
        return Ok((table::of_workbook(bytes)?, Some(CellStyle::DecimalPoint)));
    }
    let text = text(bytes)?;
    let start = text.trim_start();
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_table = match extension.to_str() {
        Some("csv" | "tsv") => true,
        Some("json" | "jsonl" | "ndjson") => false,
        _ => !start.starts_with(['{', '[']),
    };
    if is_table && !start.is_empty() {
        let (entries, style) = table::of_csv(&text)?;
        return Ok((entries, Some(style)));
    }
    let entries = if start.starts_with('[') {
        json_list(&text)?
    } else {
        json_lines(&text)
    };
    Ok((entries, None))
}

fn text(bytes: Vec<u8>) -> Result<String, FileFault> {
    #[cfg(feature = "pdf")]
    let bytes = match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => text.into_owned().into_bytes(),
        (_, _, true) => bytes,
    };
    let text = String::from_utf8(bytes).map_err(|error| {
        let read = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = Place::Line(read.split(|&byte| byte == b'\n').count());
        FileFault::at(line, "it is in another encoding: save the file as UTF-8")
    })?;
    // Files that were joined have a byte order mark at each seam.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    Ok(text
        .trim_start_matches('\u{feff}')
        .replace("\n\u{feff}", "\n"))
}

fn json_list(text: &str) -> Result<Vec<Entry>, FileFault> {
    let items: Vec<&RawValue> = serde_json::from_str(text).map_err(|error| {
        let cause = excerpt(&error.to_string());
        FileFault::new(format!(
            "it must be one JSON list, or one JSON object on each line: {cause}"
        ))
    })?;
    let entry = |(number, item): (usize, &RawValue)| Entry {
        place: Place::Item(number),
        json: item.get().to_owned(),
    };
    Ok((1..).zip(items).map(entry).collect())
}

/// Objects that are spread over several lines are read too. A file with a fault is taken line by
/// line, so that the fault costs only its own line.
fn json_lines(text: &str) -> Vec<Entry> {
    let values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let values: Vec<&str> = match values.map(|it| it.map(RawValue::get)).collect() {
        Ok(values) => values,
        Err(_) => text.lines().filter(|it| !it.trim().is_empty()).collect(),
    };
    let mut lines = LineCounter::new(text);
    let entry = |json: &str| Entry {
        place: lines.place_of(json.as_ptr().addr() - text.as_ptr().addr()),
        json: json.to_owned(),
    };
    values.into_iter().map(entry).collect()
}

/// Gives the lines of rising offsets into a text.
pub(super) struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            offset: 0,
            line: 1,
        }
    }

    /// The first line from `offset` on that is not empty.
    pub fn place_of(&mut self, offset: usize) -> Place {
        let start = self.text.len() - self.text[offset..].trim_start_matches('\n').len();
        self.line += self.text[self.offset..start].matches('\n').count();
        self.offset = start;
        Place::Line(self.line)
    }
}
