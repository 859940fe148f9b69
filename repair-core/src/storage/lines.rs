//! Reads JSON Lines as people save them, and recognises a line that a crash has torn.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take};

use serde::de::IgnoredAny;

use super::file::LockTimeout;

/// Bounds what a reader holds in memory, whatever file it is given.
pub(crate) const MAX_LINE_BYTES: usize = 256 << 20;

pub(crate) const IS_UTF16: &str = "the file is UTF-16: save it as UTF-8";

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const BLOCK_BYTES: u16 = 1 << 15;

/// Reads the lines of a file that are not blank, and counts all of them.
#[derive(Debug)]
pub(crate) struct LineReader {
    reader: BufReader<Take<File>>,
    line: Vec<u8>,
    /// The number of the line that was read last, from 1.
    pub number: u64,
}

pub(crate) enum RawLine<'a> {
    Json(&'a [u8]),
    TooLong,
}

impl LineReader {
    /// Reads from the file's position to its end.
    pub fn new(file: File) -> Self {
        Self::with_limit(file, u64::MAX)
    }

    /// Reads so many bytes at most.
    pub fn with_limit(file: File, bytes: u64) -> Self {
        Self {
            reader: BufReader::with_capacity(1 << 16, file.take(bytes)),
            line: Vec::new(),
            number: 0,
        }
    }

    /// Reads the lines that the file has now. Its length is taken under its lock, which keeps out
    /// a line that another process has half written.
    pub fn snapshot(file: File, timeout: LockTimeout) -> io::Result<Self> {
        if !file.metadata()?.is_file() {
            return Ok(Self::new(file));
        }
        timeout.lock(|| file.try_lock_shared())?;
        let metadata = file.metadata();
        file.unlock()?;
        Ok(Self::with_limit(file, metadata?.len()))
    }

    /// Whether the bytes ahead start with the byte order mark of UTF-16.
    pub fn is_utf16(&mut self) -> io::Result<bool> {
        let start = self.reader.fill_buf()?;
        Ok(matches!(start, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]))
    }

    pub fn next(&mut self) -> io::Result<Option<RawLine<'_>>> {
        if self.number == 0 && self.is_utf16()? {
            return Err(io::Error::new(io::ErrorKind::InvalidData, IS_UTF16));
        }
        loop {
            self.line.clear();
            let mut bounded = (&mut self.reader).take(MAX_LINE_BYTES as u64 + 1);
            if bounded.read_until(b'\n', &mut self.line)? == 0 {
                return Ok(None);
            }
            self.number += 1;
            if self.line.len() > MAX_LINE_BYTES && !self.line.ends_with(b"\n") {
                self.reader.skip_until(b'\n')?;
                return Ok(Some(RawLine::TooLong));
            }
            if !self.trimmed().is_empty() {
                return Ok(Some(RawLine::Json(self.trimmed())));
            }
        }
    }

    /// Files that were joined have a byte order mark at each seam.
    fn trimmed(&self) -> &[u8] {
        let unmarked = self.line.strip_prefix(BYTE_ORDER_MARK);
        unmarked.unwrap_or(&self.line).trim_ascii()
    }
}

/// Whether `line` is JSON that ends too early, from a writer whose lines start with `line_start`.
///
/// Any other broken line may be a person's edit, so it is reported and never removed.
pub(crate) fn is_torn(line: &[u8], line_start: &[u8]) -> bool {
    let ends_early =
        |json: &[u8]| serde_json::from_slice::<IgnoredAny>(json).is_err_and(|error| error.is_eof());
    let is_ours = line.starts_with(line_start) || line_start.starts_with(line);
    // serde takes a number that ends in `-`, `.` or `e` for a syntax error.
    is_ours && (ends_early(line) || ends_early(&[line, b"0"].concat()))
}

/// Where the file's last line starts, if that line is [torn](is_torn) and has no line feed.
pub(crate) fn torn_tail(mut file: &File, line_start: &[u8]) -> io::Result<Option<u64>> {
    let start = last_line_offset(file)?;
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.take(MAX_LINE_BYTES as u64).read_to_end(&mut tail)?;
    Ok((!tail.is_empty() && is_torn(&tail, line_start)).then_some(start))
}

/// The offset after the last line feed, or 0.
fn last_line_offset(mut file: &File) -> io::Result<u64> {
    let mut end = file.metadata()?.len();
    while end > 0 {
        let start = end.saturating_sub(BLOCK_BYTES.into());
        let mut block = Vec::new();
        file.seek(SeekFrom::Start(start))?;
        file.take(end - start).read_to_end(&mut block)?;
        if let Some(feed) = block.iter().rposition(|&byte| byte == b'\n') {
            return Ok(start + feed as u64 + 1);
        }
        end = start;
    }
    Ok(0)
}
