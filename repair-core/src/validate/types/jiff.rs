//! The types of `jiff`.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;

use super::dated::dated;
use super::prelude::*;
use crate::schema::Moment;

dated!(Date: Date, Date, Moment::Date(date) => Some(date), |date| Some(Moment::Date(*date)));
dated!(Time: Time, LocalTime, Moment::Time(time) => Some(time), |time| Some(Moment::Time(*time)));
dated!(DateTime: LocalDateTime, LocalDateTime, Moment::Local(local) => Some(local), |local| Some(Moment::Local(*local)));
dated!(
    Timestamp: Instant, DateTime,
    Moment::Instant(local, offset) => offset.to_timestamp(local).ok(),
    |instant| Some(Moment::Instant(Offset::UTC.to_datetime(*instant), Offset::UTC))
);
