//! The `check` language as data. It displays in wire names, and fingerprints hold that text.

mod display;
mod formula;
mod operand;
mod scalar;

pub use repair_grammar::{Comparison, Function, Reducer};
use serde::{Deserialize, Serialize};

pub(crate) use display::dotted;
pub(crate) use formula::FindFormula;
pub(crate) use operand::{Operand, OperandRole};
pub use scalar::{Constant, Scalar};

use super::rules::Severity;
use super::{Family, Shared};
use crate::json::{Arithmetic, Number};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub condition: Expr,
    pub tolerance: Option<Tolerance>,
    pub when: Option<Expr>,
    pub unless: Option<Expr>,
    pub message: Option<Shared<str>>,
    #[serde(default, skip_serializing_if = "Severity::is_repair")]
    pub severity: Severity,
}

/// How far two numbers may differ and still be equal.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Tolerance {
    Fixed(Number),
    /// It is worked out at each comparison, and so for each row. Its sign does not count.
    Computed(Expr),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expr {
    Field(Shared<[Step]>),
    /// The sum of one field of each row, with what a null counts as, if `unwrap_or` says. Any other
    /// sum is an `Aggregate`.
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
    /// The condition, and the value if it holds and if not.
    If(Shared<Expr>, Shared<Expr>, Shared<Expr>),
    Call(Function, Shared<[Expr]>),
    Aggregate(Shared<Aggregate>),
    /// The value that the expression has in the row before.
    Previous(Shared<Expr>),
}

/// `sum(value, when = filter)` and its kin. Inside, a path through a list means each of its rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Aggregate {
    pub reducer: Reducer,
    pub value: Expr,
    pub filter: Option<Expr>,
    /// Whether a null row or list adds nothing to a sum or a count. If not, it makes that null.
    pub skips_null: bool,
}

/// One field on the way from a record to an operand.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// Its position in the record that declares it.
    pub(crate) index: usize,
    /// `None` for a flattened field, which has no key.
    pub(crate) wire: Option<Shared<str>>,
    /// Inside an aggregate, that of a list is its element's.
    pub(crate) family: Family,
    /// Whether the way to it leads through a list.
    pub(crate) repeated: bool,
    /// Inside an aggregate, how many lists and maps the field is, each inside the last. Elsewhere 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) lists: u8,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) computed: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Check {
    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let tolerance = self.tolerance.as_ref().and_then(Tolerance::expression);
        let others = [tolerance, self.when.as_ref(), self.unless.as_ref()];
        std::iter::once(&self.condition).chain(others.into_iter().flatten())
    }

    /// The check with each of its expressions replaced.
    pub(crate) fn map(&self, replace: impl Fn(&Expr) -> Expr) -> Self {
        Self {
            condition: replace(&self.condition),
            tolerance: self.tolerance.as_ref().map(|tolerance| match tolerance {
                Tolerance::Fixed(number) => Tolerance::Fixed(*number),
                Tolerance::Computed(expr) => Tolerance::Computed(replace(expr)),
            }),
            when: self.when.as_ref().map(&replace),
            unless: self.unless.as_ref().map(&replace),
            message: self.message.clone(),
            severity: self.severity,
        }
    }

    /// The check as a schema keeps it: see [`Expr::resolved`].
    pub(crate) fn resolved(&self) -> Self {
        self.map(Expr::resolved)
    }
}

impl Tolerance {
    pub(crate) fn expression(&self) -> Option<&Expr> {
        match self {
            Self::Fixed(_) => None,
            Self::Computed(expr) => Some(expr),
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
        let mut arguments: &[Self] = &[];
        let parts = match self {
            Self::Fallback(left, right)
            | Self::Arithmetic(left, _, right)
            | Self::Comparison(left, _, right)
            | Self::And(left, right)
            | Self::Or(left, right) => [Some(&**left), Some(&**right), None],
            Self::Negative(inner) | Self::Not(inner) | Self::Previous(inner) => {
                [Some(&**inner), None, None]
            }
            Self::If(condition, then, otherwise) => {
                [condition, then, otherwise].map(|it| Some(&**it))
            }
            Self::Aggregate(aggregate) => [Some(&aggregate.value), aggregate.filter.as_ref(), None],
            Self::Call(_, all) => {
                arguments = all;
                [None; 3]
            }
            Self::Field(_)
            | Self::Sum(..)
            | Self::Len(_)
            | Self::Present(_)
            | Self::Constant(_) => [None; 3],
        };
        parts.into_iter().flatten().chain(arguments)
    }

    /// The expression with each of its children replaced.
    pub(crate) fn map_children(&self, mut replace: impl FnMut(&Self) -> Self) -> Self {
        let mut part = |part: &Self| Shared::new(replace(part));
        match self {
            Self::Fallback(a, b) => Self::Fallback(part(a), part(b)),
            Self::Arithmetic(a, operator, b) => Self::Arithmetic(part(a), *operator, part(b)),
            Self::Comparison(a, operator, b) => Self::Comparison(part(a), *operator, part(b)),
            Self::Negative(inner) => Self::Negative(part(inner)),
            Self::Not(inner) => Self::Not(part(inner)),
            Self::Previous(inner) => Self::Previous(part(inner)),
            Self::And(a, b) => Self::And(part(a), part(b)),
            Self::Or(a, b) => Self::Or(part(a), part(b)),
            Self::If(condition, a, b) => Self::If(part(condition), part(a), part(b)),
            Self::Call(function, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(replace).collect();
                Self::Call(*function, arguments.into())
            }
            Self::Aggregate(aggregate) => Self::Aggregate(Shared::new(Aggregate {
                value: replace(&aggregate.value),
                filter: aggregate.filter.as_ref().map(replace),
                ..**aggregate
            })),
            Self::Field(_)
            | Self::Sum(..)
            | Self::Len(_)
            | Self::Present(_)
            | Self::Constant(_) => self.clone(),
        }
    }

    /// The first part that passes `test`, which may be the whole.
    pub(crate) fn find(&self, test: &dyn Fn(&Self) -> bool) -> Option<&Self> {
        if test(self) {
            return Some(self);
        }
        self.children().find_map(|child| child.find(test))
    }

    pub(crate) fn first_field(&self) -> Option<&[Step]> {
        self.find(&|part| part.steps().is_some())?.steps()
    }

    /// The expression with the value of each named constant in place of the code that gives it.
    pub(crate) fn resolved(&self) -> Self {
        match self {
            Self::Constant(Constant::Named(value)) => Self::Constant(Constant::Value(value())),
            _ => self.map_children(Self::resolved),
        }
    }
}
