//! The stored format: a line for each value that was put or removed.

use std::collections::HashMap;
use std::fmt;
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::storage::file::{self, end_last_line, sync_folder_of, truncate};
use crate::storage::lines::{MAX_LINE_BYTES, torn_tail};
use crate::storage::version::{self, LINE_START};

const VERSION: u32 = 1;

/// The file in which a [job](crate::run::Job) keeps each reply, so that none is paid for twice.
///
/// It holds tables of JSON values by key, and you may keep tables of your own in it, such as which
/// documents you have handed on. The job's is `reply`. The file is JSON Lines, which every later
/// release opens. It is only appended to, and no value is held in memory.
///
/// Its calls block. Clones share the file, and no other process can open it meanwhile. On Unix, it
/// is created for its owner alone.
///
/// ```
/// use repair_core::run::RunJournal;
/// # let path = std::env::temp_dir().join(format!("nightly-{}.journal", std::process::id()));
///
/// RunJournal::open(&path)?.put("booked", "INV-7", &1240)?;
/// assert_eq!(RunJournal::open(&path)?.get("booked", "INV-7")?, Some(1240));
/// # std::fs::remove_file(path)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct RunJournal(Arc<JournalFile>);

struct JournalFile {
    path: PathBuf,
    file: File,
    /// Held for every use of the file's position too.
    index: Mutex<JournalIndex>,
}

/// Where the last line of each key stands, by table.
#[derive(Default)]
struct JournalIndex(HashMap<String, HashMap<String, Range<u64>>>);

#[derive(Serialize, Deserialize)]
struct JournalLine<T> {
    #[serde(deserialize_with = "version::up_to::<VERSION, _>")]
    version: u32,
    table: String,
    key: String,
    /// Null if the key was removed.
    value: Option<T>,
}

impl RunJournal {
    /// Opens the journal at `path`, or starts it. A last line that a crash has torn is cut.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let opened = JournalFile::open(path).map_err(|cause| failed(path, &cause))?;
        Ok(Self(Arc::new(opened)))
    }

    /// The value that was last put under this key.
    pub fn get<T: DeserializeOwned>(&self, table: &str, key: &str) -> io::Result<Option<T>> {
        let read = self.0.read(table, key);
        read.map_err(|cause| failed(&self.0.path, &cause))
    }

    /// The keys of a table, in the order in which their values were put.
    pub fn keys(&self, table: &str) -> Vec<String> {
        let index = self.0.index();
        let mut keys: Vec<_> = index.0.get(table).into_iter().flatten().collect();
        keys.sort_unstable_by_key(|(_, line)| line.start);
        keys.into_iter().map(|(key, _)| key.clone()).collect()
    }

    /// Puts a value under this key, and returns once that would outlast a crash. Null removes the key.
    pub fn put(&self, table: &str, key: &str, value: &impl Serialize) -> io::Result<()> {
        self.put_unsynced(table, key, value)?;
        self.sync()
    }

    /// Removes a key, and returns once that would outlast a crash.
    pub fn remove(&self, table: &str, key: &str) -> io::Result<()> {
        self.put(table, key, &())
    }

    /// Empties the journal, for a job that starts anew.
    pub fn clear(&self) -> io::Result<()> {
        let mut index = self.0.index();
        let cleared = truncate(&self.0.path, 0).and_then(|()| self.0.file.sync_data());
        cleared.map_err(|cause| failed(&self.0.path, &cause))?;
        index.0.clear();
        Ok(())
    }

    /// Puts a value that outlasts the process at once, and a crash of the system after the next sync.
    pub(crate) fn put_unsynced(
        &self,
        table: &str,
        key: &str,
        value: &impl Serialize,
    ) -> io::Result<()> {
        let appended = self.0.append(table, key, value);
        appended.map_err(|cause| failed(&self.0.path, &cause))
    }

    /// It takes no lock, so that writers sync side by side.
    pub(crate) fn sync(&self) -> io::Result<()> {
        let synced = self.0.file.sync_data();
        synced.map_err(|cause| failed(&self.0.path, &cause))
    }
}

#[cfg(feature = "http")]
impl RunJournal {
    pub(crate) fn path(&self) -> &Path {
        &self.0.path
    }

