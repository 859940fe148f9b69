//! Labels as the rows of a CSV file or a sheet.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Map, Value};

use super::cells::CellStyle;
use super::entry::{Entry, OWN_KEYS, Place, RECORD_KEYS};
use super::file::{FileFault, LineCounter};
use crate::issue::{excerpt, quoted};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header is looked for among this many rows that are not empty.
const MAX_TITLE_ROWS: usize = 50;
const NO_HEADER: &str = "labels are JSON, or a table whose header has the record's fields and a \
    column named `file` or `text`, and no row is such a header";

struct TableRow {
    place: Place,
    /// The cells that are not empty, by their column.
    cells: BTreeMap<usize, String>,
    /// The columns from this one on are not there, as in a line that ends early.
    width: usize,
}

/// What a column of the header stands for.
#[derive(PartialEq, Eq, Hash)]
enum LabelColumn {
    Own(&'static str),
    /// The keys that lead to a value of the record. None for the whole record, as JSON.
    Field(Vec<String>),
}

/// The rows of one document.
struct DocumentRows {
    place: Place,
    own: Map<String, Value>,
    records: Vec<Value>,
}

/// The separator is the one that gives the widest header.
pub(super) fn of_csv(text: &str) -> Result<(Vec<Entry>, CellStyle), FileFault> {
    let width = |&separator: &u8| {
        let first: Vec<_> = csv_rows(text, separator).take(MAX_TITLE_ROWS).collect();
        Some(first[header_of(&first)?].cells.len())
    };
    let separator = SEPARATORS.into_iter().rev().max_by_key(width);
    let separator = separator.unwrap_or(b',');
    let rows: Vec<_> = csv_rows(text, separator).collect();
    // A quotation mark that is never closed makes one cell of the rest of the file.
    if let Some(last) = rows.last()
        && last.cells.values().any(|cell| cell.contains('\n'))
        && text.matches('"').count() % 2 == 1
    {
        return Err(FileFault::at(last.place, "a quotation mark is not closed"));
    }
    let style = match separator {
        b',' => CellStyle::DecimalPoint,
        _ => CellStyle::Unknown,
    };
    Ok((entries(&rows)?, style))
}

fn csv_rows(text: &str, separator: u8) -> impl Iterator<Item = TableRow> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut lines = LineCounter::new(text);
    // Text in memory, with rows of any length, gives the reader nothing to fail on.
    let rows = reader.into_records().flatten().filter_map(move |record| {
        let offset = record.position()?.byte().try_into().ok()?;
        let cells = record.iter().map(str::trim).enumerate();
        let cells = cells.filter(|(_, cell)| !cell.is_empty());
        Some(TableRow {
            place: lines.place_of(offset),
            cells: cells.map(|(at, cell)| (at, cell.to_owned())).collect(),
            width: record.len(),
        })
    });
    rows.filter(|row| !row.cells.is_empty())
}

/// Other sheets may hold notes, but only one may hold labels.
#[cfg(feature = "files")]
pub(super) fn of_workbook(bytes: Vec<u8>) -> Result<Vec<Entry>, FileFault> {
    use repair_files::{File, FileOptions, Page, SheetCell};

    let file = File::open(bytes, &FileOptions::new().with_cells());
    let pages = file.and_then(|file| file.pages()).map_err(FileFault::new)?;
    if let Some(unread) = pages.iter().flat_map(|page| &page.unread).next() {
        return Err(FileFault::new(&unread.cause));
    }
    let row = |cells: &[SheetCell]| TableRow {
        place: Place::Row(cells[0].row + 1),
        cells: (cells
            .iter()
            .map(|it| (it.column, it.text.trim().to_owned())))
        .collect(),
        width: usize::MAX,
    };
    let rows = |page: &Page| {
        let rows = page.cells.chunk_by(|a, b| a.row == b.row);
        rows.map(row).collect::<Vec<_>>()
    };
    let mut sheets = pages.iter().map(rows).filter(|it| header_of(it).is_some());
    match (sheets.next(), sheets.next()) {
        (Some(rows), None) => entries(&rows),
        (None, _) => Err(FileFault::new(NO_HEADER)),
        _ => Err(FileFault::new(
            "several sheets hold labels: put them on one, or hide the others",
        )),
    }
}

#[cfg(not(feature = "files"))]
pub(super) fn of_workbook(_: Vec<u8>) -> Result<Vec<Entry>, FileFault> {
    Err(FileFault::new(
        "a spreadsheet needs repair-core's feature `files`: or save it as CSV",
    ))
}

/// The position of the widest row that names the documents' column. A title may say `File` too.
fn header_of(rows: &[TableRow]) -> Option<usize> {
    let names_documents = |cell: &String| matches!(column(cell), LabelColumn::Own("file" | "text"));
    let is_header = |row: &TableRow| row.cells.len() > 1 && row.cells.values().any(names_documents);
    let first = rows.iter().enumerate().take(MAX_TITLE_ROWS);
    let headers = first.filter(|(_, row)| is_header(row)).rev();
    Some(headers.max_by_key(|(_, row)| row.cells.len())?.0)
}

