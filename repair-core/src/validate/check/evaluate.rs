//! Computes an expression over the fields of one record.

use crate::json::{Amount, Arithmetic, Number};
use crate::schema::record::Record;
use crate::schema::{Check, Expr, Family, Format, Scalar, Step};
use crate::validate::sum::{Stop, Sum};
use crate::validate::view::{Inspect, View};

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub record: &'a Record<'a>,
    pub value: &'a dyn Inspect,
}

impl<'a> Scope<'a> {
    pub(super) fn verdict(self, check: &'a Check) -> Result<bool, Stop> {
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
    pub(super) fn holds(self, condition: &'a Expr) -> Result<bool, Stop> {
        match self.truth(condition, None) {
            Err(Stop::Null) => Ok(false),
            truth => truth,
        }
    }

    fn truth(self, expr: &'a Expr, tolerance: Option<Amount>) -> Result<bool, Stop> {
        // One side settles `&&` when it is false and `||` when it is true, whatever the other is.
        let either = |left, right, decisive| match (
            self.truth(left, tolerance),
            self.truth(right, tolerance),
        ) {
            (Ok(side), _) | (_, Ok(side)) if side == decisive => Ok(decisive),
            (left, right) => left.and(right),
        };
        match expr {
            Expr::Comparison(left, operator, right) => {
                Ok(operator.accepts(self.value(left)?.compare(self.value(right)?, tolerance)?))
            }
            Expr::Present(steps) => match self.reach(steps) {
                Err(Stop::Null) => Ok(false),
                reached => reached.map(|_| true),
            },
            Expr::Not(inner) => self.truth(inner, tolerance).map(|truth| !truth),
            Expr::And(left, right) => either(left, right, false),
            Expr::Or(left, right) => either(left, right, true),
            Expr::Field(steps) => self
                .reach(steps)
                .map(|view| !matches!(view, View::Bool(false))),
            _ => self
                .value(expr)
                .map(|value| matches!(value, Scalar::Bool(true))),
        }
    }

    pub(super) fn value(self, expr: &'a Expr) -> Result<Scalar<'a>, Stop> {
        match expr {
            Expr::Field(steps) => spelled(Scalar::of(self.reach(steps)?)?, steps),
            Expr::Sum(steps, null) => {
                let (first, rest) = steps.split_first().ok_or(Stop::Unread)?;
                let mut sum = Sum::new(*null);
                _ = self.value.field(first.index).add_to(&mut sum, rest);
                sum.total().map(Scalar::Amount)
            }
            Expr::Len(steps) => {
                let length = match self.reach(steps)? {
                    View::Text(text) => text.chars().count(),
                    View::List(items) => items.len(),
                    View::Map(entries) => entries.len(),
                    _ => return Err(Stop::Unread),
                };
                Ok(Scalar::Amount(Number::unsigned(length as u128).into()))
            }
            Expr::Constant(constant) => constant.value().ok_or(Stop::Null),
            Expr::Fallback(field, fallback) => match self.value(field) {
                Err(Stop::Null) => spelled(self.value(fallback)?, field.steps().unwrap_or(&[])),
                value => value,
            },
            Expr::Arithmetic(left, operator, right) => self
                .value(left)?
                .combine(*operator, self.value(right)?)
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

    fn reach(self, steps: &[Step]) -> Result<View<'a>, Stop> {
        let mut record = self.value;
        for (position, step) in steps.iter().enumerate() {
            match record.field(step.index).view().plain() {
                View::Null => return Err(Stop::Null),
                View::Unread => break,
                view if position + 1 == steps.len() => return Ok(view),
                View::Record(_, inner) => record = inner,
                _ => break,
            }
        }
        Err(Stop::Unread)
    }
}

/// A value of the field that `steps` lead to. Text is the date or time that it spells there.
fn spelled<'a>(value: Scalar<'a>, steps: &[Step]) -> Result<Scalar<'a>, Stop> {
    match steps.last().map(|step| step.family) {
        Some(Family::Date) => value.spelling(Format::Date),
        Some(Family::Time) => value.spelling(Format::Time),
        Some(Family::Instant) => value.spelling(Format::DateTime),
        _ => Ok(value),
    }
}
