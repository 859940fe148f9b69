//! Printed dates, and the days that each could mean.

use jiff::civil::Date;

use super::calendar;
use super::cursor::Cursor;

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
    short_year: bool,
    /// Whether its digits may as well be numbers, as in `20180627` and `May 5 12`.
    pub(crate) is_bare: bool,
}

impl PrintedDate {
    /// The date that `text` begins with, and its length in bytes.
    pub(crate) fn starting(text: &str) -> Option<(Self, usize)> {
        let mut cursor = Cursor(text);
        let date = Self::read(&mut cursor)?;
        Some((date, text.len() - cursor.0.len()))
    }

    pub(super) fn read(cursor: &mut Cursor<'_>) -> Option<Self> {
        let forms: &[fn(&mut Cursor<'_>) -> Option<Self>] =
            if cursor.0.starts_with(|c: char| c.is_ascii_digit()) {
                &[numeric, compact, name_between, east_asian]
            } else {
                &[name_first]
            };
        let is_real = |date: &Self| !date.days(None).is_empty() || !date.year_first.is_empty();
        (forms.iter()).find_map(|form| cursor.attempt(|cursor| form(cursor).filter(is_real)))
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

    fn in_any_order(days: Vec<Date>) -> Self {
        Self {
            year_first: days,
            ..Self::default()
        }
    }

    fn of_digits(first: &str, second: &str, third: &str) -> Self {
        if first.len() == 4 {
            return Self::in_any_order(days(first, second.parse().ok(), third));
        }
        Self {
            day_first: days(third, second.parse().ok(), first),
            month_first: days(third, first.parse().ok(), second),
            year_first: days(first, second.parse().ok(), third),
            short_year: third.len() < 4,
            is_bare: false,
        }
    }
}

/// None if the calendar lacks the day, and two where the century is in doubt.
fn days(year: &str, month: Option<i8>, day: &str) -> Vec<Date> {
    let (Ok(number), Some(month), Ok(day), 1..=2) =
        (year.parse::<i16>(), month, day.parse(), day.len())
    else {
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
    let day_in = |century| Date::new(century + number, month, day).ok();
    centuries.iter().filter_map(day_in).collect()
}

/// `27/06/2018`, `6-27-18`, `2018.06.27`, `27. 6. 2018` or `27 06 2018`.
fn numeric(cursor: &mut Cursor<'_>) -> Option<PrintedDate> {
    const MARKS: &[char] = &['/', '-', '.', '‐', '‑', '–'];
    let first = cursor.digits(1..=4)?;
    let mark = cursor.gap(MARKS);
    let second = cursor.digits(1..=2)?;
    let second_mark = cursor.gap(MARKS);
    let third = cursor.digits(1..=4)?;
    let date = PrintedDate {
        is_bare: mark.is_none(),
        ..PrintedDate::of_digits(first, second, third)
    };
    let is_whole = mark == second_mark && !cursor.goes_on_with(mark.as_slice());
    (is_whole && !(date.is_bare && date.short_year)).then_some(date)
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
fn name_between(cursor: &mut Cursor<'_>) -> Option<PrintedDate> {
    let first = cursor.digits(1..=4)?;
    let is_ordinal = ordinal(cursor);
    between_parts(cursor, &["day"]);
    between_parts(cursor, &["of", "de"]);
    let month = month_name(cursor)?;
    between_parts(cursor, &["de", "del"]);
    let (last, is_year) = year(cursor)?;
    if !is_year && cursor.clone().attempt(full_year_after_day).is_some() {
        return None;
    }
    Some(if first.len() == 4 {
        PrintedDate::in_any_order(days(first, Some(month), last))
    } else if is_year || is_ordinal || first.len() == 1 {
        PrintedDate::in_any_order(days(last, Some(month), first))
    } else {
        PrintedDate {
            day_first: days(last, Some(month), first),
            year_first: days(first, Some(month), last),
            short_year: true,
            ..PrintedDate::default()
        }
    })
}

/// `June 27, 2018`, `Jun. 27th '18` or `June the 27th, 2018`.
fn name_first(cursor: &mut Cursor<'_>) -> Option<PrintedDate> {
    let month = month_name(cursor)?;
    between_parts(cursor, &["the"]);
    let day = cursor.digits(1..=2)?;
    ordinal(cursor);
    between_parts(cursor, &[]);
    let (year, is_year) = year(cursor)?;
    Some(PrintedDate {
        is_bare: !is_year,
        ..PrintedDate::in_any_order(days(year, Some(month), day))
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

fn month_name(cursor: &mut Cursor<'_>) -> Option<i8> {
    let month = calendar::month(cursor.letters())?;
    cursor.mark(&['.']);
    Some(month)
}

fn ordinal(cursor: &mut Cursor<'_>) -> bool {
    cursor.word(&["st", "nd", "rd", "th", "er", "º"]).is_some()
}

fn between_parts(cursor: &mut Cursor<'_>, fillers: &[&'static str]) {
    cursor.gap(&['-', '/', '.', ',']);
    cursor.word(fillers);
    cursor.spaces();
}

/// The last digits of a date with a named month, and whether they can only be a year.
fn year<'a>(cursor: &mut Cursor<'a>) -> Option<(&'a str, bool)> {
    let is_elided = cursor.mark(&['\'', '’']).is_some();
    let digits = cursor.digits(1..=4)?;
    let is_full = digits.len() == 4;
    // In `5 March 18:24` and `5 March 18.50` there is no year.
    let marks: &[char] = if is_full { &['.'] } else { &[':', '.', ','] };
    (!cursor.goes_on_with(marks)).then_some((digits, is_full || is_elided))
}
