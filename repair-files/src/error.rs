use std::fmt;

/// Why a file, or a part of it, could not be read. Its text names the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileError {
    kind: FileErrorKind,
    message: String,
}

/// The kind of a [`FileError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FileErrorKind {
    /// The file is past one of the [`FileLimits`](crate::FileLimits).
    TooLarge,
    /// Its format is unknown, or needs a feature that is off.
    Unsupported,
    /// It needs a password, or another one.
    Encrypted,
    /// It is cut off or damaged.
    Broken,
    /// Only OCR could read it, and OCR is off or not installed.
    NoOcr,
    /// It shows print in which OCR found no words.
    Illegible,
    /// The OCR engine failed, or the system could not start a thread.
    Failed,
}

impl FileError {
    /// An error with a message for the user, such as an [`Ocr`](crate::Ocr) engine returns.
    pub fn new(kind: FileErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { kind, message }
    }

    /// The kind of failure.
    pub fn kind(&self) -> FileErrorKind {
        self.kind
    }

    #[cfg(feature = "files")]
    pub(crate) fn broken(cause: &str) -> Self {
        Self::new(FileErrorKind::Broken, format!("it is broken: {cause}"))
    }

    pub(crate) fn too_large(message: impl Into<String>) -> Self {
        Self::new(FileErrorKind::TooLarge, message)
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for FileError {}
