//! Printed dates, and the days that each could mean.

use jiff::civil::Date;

use super::Locale;
use super::calendar::{self, MonthName};
use super::cursor::{Cursor, is_wide};

/// The order in which a source prints a date such as `03/04/05`.
///
/// It settles only what is ambiguous: `2018-06-27` and `06/27/2018` have one reading in any order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DateOrder {
    /// `03/04/05` is 3 April 2005.
    DayFirst,
    /// `03/04/05` is 4 March 2005.
    MonthFirst,
    /// `03/04/05` is 5 April 2003.
    YearFirst,
}

/// A date in a text, with the days it means under each order. At least one is on the calendar.
#[derive(Default)]
pub(crate) struct PrintedDate {
    day_first: Vec<Date>,
    month_first: Vec<Date>,
    year_first: Vec<Date>,
    /// Whether the year has two digits, so that it could be taken for the day.
    pub(crate) short_year: bool,
    is_numeric: bool,
    /// Whether its digits may as well be numbers, as in `20180627` and `May 5 12`.
    pub(crate) is_bare: bool,
}

impl PrintedDate {
    /// The date that `text` begins with, and its length in bytes.
    pub(crate) fn starting(text: &str, locale: Option<Locale>) -> Option<(Self, usize)> {
        let mut cursor = Cursor(text);
        let date = Self::read(&mut cursor, locale)?;
        Some((date, text.len() - cursor.0.len()))
    }

    pub(super) fn read(cursor: &mut Cursor<'_>, locale: Option<Locale>) -> Option<Self> {
        let is_real = |date: &Self| {
            !(date.day_first.is_empty()
                && date.month_first.is_empty()
                && date.year_first.is_empty())
        };
        if !cursor.0.starts_with(|c: char| c.is_ascii_digit()) {
            return cursor.attempt(|cursor| name_first(cursor, locale).filter(is_real));
        }
        (cursor.attempt(|cursor| numeric(cursor).filter(is_real)))
            .or_else(|| cursor.attempt(|cursor| compact(cursor).filter(is_real)))
            .or_else(|| cursor.attempt(|cursor| name_between(cursor, locale).filter(is_real)))
            .or_else(|| cursor.attempt(|cursor| east_asian(cursor).filter(is_real)))
    }

    /// The days that it could mean.
    pub(crate) fn days(&self, order: Option<DateOrder>) -> Vec<Date> {
        let year_last = || [&self.day_first[..], &self.month_first].concat();
        match order {
            Some(DateOrder::DayFirst) if !self.day_first.is_empty() => self.day_first.clone(),
            Some(DateOrder::MonthFirst) if !self.month_first.is_empty() => self.month_first.clone(),
            Some(DateOrder::YearFirst) if self.short_year => self.year_first.clone(),
            // `31/02/18` is far more often a slip than a day in 2031.
            _ if self.short_year && (order.is_some() || year_last().is_empty()) => year_last(),
            _ => [&year_last()[..], &self.year_first].concat(),
        }
    }

