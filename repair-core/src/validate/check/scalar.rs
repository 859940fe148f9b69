//! The values that a check computes with.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

use super::amount::Amount;
use super::evaluate::Stop;
use super::expr::Arithmetic;
use crate::issue::{excerpt, quoted};
use crate::schema::{Format, Literal};
use crate::validate::derived::Role;
use crate::validate::kind::{Family, Kind};
use crate::validate::types::Moment;
use crate::validate::view::{Inspect, View};
use crate::validate::wire::Wire;

pub(super) enum Scalar<'a> {
    Bool(bool),
    Amount(Amount),
    /// A string, or the wire name of a variant.
    Text(Cow<'a, str>),
    Moment(Moment),
}

impl<'a> Scalar<'a> {
    #[inline]
    pub(super) fn of(view: View<'a>) -> Result<Self, Stop> {
        match view.plain() {
            View::Null => Err(Stop::Null),
            View::Bool(value) => Ok(Self::Bool(value)),
            View::Number(number) => Ok(Self::Amount(number.into())),
            View::Text(text) => Ok(Self::Text(text)),
            View::Moment(moment) => Ok(Self::Moment(moment)),
            View::Record(record, _) if matches!(record.role, Role::Variant { .. }) => {
                Ok(Self::Text(record.name.into()))
            }
            _ => Err(Stop::Unread),
        }
    }

    /// Text as the date or time that it spells.
    pub(super) fn spelling(self, format: Format) -> Result<Self, Stop> {
        match self {
            Self::Text(text) => Moment::from_iso(&text, format)
                .map(Self::Moment)
                .ok_or(Stop::Unread),
            other => Ok(other),
        }
    }

    pub(super) fn compare(self, other: Self, tolerance: Option<Amount>) -> Result<Ordering, Stop> {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => Ok(a.cmp(&b)),
            (Self::Amount(a), Self::Amount(b)) => a.compare(b, tolerance).ok_or(Stop::Incomputable),
            (Self::Text(a), Self::Text(b)) => Ok(a.cmp(&b)),
            (Self::Moment(a), Self::Moment(b)) => a.compare(b).ok_or(Stop::Incomputable),
            (Self::Moment(a), b @ Self::Text(_)) => {
                Self::Moment(a).compare(b.spelling(a.format())?, tolerance)
            }
            (a @ Self::Text(_), b @ Self::Moment(_)) => {
                b.compare(a, tolerance).map(Ordering::reverse)
            }
            _ => Err(Stop::Incomputable),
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

    fn into_owned(self) -> Scalar<'static> {
        match self {
            Self::Bool(value) => Scalar::Bool(value),
            Self::Amount(amount) => Scalar::Amount(amount),
            Self::Text(text) => Scalar::Text(text.into_owned().into()),
            Self::Moment(moment) => Scalar::Moment(moment),
        }
    }
}

impl fmt::Display for Scalar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Amount(amount) => amount.fmt(f),
            Self::Text(text) => f.write_str(&excerpt(&quoted(text))),
            Self::Moment(moment) => moment.fmt(f),
        }
    }
}

/// A side of a check that is no field.
pub enum Constant {
    Literal(Literal),
    /// A constant or an enum's variant, named by its path.
    Named(fn() -> Box<dyn Inspect>),
}

impl Constant {
    pub(super) fn value(&self) -> Result<Scalar<'static>, Stop> {
        match self {
            Self::Literal(Literal::Bool(value)) => Ok(Scalar::Bool(*value)),
            Self::Literal(Literal::Number(number)) => Ok(Scalar::Amount((*number).into())),
            Self::Literal(Literal::Text(text)) => Ok(Scalar::Text((*text).into())),
            Self::Literal(Literal::List(_)) => Err(Stop::Incomputable),
            Self::Named(make) => Scalar::of(make().view()).map(Scalar::into_owned),
        }
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.value()) {
            (Self::Literal(literal), _) => literal.fmt(f),
            (_, Ok(value)) => value.fmt(f),
            (_, Err(_)) => f.write_str("null"),
        }
    }
}

/// A type whose constants can stand in a check.
#[diagnostic::on_unimplemented(message = "a constant of type `{Self}` cannot stand in a check")]
pub trait Operable: Inspect + Sized + 'static {
    const OPERAND: Kind;

    fn boxed(self) -> Box<dyn Inspect> {
        Box::new(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Wire> Operable for T {
    const OPERAND: Kind = T::KIND;
}

impl Operable for &'static str {
    const OPERAND: Kind = Kind::of(Family::Text);
}

pub const fn kind_of<T: Operable>(_constant: fn() -> T) -> Kind {
    T::OPERAND
}
