//! Computes an expression.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use super::scope::CheckScope;
use crate::json::{Amount, Arithmetic, Number};
use crate::schema::{
    Aggregate, Check, Expr, Family, Format, Function, Moment, Reducer, Scalar, Step, Tolerance,
};
use crate::validate::sum::{NoValue, Sum};
use crate::validate::view::View;

impl<'a> CheckScope<'a, '_> {
    pub fn verdict(self, check: &'a Check) -> Result<bool, NoValue> {
        let holds = |condition: &'a Option<Expr>| condition.as_ref().map(|it| self.holds(it));
        if !holds(&check.when).unwrap_or(Ok(true))? || holds(&check.unless).unwrap_or(Ok(false))? {
            return Err(NoValue::Waived);
        }
        self.truth(&check.condition, check.tolerance.as_ref())
    }

    /// Whether a condition is true. One that turns on a `None` is not, so `None` waives nothing.
    pub fn holds(self, condition: &'a Expr) -> Result<bool, NoValue> {
        match self.truth(condition, None) {
            Err(NoValue::Null | NoValue::NoRow) => Ok(false),
            truth => truth,
        }
    }

    pub fn truth(self, expr: &'a Expr, tolerance: Option<&'a Tolerance>) -> Result<bool, NoValue> {
        // One side settles `&&` when it is false and `||` when it is true, whatever the other is.
        let either = |left, right, decisive| {
            let left = self.truth(left, tolerance);
            if left == Ok(decisive) {
                return left;
            }
            match self.truth(right, tolerance) {
                Ok(right) if right == decisive => Ok(decisive),
                right => left.and(right),
            }
        };
        match expr {
            Expr::Comparison(left, operator, right) => {
                let left = self.value(left)?;
                let right = self.value(right)?;
                let tolerance = tolerance.filter(|_| matches!(left, Scalar::Amount(_)));
                let tolerance = tolerance.map(|it| self.tolerance(it)).transpose()?;
                Ok(operator.accepts(left.compare(right, tolerance)?))
            }
            Expr::Present(steps) => match self.reach_level(steps, 0) {
                Err(NoValue::Null) => Ok(false),
                reached => reached.map(|_| true),
            },
            Expr::Not(inner) => self.truth(inner, tolerance).map(|truth| !truth),
            Expr::And(left, right) => either(left, right, false),
            Expr::Or(left, right) => either(left, right, true),
            Expr::If(condition, then, otherwise) => {
                self.truth(self.branch(condition, then, otherwise)?, tolerance)
            }
            Expr::Aggregate(rows) if matches!(rows.reducer, Reducer::All | Reducer::Any) => {
                self.quantify(rows, tolerance)
            }
            Expr::Field(steps) => self
                .reach(steps)
                .map(|value| !matches!(value.view(), View::Bool(false))),
            _ => self
                .value(expr)
                .map(|value| matches!(value, Scalar::Bool(true))),
        }
    }

    pub fn value(self, expr: &'a Expr) -> Result<Scalar<'a>, NoValue> {
        match expr {
            Expr::Field(steps) => spelled(Scalar::of(self.reach(steps)?)?, steps),
            Expr::Sum(steps, null) => {
                let (first, rest) = steps.split_first().ok_or(NoValue::Unread)?;
                let mut sum = Sum::new(*null);
                _ = self.value.field(first.index).add_to(&mut sum, rest);
                sum.total().map(Scalar::Amount)
            }
            Expr::Len(steps) => match self.reach_level(steps, 0)?.view() {
                View::Text(text) => Ok(count(text.chars().count())),
                View::List(items) => Ok(count(items.len())),
                View::Map(entries) => Ok(count(entries.len())),
                _ => Err(NoValue::Unread),
            },
            Expr::Constant(constant) => constant.value().ok_or(NoValue::Null),
            Expr::Fallback(field, fallback) => match self.value(field) {
                Err(NoValue::Null | NoValue::NoRow) => {
                    let steps = field
                        .first_field()
                        .filter(|_| !matches!(**field, Expr::Len(_)));
                    spelled(self.value(fallback)?, steps.unwrap_or(&[]))
                }
                value => value,
            },
            Expr::Arithmetic(left, operator, right) => self
                .value(left)?
                .combine(*operator, self.value(right)?)
                .ok_or(NoValue::Incomputable),
            Expr::Negative(inner) => Scalar::Amount(Amount::ZERO)
                .combine(Arithmetic::Subtract, self.value(inner)?)
                .ok_or(NoValue::Incomputable),
            Expr::If(condition, then, otherwise) => {
                self.value(self.branch(condition, then, otherwise)?)
            }
            Expr::Call(function, arguments) => self.call(*function, arguments),
            Expr::Previous(inner) => self.in_previous_row(inner, |row| row.value(inner)),
            Expr::Aggregate(aggregate) => self.reduce(aggregate),
            Expr::Comparison(..)
            | Expr::Present(_)
            | Expr::Not(_)
            | Expr::And(..)
            | Expr::Or(..) => self.truth(expr, None).map(Scalar::Bool),
        }
    }

    pub fn tolerance(self, tolerance: &'a Tolerance) -> Result<Amount, NoValue> {
        match tolerance {
            Tolerance::Fixed(number) => Ok((*number).into()),
            Tolerance::Computed(expr) => self.amount(expr).map(Amount::abs),
        }
    }

    pub fn branch(
        self,
        condition: &'a Expr,
        then: &'a Expr,
        otherwise: &'a Expr,
    ) -> Result<&'a Expr, NoValue> {
        Ok(if self.holds(condition)? {
            then
        } else {
            otherwise
        })
    }

    fn amount(self, expr: &'a Expr) -> Result<Amount, NoValue> {
        match self.value(expr)? {
            Scalar::Amount(amount) => Ok(amount),
            _ => Err(NoValue::Incomputable),
        }
    }

    fn call(self, function: Function, arguments: &'a [Expr]) -> Result<Scalar<'a>, NoValue> {
        match (function, arguments) {
            (Function::Today, []) => Ok(Scalar::Moment(Moment::Date(self.options.today()))),
            (Function::Abs, [number]) => Ok(Scalar::Amount(self.amount(number)?.abs())),
            (Function::Round, [number, places]) => {
                let number = self.amount(number)?;
                let places = self
                    .amount(places)?
                    .to_whole()
                    .and_then(|it| it.try_into().ok());
                let rounded = places.and_then(|places| number.round(places));
                rounded.map(Scalar::Amount).ok_or(NoValue::Incomputable)
            }
            (Function::Len, [text]) => match self.value(text)? {
                Scalar::Text(text) => Ok(count(text.chars().count())),
                _ => Err(NoValue::Incomputable),
            },
            (Function::StartsWith, [text, start]) => {
                match (self.value(text)?, self.value(start)?) {
                    (Scalar::Text(text), Scalar::Text(start)) => {
                        Ok(Scalar::Bool(text.starts_with(&*start)))
                    }
                    _ => Err(NoValue::Incomputable),
                }
            }
            (Function::Min | Function::Max, [first, others @ ..]) => {
                let wants_max = function == Function::Max;
                others.iter().try_fold(self.value(first)?, |best, other| {
                    extreme(best, self.value(other)?, wants_max)
                })
            }
            _ => Err(NoValue::Incomputable),
        }
    }

    /// `all` and `any`. One row settles the first when it is false, and the second when it is true.
    fn quantify(
        self,
        aggregate: &'a Aggregate,
        tolerance: Option<&'a Tolerance>,
    ) -> Result<bool, NoValue> {
        let decisive = aggregate.reducer == Reducer::Any;
        let mut truth: Result<bool, NoValue> = Ok(!decisive);
        self.for_each_row(aggregate, &mut |row| {
            match row.and_then(|row| row.truth(&aggregate.value, tolerance)) {
                Ok(holds) if holds == decisive => {
                    truth = Ok(decisive);
                    return ControlFlow::Break(());
                }
                Ok(_) | Err(NoValue::NoRow) => {}
                Err(stop) => truth = Err(truth.err().map_or(stop, |earlier| earlier.max(stop))),
            }
            ControlFlow::Continue(())
        });
        truth
    }

    fn reduce(self, aggregate: &'a Aggregate) -> Result<Scalar<'a>, NoValue> {
        let reducer = aggregate.reducer;
        let mut result = match reducer {
            Reducer::All | Reducer::Any => return self.quantify(aggregate, None).map(Scalar::Bool),
            Reducer::Sum | Reducer::Count => Ok(count(0)),
            Reducer::Min | Reducer::Max | Reducer::First | Reducer::Last => Err(NoValue::NoRow),
        };
        self.for_each_row(aggregate, &mut |row| {
            let term = row.and_then(|row| match reducer {
                Reducer::Count => Ok(count(1)),
                _ => row.value(&aggregate.value),
            });
            result = match (std::mem::replace(&mut result, Err(NoValue::NoRow)), term) {
                (so_far, Err(NoValue::NoRow)) => so_far,
                (so_far, Err(NoValue::Null)) if aggregate.skips_null => so_far,
                (Ok(so_far), Ok(term)) => match reducer {
                    Reducer::Min | Reducer::Max => extreme(so_far, term, reducer == Reducer::Max),
                    Reducer::Last => Ok(term),
                    _ => so_far
                        .combine(Arithmetic::Add, term)
                        .ok_or(NoValue::Incomputable),
                },
                (_, term) => term,
            };
            match (&result, reducer) {
                (Err(NoValue::NoRow), _) | (_, Reducer::Last) => ControlFlow::Continue(()),
                (Err(_), _) | (_, Reducer::First) => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            }
        });
        // That a list is empty is a null of the record's, and no edge of a walk further out.
        result.map_err(|stop| {
            if stop == NoValue::NoRow {
                NoValue::Null
            } else {
                stop
            }
        })
    }
}

fn count(count: usize) -> Scalar<'static> {
    Scalar::Amount(Number::unsigned(count as u128).into())
}

fn extreme<'a>(
    best: Scalar<'a>,
    other: Scalar<'a>,
    wants_max: bool,
) -> Result<Scalar<'a>, NoValue> {
    let better = if wants_max {
        Ordering::Greater
    } else {
        Ordering::Less
    };
    let is_better = other.clone().compare(best.clone(), None)? == better;
    Ok(if is_better { other } else { best })
}

/// A value of the field that `steps` lead to. Text is the date or time that it spells there.
fn spelled<'a>(value: Scalar<'a>, steps: &[Step]) -> Result<Scalar<'a>, NoValue> {
    match steps.last().map(|step| step.family) {
        Some(Family::Date) => value.spelling(Format::Date),
        Some(Family::Time) => value.spelling(Format::Time),
        Some(Family::Instant) => value.spelling(Format::DateTime),
        _ => Ok(value),
    }
}