    /// The order that it shows, if it is in digits and only one of day first and month first fits.
    pub(crate) fn shown_order(&self) -> Option<DateOrder> {
        match (self.is_numeric, &self.day_first[..], &self.month_first[..]) {
            (true, [_, ..], []) => Some(DateOrder::DayFirst),
            (true, [], [_, ..]) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }

    /// Drops the reading with day and month the other way round, if `order` gives one too.
    pub(crate) fn prefer(&mut self, order: DateOrder) {
        match order {
            DateOrder::DayFirst if !self.day_first.is_empty() => self.month_first.clear(),
            DateOrder::MonthFirst if !self.month_first.is_empty() => self.day_first.clear(),
            _ => {}
        }
    }

    pub(super) fn in_any_order(days: Vec<Date>) -> Self {
        Self {
            year_first: days,
            ..Self::default()
        }
    }

    fn of_digits(first: &str, second: &str, third: &str) -> Self {
        if first.len() == 4 {
            return Self::in_any_order(days(first, second.parse().ok().as_slice(), third));
        }
        Self {
            day_first: days(third, second.parse().ok().as_slice(), first),
            month_first: days(third, first.parse().ok().as_slice(), second),
            year_first: days(first, second.parse().ok().as_slice(), third),
            short_year: third.len() < 4,
            is_numeric: true,
            is_bare: false,
        }
    }
}

/// None if the calendar lacks the day, and two where the century is in doubt.
fn days(year: &str, months: &[i8], day: &str) -> Vec<Date> {
    let (Ok(number), Ok(day), 1..=2) = (year.parse::<i16>(), day.parse(), day.len()) else {
        return Vec::new();
    };
    // The usual conventions turn the century at 50 or at 69.
    let centuries: &[i16] = match (year.len(), number) {
        (4, _) => &[0],
        (2, ..50) => &[2000],
        (2, 50..69) => &[1900, 2000],
        (2, _) => &[1900],
        _ => &[],
    };
    let days_in = |century| {
        months
            .iter()
            .flat_map(move |&month| Date::new(century + number, month, day))
    };
    centuries.iter().flat_map(days_in).collect()
}

/// `27/06/2018`, `6-27-18`, `2018.06.27`, `27. 6. 2018` or `27 06 2018`.
fn numeric(cursor: &mut Cursor<'_>) -> Option<PrintedDate> {
    const MARKS: &[char] = &['/', '-', '.', '‐', '‑', '–'];
    let first = cursor.digits(1..=4)?;
    let (mark, gap) = cursor.passing(|cursor| cursor.gap(MARKS));
    let second = cursor.digits(1..=2)?;
    let (second_mark, second_gap) = cursor.passing(|cursor| cursor.gap(MARKS));
    let third = cursor.digits(1..=4)?;
    if mark != second_mark || cursor.goes_on_with(mark.as_slice()) {
        return None;
    }
    // In `14.03. 12,50` and `14.03. 12 crates` the last digits are a number of their own.
    let is_apart = second_gap.contains(char::is_whitespace);
    let is_short = first.len() < 4 && third.len() < 4;
    let is_uneven = is_wide(second_gap) || (gap != second_gap && mark != Some('/'));
    if is_apart && (cursor.goes_on_with(&['.', ',']) || (is_short && (is_uneven || mark.is_none())))
    {
        return None;
    }
    Some(PrintedDate {
        is_bare: mark.is_none(),
        ..PrintedDate::of_digits(first, second, third)
    })
}

/// `20180627` or `27062018`. Only a year near our own tells these from other numbers.
fn compact(cursor: &mut Cursor<'_>) -> Option<PrintedDate> {
    let digits = cursor.digits(8..=8)?;
    let date = match (&digits[..2], &digits[4..6]) {
        (_, "19" | "20") => PrintedDate::of_digits(&digits[..2], &digits[2..4], &digits[4..]),
        ("19" | "20", _) => PrintedDate::of_digits(&digits[..4], &digits[4..6], &digits[6..]),
        _ => return None,
    };
    Some(PrintedDate {
        is_bare: true,
        ..date
    })
}

/// `27 June 2018`, `27th of June, 2018`, `27-JUN-18`, `27 de junio de 2018` or `2018-Jun-27`.
fn name_between(cursor: &mut Cursor<'_>, locale: Option<Locale>) -> Option<PrintedDate> {
    let first = cursor.digits(1..=4)?;
    let is_ordinal = ordinal(cursor);
    between_parts(cursor, &["day", "m"]);
    between_parts(cursor, &["of", "de", "d"]);
    cursor.mark(&['\'', '’']);
    let name = cursor.attempt(|cursor| month_name(cursor, locale));
    let is_inflected = name.is_none();
    let word = if is_inflected { cursor.name() } else { "" };
    let ((), gap) = cursor.passing(|cursor| between_parts(cursor, &["de", "del"]));
    let (last, is_year) = year(cursor)?;
    let name = name.or_else(|| calendar::inflected_month(word).filter(|_| is_year))?;
    let months = &name.months[..];
    if first.len() == 4 {
        let is_day_of_next = cursor.clone().attempt(full_year_after_day).is_some();
        return (!is_day_of_next).then(|| PrintedDate::in_any_order(days(first, months, last)));
    }
    if !is_year && (is_wide(gap) || (gap == " " && starts_next_date(*cursor, months, locale))) {
        return None;
    }
    let date = if is_year || is_ordinal || first.len() == 1 {
        PrintedDate::in_any_order(days(last, months, first))
    } else {
        PrintedDate {
            day_first: days(last, months, first),
            year_first: days(first, months, last),
            short_year: true,
            ..PrintedDate::default()
        }
    };
    let is_day_of_next = !is_year && cursor.clone().attempt(full_year_after_day).is_some();
    (!is_day_of_next).then_some(PrintedDate {
        is_bare: !name.is_sure && !is_year && gap == " ",
        ..date
    })
}

/// What shows that the `15` of `14 Mar 15 Mar` is no year.
fn starts_next_date(mut cursor: Cursor<'_>, months: &[i8], locale: Option<Locale>) -> bool {
    cursor.spaces();
    month_name(&mut cursor, locale)
        .is_some_and(|next| matches!(next.months[0].abs_diff(months[0]), 0 | 1 | 11))
}

/// `June 27, 2018`, `Jun. 27th '18` or `June the 27th, 2018`.
fn name_first(cursor: &mut Cursor<'_>, locale: Option<Locale>) -> Option<PrintedDate> {
    // Every word is tried, so the name is looked up last.
    let word = cursor.name();
    cursor.mark(&['.']);
    between_parts(cursor, &["the"]);
    let day = cursor.digits(1..=2)?;
    ordinal(cursor);
    let ((), gap) = cursor.passing(|cursor| between_parts(cursor, &[]));
    let (year, is_year) = year(cursor)?;
    let name = calendar::month(word, locale)?;
    let is_prose = !name.is_sure && gap == " " && word.starts_with(char::is_lowercase);
    (!is_prose && (is_year || !is_wide(gap))).then(|| PrintedDate {
        is_bare: !is_year,
        ..PrintedDate::in_any_order(days(year, &name.months, day))
    })
}

/// `2018年6月27日` or `2018년 6월 27일`.
fn east_asian(cursor: &mut Cursor<'_>) -> Option<PrintedDate> {
    let mut part = |count, marks: &[char]| {
        cursor.spaces();
        let digits = cursor.digits(count)?;
        cursor.spaces();
        cursor.mark(marks).map(|_| digits)
    };
    let year = part(4..=4, &['年', '년'])?;
    let month = part(1..=2, &['月', '월'])?;
    let day = part(1..=2, &['日', '号', '일'])?;
    Some(PrintedDate::of_digits(year, month, day))
}

/// What shows that the `12` of `table 12 June 27, 2018` is no day.
fn full_year_after_day(cursor: &mut Cursor<'_>) -> Option<()> {
    ordinal(cursor);
    cursor.gap(&[',']);
    matches!(
        cursor.digits(4..=4)?.as_bytes(),
        [b'1', b'9', ..] | [b'2', b'0', ..]
    )
    .then_some(())
}

pub(super) fn month_name(cursor: &mut Cursor<'_>, locale: Option<Locale>) -> Option<MonthName> {
    let name = calendar::month(cursor.name(), locale)?;
    cursor.mark(&['.']);
    Some(name)
}

pub(super) fn ordinal(cursor: &mut Cursor<'_>) -> bool {
    cursor.word(&["st", "nd", "rd", "th", "er", "º"]).is_some() || cursor.mark(&['°']).is_some()
}

pub(super) fn between_parts(cursor: &mut Cursor<'_>, fillers: &[&'static str]) {
    cursor.gap(&['-', '/', '.', ',']);
    cursor.word(fillers);
    cursor.spaces();
}

/// The last digits of a date with a named month, and whether they can only be a year.
pub(super) fn year<'a>(cursor: &mut Cursor<'a>) -> Option<(&'a str, bool)> {
    let is_elided = cursor.mark(&['\'', '’']).is_some();
    let digits = cursor.digits(1..=4)?;
    let is_full = digits.len() == 4;
    // In `5 March 18:24` and `5 March 18.50` there is no year.
    let is_recent = is_full && matches!(&digits[..2], "19" | "20");
    let marks: &[char] = if is_recent { &['.'] } else { &[':', '.', ','] };
    (!cursor.goes_on_with(marks)).then_some((digits, is_full || is_elided))
}
