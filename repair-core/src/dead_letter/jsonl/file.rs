//! Files of lines that several processes share.

use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

/// Bounds what a reader holds in memory, whatever file it is given.
pub(crate) const MAX_LINE: usize = 256 << 20;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// How long to wait for a lock. It counts from the call, since that may first wait for a thread.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    since: Instant,
    limit: Duration,
}

impl Patience {
    pub fn of(limit: Duration) -> Self {
        let since = Instant::now();
        Self { since, limit }
    }

    /// Polls, since the system's own wait for a lock takes no limit.
    fn lock(self, try_lock: impl Fn() -> Result<(), TryLockError>) -> io::Result<()> {
        loop {
            let waited = self.since.elapsed();
            match try_lock() {
                Ok(()) => return Ok(()),
                Err(TryLockError::Error(cause)) => return Err(cause),
                Err(TryLockError::WouldBlock) if waited >= self.limit => {
                    let message = format!("another process has held its lock for {:?}", self.limit);
                    return Err(io::Error::new(io::ErrorKind::TimedOut, message));
                }
                Err(TryLockError::WouldBlock) => {
                    thread::sleep(
                        waited.clamp(Duration::from_micros(50), Duration::from_millis(5)),
                    );
                }
            }
        }
    }
}

pub(crate) fn open(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).append(true).create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.open(path)
}

/// Appends a line and syncs it. Opening the file each time lets it be rotated by renaming, and
/// makes the lock hold between threads as well as processes.
pub(super) fn append(path: &Path, line: &str, patience: Patience) -> io::Result<()> {
    let file = open(path)?;
    patience.lock(|| file.try_lock())?;
    let written = write_line(&file, path, line);
    // Unlocked first, so that writers sync side by side.
    file.unlock()?;
    written?;
    file.sync_data()
}

/// Adds a line to a file that the caller has locked.
pub(super) fn write_line(mut file: &File, path: &Path, line: &str) -> io::Result<()> {
    let length = file.metadata()?.len();
    let mut last = [b'\n'];
    if length == 0 {
        sync_folder_of(path)?;
    } else {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    // A torn last line is closed and never cut away: it may be a whole letter saved by an editor.
    let separator = if last == [b'\n'] { "" } else { "\n" };
    let written = file.write_all([separator, line, "\n"].concat().as_bytes());
    if written.is_err() {
        // A full disk takes part of a line. If that cannot be undone, the next write closes it.
        _ = file.set_len(length);
    }
    written
}

/// A new file survives a power cut only once its folder is synced.
pub(crate) fn sync_folder_of(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(folder) if cfg!(unix) => File::open(folder)?.sync_all(),
        _ => Ok(()),
    }
}

/// A file that no other thread or process can lock until this is dropped.
pub(crate) struct Locked {
    pub file: File,
    pub path: PathBuf,
}

impl Locked {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = open(path)?;
        Patience::of(super::TIMEOUT).lock(|| file.try_lock())?;
        let path = path.to_owned();
        Ok(Self { file, path })
    }

    /// Appends a line and syncs it.
    pub fn add(&self, line: &str) -> io::Result<()> {
        write_line(&self.file, &self.path, line)?;
        self.file.sync_data()
    }
}

// Closing is not enough while a child process that is being spawned shares the handle.
impl Drop for Locked {
    fn drop(&mut self) {
        _ = self.file.unlock();
    }
}

/// Reads the lines that are not blank, and counts all of them.
#[derive(Debug)]
pub(crate) struct Lines {
    reader: BufReader<Take<File>>,
    line: Vec<u8>,
    pub number: u64,
}

pub(crate) enum Line<'a> {
    Text(&'a [u8]),
    TooLong,
}

impl Lines {
    /// The lines that the file has now. Measuring it under the lock keeps out a line that another
    /// process has half written.
    pub(super) fn snapshot(file: File, patience: Patience) -> io::Result<Self> {
        if !file.metadata()?.is_file() {
            return Ok(Self::all(file));
        }
        patience.lock(|| file.try_lock_shared())?;
        let metadata = file.metadata();
        file.unlock()?;
        Ok(Self::of(file.take(metadata?.len())))
    }

    pub fn all(file: File) -> Self {
        Self::of(file.take(u64::MAX))
    }

    fn of(bytes: Take<File>) -> Self {
        Self {
            reader: BufReader::with_capacity(1 << 16, bytes),
            line: Vec::new(),
            number: 0,
        }
    }

    pub fn is_utf16(&mut self) -> io::Result<bool> {
        let start = self.reader.fill_buf()?;
        Ok(matches!(start, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]))
    }

    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        loop {
            self.line.clear();
            let mut bounded = (&mut self.reader).take(MAX_LINE as u64 + 1);
            if bounded.read_until(b'\n', &mut self.line)? == 0 {
                return Ok(None);
            }
            self.number += 1;
            if self.line.len() > MAX_LINE && !self.line.ends_with(b"\n") {
                self.reader.skip_until(b'\n')?;
                return Ok(Some(Line::TooLong));
            }
            if !self.text().is_empty() {
                return Ok(Some(Line::Text(self.text())));
            }
        }
    }

    fn text(&self) -> &[u8] {
        let unmarked = self.line.strip_prefix(BYTE_ORDER_MARK);
        unmarked.unwrap_or(&self.line).trim_ascii()
    }
}
