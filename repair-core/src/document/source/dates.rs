//! Every date that a document prints.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use jiff::civil::Date;

use super::Source;
use super::fold::is_spaced_letter;
use super::years::Years;
use crate::document::spelling::{
    DateOrder, Locale, PrintedDate, Yearless, day_starting, end_in_month, joiner, month_starting,
};

#[derive(Default)]
pub(super) struct Dates {
    pub(super) days: HashMap<Date, Vec<Range<usize>>>,
    /// In order, the stretches of text whose digits are not numbers.
    pub(super) spans: Vec<Range<usize>>,
    /// The days in order, unless a date has two readings or may be no date at all.
    pub(super) certain: Option<Vec<Date>>,
}

impl Source {
    /// Each day that is printed, in no order, with its places in the plain text.
    #[cfg(feature = "extractor")]
    pub(crate) fn printed_dates(&self) -> impl Iterator<Item = (Date, &[Range<usize>])> {
        let days = self.dates().days.iter();
        days.map(|(day, spans)| (*day, spans.as_slice()))
    }
}

enum Printed {
    Whole(PrintedDate),
    /// The start of a range that the next date ends, as in `Jul 1 - Jul 31, 2025`.
    Start(Yearless),
    /// The same with no month of its own, as in `1 to 31 July 2025`.
    StartDay(i8),
    Yearless(Yearless),
    /// `March 2025`, which is no date but gives others their year.
    Month(Date),
}

impl Dates {
    pub(super) fn new(text: &str, order: Option<DateOrder>, locale: Option<Locale>) -> Self {
        let mut printed = Scan::all(text, locale);
        let habit = order.or_else(|| follow_habit(text, &mut printed));
        let mut readings = vec![Vec::new(); printed.len()];
        // Backwards, since the start of a range needs its end.
        for (at, (_, date)) in printed.iter().enumerate().rev() {
            let ends: &[Date] = readings.get(at + 1).map_or(&[], Vec::as_slice);
            readings[at] = match date {
                Printed::Whole(date) => date.days(order),
                Printed::Start(start) => ends
                    .iter()
                    .flat_map(|&end| last_before(start, end, habit))
                    .collect(),
                Printed::StartDay(day) => {
                    let ends = ends.iter().filter(|end| *day < end.day());
                    ends.flat_map(|end| end.with().day(*day).build()).collect()
                }
                Printed::Yearless(_) | Printed::Month(_) => Vec::new(),
            };
        }
        if printed
            .iter()
            .any(|(_, date)| matches!(date, Printed::Yearless(_)))
        {
            let years = years(text, &printed, &readings);
            for ((span, date), days) in printed.iter().zip(&mut readings) {
                if let Printed::Yearless(date) = date {
                    *days = years.complete(date, span.start, habit);
                }
            }
        }
        Self::of(text, &printed, readings)
    }

    fn of(text: &str, printed: &[(Range<usize>, Printed)], readings: Vec<Vec<Date>>) -> Self {
        let mut dates = Self::default();
        let (mut certain, mut is_certain) = (Vec::new(), true);
        for ((span, date), mut days) in printed.iter().zip(readings) {
            days.sort_unstable();
            days.dedup();
            let free_from = dates.spans.last().map_or(0, |last| last.end);
            let is_listed = match date {
                Printed::Whole(date) if is_firm(date) => {
                    dates
                        .spans
                        .push(span.start.max(free_from)..span.end.max(free_from));
                    span.start >= free_from
                }
                Printed::Yearless(date) if date.is_bare => {
                    is_certain &= days.is_empty() || !starts_row(&text[..span.start]);
                    false
                }
                Printed::Whole(_) | Printed::Month(_) => false,
                Printed::Start(_) | Printed::StartDay(_) | Printed::Yearless(_) => true,
            };
            if is_listed {
                is_certain &= days.len() <= 1;
                certain.extend(&days);
            }
            for day in days {
                dates.days.entry(day).or_default().push(span.clone());
            }
        }
        let mut seen = HashSet::new();
        certain.retain(|day| seen.insert(*day));
        dates.certain = is_certain.then_some(certain);
        dates
    }
}

/// Whether its digits can only be a date. The end of `5 March 1240` is more likely an amount.
fn is_firm(date: &PrintedDate) -> bool {
    !date.is_bare
        && date
            .days(None)
            .iter()
            .all(|day| (1900..2200).contains(&day.year()))
}

