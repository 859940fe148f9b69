//! Computes an expression over the fields of one record.

use super::amount::Amount;
use super::expr::{Arithmetic, Check, Expr};
use super::scalar::Scalar;
use super::sum::Sum;
use crate::schema::{Format, Number};
use crate::validate::derived::Record;
use crate::validate::kind::{Family, Member};
use crate::validate::view::{Inspect, View};

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub record: &'static Record,
    pub value: &'a dyn Inspect,
}

/// Why an expression has no value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    /// An operand has an issue of its own.
    Unread,
    Null,
    /// `when` or `unless` says that the check does not apply.
    Waived,
    /// Overflow, or division by zero.
    Incomputable,
}

impl<'a> Scope<'a> {
    pub(super) fn verdict(self, check: &Check) -> Result<bool, Stop> {
        let applies = check
            .when
            .as_ref()
            .map_or(Ok(true), |when| self.holds(when))?;
        if !applies
            || check
                .unless
                .as_ref()
                .map_or(Ok(false), |unless| self.holds(unless))?
        {
            return Err(Stop::Waived);
        }
        self.truth(&check.condition, check.tolerance.map(Amount::from))
    }

    /// Whether a condition is true. One that turns on a `None` is not, so `None` waives nothing.
    pub(super) fn holds(self, condition: &Expr) -> Result<bool, Stop> {
        match self.truth(condition, None) {
            Err(Stop::Null) => Ok(false),
            truth => truth,
        }
    }

    fn truth(self, expr: &Expr, tolerance: Option<Amount>) -> Result<bool, Stop> {
        // One side settles `&&` when it is false and `||` when it is true, whatever the other is.
        let either = |left, right, decisive| match (
            self.truth(left, tolerance),
            self.truth(right, tolerance),
        ) {
            (Ok(side), _) | (_, Ok(side)) if side == decisive => Ok(decisive),
            (left, right) => left.and(right),
        };
        match *expr {
            Expr::Comparison(left, operator, right) => {
                Ok(operator.accepts(self.value(left)?.compare(self.value(right)?, tolerance)?))
            }
            Expr::Present(members) => match self.reach(members) {
                Err(Stop::Null) => Ok(false),
                reached => reached.map(|_| true),
            },
            Expr::Not(inner) => self.truth(inner, tolerance).map(|truth| !truth),
            Expr::And(left, right) => either(left, right, false),
            Expr::Or(left, right) => either(left, right, true),
            Expr::Field(members) => self
                .reach(members)
                .map(|view| !matches!(view, View::Bool(false))),
            _ => self
                .value(expr)
                .map(|value| matches!(value, Scalar::Bool(true))),
        }
    }

    pub(super) fn value(self, expr: &Expr) -> Result<Scalar<'a>, Stop> {
        match *expr {
            Expr::Field(members) => {
                let value = Scalar::of(self.reach(members)?)?;
                match members.last().map(|member| member.kind.family) {
                    Some(Family::Date) => value.spelling(Format::Date),
                    Some(Family::Time) => value.spelling(Format::Time),
                    Some(Family::Instant) => value.spelling(Format::DateTime),
                    _ => Ok(value),
                }
            }
            Expr::Sum(members) => {
                let (first, rest) = members.split_first().ok_or(Stop::Unread)?;
                Sum::of(self.value.field(first.index), rest).map(Scalar::Amount)
            }
            Expr::Len(members) => {
                let length = match self.reach(members)? {
                    View::Text(text) => text.chars().count(),
                    View::List(items) => items.len(),
                    View::Map(entries) => entries.len(),
                    _ => return Err(Stop::Unread),
                };
                Ok(Scalar::Amount(Number::unsigned(length as u128).into()))
            }
            Expr::Constant(ref constant) => constant.value(),
            Expr::Arithmetic(left, operator, right) => self
                .value(left)?
                .combine(operator, self.value(right)?)
                .ok_or(Stop::Incomputable),
            Expr::Negative(inner) => Scalar::Amount(Amount::ZERO)
                .combine(Arithmetic::Subtract, self.value(inner)?)
                .ok_or(Stop::Incomputable),
            Expr::Comparison(..)
            | Expr::Present(_)
            | Expr::Not(_)
            | Expr::And(..)
            | Expr::Or(..) => self.truth(expr, None).map(Scalar::Bool),
        }
    }

    fn reach(self, members: &[Member]) -> Result<View<'a>, Stop> {
        let mut record = self.value;
        for (position, member) in members.iter().enumerate() {
            match record.field(member.index).view().plain() {
                View::Null => return Err(Stop::Null),
                View::Unread => break,
                view if position + 1 == members.len() => return Ok(view),
                View::Record(_, inner) => record = inner,
                _ => break,
            }
        }
        Err(Stop::Unread)
    }
}
