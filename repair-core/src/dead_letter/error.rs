use std::{fmt, io, iter};

use crate::issue::printable;

/// Why a store could not take or give a letter.
///
/// Its text names the store and the cause, and never holds a password.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    line: Option<u64>,
}

/// The kind of a store's [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting or a call is wrong, so trying again will not help.
    Invalid,
    /// The file or server failed, refused, or did not answer in time.
    Unavailable,
    /// The letter is larger than the store takes.
    TooLarge,
    /// What the store holds is not a letter.
    Damaged,
    /// The letter was written by a later release, in a version that this one does not know.
    NewerVersion,
}

impl Error {
    /// An error for a [`Store`](super::Store) of your own.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self {
            kind,
            message: printable(&message.to_string()).into_owned(),
            line: None,
        }
    }

    /// Keeps the causes as text, so that no client's type can be reached through an error.
    pub(super) fn unavailable(doing: impl fmt::Display, cause: &dyn std::error::Error) -> Self {
        let mut message = doing.to_string();
        for cause in iter::successors(Some(cause), |cause| cause.source()) {
            let cause = cause.to_string();
            if !message.contains(&cause) {
                message = format!("{message}: {cause}");
            }
        }
        Self::new(ErrorKind::Unavailable, message)
    }

    #[cfg(any(
        feature = "amqp",
        feature = "kafka",
        feature = "postgres",
        feature = "sqs"
    ))]
    pub(super) fn timed_out(after: std::time::Duration) -> Self {
        let message = format_args!("no answer within {after:?}");
        Self::new(ErrorKind::Unavailable, message)
    }

    /// Adds the letter's size to a `TooLarge` error, since not every broker names it.
    #[cfg(any(feature = "amqp", feature = "kafka", feature = "sqs"))]
    pub(super) fn for_letter_of(self, bytes: usize) -> Self {
        if self.kind != ErrorKind::TooLarge {
            return self;
        }
        let advice = "raise the store's limit, or keep such letters in a file with `Spooled`";
        let message = format_args!("{self} (the letter has {bytes} bytes: {advice})");
        Self::new(self.kind, message)
    }

    pub(super) fn nothing_held() -> Self {
        Self::new(ErrorKind::Invalid, "the pass holds no letter to settle")
    }

    /// Says where in a store the error was met.
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind, format_args!("{place}: {}", self.message))
    }

    pub(crate) fn on_line(self, file: impl fmt::Display, line: u64) -> Self {
        Self {
            line: Some(line),
            ..self.at(format_args!("{file}, line {line}"))
        }
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether only one letter could not be read, so that reading can go on with the next.
    pub fn is_unreadable_letter(&self) -> bool {
        matches!(self.kind, ErrorKind::Damaged | ErrorKind::NewerVersion)
    }

    /// The line of a JSONL file that could not be read, from 1.
    pub fn line(&self) -> Option<u64> {
        self.line
    }
}

/// An [`Unavailable`](ErrorKind::Unavailable) error, so that `?` works in a store of your own.
impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        Self::unavailable(&cause, &cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
