//! A file of rows that is added to, and what it holds already.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use ::csv::{ByteRecord, ReaderBuilder, Terminator};
use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::RowEncoding;
use super::csv::{Flavour, guarded};
use crate::files;

pub struct RowFile {
    path: PathBuf,
    file: File,
    /// A pipe or a device can only be written to.
    is_regular: bool,
}

/// A row that the file had when it was opened.
pub struct StoredRow {
    pub id: String,
    pub status: String,
    pub bytes: Range<u64>,
}

/// What to make of a last row of CSV that has all its cells, and no line break.
#[derive(Clone, Copy, PartialEq)]
pub enum LastRow {
    /// An editor may have dropped the break, and the row cannot be made again.
    MayBeEdited,
    /// Its last cell may lack digits, and the row can be made again.
    MayBeTorn,
}

impl RowFile {
    pub fn open(path: &Path) -> Result<Self> {
        let mut options = files::private();
        let file = options.create(true).read(true).append(true).open(path)?;
        let is_regular = file.metadata()?.is_file();
        if is_regular {
            file.try_lock().context("another run is writing to it")?;
        }
        Ok(Self {
            path: path.to_owned(),
            file,
            is_regular,
        })
    }

    /// A run that failed at once leaves the header alone.
    pub fn has_rows(&self, encoding: &RowEncoding) -> Result<bool> {
        Ok(self.length()? > encoding.header().len() as u64)
    }

    /// Reads the rows, and makes the file fit to be added to: it gets its header, and loses what a
    /// kill has left of a row. A file that holds something else is not changed.
    pub fn prepare(&mut self, encoding: &mut RowEncoding, last: LastRow) -> Result<Vec<StoredRow>> {
        let header = encoding.header();
        let length = self.length()?;
        let start = self.read(0..length.min(header.len() as u64 + 1))?;
        if header.as_bytes().starts_with(&start) {
            self.append_bytes(&header.as_bytes()[start.len()..])?;
            return Ok(Vec::new());
        }
        let columns = encoding.columns();
        let (rows, whole) = match encoding {
            RowEncoding::Csv(_, flavour) => self.csv_rows(&columns, flavour, last)?,
            _ => self.json_rows()?,
        };
        if whole < length {
            self.truncate(whole)?;
        } else if self.read(length - 1..length)? != b"\n" {
            self.append("\n")?;
        }
        Ok(rows)
    }

    /// Adds all of the text, or none of it.
    pub fn append(&mut self, text: &str) -> Result<()> {
        self.append_bytes(text.as_bytes())
    }

    pub fn sync(&self) -> Result<()> {
        if self.is_regular {
            self.file.sync_data().context("cannot write the output")?;
        }
        Ok(())
    }

    /// The text of these rows, with a line break after each.
    pub fn text_of(&self, rows: &[StoredRow]) -> Result<String> {
        let mut text = String::new();
        for row in rows {
            text.push_str(&String::from_utf8_lossy(&self.read(row.bytes.clone())?));
            if !text.ends_with('\n') {
                text.push('\n');
            }
        }
        Ok(text)
    }

