mod decided;
mod index;
mod letters;
mod pass;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{fmt, io};

pub use letters::Letters;

use self::index::LineIndex;
use self::pass::Settling;
use super::blocking::unblock;
use super::ledger::Rank;
use super::{Error, ErrorKind, Filter, Letter, Pass, Store};
use crate::provider::BoxFuture;
use crate::repair::Status;
use crate::storage::file::{self, DEFAULT_LOCK_TIMEOUT, LockTimeout};
use crate::storage::lines::MAX_LINE_BYTES;

/// Keeps letters in a file, a line of JSON each.
///
/// Any number of threads and processes may write at once. The file is only ever appended to: the
/// ids of settled letters go to a second file, whose name ends in `.settled`. On Unix, both are
/// created for their owner alone. To rotate them, rename both.
///
/// A letter may have 256 MiB. A line torn by a crash is closed by the next write, and readers name it
/// by its number and go on. They accept a byte order mark, CRLF and blank lines, and refuse UTF-16.
///
/// A letter that the file has already is not added again, for which the first write looks through
/// the file and keeps its ids in memory.
///
/// One [`Pass`] over a file runs at a time. [`Jsonl::read`] is always allowed.
///
/// ```no_run
/// use repair_core::dead_letter::Jsonl;
/// # fn run(extractor: repair_core::Extractor) -> Result<(), repair_core::dead_letter::Error> {
///
/// let extractor = extractor.dead_letters(Jsonl::open("dlq_events.jsonl")?);
/// for letter in Jsonl::read("dlq_events.jsonl")? {
///     println!("{}", letter?.last_error);
/// }
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Jsonl {
    path: Arc<Path>,
    timeout: Duration,
    index: Arc<Mutex<LineIndex>>,
}

impl Jsonl {
    /// Opens the file for appending, and creates it if it is not there. Its folder must exist.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        // Absolute, since the file is opened anew for each write, whatever the folder is by then.
        let opened = file::open(path).and_then(|_| std::path::absolute(path));
        let path = opened.map_err(|cause| failed("write", path, &cause))?;
        Ok(Self {
            path: path.into(),
            timeout: DEFAULT_LOCK_TIMEOUT,
            index: Arc::default(),
        })
    }

    /// How long a call waits while another process holds the file's lock. The default is 10 seconds.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Streams every letter that the file holds now, settled and replaced ones included.
    ///
    /// It blocks, for 10 seconds at most on the file's lock. It needs no right to write, and keeps
    /// one line in memory.
    ///
    /// ```no_run
    /// # use repair_core::dead_letter::Jsonl;
    /// for letter in Jsonl::read("dlq_events.jsonl")? {
    ///     match letter {
    ///         Ok(letter) => println!("{} {}", letter.event_id, letter.status),
    ///         Err(error) => eprintln!("skipped {error}"),
    ///     }
    /// }
    /// # Ok::<(), repair_core::dead_letter::Error>(())
    /// ```
    pub fn read(path: impl AsRef<Path>) -> Result<Letters, Error> {
        Letters::open(path.as_ref(), LockTimeout::new(DEFAULT_LOCK_TIMEOUT))
    }

    /// The file's absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Starts a pass whose letters are settled once another store has them.
    pub(super) async fn moving(&self) -> Result<Box<dyn Pass>, Error> {
        self.start(Filter::all(), Settling::Moved).await
    }

    async fn start(&self, filter: Filter, purpose: Settling) -> Result<Box<dyn Pass>, Error> {
        let path = Arc::clone(&self.path);
        let timeout = LockTimeout::new(self.timeout);
        unblock(move || pass::start(&path, filter, purpose, timeout)).await
    }

    /// The letter that stands among those of an id, settled or not, by the index.
    fn look_up(&self, file: &File, event_id: &str) -> io::Result<Option<Letter>> {
        let mut index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        index.catch_up(file)?;
        let starts = index.starts_of(event_id).to_vec();
        drop(index);
        let letters = starts
            .into_iter()
            .map(|start| index::letter_at(file, start));
        let letters = letters
            .collect::<io::Result<Vec<_>>>()?
            .into_iter()
            .flatten();
        // Of equal ones, the first is taken.
        let letters = letters.filter(|letter| letter.event_id == event_id).rev();
        Ok(letters.max_by_key(Rank::of))
    }

    /// Adds the line, unless the file holds a letter that it would not replace. Two writers may both
    /// find none, and readers then give one of their letters.
    fn add(&self, event_id: &str, rank: &Rank, line: &str, timeout: LockTimeout) -> io::Result<()> {
        let file = file::open(&self.path)?;
        match self.look_up(&file, event_id)? {
            // Its writer may have been killed before it synced.
            Some(stored) if stored.status != Status::Error || Rank::of(&stored) >= *rank => {
                file.sync_data()
            }
            _ => file::append(&self.path, line, timeout),
        }
    }
}

impl fmt::Debug for Jsonl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Jsonl")
            .field("path", &self.path)
            .field("timeout", &self.timeout)
            .finish_non_exhaustive()
    }
}

impl Store for Jsonl {
    fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async {
            let line = letter.to_json();
            if line.len() > MAX_LINE_BYTES {
                return Err(too_long(ErrorKind::TooLarge).at(self.path.display()));
            }
            let (store, event_id, rank) = (self.clone(), letter.event_id.clone(), Rank::of(letter));
            let timeout = LockTimeout::new(self.timeout);
            let append = move || {
                let added = store.add(&event_id, &rank, &line, timeout);
                added.map_err(|cause| failed("write", &store.path, &cause))
            };
            unblock(append).await
        })
    }

    fn pending(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        Box::pin(self.start(filter, Settling::Done))
    }

    fn browse(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        let (store, timeout) = (self.clone(), LockTimeout::new(self.timeout));
        Box::pin(unblock(move || pass::browse(&store, filter, timeout)))
    }

    fn mark_decided<'a>(
        &'a self,
        event_id: &'a str,
        is_decided: bool,
    ) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(decided::mark(self, event_id, is_decided))
    }

    fn is_decided<'a>(&'a self, event_id: &'a str) -> BoxFuture<'a, Result<bool, Error>> {
        Box::pin(decided::is_marked(self, event_id))
    }
}

/// The `.settled` file is beside the real file, so that every symbolic link to that shares it.
fn settled_path(letters: &Path) -> PathBuf {
    let real = letters.canonicalize();
    real.as_deref()
        .unwrap_or(letters)
        .with_added_extension("settled")
}

fn failed(verb: &str, path: &Path, cause: &io::Error) -> Error {
    let doing = format_args!("cannot {verb} the dead letter file {}", path.display());
    Error::unavailable(doing, cause)
}

fn too_long(kind: ErrorKind) -> Error {
    let limit = MAX_LINE_BYTES >> 20;
    Error::new(kind, format_args!("a letter may have {limit} MiB at most"))
}