/// Where all dates with one mark that show an order show the same, the others with that mark follow.
///
/// It gives the order if the whole document has but one.
fn follow_habit(text: &str, printed: &mut [(Range<usize>, Printed)]) -> Option<DateOrder> {
    let mark = |span: &Range<usize>| text[span.clone()].chars().find(|c| !c.is_ascii_digit());
    let mut shown = HashSet::new();
    for (span, date) in &*printed {
        if let Printed::Whole(date) = date
            && let Some(order) = date.shown_order().filter(|_| is_firm(date))
        {
            shown.insert((mark(span), order));
        }
    }
    let only = |fits: &dyn Fn(Option<char>) -> bool| {
        let mut orders = shown
            .iter()
            .filter(|(mark, _)| fits(*mark))
            .map(|(_, order)| *order);
        let first = orders.next()?;
        orders.all(|order| order == first).then_some(first)
    };
    for (span, date) in printed {
        if let Printed::Whole(date) = date
            && let Some(order) = only(&|other| other == mark(span))
        {
            date.prefer(order);
        }
    }
    only(&|_| true)
}

/// Each reading of `start`, in the last year that keeps it from passing `end`.
fn last_before(start: &Yearless, end: Date, order: Option<DateOrder>) -> Vec<Date> {
    let in_year = |year| {
        start
            .days_in(year, order)
            .filter(|&day| day <= end)
            .collect::<Vec<_>>()
    };
    let same_year = in_year(end.year());
    if same_year.is_empty() {
        in_year(end.year() - 1)
    } else {
        same_year
    }
}

fn years(text: &str, printed: &[(Range<usize>, Printed)], readings: &[Vec<Date>]) -> Years {
    let mut years = Years::default();
    let mut previous: Option<(usize, &[Date])> = None;
    for ((span, date), days) in printed.iter().zip(readings) {
        match date {
            Printed::Month(first) => years.add_period(span.start, *first, first.last_of_month()),
            Printed::Whole(date) if !is_firm(date) => continue,
            _ => {}
        }
        if let Some((end, starts)) = previous
            && let Some(between) = text.get(end..span.start)
            && joiner(between) == Some(between.len())
            && let (Some(&first), Some(&last)) = (starts.iter().min(), days.iter().max())
        {
            years.add_period(span.start, first, last);
        }
        years.add_date(span.start, days);
        previous = Some((span.end, days));
    }
    years.or_lone_year(text)
}

/// One pass over the words of a text.
struct Scan<'a> {
    text: &'a str,
    locale: Option<Locale>,
    found: Vec<(Range<usize>, Printed)>,
    /// Where the last firm date, and the last one without a year, end.
    firm_end: usize,
    yearless_end: usize,
}

impl<'a> Scan<'a> {
    fn all(text: &'a str, locale: Option<Locale>) -> Vec<(Range<usize>, Printed)> {
        let mut scan = Self {
            text,
            locale,
            found: Vec::new(),
            firm_end: 0,
            yearless_end: 0,
        };
        let (mut previous, mut read_to) = (' ', 0);
        let mut digits = text
            .bytes()
            .enumerate()
            .filter(|(_, byte)| byte.is_ascii_digit())
            .map(|(at, _)| at)
            .peekable();
        for (at, c) in text.char_indices() {
            let begins_word = if c.is_ascii_digit() {
                !previous.is_ascii_digit() && at >= scan.firm_end
            } else {
                // `12 JUN 27 18` holds two dates that overlap.
                is_spaced_letter(c) && !is_spaced_letter(previous)
            };
            previous = c;
            if !begins_word || at < read_to {
                continue;
            }
            while digits.next_if(|&digit| digit < at).is_some() {}
            if digits.peek().is_some_and(|digit| digit - at <= NAME_REACH) {
                read_to = scan.read(at).unwrap_or(read_to);
            }
        }
        scan.found
    }

    /// Reads what begins at `at`. For a range, it gives the place up to which all is read.
    fn read(&mut self, at: usize) -> Option<usize> {
        let (before, rest) = self.text.split_at(at);
        let is_free = at >= self.firm_end.max(self.yearless_end) && !is_tied(before, rest);
        let yearless = is_free
            .then(|| Yearless::starting(rest, self.locale))
            .flatten();
        let yearless = match yearless {
            Some((start, length)) => match self.range_end(at + length, &start, rest) {
                Some(end) => {
                    return Some(self.push_range(at..at + length, Printed::Start(start), end));
                }
                None => Some((start, at..at + length)),
            },
            None => None,
        };
        if is_free
            && let Some((day, length)) = day_starting(rest)
            && let Some(end) = self.date_after_joiner(at + length)
            && self.text[end.0.clone()].starts_with(|c: char| c.is_ascii_digit())
        {
            return Some(self.push_range(at..at + length, Printed::StartDay(day), end));
        }
        if let Some((date, length)) = PrintedDate::starting(rest, self.locale)
            && !is_tail(before, &rest[..length], date.is_bare)
        {
            self.push_whole(at..at + length, date);
        }
        if at < self.firm_end {
            return None;
        }
        if let Some((date, span)) =
            yearless.filter(|(date, span)| !date.is_bare || self.stands_as_date(span))
        {
            self.yearless_end = span.end;
            self.found.push((span, Printed::Yearless(date)));
        } else if let Some(first) = month_starting(rest, self.locale) {
            self.found.push((at..at, Printed::Month(first)));
        }
        None
    }

