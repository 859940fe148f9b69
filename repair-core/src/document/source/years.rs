//! The year that a document gives to a date which is printed without one.

use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::numeral::numerals;
use crate::document::spelling::{DateOrder, Yearless};

/// A day further than this from a full date is not taken to share its year.
const MAX_DAYS_IN_YEAR: i64 = 300;

/// What the document prints with a year, by its place in the text.
#[derive(Default)]
pub(super) struct Years {
    periods: Vec<(usize, RangeInclusive<Date>)>,
    dates: Vec<(usize, Vec<Date>)>,
}

impl Years {
    /// A period of much more than a year says nothing of a day's year.
    pub(super) fn add_period(&mut self, at: usize, first: Date, last: Date) {
        if first <= last && days_apart(first, last) <= 400 {
            self.periods.push((at, first..=last));
        }
    }

    pub(super) fn add_date(&mut self, at: usize, readings: &[Date]) {
        if !readings.is_empty() {
            self.dates.push((at, readings.to_vec()));
        }
    }

    /// A document with no full date may name one year, as `Calendar 2025` does.
    pub(super) fn or_lone_year(mut self, text: &str) -> Self {
        if self.dates.is_empty() && self.periods.is_empty() {
            let numbers = numerals(text).filter_map(|span| text[span].parse().ok());
            let mut years = numbers.filter(|year| (1990..2100).contains(year));
            if let Some(year) = years
                .next()
                .filter(|&first| years.all(|year| year == first))
                && let Ok(first) = Date::new(year, 1, 1)
            {
                self.add_period(0, first, first.last_of_year());
            }
        }
        self
    }

    /// The days that `date`, printed at `at`, could mean.
    ///
    /// It lies in the period printed last before it, or in the first. Failing that, it lies near the
    /// full date printed last before it, or near the first.
    pub(super) fn complete(
        &self,
        date: &Yearless,
        at: usize,
        order: Option<DateOrder>,
    ) -> Vec<Date> {
        for period in last_and_first(&self.periods, at) {
            let years = period.start().year()..=period.end().year();
            let days = years.flat_map(|year| date.days_in(year, order));
            let days: Vec<_> = days.filter(|day| period.contains(day)).collect();
            if !days.is_empty() {
                return days;
            }
        }
        let periods = last_and_first(&self.periods, at).map(RangeInclusive::end);
        let anchors = last_and_first(&self.dates, at).flatten().chain(periods);
        let near = |&anchor: &Date| {
            let years = anchor.year() - 1..=anchor.year() + 1;
            years
                .flat_map(move |year| date.days_in(year, order))
                .filter(move |&day| {
                    let reach = if day.year() == anchor.year() {
                        MAX_DAYS_IN_YEAR
                    } else {
                        365 / 2
                    };
                    days_apart(day, anchor) <= reach
                })
        };
        anchors.flat_map(near).collect()
    }
}

fn last_and_first<T>(printed: &[(usize, T)], at: usize) -> impl Iterator<Item = &T> {
    let before = &printed[..printed.partition_point(|(start, _)| *start < at)];
    before
        .last()
        .into_iter()
        .chain(printed.first())
        .map(|(_, item)| item)
}

fn days_apart(a: Date, b: Date) -> i64 {
    a.duration_until(b).as_hours().abs() / 24
}
