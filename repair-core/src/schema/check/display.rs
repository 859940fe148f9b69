//! Checks in wire names. Fingerprints hold this text, so what a released form gives never changes.

use std::fmt;

use super::{Aggregate, Check, Expr, Step, Tolerance};
use crate::json::Arithmetic;

/// The precedence of what never needs parentheses.
const ATOM: u8 = 6;

impl Expr {
    fn precedence(&self) -> u8 {
        match self {
            Self::If(..) => 0,
            Self::Or(..) => 1,
            Self::And(..) => 2,
            Self::Comparison(..) | Self::Present(_) => 3,
            Self::Not(inner) if matches!(**inner, Self::Present(_)) => 3,
            Self::Arithmetic(_, Arithmetic::Add | Arithmetic::Subtract, _) => 4,
            Self::Arithmetic(..) => 5,
            _ => ATOM,
        }
    }

    /// Displays the expression, in parentheses if it binds less tightly than `precedence`.
    fn within(&self, precedence: u8) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            if self.precedence() < precedence {
                write!(f, "({self})")
            } else {
                fmt::Display::fmt(self, f)
            }
        })
    }
}

pub(crate) fn dotted(steps: &[Step]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let mut names = steps.iter().filter_map(|step| step.wire.as_deref());
        f.write_str(names.next().unwrap_or_default())?;
        names.try_for_each(|name| write!(f, ".{name}"))
    })
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = self.precedence();
        let (left, symbol, right) = match self {
            Self::Field(steps) => return dotted(steps).fmt(f),
            Self::Sum(steps, None) => return write!(f, "sum({})", dotted(steps)),
            Self::Sum(steps, Some(null)) => return write!(f, "sum({} ?? {null})", dotted(steps)),
            Self::Len(steps) => return write!(f, "len({})", dotted(steps)),
            Self::Present(steps) => return write!(f, "{} != null", dotted(steps)),
            Self::Constant(constant) => return constant.fmt(f),
            // The prompt is in the manner of TypeScript, which spells it so.
            Self::Fallback(left, right) => {
                return write!(f, "({} ?? {})", left.within(own), right.within(own));
            }
            Self::If(condition, then, otherwise) => {
                write!(f, "if {condition} {{ {then} }} else ")?;
                return match **otherwise {
                    Self::If(..) => otherwise.fmt(f),
                    _ => write!(f, "{{ {otherwise} }}"),
                };
            }
            Self::Call(function, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(Self::to_string).collect();
                return write!(f, "{}({})", function.name(), arguments.join(", "));
            }
            Self::Aggregate(aggregate) => return aggregate.fmt(f),
            Self::Previous(inner) => return write!(f, "previous({inner})"),
            Self::Negative(inner) => return write!(f, "-{}", inner.within(own)),
            Self::Not(inner) => {
                return match &**inner {
                    Self::Present(steps) => write!(f, "{} == null", dotted(steps)),
                    inner => write!(f, "!{}", inner.within(own)),
                };
            }
            Self::Arithmetic(left, operator, right) => (left, operator.symbol(), right),
            Self::Comparison(left, operator, right) => (left, operator.symbol(), right),
            Self::And(left, right) => (left, "&&", right),
            Self::Or(left, right) => (left, "||", right),
        };
        write!(f, "{} {symbol} {}", left.within(own), right.within(own + 1))
    }
}

impl fmt::Display for Aggregate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}(", self.reducer.name())?;
        match &self.value {
            Expr::Fallback(left, right) => write!(f, "{} ?? {right}", left.within(ATOM))?,
            value if self.skips_null => write!(f, "{} ?? 0", value.within(ATOM))?,
            value => value.fmt(f)?,
        }
        if let Some(filter) = &self.filter {
            write!(f, " where {filter}")?;
        }
        f.write_str(")")
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(number) => number.fmt(f),
            Self::Computed(expr) => expr.fmt(f),
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.condition.fmt(f)?;
        if let Some(tolerance) = &self.tolerance {
            write!(f, " within {tolerance}")?;
        }
        if let Some(when) = &self.when {
            write!(f, " when {when}")?;
        }
        if let Some(unless) = &self.unless {
            write!(f, " unless {unless}")?;
        }
        Ok(())
    }
}
