//! Accounts for the rows of a list: each row on lines of its own, and each line that could be a row.
//!
//! | Module | Decides |
//! | --- | --- |
//! | `list` | Which value identifies a row (its key), and where each field usually stands |
//! | `anchor` | The home line of each row |
//! | `assign` | The occurrence of each value, and whether it belongs to another row |
//! | `columns`, `signs` | Whether an amount is from the wrong column, or has the wrong sign |
//! | `balance` | Whether a field holds the running balance in every row |
//! | `pattern`, `coverage` | Which unused lines could be rows |
//! | `unlike` | Which rows could be something else, such as a balance |
//! | `inquiry` | What a model is asked about those lines, and what its answer means |
//!
//! Looks never decide that a row was missed. They only choose what to ask.

mod anchor;
mod assign;
mod balance;
mod columns;
mod coverage;
mod fault;
mod inquiry;
mod list;
mod pattern;
mod signs;
mod table;
#[cfg(test)]
mod tests;
mod unlike;

use std::collections::HashSet;

pub(crate) use coverage::{Coverage, UnusedLine};
pub(crate) use fault::{Problem, RowFault, denied_row, quoted_line};
pub(crate) use inquiry::{AskedLine, Inquiry, Verdicts};
pub(crate) use pattern::{ItemKinds, RowPattern, Scope};
#[cfg(feature = "extractor")]
pub(crate) use table::PlacedRow;
pub(crate) use table::Table;

use super::claim::Claim;
use crate::document::source::Source;
use list::RowList;

pub(super) struct Alignment {
    pub table: Table,
    /// The index of each claim, with the index of the occurrence that it was given.
    pub chosen: Vec<(usize, usize)>,
    pub faults: Vec<RowFault>,
}

/// Aligns the rows that the claims with these `indexes` belong to. Occurrences that start at a byte
/// in `taken` back another list, and are used only if no other will do.
pub(super) fn align(
    source: &Source,
    claims: &[Claim],
    indexes: &[usize],
    taken: &HashSet<usize>,
) -> Alignment {
    let list = RowList::new(source, claims, indexes);
    let anchors = anchor::choose(&list, taken);
    let mut alignment = assign::assign(&list, &anchors);
    let known: HashSet<_> = alignment.faults.iter().map(|it| it.path.clone()).collect();
    let more = alignment.table.faults(source).into_iter();
    alignment
        .faults
        .extend(more.filter(|it| !known.contains(&it.path)));
    alignment
        .faults
        .sort_by_cached_key(|fault| fault.path.clone());
    alignment
}
