//! Holds a file, with all that it contains, to its limits.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::{FileError, FileErrorKind, FileLimits};

/// Parsers recurse into nested objects, with large frames in a debug build.
const STACK_BYTES: usize = 64 << 20;

/// What is left of the limits. Clones share the count of unpacked bytes.
#[derive(Clone)]
pub(crate) struct Budget {
    pub limits: FileLimits,
    unpacked: Arc<AtomicU64>,
    started: Instant,
    time: Duration,
    depth: usize,
}

impl Budget {
    pub fn new(limits: FileLimits) -> Self {
        Self {
            limits,
            unpacked: Arc::default(),
            started: Instant::now(),
            time: limits.time,
            depth: 0,
        }
    }

    /// The budget of a file inside this one.
    pub fn nested(&self) -> Result<Self, FileError> {
        let limit = self.limits.nesting;
        if self.depth >= limit {
            let message = format!("its files are nested more than {limit} deep");
            return Err(FileError::too_large(message));
        }
        let mut nested = self.clone();
        nested.depth += 1;
        Ok(nested)
    }

    /// How many more bytes may be unpacked. Unpack one more than this at most, and `spend` them.
    pub fn bytes_left(&self) -> u64 {
        let unpacked = self.unpacked.load(Ordering::Relaxed);
        self.limits.unpacked_bytes.saturating_sub(unpacked)
    }

    pub fn spend(&self, bytes: u64) -> Result<(), FileError> {
        if bytes > self.bytes_left() {
            let limit = self.limits.unpacked_bytes;
            let message = match limit >> 20 {
                0 => format!("it unpacks to more than {limit} bytes"),
                mebibytes => format!("it unpacks to more than {mebibytes} MiB"),
            };
            return Err(FileError::too_large(message));
        }
        self.unpacked.fetch_add(bytes, Ordering::Relaxed);
        Ok(())
    }

    /// The same budget with a clock that starts anew.
    #[cfg(feature = "pdf")]
    pub fn with_time(&self, time: Duration) -> Self {
        Self {
            started: Instant::now(),
            time,
            ..self.clone()
        }
    }

    /// Holds bytes to the limit on their own, and spends nothing.
    #[cfg(feature = "pdf")]
    pub fn check_size(&self, bytes: u64) -> Result<(), FileError> {
        Self::new(self.limits).spend(bytes)
    }

    #[cfg(feature = "pdf")]
    pub fn check_pixels(&self, pixels: u64) -> Result<(), FileError> {
        let limit = self.limits.pixels;
        if pixels > limit {
            let message = format!("it has a picture of more than {limit} pixels");
            return Err(FileError::too_large(message));
        }
        Ok(())
    }

    pub fn check_pages(&self, pages: usize) -> Result<(), FileError> {
        let limit = self.limits.pages;
        if pages > limit {
            let message = format!("it has more than {limit} pages");
            return Err(FileError::too_large(message));
        }
        Ok(())
    }

    pub fn check_time(&self) -> Result<(), FileError> {
        if self.time_left().is_zero() {
            return Err(self.too_slow());
        }
        Ok(())
    }

    /// Runs a parser on a thread of its own, which keeps a panic or an endless loop from the caller.
    ///
    /// A parser that cannot be told to stop may unwind with a [`FileError`].
    pub fn isolate<T: Send + 'static>(
        &self,
        parse: impl FnOnce(&Self) -> Result<T, FileError> + Send + 'static,
    ) -> Result<T, FileError> {
        let (sender, receiver) = mpsc::channel();
        let budget = self.clone();
        let parser = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || drop(sender.send(parse(&budget))))
            .map_err(|cause| FileError::new(FileErrorKind::Failed, cause.to_string()))?;
        match receiver.recv_timeout(self.time_left()) {
            Ok(result) => result,
            Err(RecvTimeoutError::Timeout) => Err(self.too_slow()),
            Err(RecvTimeoutError::Disconnected) => {
                match parser.join().map_err(Box::<dyn Any + Send>::downcast) {
                    Err(Ok(error)) => Err(*error),
                    _ => Err(FileError::new(
                        FileErrorKind::Broken,
                        "it is broken: the parser failed on it",
                    )),
                }
            }
        }
    }

    fn time_left(&self) -> Duration {
        self.time.saturating_sub(self.started.elapsed())
    }

    fn too_slow(&self) -> FileError {
        FileError::too_large(format!("it takes more than {:?} to read", self.time))
    }
}
