//! The `check` language as data. It displays in wire names.

use std::cmp::Ordering;
use std::fmt;

use super::scalar::Constant;
use super::{Operand, Role};
use crate::schema::Number;
use crate::validate::kind::Member;

pub struct Check {
    pub condition: Expr,
    pub tolerance: Option<Number>,
    pub when: Option<Expr>,
    pub unless: Option<Expr>,
    pub message: Option<&'static str>,
}

pub enum Expr {
    Field(&'static [Member]),
    Sum(&'static [Member]),
    Len(&'static [Member]),
    /// `field.is_some()`.
    Present(&'static [Member]),
    Constant(Constant),
    Arithmetic(&'static Expr, Arithmetic, &'static Expr),
    Comparison(&'static Expr, Comparison, &'static Expr),
    Negative(&'static Expr),
    Not(&'static Expr),
    And(&'static Expr, &'static Expr),
    Or(&'static Expr, &'static Expr),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    pub(super) fn accepts(self, order: Ordering) -> bool {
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
    pub(super) fn operands(&self) -> Vec<Operand> {
        let mut operands = Vec::new();
        self.condition.collect_operands(false, &mut operands);
        let tested = operands.len();
        for condition in self.when.iter().chain(&self.unless) {
            condition.collect_operands(false, &mut operands);
        }
        for operand in &mut operands[tested..] {
            (operand.role, operand.alone) = (Role::Condition, false);
        }
        operands
    }
}

impl Expr {
    pub(super) fn members(&self) -> Option<&'static [Member]> {
        match *self {
            Self::Field(members)
            | Self::Sum(members)
            | Self::Len(members)
            | Self::Present(members) => Some(members),
            _ => None,
        }
    }

    pub(super) fn children(&self) -> impl Iterator<Item = &'static Self> + use<> {
        let children = match *self {
            Self::Arithmetic(left, _, right)
            | Self::Comparison(left, _, right)
            | Self::And(left, right)
            | Self::Or(left, right) => [Some(left), Some(right)],
            Self::Negative(inner) | Self::Not(inner) => [Some(inner), None],
            _ => [None, None],
        };
        children.into_iter().flatten()
    }

    pub(super) fn first_field(&self) -> Option<&'static [Member]> {
        self.members()
            .or_else(|| self.children().find_map(Self::first_field))
    }

    fn collect_operands(&self, alone: bool, operands: &mut Vec<Operand>) {
        if let Some(members) = self.members() {
            let role = match self {
                Self::Sum(_) => Role::Sum,
                Self::Len(_) => Role::Len,
                _ => Role::Value,
            };
            let keys = members.iter().filter_map(|member| member.wire);
            operands.push(Operand {
                keys: keys.map(str::to_owned).collect(),
                role,
                alone: alone && matches!(self, Self::Field(_)),
            });
        }
        let is_equation = matches!(self, Self::Comparison(_, Comparison::Equal, _));
        self.children()
            .for_each(|child| child.collect_operands(is_equation, operands));
    }

    fn precedence(&self) -> u8 {
        match self {
            Self::Or(..) => 1,
            Self::And(..) => 2,
            Self::Comparison(..) | Self::Present(_) | Self::Not(Self::Present(_)) => 3,
            Self::Arithmetic(_, Arithmetic::Add | Arithmetic::Subtract, _) => 4,
            Self::Arithmetic(..) => 5,
            _ => 6,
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

pub(super) fn dotted(members: &[Member]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let mut names = members.iter().filter_map(|member| member.wire);
        f.write_str(names.next().unwrap_or_default())?;
        names.try_for_each(|name| write!(f, ".{name}"))
    })
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = self.precedence();
        let (left, symbol, right) = match self {
            Self::Field(members) => return dotted(members).fmt(f),
            Self::Sum(members) => return write!(f, "sum({})", dotted(members)),
            Self::Len(members) => return write!(f, "len({})", dotted(members)),
            Self::Present(members) => return write!(f, "{} != null", dotted(members)),
            Self::Not(Self::Present(members)) => return write!(f, "{} == null", dotted(members)),
            Self::Constant(constant) => return constant.fmt(f),
            Self::Negative(inner) => return write!(f, "-{}", inner.within(own)),
            Self::Not(inner) => return write!(f, "!{}", inner.within(own)),
            Self::Arithmetic(left, operator, right) => {
                (left, ["+", "-", "*", "/"][*operator as usize], right)
            }
            Self::Comparison(left, operator, right) => (
                left,
                ["==", "!=", "<", "<=", ">", ">="][*operator as usize],
                right,
            ),
            Self::And(left, right) => (left, "&&", right),
            Self::Or(left, right) => (left, "||", right),
        };
        write!(f, "{} {symbol} {}", left.within(own), right.within(own + 1))
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.condition.fmt(f)?;
        if let Some(tolerance) = self.tolerance {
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
