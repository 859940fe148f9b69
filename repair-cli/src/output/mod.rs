//! Rows of results, as JSON Lines, CSV or a workbook.

mod csv;
mod file;
mod layout;
mod row;
mod table;
pub mod xlsx;

use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use repair_core::Schema;

pub use self::file::{LastRow, RowFile, StoredRow};
pub use self::row::Row;
use self::table::TableLayout;
use crate::escape::plain;
use crate::terminal;

pub const NOT_EMPTY: &str = "it is not empty. Remove it, or add to it with --resume";

#[derive(Args)]
pub struct Destination {
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// [default: csv or xlsx if the name of --output ends so, else jsonl]
    #[arg(short, long)]
    format: Option<Format>,
    /// In a table, give each element of this list a row, with the record's other fields beside it
    #[arg(long, value_name = "FIELD")]
    rows: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Jsonl,
    Csv,
    Xlsx,
}

/// What to do with the rows that the file has already.
#[derive(Clone, Copy, PartialEq)]
pub enum Earlier {
    Refuse,
    Keep,
}

/// How rows become text.
#[derive(Clone)]
pub enum RowEncoding {
    Jsonl(Schema),
    Csv(TableLayout, csv::Flavour),
    /// A workbook is written whole, so until then its rows are lines of [`xlsx::line`].
    Xlsx(TableLayout),
}

/// Rows that are added to a file or to standard output.
pub struct Output {
    encoding: RowEncoding,
    /// Standard output, if there is none.
    file: Option<RowFile>,
}

/// The reader of standard output has gone, as `head` does.
#[derive(Debug)]
pub struct Closed;

impl fmt::Display for Closed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("standard output is closed")
    }
}

impl std::error::Error for Closed {}

impl Destination {
    pub fn encoding(&self, schema: &Schema) -> Result<RowEncoding> {
        let extension = self.output.as_deref().and_then(Path::extension);
        let named = extension.and_then(|it| Format::from_str(it.to_str()?, true).ok());
        let table = || TableLayout::new(schema, self.rows.as_deref());
        Ok(match self.format.or(named).unwrap_or(Format::Jsonl) {
            Format::Jsonl => {
                ensure!(self.rows.is_none(), "--rows is for CSV and XLSX");
                RowEncoding::Jsonl(schema.clone())
            }
            Format::Csv if self.output.is_some() || is_redirected_to_file() => {
                RowEncoding::Csv(table()?, csv::Flavour::Excel)
            }
            Format::Csv => RowEncoding::Csv(table()?, csv::Flavour::Plain),
            Format::Xlsx => RowEncoding::Xlsx(table()?),
        })
    }

    pub fn open(&self, schema: &Schema, earlier: Earlier) -> Result<Output> {
        let mut encoding = self.encoding(schema)?;
        ensure!(
            !matches!(encoding, RowEncoding::Xlsx(_)),
            "only `repair extract --output FILE` writes XLSX"
        );
        let Some(path) = &self.output else {
            print_rows(&encoding.header())?;
            return Ok(Output::new(encoding, None));
        };
        let mut open = || {
            let mut file = RowFile::open(path)?;
            let may_add = earlier == Earlier::Keep || !file.has_rows(&encoding)?;
            ensure!(may_add, NOT_EMPTY);
            file.prepare(&mut encoding, LastRow::MayBeEdited)?;
            Ok(file)
        };
        let file = open().with_context(|| format!("cannot write to {}", path.display()))?;
        Ok(Output::new(encoding, Some(file)))
    }
}

impl RowEncoding {
    /// The names of the columns, if it has any.
    pub fn columns(&self) -> Vec<String> {
        match self {
            Self::Jsonl(_) => Vec::new(),
            Self::Csv(table, _) | Self::Xlsx(table) => table.header(),
        }
    }

    /// What a new file begins with.
    fn header(&self) -> String {
        match self {
            Self::Csv(table, flavour) => flavour.header(&table.header()),
            Self::Jsonl(_) | Self::Xlsx(_) => String::new(),
        }
    }

    /// The rows as they stand in a file, each with its line break.
    pub fn lines(&self, rows: &[Row]) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        for row in rows {
            match self {
                Self::Jsonl(schema) => lines.push(row.to_json(schema)? + "\n"),
                Self::Csv(table, flavour) => {
                    lines.extend(table.cells(row)?.iter().map(|cells| flavour.line(cells)));
                }
                Self::Xlsx(table) => {
                    for cells in table.cells(row)? {
                        lines.push(xlsx::line(&cells)?);
                    }
                }
            }
        }
        Ok(lines)
    }

    /// The id as it is read back from a file.
    pub fn stored_id(&self, id: &str) -> String {
        match self {
            Self::Csv(..) => csv::guarded(id),
            Self::Jsonl(_) | Self::Xlsx(_) => id.to_owned(),
        }
    }
}

impl Output {
    fn new(encoding: RowEncoding, file: Option<RowFile>) -> Self {
        Self { encoding, file }
    }

    /// Writes them at once, so that a reader of the file sees whole lines.
    pub fn write(&mut self, rows: &[Row]) -> Result<()> {
        let text = self.encoding.lines(rows)?.concat();
        match &mut self.file {
            Some(file) => file.append(&text),
            None => print_rows(&text),
        }
    }

    /// Returns once what was written would outlast a crash.
    pub fn sync(&self) -> Result<()> {
        self.file.as_ref().map_or(Ok(()), RowFile::sync)
    }
}

/// CSV has no escapes, so it keeps the marks of right-to-left text except on a screen.
fn print_rows(text: &str) -> Result<()> {
    if io::stdout().is_terminal() {
        print(&plain(text))
    } else {
        print(text)
    }
}

pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout();
    match terminal::aside(|| out.write_all(text.as_bytes()).and_then(|()| out.flush())) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Closed.into()),
        written => written.context("cannot write the output"),
    }
}

fn is_redirected_to_file() -> bool {
    Path::new("/dev/stdout").is_file()
}
