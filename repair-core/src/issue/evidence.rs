use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Path;

/// Where a `grounded` value stands in the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    path: Path,
    span: Option<Range<usize>>,
}

impl Evidence {
    pub(crate) fn new(path: Path, span: Option<Range<usize>>) -> Self {
        Self { path, span }
    }

    /// The value's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The bytes of the source text that spell the value, or `None` when it is unverified.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.clone()
    }

    /// False when there was no source text to look in, as with an image.
    pub fn is_verified(&self) -> bool {
        self.span.is_some()
    }
}