    /// Takes rows out. A kill leaves the file with all of them, or with none.
    pub fn remove(&mut self, mut rows: Vec<StoredRow>) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        rows.sort_by_key(|row| row.bytes.start);
        let (mut old, length) = (&self.file, self.length()?);
        let gaps = rows.into_iter().map(|row| row.bytes);
        files::replace(&self.path, |new| {
            let (mut new, mut start) = (BufWriter::new(new), 0);
            for gap in gaps.chain(std::iter::once(length..length)) {
                old.seek(SeekFrom::Start(start))?;
                io::copy(&mut old.take(gap.start - start), &mut new)?;
                start = gap.end;
            }
            new.flush()
        })?;
        *self = Self::open(&self.path)?;
        Ok(())
    }

    fn append_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        let length = self.length()?;
        let written = self.file.write_all(bytes);
        if written.is_err() && self.is_regular {
            // A full disk takes a part of a row.
            _ = self.truncate(length);
        }
        written.context("cannot write the output")
    }

    /// The rows, and where the last whole line ends.
    fn json_rows(&self) -> Result<(Vec<StoredRow>, u64)> {
        #[derive(Deserialize)]
        struct RowStart {
            id: String,
            status: String,
        }
        let (mut rows, mut reader, mut start) = (Vec::new(), BufReader::new(&self.file), 0);
        reader.rewind()?;
        for number in 1_u64.. {
            let mut bytes = Vec::new();
            let end = start + reader.read_until(b'\n', &mut bytes)? as u64;
            if end == start {
                break;
            }
            let line = String::from_utf8_lossy(&bytes);
            let line = line.trim_start_matches('\u{feff}').trim();
            let is_ours = line.bytes().zip(*br#"{"id":""#).all(|(a, b)| a == b);
            match serde_json::from_str(line) {
                Ok(RowStart { id, status }) => rows.push(StoredRow {
                    id,
                    status,
                    bytes: start..end,
                }),
                Err(_) if line.is_empty() => {}
                // What a kill left of a line.
                Err(_) if is_ours && !bytes.ends_with(b"\n") && ends_early(line) => break,
                Err(_) => bail!("line {number} is not a result of this command in UTF-8"),
            }
            start = end;
        }
        Ok((rows, start))
    }

    /// The rows, and where the last whole one ends. `flavour` becomes that of the file.
    fn csv_rows(
        &self,
        columns: &[String],
        flavour: &mut Flavour,
        last: LastRow,
    ) -> Result<(Vec<StoredRow>, u64)> {
        (&self.file).rewind()?;
        // With one byte as the terminator, the positions are those of whole lines.
        let mut reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .terminator(Terminator::Any(b'\n'))
            .from_reader(&self.file);
        let cell = |bytes: &[u8]| {
            String::from_utf8_lossy(bytes)
                .trim_end_matches('\r')
                .to_owned()
        };

        let mut record = ByteRecord::new();
        reader.read_byte_record(&mut record)?;
        let is_header = record
            .iter()
            .map(cell)
            .eq(columns.iter().map(|it| guarded(it)));
        ensure!(
            is_header,
            "it has other columns: its first line must name _id, _status, _reason and each field, with commas"
        );
        if !record.as_slice().ends_with(b"\r") {
            *flavour = Flavour::Plain;
        }

        let (mut rows, mut start, mut cells) = (Vec::new(), reader.position().byte(), 0);
        while reader.read_byte_record(&mut record)? {
            let end = reader.position().byte();
            if record.as_slice() != b"\r" {
                let [id, status] = [0, 1].map(|at| record.get(at).map(cell).unwrap_or_default());
                let bytes = start..end;
                rows.push(StoredRow { id, status, bytes });
                cells = record.len();
            }
            start = end;
        }

        let mut whole = self.length()?;
        if let Some(row) = rows.last().filter(|row| row.bytes.end == whole) {
            let text = self.read(row.bytes.clone())?;
            let is_inside_quotes = text.split(|byte| *byte == b'"').count() % 2 == 0;
            let may_lack_more = last == LastRow::MayBeTorn || cells < columns.len();
            if is_inside_quotes || !text.ends_with(b"\n") && may_lack_more {
                whole = row.bytes.start;
                rows.pop();
            }
        }
        Ok((rows, whole))
    }

    fn length(&self) -> Result<u64> {
        let length = self.file.metadata()?.len();
        Ok(if self.is_regular { length } else { 0 })
    }

    fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        let (mut file, mut bytes) = (&self.file, Vec::new());
        if !range.is_empty() {
            file.seek(SeekFrom::Start(range.start))?;
            file.take(range.end - range.start).read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }

    /// Opens the file anew, since Windows does not shorten one that is open for appending.
    fn truncate(&self, length: u64) -> io::Result<()> {
        let file = File::options().write(true).open(&self.path)?;
        file.set_len(length)
    }
}

/// serde takes a number that ends in `-`, `.` or `e` for a syntax error, so a digit is tried too.
fn ends_early(json: &str) -> bool {
    let is_cut = |json: &str| {
        serde_json::from_str::<serde::de::IgnoredAny>(json).is_err_and(|error| error.is_eof())
    };
    is_cut(json) || is_cut(&format!("{json}0"))
}