    fn date_after_joiner(&self, at: usize) -> Option<(Range<usize>, PrintedDate)> {
        let start = at + joiner(&self.text[at..])?;
        let (date, length) = PrintedDate::starting(&self.text[start..], self.locale)?;
        (is_firm(&date) && !self.text[at..start].contains("  "))
            .then_some((start..start + length, date))
    }

    fn range_end(
        &self,
        at: usize,
        start: &Yearless,
        spelled: &str,
    ) -> Option<(Range<usize>, PrintedDate)> {
        self.date_after_joiner(at).or_else(|| {
            let from =
                at + joiner(&self.text[at..]).filter(|_| spelled.starts_with(is_spaced_letter))?;
            let (date, length) = end_in_month(start, &self.text[from..])?;
            Some((from..from + length, date))
        })
    }

    fn push_range(
        &mut self,
        span: Range<usize>,
        start: Printed,
        end: (Range<usize>, PrintedDate),
    ) -> usize {
        self.firm_end = end.0.end;
        self.found
            .extend([(span, start), (end.0, Printed::Whole(end.1))]);
        self.firm_end
    }

    fn push_whole(&mut self, span: Range<usize>, date: PrintedDate) {
        if span.start < self.yearless_end {
            // `Mar 14 Mar 15` is two days, and the `12` of `table 12 June 27, 2018` is none.
            if date.short_year || !is_firm(&date) {
                return self
                    .found
                    .extend(date.is_bare.then_some((span, Printed::Whole(date))));
            }
            self.found
                .pop_if(|(_, last)| matches!(last, Printed::Yearless(_)));
        }
        if is_firm(&date) {
            self.firm_end = self.firm_end.max(span.end);
        }
        self.found.push((span, Printed::Whole(date)));
    }

    /// Whether what could be an amount, a fraction or other words is placed as a date is: it opens a
    /// row or follows a date, it is padded as `08/14`, or it is as `14 mrt` or `8/14` and ends its phrase.
    fn stands_as_date(&self, span: &Range<usize>) -> bool {
        let (before, after) = (&self.text[..span.start], &self.text[span.end..]);
        let is_gap = |c| matches!(c, ' ' | '\t' | '|' | ',' | ';');
        let has_row = after
            .trim_start_matches(is_gap)
            .starts_with(char::is_alphanumeric);
        let follows_date =
            self.yearless_end > 0 && before.trim_end_matches(is_gap).len() == self.yearless_end;
        let is_padded = matches!(self.text[span.clone()].as_bytes(), [_, _, b'/', _, _]);
        let spelled = &self.text[span.clone()];
        let ends_phrase = !after
            .strip_prefix(' ')
            .is_some_and(|rest| rest.starts_with(char::is_lowercase));
        let is_cell = spelled.contains('/') && before.ends_with("  ");
        let is_named =
            spelled.starts_with(char::is_numeric) && spelled.contains(char::is_alphabetic);
        is_padded
            || ((is_named || is_cell) && ends_phrase)
            || (has_row && (follows_date || starts_row(before)))
    }
}

/// The most bytes from the start of a month's name to the digits after it.
const NAME_REACH: usize = 48;

fn starts_row(before: &str) -> bool {
    let lead = before.trim_end_matches([' ', '\t', '|', '"']);
    lead.is_empty() || lead.ends_with(['\n', '\x0c'])
}

/// Whether the digits that `rest` begins with go on from a code, a number or an era's year.
fn is_tied(before: &str, rest: &str) -> bool {
    let mut lead = before.chars().rev();
    rest.starts_with(|c: char| c.is_ascii_digit())
        && match (lead.next(), lead.next()) {
            (Some('.' | ',' | '-' | '/' | ':'), Some('0'..='9')) | (Some('年'), _) => true,
            (last, _) => last.is_some_and(is_spaced_letter),
        }
}

/// Whether `date` only ends a longer code or number, as in `10.1.2.18` or `INV20180627`.
fn is_tail(before: &str, date: &str, is_bare: bool) -> bool {
    let mut before = before.chars().rev();
    match (before.next(), before.next()) {
        (Some(letter), _) if is_spaced_letter(letter) => is_bare,
        (Some(mark @ ('.' | '-' | '/' | ':')), Some('0'..='9')) => {
            // The date of `A3-5 March 2018` is one all the same.
            let joins_parts = date
                .trim_start_matches(|c: char| c.is_ascii_digit())
                .starts_with(mark);
            joins_parts || is_bare || matches!(mark, '.' | ':')
        }
        _ => false,
    }
}
