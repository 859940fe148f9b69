//! Finds a text in a source, and gives each value of a record an occurrence of its own.

mod column;
mod currency;
mod placement;
mod split;
mod symbols;
mod text;
mod walk;
mod wanted;

use std::ops::Range;

use jiff::civil::Date;

use crate::source::Occurrence;

pub(crate) use crate::source::Source;
pub(crate) use placement::{Claim, place};
pub(crate) use split::words;

/// The bytes of every occurrence of a value, for those who count them.
impl Source {
    pub(crate) fn all_text(&self, value: &str) -> Vec<Range<usize>> {
        spans(&self.find_text(value))
    }

    pub(crate) fn all_numbers(&self, json_number: &str) -> Vec<Range<usize>> {
        spans(&self.find_number(json_number))
    }

    pub(crate) fn all_dates(&self, date: Date) -> Vec<Range<usize>> {
        spans(&self.find_date(date))
    }
}

fn spans(occurrences: &[Occurrence]) -> Vec<Range<usize>> {
    occurrences.iter().map(|one| one.start..one.end).collect()
}
