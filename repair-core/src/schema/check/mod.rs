//! The `check` language as data. It displays in wire names, and fingerprints hold that text.

mod display;
mod operand;
mod scalar;

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

pub(crate) use display::dotted;
pub(crate) use operand::{Operand, Role};
pub use scalar::{Constant, Scalar};

use super::{Family, Shared};
use crate::json::{Arithmetic, Number};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub condition: Expr,
    pub tolerance: Option<Number>,
    pub when: Option<Expr>,
    pub unless: Option<Expr>,
    pub message: Option<Shared<str>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expr {
    Field(Shared<[Step]>),
    /// With what a null term counts as, if `unwrap_or` says.
    Sum(Shared<[Step]>, Option<Number>),
    Len(Shared<[Step]>),
    /// `field.is_some()`.
    Present(Shared<[Step]>),
    Constant(Constant),
    /// `left.unwrap_or(right)`.
    Fallback(Shared<Expr>, Shared<Expr>),
    Arithmetic(Shared<Expr>, Arithmetic, Shared<Expr>),
    Comparison(Shared<Expr>, Comparison, Shared<Expr>),
    Negative(Shared<Expr>),
    Not(Shared<Expr>),
    And(Shared<Expr>, Shared<Expr>),
    Or(Shared<Expr>, Shared<Expr>),
}

/// One field on the way from a record to an operand.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// Its position in the record that declares it.
    pub(crate) index: usize,
    /// `None` for a flattened field, which has no key.
    pub(crate) wire: Option<Shared<str>>,
    pub(crate) family: Family,
    /// Whether the way to it leads through a list.
    pub(crate) repeated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    pub(crate) fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
        }
    }
}

impl Check {
    /// The check as a schema keeps it: see [`Expr::resolved`].
    pub(crate) fn resolved(&self) -> Self {
        Self {
            condition: self.condition.resolved(),
            when: self.when.as_ref().map(Expr::resolved),
            unless: self.unless.as_ref().map(Expr::resolved),
            ..self.clone()
        }
    }
}

impl Expr {
    /// The way to the field that this expression reads, unless it is made of others.
    pub(crate) fn steps(&self) -> Option<&[Step]> {
        match self {
            Self::Field(steps) | Self::Sum(steps, _) | Self::Len(steps) | Self::Present(steps) => {
                Some(steps)
            }
            _ => None,
        }
    }

    pub(crate) fn children(&self) -> impl Iterator<Item = &Self> {
        let children = match self {
            Self::Fallback(left, right)
            | Self::Arithmetic(left, _, right)
            | Self::Comparison(left, _, right)
            | Self::And(left, right)
            | Self::Or(left, right) => [Some(&**left), Some(&**right)],
            Self::Negative(inner) | Self::Not(inner) => [Some(&**inner), None],
            Self::Field(_)
            | Self::Sum(..)
            | Self::Len(_)
            | Self::Present(_)
            | Self::Constant(_) => [None, None],
        };
        children.into_iter().flatten()
    }

    pub(crate) fn first_field(&self) -> Option<&[Step]> {
        self.steps()
            .or_else(|| self.children().find_map(Self::first_field))
    }

    /// The expression with the value of each named constant in place of the code that gives it.
    pub(crate) fn resolved(&self) -> Self {
        let part = |part: &Self| Shared::new(part.resolved());
        match self {
            Self::Constant(Constant::Named(value)) => Self::Constant(Constant::Value(value())),
            Self::Fallback(a, b) => Self::Fallback(part(a), part(b)),
            Self::Arithmetic(a, operator, b) => Self::Arithmetic(part(a), *operator, part(b)),
            Self::Comparison(a, operator, b) => Self::Comparison(part(a), *operator, part(b)),
            Self::Negative(inner) => Self::Negative(part(inner)),
            Self::Not(inner) => Self::Not(part(inner)),
            Self::And(a, b) => Self::And(part(a), part(b)),
            Self::Or(a, b) => Self::Or(part(a), part(b)),
            Self::Field(_)
            | Self::Sum(..)
            | Self::Len(_)
            | Self::Present(_)
            | Self::Constant(_) => self.clone(),
        }
    }
}
