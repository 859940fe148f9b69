//! The types of `chrono`.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Timelike, Utc};
use jiff::civil;
use jiff::tz::Offset;

use super::dated::dated;
use super::prelude::*;
use crate::schema::Moment;

dated!(NaiveDate: Date, Date, Moment::Date(date) => from_date(date), |date| to_date(*date).map(Moment::Date));
dated!(NaiveTime: Time, LocalTime, Moment::Time(time) => from_time(time), |time| to_time(*time).map(Moment::Time));
dated!(NaiveDateTime: LocalDateTime, LocalDateTime, Moment::Local(local) => from_local(local), |local| to_local(*local).map(Moment::Local));
dated!(
    DateTime<FixedOffset>: Instant, DateTime,
    Moment::Instant(local, offset) => from_instant(local, offset),
    |instant| to_instant(*instant)
);
dated!(
    DateTime<Utc>: Instant, DateTime,
    Moment::Instant(local, offset) => from_instant(local, offset).map(|instant| instant.to_utc()),
    |instant| to_instant(instant.fixed_offset())
);

fn from_date(date: civil::Date) -> Option<NaiveDate> {
    NaiveDate::from_yo_opt(date.year().into(), date.day_of_year().try_into().ok()?)
}

fn from_time(time: civil::Time) -> Option<NaiveTime> {
    let since_midnight = time.duration_since(civil::Time::midnight()).unsigned_abs();
    NaiveTime::from_num_seconds_from_midnight_opt(
        since_midnight.as_secs().try_into().ok()?,
        since_midnight.subsec_nanos(),
    )
}

fn from_local(local: civil::DateTime) -> Option<NaiveDateTime> {
    Some(from_date(local.date())?.and_time(from_time(local.time())?))
}

fn from_instant(local: civil::DateTime, offset: Offset) -> Option<DateTime<FixedOffset>> {
    from_local(local)?
        .and_local_timezone(FixedOffset::east_opt(offset.seconds())?)
        .single()
}

fn to_date(date: NaiveDate) -> Option<civil::Date> {
    civil::Date::new(
        date.year().try_into().ok()?,
        date.month().try_into().ok()?,
        date.day().try_into().ok()?,
    )
    .ok()
}

fn to_time(time: NaiveTime) -> Option<civil::Time> {
    let since_midnight =
        std::time::Duration::new(time.num_seconds_from_midnight().into(), time.nanosecond());
    civil::Time::midnight().checked_add(since_midnight).ok()
}

fn to_local(local: NaiveDateTime) -> Option<civil::DateTime> {
    Some(to_date(local.date())?.to_datetime(to_time(local.time())?))
}

fn to_instant(instant: DateTime<FixedOffset>) -> Option<Moment> {
    let offset = Offset::from_seconds(instant.offset().local_minus_utc()).ok()?;
    Some(Moment::Instant(
        to_local(instant.naive_utc().checked_add_offset(*instant.offset())?)?,
        offset,
    ))
}
