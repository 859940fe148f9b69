mod letters;
mod pass;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use letters::Letters;

use super::blocking::unblock;
use super::{Error, ErrorKind, Filter, Letter, Pass, Store};
use crate::provider::BoxFuture;
use crate::storage::file::{self, DEFAULT_LOCK_TIMEOUT, LockTimeout};
use crate::storage::lines::MAX_LINE_BYTES;

/// Keeps letters in a file, a line of JSON each.
///
/// Any number of threads and processes may write at once. The file is only ever appended to: the
/// ids of settled letters go to a second file, whose name ends in `.settled`. On Unix, both are
/// created for their owner alone.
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
#[derive(Clone, Debug)]
pub struct Jsonl {
    path: Arc<Path>,
    timeout: Duration,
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
        })
    }

    /// How long a call waits while another process holds the file's lock. The default is 10 seconds.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Streams every letter that the file holds now, settled ones included.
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
}

impl Store for Jsonl {
    fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async {
            let path = Arc::clone(&self.path);
            let line = letter.to_json();
            if line.len() > MAX_LINE_BYTES {
                return Err(too_long(ErrorKind::TooLarge).at(path.display()));
            }
            let timeout = LockTimeout::new(self.timeout);
            let append = move || {
                file::append(&path, &line, timeout).map_err(|cause| failed("write", &path, &cause))
            };
            unblock(append).await
        })
    }

    fn pending(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        Box::pin(async {
            let path = Arc::clone(&self.path);
            let timeout = LockTimeout::new(self.timeout);
            unblock(move || pass::start(&path, filter, timeout)).await
        })
    }

    fn browse(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        Box::pin(async {
            let path = Arc::clone(&self.path);
            let timeout = LockTimeout::new(self.timeout);
            unblock(move || pass::browse(&path, filter, timeout)).await
        })
    }
}

/// The `.settled` file is beside the real file, so that every symbolic link to that shares it.
fn settled_path(letters: &Path) -> PathBuf {
    let real = letters.canonicalize();
    real.as_deref()
        .unwrap_or(letters)
        .with_added_extension("settled")
}

fn failed(verb: &str, path: &Path, cause: &std::io::Error) -> Error {
    let doing = format_args!("cannot {verb} the dead letter file {}", path.display());
    Error::unavailable(doing, cause)
}

fn too_long(kind: ErrorKind) -> Error {
    let limit = MAX_LINE_BYTES >> 20;
    Error::new(kind, format_args!("a letter may have {limit} MiB at most"))
}
