use std::path::Path;
use std::{fmt, io};

use repair_files::{FileError, FileErrorKind};

use super::MAX_BYTES;
use crate::issue::printable;

/// Why a file could not be read as a document. Its text names the file and the cause.
#[derive(Debug)]
pub struct OpenError {
    kind: OpenErrorKind,
    message: String,
}

/// The kind of an [`OpenError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OpenErrorKind {
    /// The system could not read the file.
    Io(io::ErrorKind),
    /// The file is past a limit of size or work.
    TooLarge,
    /// Its format is unknown, or needs the feature `files`.
    Unsupported,
    /// It is empty, or only OCR could read it and OCR is off or not installed.
    NoText,
    /// It needs a password, or another one.
    Encrypted,
    /// It is cut off or damaged.
    Broken,
}

impl OpenError {
    /// The kind of failure.
    pub fn kind(&self) -> OpenErrorKind {
        self.kind
    }

    pub(super) fn new(kind: OpenErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { kind, message }
    }

    #[expect(clippy::needless_pass_by_value, reason = "for `map_err`")]
    pub(super) fn io(cause: io::Error) -> Self {
        Self::new(OpenErrorKind::Io(cause.kind()), cause.to_string())
    }

    #[expect(clippy::needless_pass_by_value, reason = "for `map_err`")]
    pub(super) fn of_reader(cause: FileError) -> Self {
        let kind = match cause.kind() {
            FileErrorKind::TooLarge => OpenErrorKind::TooLarge,
            FileErrorKind::Unsupported => OpenErrorKind::Unsupported,
            FileErrorKind::Encrypted => OpenErrorKind::Encrypted,
            FileErrorKind::Broken => OpenErrorKind::Broken,
            FileErrorKind::NoOcr => OpenErrorKind::NoText,
            _ => OpenErrorKind::Io(io::ErrorKind::Other),
        };
        Self::new(kind, cause.to_string())
    }

    pub(super) fn too_large(what: &str) -> Self {
        let message = format!("{what} is larger than {} MiB", MAX_BYTES >> 20);
        Self::new(OpenErrorKind::TooLarge, message)
    }

    pub(super) fn of_file(self, path: &Path) -> Self {
        let message = format!("cannot read {}: {self}", path.display());
        Self::new(self.kind, printable(&message))
    }
}

impl fmt::Display for OpenError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for OpenError {}
