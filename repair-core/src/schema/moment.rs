//! Dates and times, in one form for every date library and for strings with a format.

use std::cmp::Ordering;
use std::fmt;

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::Format;
use crate::document::spelling::{self, DateOrder, Unreadable};

#[derive(Clone, Copy, Debug)]
pub enum Moment {
    Date(Date),
    Time(Time),
    Local(DateTime),
    Instant(DateTime, Offset),
}

impl Moment {
    /// Reads the one form of ISO 8601 that `format` stands for, which needs no mend.
    pub(crate) fn from_iso(text: &str, format: Format) -> Option<Self> {
        if let Format::Time | Format::LocalTime = format {
            let with_date = match format {
                Format::Time => Format::DateTime,
                _ => Format::LocalDateTime,
            };
            return match Self::on_any_day(text, with_date)? {
                Self::Local(local) | Self::Instant(local, _) => Some(Self::Time(local.time())),
                _ => None,
            };
        }
        // jiff also takes the basic forms and annotations, and makes a leap second into 59.
        let is_extended = match text.as_bytes() {
            [_, _, _, _, b'-', _, _, b'-', _, _] => true,
            [
                _,
                _,
                _,
                _,
                b'-',
                _,
                _,
                b'-',
                _,
                _,
                b'T' | b't',
                _,
                _,
                b':',
                _,
                _,
                b':',
                tens,
                ..,
            ] => *tens < b'6',
            _ => false,
        };
        let pieces = Pieces::parse(text)
            .ok()
            .filter(|_| is_extended && !text.contains('['))?;
        let local = pieces.time().map(|time| pieces.date().to_datetime(time));
        match (format, local, pieces.to_numeric_offset()) {
            (Format::Date, None, None) => Some(Self::Date(pieces.date())),
            (Format::LocalDateTime | Format::DateTime, Some(local), None) => {
                Some(Self::Local(local))
            }
            (Format::DateTime, Some(local), Some(offset)) => Some(Self::Instant(local, offset)),
            _ => None,
        }
    }

    /// Reads a time of day in ISO 8601 as a date and time, which keeps its offset.
    pub(crate) fn on_any_day(time: &str, format: Format) -> Option<Self> {
        Self::from_iso(&format!("2000-01-01T{time}"), format)
    }

    /// Reads a printed spelling. An offset is neither made up nor thrown away.
    pub(crate) fn from_printed(
        text: &str,
        format: Format,
        order: Option<DateOrder>,
    ) -> Result<Self, Unreadable> {
        match format {
            Format::Date => spelling::date(text, order).map(Self::Date),
            Format::Time | Format::LocalTime => spelling::time(text).map(Self::Time),
            _ => match (format, spelling::date_time(text, order)?) {
                (_, (local, None)) => Ok(Self::Local(local)),
                (Format::DateTime, (local, Some(offset))) => Ok(Self::Instant(local, offset)),
                _ => Err(Unreadable::Unknown),
            },
        }
    }

    pub(crate) fn format(self) -> Format {
        match self {
            Self::Date(_) => Format::Date,
            Self::Time(_) => Format::LocalTime,
            Self::Local(_) => Format::LocalDateTime,
            Self::Instant(..) => Format::DateTime,
        }
    }

    pub(crate) fn date(self) -> Option<Date> {
        match self {
            Self::Date(date) => Some(date),
            Self::Local(local) | Self::Instant(local, _) => Some(local.date()),
            Self::Time(_) => None,
        }
    }

    pub(crate) fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Date(a), Self::Date(b)) => Some(a.cmp(&b)),
            (Self::Time(a), Self::Time(b)) => Some(a.cmp(&b)),
            (Self::Local(a), Self::Local(b)) => Some(a.cmp(&b)),
            (Self::Instant(a, a_offset), Self::Instant(b, b_offset)) => {
                Some(a.duration_since(b).cmp(&a_offset.duration_since(b_offset)))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Date(date) => date.fmt(f),
            Self::Time(time) => time.fmt(f),
            Self::Local(local) => local.fmt(f),
            Self::Instant(local, Offset::UTC) => write!(f, "{local}Z"),
            Self::Instant(local, offset) => Pieces::from(local).with_offset(offset).fmt(f),
        }
    }
}
