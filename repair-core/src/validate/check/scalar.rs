//! How a check's values are got, compared and combined.

use std::cmp::Ordering;

use crate::json::{Amount, Arithmetic};
use crate::schema::record::RecordRole;
use crate::schema::{Format, Moment, Scalar};
use crate::validate::sum::NoValue;
use crate::validate::view::{Inspect, View};

impl<'a> Scalar<'a> {
    #[inline]
    pub(in crate::validate) fn of(value: &'a dyn Inspect) -> Result<Self, NoValue> {
        match value.view() {
            View::Record(record, inner) if record.is_newtype_struct() => Self::of(inner.field(0)),
            View::Null => Err(NoValue::Null),
            View::Bool(value) => Ok(Self::Bool(value)),
            View::Number(number) => Ok(Self::Amount(number.into())),
            View::Text(text) => Ok(Self::Text(text)),
            View::Moment(moment) => Ok(Self::Moment(moment)),
            View::Record(record, _)
                if matches!(record.role, RecordRole::Tagged(_) | RecordRole::Untagged) =>
            {
                Ok(Self::Text(record.name.into()))
            }
            _ => Err(NoValue::Unread),
        }
    }

    /// Text as the date or time that it spells.
    pub(super) fn spelling(self, format: Format) -> Result<Self, NoValue> {
        match self {
            Self::Text(text) => Moment::from_iso(&text, format)
                .map(Self::Moment)
                .ok_or(NoValue::Unread),
            other => Ok(other),
        }
    }

    pub(super) fn compare(
        self,
        other: Self,
        tolerance: Option<Amount>,
    ) -> Result<Ordering, NoValue> {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => Ok(a.cmp(&b)),
            (Self::Amount(a), Self::Amount(b)) => {
                a.compare(b, tolerance).ok_or(NoValue::Incomputable)
            }
            (Self::Text(a), Self::Text(b)) => Ok(a.cmp(&b)),
            (Self::Moment(a), Self::Moment(b)) => a.compare(b).ok_or(NoValue::Incomputable),
            (Self::Moment(a), b @ Self::Text(_)) => {
                // Text with an offset is read too, so that comparing it is a fault and is not skipped.
                let format = match a.format() {
                    Format::LocalDateTime => Format::DateTime,
                    format => format,
                };
                Self::Moment(a).compare(b.spelling(format)?, tolerance)
            }
            (a @ Self::Text(_), b @ Self::Moment(_)) => {
                b.compare(a, tolerance).map(Ordering::reverse)
            }
            _ => Err(NoValue::Incomputable),
        }
    }

    /// Dates count in days.
    pub(super) fn combine(self, operator: Arithmetic, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Amount(a), Self::Amount(b)) => a.combine(operator, b).map(Self::Amount),
            (Self::Moment(Moment::Date(a)), Self::Moment(Moment::Date(b))) => Some(Self::Amount(
                Amount::whole(a.since(b).ok()?.get_days().into()),
            )),
            (Self::Moment(Moment::Date(date)), Self::Amount(days)) => {
                let days = Amount::ZERO.combine(operator, days)?.to_whole()?;
                let span = jiff::Span::new().try_days(days).ok()?;
                Some(Self::Moment(Moment::Date(date.checked_add(span).ok()?)))
            }
            _ => None,
        }
    }
}
