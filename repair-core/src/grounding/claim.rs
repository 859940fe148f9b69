//! A value of a record, with every place where the source prints it.

use crate::document::source::{Occurrence, Occurrences, Source};
use crate::issue::{Evidence, Path};
use crate::json::Ordered;

#[derive(Clone)]
pub(crate) struct Claim {
    pub path: Path,
    pub kind: ValueKind,
    /// `None` if there was no source to look in.
    pub occurrences: Option<Occurrences>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ValueKind {
    Text,
    /// A date or a time.
    Date,
    Number {
        value: f64,
        /// Whether it is under `grounded(signed)`.
        is_signed: bool,
    },
    /// A value that is not `grounded`. It helps to place its row, and is never at fault.
    Hint,
}

impl ValueKind {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number { .. })
    }
}

impl Claim {
    /// The claim of a value that need not be printed.
    pub fn hint(path: Path, value: &Ordered, source: &Source) -> Self {
        Self {
            path,
            kind: ValueKind::Hint,
            occurrences: Some(source.find_value(value)),
        }
    }

    pub fn found(&self) -> &[Occurrence] {
        self.occurrences.as_deref().unwrap_or_default()
    }

    /// The evidence that points to the occurrence with this index.
    pub fn evidence(&self, occurrence: usize) -> Evidence {
        let path = self.path.clone();
        match self.found().get(occurrence) {
            Some(one) => Evidence::at(path, one.start..one.end, one.pieces.to_vec(), one.page),
            None => Evidence::unverified(path),
        }
    }
}
