//! Finds where a value stands in the source text.

mod cardinals;
mod dates;
mod decimal;
mod digits;
mod fold;
mod numbers;
mod numeral;
mod sign;
mod split;
mod text;
mod times;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use jiff::civil::{Date, Time};

use crate::spelling::DateOrder;
use dates::Dates;
use decimal::Decimal;
use digits::AsciiDigits;
pub(crate) use split::words;
use text::Words;

/// A source text. Each kind of value is indexed when the first of its kind is looked up.
///
/// `find_*` gives the bytes of the first place that spells a value, and `all_*` of every place.
pub(crate) struct Source {
    text: Arc<str>,
    order: Option<DateOrder>,
    words: OnceLock<Words>,
    digits: OnceLock<AsciiDigits>,
    dates: OnceLock<Dates>,
    times: OnceLock<HashMap<Time, Range<usize>>>,
    numbers: OnceLock<HashMap<Decimal, Vec<Range<usize>>>>,
}

impl Source {
    pub(crate) fn new(text: Arc<str>, order: Option<DateOrder>) -> Self {
        Self {
            text,
            order,
            words: OnceLock::new(),
            digits: OnceLock::new(),
            dates: OnceLock::new(),
            times: OnceLock::new(),
            numbers: OnceLock::new(),
        }
    }

    /// The text as it was given, which spans point into.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Finds whole words, regardless of case, spacing, punctuation and Unicode form.
    pub(crate) fn find_text(&self, value: &str) -> Option<Range<usize>> {
        self.words().first(value)
    }

    /// Finds a whole number in any usual spelling, with its sign.
    pub(crate) fn find_number(&self, json_number: &str) -> Option<Range<usize>> {
        self.places_of_number(json_number).next()
    }

    /// Finds a date in any usual spelling. With no order given, `03/04/2018` spells two days.
    pub(crate) fn find_date(&self, date: Date) -> Option<Range<usize>> {
        self.places_of_date(date).next()
    }

    pub(crate) fn find_time(&self, time: Time) -> Option<Range<usize>> {
        let times = self
            .times
            .get_or_init(|| times::index(self.digits().text()));
        Some(self.digits().original(times.get(&time)?))
    }

    pub(crate) fn all_text(&self, value: &str) -> Vec<Range<usize>> {
        apart(self.words().all(value))
    }

    pub(crate) fn all_numbers(&self, json_number: &str) -> Vec<Range<usize>> {
        apart(self.places_of_number(json_number).collect())
    }

    pub(crate) fn all_dates(&self, date: Date) -> Vec<Range<usize>> {
        apart(self.places_of_date(date).collect())
    }

    /// The days that the source prints, in order, unless a date in it has two readings.
    pub(crate) fn certain_dates(&self) -> Option<Vec<Date>> {
        let Dates { days, spans } = self.dates();
        let places = days
            .iter()
            .flat_map(|(day, places)| places.iter().map(|place| (place.start, *day)));
        let is_spelled_out = |(start, _): &(usize, Date)| {
            spans.binary_search_by_key(start, |span| span.start).is_ok()
        };
        let mut places: Vec<_> = places.filter(is_spelled_out).collect();
        places.sort_unstable();
        places.dedup();
        let is_certain = places.windows(2).all(|pair| pair[0].0 != pair[1].0);
        let mut seen = HashSet::new();
        let days = places.into_iter().map(|(_, day)| day);
        is_certain.then(|| days.filter(|day| seen.insert(*day)).collect())
    }

    fn places_of_number(&self, json_number: &str) -> impl Iterator<Item = Range<usize>> {
        let index = || numbers::index(self.digits().text(), &self.dates().spans);
        let numbers = self.numbers.get_or_init(index);
        let places = Decimal::parse(json_number).and_then(|number| numbers.get(&number));
        places
            .into_iter()
            .flatten()
            .map(|span| self.digits().original(span))
    }

    fn places_of_date(&self, date: Date) -> impl Iterator<Item = Range<usize>> {
        let places = self.dates().days.get(&date);
        places
            .into_iter()
            .flatten()
            .map(|span| self.digits().original(span))
    }

    fn words(&self) -> &Words {
        self.words
            .get_or_init(|| Words::new(Arc::clone(&self.text)))
    }

    fn digits(&self) -> &AsciiDigits {
        self.digits.get_or_init(|| AsciiDigits::new(&self.text))
    }

    fn dates(&self) -> &Dates {
        (self.dates).get_or_init(|| Dates::new(self.digits().text(), self.order))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// Drops each span that overlaps one before it.
fn apart(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.dedup_by(|span, kept| span.start < kept.end);
    spans
}
