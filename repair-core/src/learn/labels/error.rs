use std::fmt;

/// Labels cannot be read or used, or do not support a gate. The message says what to do.
///
/// A document whose extraction fails is no such error: it is counted in the report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    message: String,
    labels_needed: Option<usize>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            labels_needed: None,
        }
    }

    pub(crate) fn needing(mut self, labels: usize) -> Self {
        self.labels_needed = Some(labels);
        self
    }

    /// When there are too few labels to calibrate: the fewest records or values that must pass,
    /// all of them right.
    pub fn labels_needed(&self) -> Option<usize> {
        self.labels_needed
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
