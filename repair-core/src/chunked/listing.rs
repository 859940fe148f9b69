//! What a long list gives.

use std::ops::Range;

use crate::driver::Error;
use crate::issue::{Evidence, Issues, Mend};
use crate::repair::{Case, Missed, Transcript, Unchecked};

/// The items of a document, and all that did not become one.
///
/// ```no_run
/// # #[derive(Debug, repair_core::Extractable)] struct Payment { amount: f64 }
/// # async fn run(extractor: repair_core::Extractor, statement: &str) -> Result<(), repair_core::Error> {
/// let listing = extractor.extract_all::<Payment>(statement).await?;
/// let total: f64 = listing.items.iter().map(|item| item.value.amount).sum();
/// if !listing.is_complete() {
///     eprintln!("{total} may lack rows: see `failed` and `missed`");
/// }
/// # Ok(()) }
/// ```
///
#[doc = include_str!("listing.md")]
#[derive(Debug)]
#[non_exhaustive]
#[must_use = "a listing may be incomplete"]
pub struct Listing<T> {
    /// The valid items, in the document's order.
    pub items: Vec<Listed<T>>,
    /// The items that could not be repaired, and the parts that got no readable reply. The document
    /// of each is its own [stretch](Transcript::stretch).
    pub failed: Vec<Case<T>>,
    /// The stretches that were not read, and the lines that hold an item, or may, and gave none.
    pub missed: Vec<Missed>,
    /// The bytes of each line that could have been a row, and holds no item by the model's word.
    pub passed_over: Vec<Range<usize>>,
    /// The calls that failed. Each left a stretch unread or an item unrepaired.
    pub errors: Vec<Error>,
    /// The whole document and its usage, with the conversations as its [parts](Transcript::parts).
    pub transcript: Transcript,
    pub(super) is_checked: bool,
}

/// A valid item of a [`Listing`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listed<T> {
    /// The item.
    pub value: T,
    /// The bytes of its lines in the whole document, if its values show where it stands.
    pub span: Option<Range<usize>>,
    /// Where each `grounded` value stands in the whole document.
    pub evidence: Vec<Evidence>,
    /// What was changed in it without asking the model.
    pub mends: Vec<Mend>,
    /// The checks that did not run, because a value in them is null, or because they are Rust code
    /// that a schema [left behind](crate::Schema::left_behind).
    pub unchecked: Vec<Unchecked>,
    /// The rules in `warn(..)` that the item breaks.
    pub warnings: Issues,
}

/// Whether a [`Listing`] has every item of its document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Completeness {
    /// Nothing failed, and every line that could be a row gave an item or was passed over.
    Complete,
    /// An item or a part failed, or a stretch was missed.
    Incomplete,
    /// Nothing failed, but a skipped row would not show: the items have no `grounded` value that
    /// places them, or the document has no source text.
    Unknown,
}

/// What [`Extractor::stream_all`](crate::Extractor::stream_all) gives.
#[derive(Debug)]
#[non_exhaustive]
pub enum ListEvent<T> {
    /// A valid item. Only the last look at all rows together can still fault it, and its case is
    /// then among those that [failed](Listing::failed).
    Item(Listed<T>),
    /// The last event. Its listing has all but the items.
    Done(Listing<T>),
}

impl<T> Listing<T> {
    /// Whether no item is lacking, or that cannot be told.
    pub fn completeness(&self) -> Completeness {
        if !self.failed.is_empty() || !self.missed.is_empty() {
            Completeness::Incomplete
        } else if self.is_checked {
            Completeness::Complete
        } else {
            Completeness::Unknown
        }
    }

    /// Whether it is known to be [complete](Completeness::Complete).
    pub fn is_complete(&self) -> bool {
        self.completeness() == Completeness::Complete
    }
}
