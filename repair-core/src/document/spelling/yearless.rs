//! Dates that leave their year, or their month too, to the text around them.

use jiff::civil::Date;

use super::cursor::Cursor;
use super::date::{between_parts, month_name, ordinal, year};
use super::{DateOrder, Locale, PrintedDate};

/// The words between the two ends of a range.
const JOINERS: &[&str] = &[
    "to", "till", "until", "through", "thru", "and", "bis", "und", "au", "et", "a", "al", "à", "y",
    "e", "até", "tot", "til", "do",
];

/// A day and a month, with its readings as `(month, day)`.
pub(crate) struct Yearless {
    day_first: Vec<(i8, i8)>,
    month_first: Vec<(i8, i8)>,
    /// Whether it may as well be something else, as `12.10`, `3/4` and `5 may` can.
    pub(crate) is_bare: bool,
}

impl Yearless {
    /// The day and month that `text` begins with, and their length in bytes.
    pub(crate) fn starting(text: &str, locale: Option<Locale>) -> Option<(Self, usize)> {
        let mut cursor = Cursor(text);
        let date = if text.starts_with(|c: char| c.is_ascii_digit()) {
            (cursor.attempt(numeric))
                .or_else(|| cursor.attempt(east_asian))
                .or_else(|| cursor.attempt(|cursor| day_and_name(cursor, locale)))?
        } else {
            name_and_day(&mut cursor, locale)?
        };
        // A leap year has every day.
        let is_real = date.days_in(2000, None).next().is_some();
        is_real.then_some((date, text.len() - cursor.0.len()))
    }

    /// The days that it could mean in `year`.
    pub(crate) fn days_in(
        &self,
        year: i16,
        order: Option<DateOrder>,
    ) -> impl Iterator<Item = Date> {
        let day_in = |year, &(month, day): &(i8, i8)| Date::new(year, month, day).ok();
        let fits = |readings: &[_]| readings.iter().any(|one| day_in(2000, one).is_some());
        let (one, other): (&[_], &[_]) = match order {
            Some(DateOrder::DayFirst) if fits(&self.day_first) => (&self.day_first, &[]),
            Some(DateOrder::MonthFirst | DateOrder::YearFirst) if fits(&self.month_first) => {
                (&self.month_first, &[])
            }
            _ => (&self.day_first, &self.month_first),
        };
        (one.iter().chain(other)).filter_map(move |reading| day_in(year, reading))
    }

    fn named(months: &[i8], day: i8, is_bare: bool) -> Self {
        Self {
            day_first: months.iter().map(|&month| (month, day)).collect(),
            month_first: Vec::new(),
            is_bare,
        }
    }
}

/// `14.03.`, `08/14` or `14-03`.
fn numeric(cursor: &mut Cursor<'_>) -> Option<Yearless> {
    let first = small_number(cursor)?;
    let mark = cursor.mark(&['.', '/', '-'])?;
    let second = small_number(cursor)?;
    if cursor.goes_on_with(&[mark, '.', ',', ':']) || cursor.0.starts_with(char::is_alphabetic) {
        return None;
    }
    let is_closed = mark == '.' && cursor.mark(&['.']).is_some();
    Some(Yearless {
        day_first: vec![(second, first)],
        month_first: Vec::from_iter((!is_closed).then_some((first, second))),
        is_bare: !is_closed,
    })
}

/// `3月14日` or `3월 14일`.
fn east_asian(cursor: &mut Cursor<'_>) -> Option<Yearless> {
    let month = small_number(cursor)?;
    cursor.gap(&['月', '월'])?;
    let day = small_number(cursor)?;
    cursor.spaces();
    cursor.mark(&['日', '号', '일'])?;
    Some(Yearless::named(&[month], day, false))
}

/// `14 Mar`, `14th of March` or `14MAR`.
fn day_and_name(cursor: &mut Cursor<'_>, locale: Option<Locale>) -> Option<Yearless> {
    let day = small_number(cursor)?;
    ordinal(cursor);
    cursor.close_by(|cursor| between_parts(cursor, &["of", "de"]))?;
    let (months, is_bare) = name(cursor, locale)?;
    Some(Yearless::named(&months, day, is_bare))
}

/// `Mar 14` or `March the 14th`.
fn name_and_day(cursor: &mut Cursor<'_>, locale: Option<Locale>) -> Option<Yearless> {
    let mut at_name = *cursor;
    cursor.name();
    cursor.close_by(|cursor| between_parts(cursor, &["the"]))?;
    let day = small_number(cursor)?;
    ordinal(cursor);
    let (months, is_bare) = name(&mut at_name, locale)?;
    (!cursor.goes_on_with(&['.', ',', ':'])).then(|| Yearless::named(&months, day, is_bare))
}

/// The months that the next word names, and whether it could be another word.
fn name(cursor: &mut Cursor<'_>, locale: Option<Locale>) -> Option<(Vec<i8>, bool)> {
    let word = cursor.clone().name();
    let name = month_name(cursor, locale)?;
    let is_bare = !name.is_sure || matches!(word, "may" | "march");
    Some((name.months, is_bare))
}

fn small_number(cursor: &mut Cursor<'_>) -> Option<i8> {
    cursor.digits(1..=2)?.parse().ok()
}

/// The length of what joins the two ends of a range, if `text` begins with that.
pub(crate) fn joiner(text: &str) -> Option<usize> {
    let mut cursor = Cursor(text);
    cursor.spaces();
    if let Some(rest) = cursor.0.strip_prefix("t/m") {
        cursor.0 = rest;
    } else if cursor.mark(&['-', '—', '~', '～', '〜', '&']).is_none() {
        cursor.word(JOINERS)?;
    }
    cursor.gap(&[':']);
    cursor.word(&["the", "zum"]);
    cursor.spaces();
    Some(text.len() - cursor.0.len())
}

/// The lone day that `text` begins with, as in `1st` and `1.`, and its length.
pub(crate) fn day_starting(text: &str) -> Option<(i8, usize)> {
    let mut cursor = Cursor(text);
    let day = small_number(&mut cursor)?;
    ordinal(&mut cursor);
    cursor.mark(&['.']);
    Some((day, text.len() - cursor.0.len()))
}

/// The end of `March 3-5, 2025`, from `start` and the text after the joiner, and its length.
pub(crate) fn end_in_month(start: &Yearless, text: &str) -> Option<(PrintedDate, usize)> {
    let mut cursor = Cursor(text);
    let last = small_number(&mut cursor)?;
    ordinal(&mut cursor);
    cursor.gap(&[',']);
    let (year, _) = year(&mut cursor).filter(|(year, _)| year.len() == 4)?;
    let starts = start.days_in(year.parse().ok()?, None);
    let ends = starts.filter(|start| start.day() < last);
    let ends: Vec<_> = ends
        .flat_map(|start| start.with().day(last).build())
        .collect();
    (!ends.is_empty()).then(|| (PrintedDate::in_any_order(ends), text.len() - cursor.0.len()))
}

/// The first day of the month that `text` begins with, as in `March 2025`.
pub(crate) fn month_starting(text: &str, locale: Option<Locale>) -> Option<Date> {
    let mut cursor = Cursor(text);
    cursor.name();
    cursor.close_by(|cursor| between_parts(cursor, &["de", "of"]))?;
    let year = cursor.digits(4..=4)?.parse().ok()?;
    let (months, is_bare) = name(&mut Cursor(text), locale)?;
    let is_year = (1900..2200).contains(&year) && !cursor.goes_on_with(&['.', ',']);
    Date::new(year, months[0], 1)
        .ok()
        .filter(|_| is_year && !is_bare)
}
