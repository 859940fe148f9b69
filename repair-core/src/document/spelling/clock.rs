//! Printed times of day, and offsets from UTC.

use jiff::civil::Time;
use jiff::tz::Offset;

use super::cursor::Cursor;

/// The time that `text` begins with, and its length in bytes.
pub(crate) fn time_starting(text: &str) -> Option<(Time, usize)> {
    let mut cursor = Cursor(text);
    Some((time(&mut cursor)?, text.len() - cursor.0.len()))
}

/// `20:01`, `20:01:11.5`, `8:01:11 PM`, `8.01pm`, `8 p.m.` or `20h01`.
pub(super) fn time(cursor: &mut Cursor<'_>) -> Option<Time> {
    let hour: i8 = cursor.digits(1..=2)?.parse().ok()?;
    let mut part = |marks: &[char]| {
        cursor.attempt(|cursor| Some((cursor.mark(marks)?, cursor.digits(2..=2)?.parse().ok()?)))
    };
    let (mark, minute) = part(&[':', '.', 'h']).unzip();
    let second = mark
        .and_then(|mark| part(&[mark]))
        .map(|(_, second)| second);
    let nanosecond = second.and_then(|_| cursor.attempt(nanoseconds));
    let hour = match (cursor.attempt(is_afternoon), hour) {
        // `8` and `8.30` could be any number.
        (None, _) if !matches!(mark, Some(':' | 'h')) => return None,
        (Some(false), 13..) | (Some(true), 0) => return None,
        (Some(false), 12) => 0,
        (Some(true), 1..=11) => hour + 12,
        _ => hour,
    };
    let (minute, second) = (minute.unwrap_or(0), second.unwrap_or(0));
    Time::new(hour, minute, second, nanosecond.unwrap_or(0)).ok()
}

fn nanoseconds(cursor: &mut Cursor<'_>) -> Option<i32> {
    cursor.mark(&['.', ','])?;
    format!("{:0<9}", cursor.digits(1..=9)?).parse().ok()
}

fn is_afternoon(cursor: &mut Cursor<'_>) -> Option<bool> {
    cursor.spaces();
    let word = cursor.word(&["am", "pm", "a", "p"])?;
    if word.len() == 1 {
        cursor.mark(&['.'])?;
        cursor.spaces();
        cursor.word(&["m"])?;
        cursor.mark(&['.']);
    }
    Some(word.starts_with('p'))
}

/// `Z`, `UTC`, `+08:00`, `-0500` or `GMT+8`. Names such as `CST` stand for several offsets.
pub(super) fn offset(cursor: &mut Cursor<'_>) -> Option<Offset> {
    cursor.spaces();
    let utc = cursor.word(&["z", "utc", "gmt"]);
    let Some(sign) = cursor.mark(&['+', '-', '−']) else {
        return utc.map(|_| Offset::UTC);
    };
    let digits = cursor.digits(1..=4)?;
    let (hours, minutes) = match digits.len() {
        4 => digits.split_at(2),
        1 | 2 if cursor.mark(&[':']).is_some() => (digits, cursor.digits(2..=2)?),
        1 | 2 if utc.is_some() => (digits, "0"),
        _ => return None,
    };
    let (hours, minutes): (i32, i32) = (hours.parse().ok()?, minutes.parse().ok()?);
    // No place is further from UTC, so `09:00-17:00` is a span of time.
    if hours > 14 || minutes > 59 {
        return None;
    }
    let seconds = hours * 3600 + minutes * 60;
    Offset::from_seconds(if sign == '+' { seconds } else { -seconds }).ok()
}
