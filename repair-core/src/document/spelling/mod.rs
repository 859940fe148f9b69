//! Numbers, dates, times and names as people print them. What has two readings is not read.

mod calendar;
mod clock;
mod currency;
mod cursor;
mod date;
mod locale;
mod moment;
mod name;
mod number;
mod scale;
mod yearless;
mod zone;

pub(crate) use clock::time_starting;
pub(crate) use currency::{is_currency, is_currency_sign, is_local_currency, signs_by_code};
pub use date::DateOrder;
pub(crate) use date::PrintedDate;
pub(crate) use locale::{Locale, date_order, decimal_mark};
pub(crate) use moment::{date, date_time, time};
pub(crate) use name::{nearly_spells, same_name};
pub(crate) use number::{is_group_mark, number, with_decimal_mark};
pub(crate) use scale::scale_word;
pub(crate) use yearless::{Yearless, day_starting, end_in_month, joiner, month_starting};
pub(crate) use zone::zone_starting;

/// Why a text was not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    /// It has no reading.
    Unknown,
    /// It has several.
    Ambiguous,
}

/// The reading that all of `readings` agree on.
fn only<T: PartialEq>(readings: impl IntoIterator<Item = T>) -> Result<T, Unreadable> {
    let mut readings = readings.into_iter();
    let first = readings.next().ok_or(Unreadable::Unknown)?;
    if readings.all(|other| other == first) {
        Ok(first)
    } else {
        Err(Unreadable::Ambiguous)
    }
}
