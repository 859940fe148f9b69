//! The types of `time`.

use jiff::civil;
use jiff::tz::Offset;
use time::{Date, OffsetDateTime, PrimitiveDateTime, Time, UtcOffset};

use super::dated::dated;
use super::prelude::*;
use crate::schema::Moment;

dated!(Date: Date, Date, Moment::Date(date) => from_date(date), |date| to_date(*date).map(Moment::Date));
dated!(Time: Time, LocalTime, Moment::Time(time) => Some(from_time(time)), |time| to_time(*time).map(Moment::Time));
dated!(
    PrimitiveDateTime: LocalDateTime, LocalDateTime,
    Moment::Local(local) => from_local(local),
    |local| to_local(local.date(), local.time()).map(Moment::Local)
);
dated!(
    OffsetDateTime: Instant, DateTime,
    Moment::Instant(local, offset) => Some(from_local(local)?.assume_offset(UtcOffset::from_whole_seconds(offset.seconds()).ok()?)),
    |instant| Some(Moment::Instant(to_local(instant.date(), instant.time())?, Offset::from_seconds(instant.offset().whole_seconds()).ok()?))
);

fn from_date(date: civil::Date) -> Option<Date> {
    Date::from_ordinal_date(date.year().into(), date.day_of_year().try_into().ok()?).ok()
}

fn from_time(time: civil::Time) -> Time {
    Time::MIDNIGHT + time.duration_since(civil::Time::midnight()).unsigned_abs()
}

fn from_local(local: civil::DateTime) -> Option<PrimitiveDateTime> {
    Some(from_date(local.date())?.with_time(from_time(local.time())))
}

fn to_date(date: Date) -> Option<civil::Date> {
    civil::Date::new(
        date.year().try_into().ok()?,
        u8::from(date.month()).try_into().ok()?,
        date.day().try_into().ok()?,
    )
    .ok()
}

fn to_time(time: Time) -> Option<civil::Time> {
    civil::Time::midnight()
        .checked_add((time - Time::MIDNIGHT).unsigned_abs())
        .ok()
}

fn to_local(date: Date, time: Time) -> Option<civil::DateTime> {
    Some(to_date(date)?.to_datetime(to_time(time)?))
}
