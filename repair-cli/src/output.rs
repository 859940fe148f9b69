//! Rows of results, as JSON Lines or CSV.

use std::collections::HashSet;
use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use repair_core::{Issues, Schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::escape::plain;
use crate::layout::{self, Column, InSchemaOrder};
use crate::{csv, terminal};

#[derive(Args)]
pub struct Destination {
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// [default: csv if the name of --output ends in .csv, else jsonl]
    #[arg(short, long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Jsonl,
    Csv,
}

/// What to do with the rows that the file has already.
#[derive(Clone, Copy, PartialEq)]
pub enum Earlier {
    Refuse,
    Keep,
}

/// One result. Only a record that may be used stands in it.
#[derive(Default)]
pub struct Row {
    pub id: String,
    pub status: &'static str,
    pub reason: Option<String>,
    pub record: Option<Value>,
    pub warnings: Vec<String>,
    /// Further keys, which CSV has no columns for.
    pub details: Map<String, Value>,
}

impl Row {
    pub fn with_warnings(mut self, warnings: &Issues) -> Self {
        self.warnings = warnings.iter().map(ToString::to_string).collect();
        self
    }
}

pub struct Output {
    /// Standard output, if there is none.
    file: Option<File>,
    schema: Schema,
    /// Only CSV has them.
    columns: Option<Vec<Column>>,
    /// The ids in a file of JSON Lines that is added to.
    pub finished: HashSet<String>,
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
    pub fn is_csv(&self) -> bool {
        let extension = self.output.as_deref().and_then(Path::extension);
        let is_named_csv = extension.is_some_and(|it| it.eq_ignore_ascii_case("csv"));
        self.format.map_or(is_named_csv, |it| it == Format::Csv)
    }

    pub fn open(&self, schema: &Schema, earlier: Earlier) -> Result<Output> {
        let mut output = Output {
            file: None,
            columns: self.is_csv().then(|| layout::columns(schema)).transpose()?,
            schema: schema.clone(),
            finished: HashSet::new(),
        };
        let is_new = match &self.output {
            Some(path) => (output.append_to(path, earlier))
                .with_context(|| format!("cannot write to {}", path.display()))?,
            None => true,
        };
        if is_new && let Some(header) = output.header() {
            output.put(&format!("{header}\n"))?;
        }
        Ok(output)
    }
}

impl Output {
    /// Whether the file is empty.
    fn append_to(&mut self, path: &Path, earlier: Earlier) -> Result<bool> {
        let mut options = File::options();
        let file = options.create(true).read(true).append(true).open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() {
            file.try_lock().context("another run is writing to it")?;
        }
        let is_new = metadata.len() == 0;
        if !is_new {
            let header = self.header();
            // A run that failed at once leaves the header alone.
            let has_rows = metadata.len() > header.as_ref().map_or(0, |it| it.len() as u64 + 1);
            let advice = "it is not empty. Remove it, or go on with JSON Lines by --resume";
            ensure!(earlier == Earlier::Keep || !has_rows, advice);
            match header {
                Some(header) => check_header(&file, &header)?,
                None => self.finished = ids_in(&file, path)?,
            }
        }
        self.file = Some(file);
        Ok(is_new)
    }

    fn header(&self) -> Option<String> {
        let fields = self.columns.as_ref()?.iter().map(|column| match &**column {
            [] => "record".to_owned(),
            keys => keys.join("."),
        });
        let own = ["_id", "_status", "_reason"].map(String::from);
        let cells: Vec<_> = (own.into_iter().chain(fields).map(|it| csv::text(&it))).collect();
        Some(cells.join(","))
    }

    /// Writes them at once, so that a reader of the file sees whole lines.
    pub fn write(&mut self, rows: &[Row]) -> Result<()> {
        let lines = rows.iter().map(|row| Ok(self.line(row)? + "\n"));
        let lines = lines.collect::<Result<String>>()?;
        self.put(&lines)
    }

    /// Returns once what was written would outlast a crash.
    pub fn sync(&self) -> Result<()> {
        match &self.file {
            Some(file) if file.metadata()?.is_file() => Ok(file.sync_data()?),
            _ => Ok(()),
        }
    }

    fn line(&self, row: &Row) -> Result<String> {
        #[derive(Serialize)]
        struct Line<'a> {
            id: &'a str,
            status: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            reason: Option<&'a str>,
            #[serde(skip_serializing_if = "Option::is_none")]
            record: Option<InSchemaOrder<'a>>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            warnings: &'a [String],
            #[serde(flatten)]
            details: &'a Map<String, Value>,
        }
        let line = Line {
            id: &row.id,
            status: row.status,
            reason: row.reason.as_deref(),
            record: row
                .record
                .as_ref()
                .map(|it| InSchemaOrder::new(it, &self.schema)),
            warnings: &row.warnings,
            details: &row.details,
        };
        let Some(columns) = &self.columns else {
            return Ok(plain(&serde_json::to_string(&line)?));
        };
        // A valid row has no reason, so that column is free for its warnings.
        let warnings = Some(row.warnings.join("; ")).filter(|text| !text.is_empty());
        let own = [
            Some(line.id),
            Some(line.status),
            line.reason.or(warnings.as_deref()),
        ];
        let mut cells = Vec::from(own.map(|it| it.map(csv::text).unwrap_or_default()));
        for column in columns {
            let value = line.record.as_ref().and_then(|record| record.at(column));
            cells.push(
                value
                    .as_ref()
                    .map(csv::value)
                    .transpose()?
                    .unwrap_or_default(),
            );
        }
        Ok(cells.join(","))
    }

    fn put(&mut self, text: &str) -> Result<()> {
        match &mut self.file {
            Some(file) => (file.write_all(text.as_bytes())).context("cannot write the output"),
            // CSV has no escapes, so it keeps the marks of right-to-left text except on a screen.
            None if io::stdout().is_terminal() => print(&plain(text)),
            None => print(text),
        }
    }
}

pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout();
    match terminal::aside(|| out.write_all(text.as_bytes()).and_then(|()| out.flush())) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Closed.into()),
        written => written.context("cannot write the output"),
    }
}

fn check_header(mut file: &File, header: &str) -> Result<()> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    // A spreadsheet that saved the file has added a mark, and dropped the quotes.
    let text = String::from_utf8_lossy(&bytes).replace(['\u{feff}', '"'], "");
    let (found, header) = (text.lines().next(), header.replace('"', ""));
    ensure!(found == header.lines().next(), "it has other columns");
    if !bytes.ends_with(b"\n") {
        writeln!(file)?;
    }
    Ok(())
}

/// The ids in the file, which afterwards ends with a whole line.
fn ids_in(mut file: &File, path: &Path) -> Result<HashSet<String>> {
    #[derive(Deserialize)]
    struct Finished {
        id: String,
        #[serde(rename = "status")]
        _status: String,
    }
    let (mut ids, mut reader, mut whole) = (HashSet::new(), BufReader::new(file), 0);
    for number in 1_u64.. {
        let mut bytes = Vec::new();
        if reader.read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
        let (line, is_ended) = (String::from_utf8_lossy(&bytes), bytes.ends_with(b"\n"));
        let line = line.trim_start_matches('\u{feff}').trim();
        let is_ours = line.bytes().zip(*br#"{"id":""#).all(|(a, b)| a == b);
        match serde_json::from_str(line) {
            Ok(Finished { id, .. }) => _ = ids.insert(id),
            Err(_) if line.is_empty() => {}
            // What a kill left of a line. Windows does not shorten a file that is open for appending.
            Err(error) if error.is_eof() && is_ours && !is_ended => {
                File::options().write(true).open(path)?.set_len(whole)?;
                break;
            }
            Err(_) => bail!("line {number} is not a result of this command in UTF-8"),
        }
        if !is_ended {
            writeln!(file)?;
            break;
        }
        whole += bytes.len() as u64;
    }
    Ok(ids)
}
