//! A value of a record, with every place where the source prints it.

#[cfg(feature = "extractor")]
use crate::document::source::Source;
use crate::document::source::{Occurrence, Occurrences};
use crate::issue::{Evidence, Path};
#[cfg(feature = "extractor")]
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
        sign: SignRule,
    },
    /// A value that is not `grounded`. It helps to place its row, and is never at fault.
    Hint,
}

/// What `grounded` asks of a number's sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SignRule {
    AsPrinted,
    /// `grounded(abs)`
    Either,
    /// `grounded(signed)`
    ByDirection,
}

impl ValueKind {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number { .. })
    }
}

impl Claim {
    /// The claim of a value that need not be printed.
    #[cfg(feature = "extractor")]
    pub fn hint(path: Path, value: &Ordered, source: &Source) -> Self {
        Self {
            path,
            kind: ValueKind::Hint,
            occurrences: Some(source.find_value(value)),
        }
    }

    /// Adds the places that print the number with the other sign, if its rule allows that. In a row,
    /// only its place tells which of the two is meant.
    #[cfg(feature = "extractor")]
    pub fn allow_either_sign(&mut self, source: &Source) {
        if let ValueKind::Number {
            value,
            sign: SignRule::Either,
        } = self.kind
        {
            let found = source.find_magnitude(&value.to_string());
            if found.len() > self.found().len() {
                self.occurrences = Some(found);
            }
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
