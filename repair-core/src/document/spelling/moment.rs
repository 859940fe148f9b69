//! A whole string as a date, a time, or both.

use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::cursor::Cursor;
use super::{DateOrder, PrintedDate, Unreadable, calendar, clock, only};

/// The day that `text` spells. A time may stand beside it.
pub(crate) fn date(text: &str, order: Option<DateOrder>) -> Result<Date, Unreadable> {
    moment(text, order).map(|(date, _)| date)
}

/// The time of day that `text` spells, which has no offset.
pub(crate) fn time(text: &str) -> Result<Time, Unreadable> {
    let mut cursor = Cursor(text.trim());
    let time = clock::time(&mut cursor).filter(|_| cursor.0.is_empty());
    time.ok_or(Unreadable::Unknown)
}

/// The day and time that `text` spells, and its offset if it has one.
pub(crate) fn date_time(
    text: &str,
    order: Option<DateOrder>,
) -> Result<(DateTime, Option<Offset>), Unreadable> {
    let (date, clock) = moment(text, order)?;
    let (time, offset) = clock.ok_or(Unreadable::Unknown)?;
    Ok((date.to_datetime(time), offset))
}

type Clock = (Time, Option<Offset>);

fn moment(text: &str, order: Option<DateOrder>) -> Result<(Date, Option<Clock>), Unreadable> {
    let text = text.trim();
    if let Some((date, clock)) = iso(text) {
        return Ok((date, Some(clock)));
    }
    let (printed, weekday, clock) = parts(Cursor(text)).ok_or(Unreadable::Unknown)?;
    let days = printed.days(order).into_iter();
    let date = only(days.filter(|day| weekday.is_none_or(|weekday| day.weekday() == weekday)))?;
    Ok((date, clock))
}

fn iso(text: &str) -> Option<(Date, Clock)> {
    let pieces = Pieces::parse(text).ok()?;
    let (time, offset) = (pieces.time()?, pieces.to_numeric_offset());
    // jiff turns second 60 into 59.
    let is_clamped = time.second() == 59 && {
        let clock = time.strftime("%H%M59").to_string();
        !text.replace(':', "").contains(&clock)
    };
    let is_zone_lost = offset.is_none() && pieces.time_zone_annotation().is_some();
    // Without the `T`, `10` need not be a time, nor `09:00-17:00` a time and its offset.
    let is_marked = text.contains(['T', 't']);
    (is_marked && !is_clamped && !is_zone_lost).then_some((pieces.date(), (time, offset)))
}

/// A date, with at most one weekday and one time on either side of it.
fn parts(mut cursor: Cursor<'_>) -> Option<(PrintedDate, Option<Weekday>, Option<Clock>)> {
    let (mut date, mut day, mut time) = (None, None, None);
    while !cursor.0.is_empty() {
        if date.is_none()
            && let Some(read) = PrintedDate::read(&mut cursor, None)
        {
            date = Some(read);
        } else if day.is_none()
            && let Some(read) = cursor.attempt(weekday)
        {
            day = Some(read);
        } else if time.is_none() {
            time = Some(time_and_offset(&mut cursor)?);
        } else {
            return None;
        }
        cursor.gap(&[',', '.']);
        cursor.word(&["the", "on"]);
        cursor.spaces();
    }
    Some((date?, day, time))
}

fn weekday(cursor: &mut Cursor<'_>) -> Option<Weekday> {
    let bracket = cursor.mark(&['(']);
    let weekday = calendar::weekday(cursor.name())?;
    cursor.mark(&['.']);
    (bracket.is_none() || cursor.mark(&[')']).is_some()).then_some(weekday)
}

fn time_and_offset(cursor: &mut Cursor<'_>) -> Option<Clock> {
    cursor.word(&["t", "at", "um", "à"]);
    cursor.gap(&['-', '–', '@']);
    Some((clock::time(cursor)?, cursor.attempt(clock::offset)))
}
