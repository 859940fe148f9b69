use std::fmt;

/// Labels cannot be read or used, or do not support a gate. The message says what to do.
///
/// A document whose extraction fails is no such error: it is counted in the report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    message: String,
    labels_needed: Option<usize>,
    lacks_scores: bool,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            labels_needed: None,
            lacks_scores: false,
        }
    }

    pub(crate) fn needing(mut self, labels: usize) -> Self {
        self.labels_needed = Some(labels);
        self
    }

    pub(crate) fn no_scores() -> Self {
        Self {
            lacks_scores: true,
            ..Self::new(
                "no record has a score: evaluate with `confidence(true)` on a model that gives \
                 log-probabilities, or with `agreement` or `samples`, or `train` a gate",
            )
        }
    }

    /// Whether the cause is that records get no scores, as from a model without log-probabilities.
    pub fn lacks_scores(&self) -> bool {
        self.lacks_scores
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