fn column(name: &str) -> LabelColumn {
    if let Some(key) = OWN_KEYS.iter().find(|key| name.eq_ignore_ascii_case(key)) {
        return LabelColumn::Own(key);
    }
    let mut keys: Vec<_> = name.split('.').map(|key| key.trim().to_owned()).collect();
    if RECORD_KEYS
        .iter()
        .any(|it| keys[0].eq_ignore_ascii_case(it))
    {
        keys.remove(0);
    }
    LabelColumn::Field(keys)
}

fn entries(rows: &[TableRow]) -> Result<Vec<Entry>, FileFault> {
    let position = header_of(rows).ok_or_else(|| FileFault::new(NO_HEADER))?;
    let header = &rows[position];
    let columns = columns(header)?;

    let mut documents = Vec::<DocumentRows>::new();
    let mut positions = HashMap::new();
    let mut above = None;
    // Files that were joined repeat their header.
    for row in rows[position..]
        .iter()
        .filter(|it| it.cells != header.cells)
    {
        let fault = |why: &str| FileFault::at(row.place, why);
        if row.cells.range(header.width..).next().is_some() {
            return Err(fault(
                "it has more cells than the header: is a separator not quoted?",
            ));
        }
        let (own, record) = read_row(row, &columns).ok_or_else(|| {
            fault("it has both a value and a part of that value, as in `seller` and `seller.name`")
        })?;
        // A row that names no document goes on with the one above, as under a merged cell.
        let id = own.get("id").cloned();
        let known = match &id {
            Some(id) => positions.get(id).copied(),
            None if own.contains_key("text") => None,
            None => above.filter(|_| adds_only_rows(&record)),
        };
        let position = known.unwrap_or(documents.len());
        if let Some(document) = documents.get_mut(position) {
            if own
                .iter()
                .any(|(key, it)| document.own.get(key) != Some(it))
            {
                let id = excerpt(&id.unwrap_or_default().to_string());
                return Err(fault(&format!("the id {id} is on {} too", document.place)));
            }
            document.records.push(record);
        } else {
            positions.extend(id.map(|id| (id, position)));
            documents.push(DocumentRows {
                place: row.place,
                own,
                records: vec![record],
            });
        }
        above = Some(position);
    }
    Ok(documents
        .into_iter()
        .map(DocumentRows::into_entry)
        .collect())
}

/// A column with no name, such as one of row numbers, is passed over.
fn columns(header: &TableRow) -> Result<Vec<(usize, LabelColumn)>, FileFault> {
    let mut seen = HashMap::new();
    for (&position, name) in &header.cells {
        if seen.insert(column(name), position).is_some() {
            let why = format!("two columns are named {}", excerpt(&quoted(name)));
            return Err(FileFault::at(header.place, why));
        }
    }
    let mut columns: Vec<_> = seen
        .into_iter()
        .map(|(it, position)| (position, it))
        .collect();
    // A part comes after its whole, which may then be empty.
    columns.sort_by_key(|(position, column)| match column {
        LabelColumn::Own(_) => (0, *position),
        LabelColumn::Field(keys) => (keys.len(), *position),
    });
    Ok(columns)
}

/// The label's own keys, and the record with a text or null for each cell.
fn read_row(
    row: &TableRow,
    columns: &[(usize, LabelColumn)],
) -> Option<(Map<String, Value>, Value)> {
    let (mut own, mut record) = (Map::new(), Value::Null);
    for (position, column) in columns.iter().filter(|(at, _)| *at < row.width) {
        let cell = row.cells.get(position).map(|cell| cell.as_str().into());
        match column {
            LabelColumn::Own(key) => own.extend(cell.map(|cell| ((*key).to_owned(), cell))),
            LabelColumn::Field(keys) => put(&mut record, keys, cell.unwrap_or_default())?,
        }
    }
    if let Some(file) = own.get("file").cloned() {
        own.entry("id").or_insert(file);
    }
    Some((own, record))
}

/// `None` if a cell is there already for what holds this one.
fn put(record: &mut Value, keys: &[String], cell: Value) -> Option<()> {
    let Some((key, rest)) = keys.split_first() else {
        *record = cell;
        return Some(());
    };
    if record.is_null() {
        *record = Map::new().into();
    }
    match record.as_object_mut() {
        Some(members) => put(members.entry(key).or_insert(Value::Null), rest, cell),
        None => cell.is_null().then_some(()),
    }
}

/// Whether all cells are in columns such as `lines.amount`.
fn adds_only_rows(record: &Value) -> bool {
    let members = record.as_object();
    members.is_some_and(|members| !members.values().any(Value::is_string))
}

impl DocumentRows {
    fn into_entry(mut self) -> Entry {
        let record = match self.records.len() {
            1 => self.records.remove(0),
            _ => self.records.into(),
        };
        self.own.insert("record".to_owned(), record);
        Entry {
            place: self.place,
            json: Value::from(self.own).to_string(),
        }
    }
}