    pub(crate) fn contains(&self, table: &str, key: &str) -> bool {
        let index = self.0.index();
        index
            .0
            .get(table)
            .is_some_and(|keys| keys.contains_key(key))
    }

    pub(crate) fn remove_unsynced(&self, table: &str, key: &str) -> io::Result<()> {
        self.put_unsynced(table, key, &())
    }
}

impl JournalFile {
    fn open(path: &Path) -> io::Result<Self> {
        let path = std::path::absolute(path)?;
        let file = file::open(&path)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                io::Error::new(io::ErrorKind::WouldBlock, "another run is writing to it")
            }
            TryLockError::Error(cause) => cause,
        })?;
        let torn_at = torn_tail(&file, LINE_START)?;
        (&file).rewind()?;
        let mut index = JournalIndex::default();
        let whole_lines = (&file).take(torn_at.unwrap_or(u64::MAX));
        index.read(BufReader::new(whole_lines))?;

        // The file is changed only once it is known to be a journal.
        match torn_at {
            Some(length) => truncate(&path, length)?,
            None => end_last_line(&file)?,
        }
        sync_folder_of(&path)?;
        let index = Mutex::new(index);
        Ok(Self { path, file, index })
    }

    fn read<T: DeserializeOwned>(&self, table: &str, key: &str) -> io::Result<Option<T>> {
        let index = self.index();
        let Some(place) = index.0.get(table).and_then(|keys| keys.get(key)) else {
            return Ok(None);
        };
        let (mut file, mut json) = (&self.file, Vec::new());
        file.seek(SeekFrom::Start(place.start))?;
        file.take(place.end - place.start).read_to_end(&mut json)?;
        drop(index);
        let line = version::parse::<JournalLine<T>>(&json, VERSION);
        let line = line.map_err(|fault| invalid(format_args!("{table} {key}: {fault}")))?;
        Ok(line.value)
    }

    fn append(&self, table: &str, key: &str, value: &impl Serialize) -> io::Result<()> {
        let value = serde_json::value::to_raw_value(value)?;
        let line = JournalLine {
            version: VERSION,
            table: table.to_owned(),
            key: key.to_owned(),
            value: Some(value).filter(|value| value.get() != "null"),
        };
        let mut json = serde_json::to_vec(&line)?;
        json.push(b'\n');
        if json.len() > MAX_LINE_BYTES {
            let limit = MAX_LINE_BYTES >> 20;
            return Err(invalid(format_args!(
                "a value may have {limit} MiB at most"
            )));
        }
        let mut index = self.index();
        let start = file::append_whole(&self.file, &self.path, &json)?;
        index.add(line, start..start + json.len() as u64);
        Ok(())
    }

    fn index(&self) -> MutexGuard<'_, JournalIndex> {
        self.index.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

// Closing is not enough while a child process that is being spawned shares the handle.
impl Drop for JournalFile {
    fn drop(&mut self) {
        _ = self.file.unlock();
    }
}

impl JournalIndex {
    fn read(&mut self, mut lines: impl BufRead) -> io::Result<()> {
        let (mut json, mut start) = (Vec::new(), 0);
        for number in 1_u64.. {
            json.clear();
            let mut bounded = (&mut lines).take(MAX_LINE_BYTES as u64);
            let end = start + bounded.read_until(b'\n', &mut json)? as u64;
            if end == start {
                break;
            }
            if !json.trim_ascii().is_empty() {
                let line = version::parse::<JournalLine<IgnoredAny>>(&json, VERSION);
                let line = line.map_err(|fault| invalid(format_args!("line {number}: {fault}")))?;
                self.add(line, start..end);
            }
            start = end;
        }
        Ok(())
    }

    fn add<T>(&mut self, line: JournalLine<T>, place: Range<u64>) {
        let keys = self.0.entry(line.table).or_default();
        match line.value {
            Some(_) => keys.insert(line.key, place),
            None => keys.remove(&line.key),
        };
    }
}

impl fmt::Debug for RunJournal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RunJournal").field(&self.0.path).finish()
    }
}

fn invalid(message: fmt::Arguments) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.to_string())
}

fn failed(path: &Path, cause: &io::Error) -> io::Error {
    let message = format!("the journal {}: {cause}", path.display());
    io::Error::new(cause.kind(), message)
}
