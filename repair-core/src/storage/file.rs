//! Appends lines durably to a file that several processes share.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

pub(crate) const DEFAULT_LOCK_TIMEOUT: Duration = Duration::from_secs(10);

/// How long to wait for a lock. The time runs from its creation, so it covers the wait for a
/// blocking thread too.
#[derive(Clone, Copy)]
pub(crate) struct LockTimeout {
    since: Instant,
    limit: Duration,
}

impl LockTimeout {
    pub fn new(limit: Duration) -> Self {
        let since = Instant::now();
        Self { since, limit }
    }

    /// Polls, since the system's own wait for a lock takes no limit.
    pub(super) fn lock(self, try_lock: impl Fn() -> Result<(), TryLockError>) -> io::Result<()> {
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

/// Opens a file to read and append. On Unix, a new one is for its owner alone.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).append(true).create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.open(path)
}

/// Appends a line and syncs it. Opening the file each time lets it be rotated by renaming, and
/// makes the lock hold between threads as well as processes.
pub(crate) fn append(path: &Path, line: &str, timeout: LockTimeout) -> io::Result<()> {
    let file = open(path)?;
    timeout.lock(|| file.try_lock())?;
    let written = write_line(&file, path, line);
    // Unlocked first, so that writers sync side by side.
    file.unlock()?;
    written?;
    file.sync_data()
}

/// Adds a line to a file that the caller has locked.
fn write_line(mut file: &File, path: &Path, line: &str) -> io::Result<()> {
    let length = file.metadata()?.len();
    if length == 0 {
        sync_folder_of(path)?;
    }
    let written =
        end_last_line(file).and_then(|()| file.write_all([line, "\n"].concat().as_bytes()));
    if written.is_err() {
        // A full disk takes part of a line. If that cannot be undone, the next write closes it.
        _ = file.set_len(length);
    }
    written
}

/// Adds all of the bytes to a file that has one writer, or none of them. Returns where they start.
pub(crate) fn append_whole(mut file: &File, path: &Path, bytes: &[u8]) -> io::Result<u64> {
    let length = file.metadata()?.len();
    let written = file.write_all(bytes);
    if written.is_err() {
        // A full disk takes a part, which the next line would be joined to.
        _ = truncate(path, length);
    }
    written.map(|()| length)
}

/// Adds the line feed that a crash or an editor has left out, so that the next line stands alone.
pub(crate) fn end_last_line(mut file: &File) -> io::Result<()> {
    if file.metadata()?.len() == 0 {
        return Ok(());
    }
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    if last != [b'\n'] {
        file.write_all(b"\n")?;
    }
    Ok(())
}

/// Opens the file anew, since Windows does not shorten one that is open for appending.
pub(crate) fn truncate(path: &Path, length: u64) -> io::Result<()> {
    File::options().write(true).open(path)?.set_len(length)
}

/// A new file survives a power cut only once its folder is synced.
pub(crate) fn sync_folder_of(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(folder) if cfg!(unix) => File::open(folder)?.sync_all(),
        _ => Ok(()),
    }
}

/// A file that no other thread or process can lock until this is dropped.
pub(crate) struct LockedFile {
    pub file: File,
    pub path: PathBuf,
}

impl LockedFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = open(path)?;
        LockTimeout::new(DEFAULT_LOCK_TIMEOUT).lock(|| file.try_lock())?;
        let path = path.to_owned();
        Ok(Self { file, path })
    }

    /// Appends a line and syncs it.
    pub fn append(&self, line: &str) -> io::Result<()> {
        write_line(&self.file, &self.path, line)?;
        self.file.sync_data()
    }
}

// Closing is not enough while a child process that is being spawned shares the handle.
impl Drop for LockedFile {
    fn drop(&mut self) {
        _ = self.file.unlock();
    }
}
