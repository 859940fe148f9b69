//! Writes the formula of a `computed` field in place of its name, since the model knows no such field.

use std::ptr;

use super::{Aggregate, Check, Comparison, Constant, Expr, Function, Reducer, Step};
use crate::schema::{Literal, Shared};

/// Formulas that each use the next one twice would otherwise double the text at every step.
const MAX_EXPANSIONS: usize = 64;

/// Gives the formula of the field that some steps lead to.
pub(crate) type FindFormula<'f, 'e> = &'f dyn Fn(&[Step]) -> Option<&'e Expr>;

impl Check {
    pub(crate) fn reads_computed(&self) -> bool {
        self.expressions().any(Expr::reads_computed)
    }

    /// See [`Expr::expanded`].
    pub(crate) fn expanded(&self, find: FindFormula<'_, '_>) -> Self {
        self.map(|expr| expr.expanded(find))
    }
}

impl Expr {
    pub(crate) fn reads_computed(&self) -> bool {
        self.find(&|part| computed_steps(part).is_some()).is_some()
    }

    /// The expression in terms of the fields that the model gives. It is for showing, and for
    /// telling which fields are read. It is not for running.
    pub(crate) fn expanded(&self, find: FindFormula<'_, '_>) -> Self {
        let mut expansion = Expansion {
            find,
            open: Vec::new(),
            count: 0,
        };
        expansion.expand(self)
    }

    /// The same kind of expression, on other steps.
    fn with_steps(&self, steps: Vec<Step>) -> Self {
        match self {
            Self::Sum(_, null) => Self::Sum(steps.into(), *null),
            Self::Len(_) => Self::Len(steps.into()),
            Self::Present(_) => Self::Present(steps.into()),
            _ => Self::Field(steps.into()),
        }
    }

    /// A formula of the record that `prefix` leads to, as it reads from where `prefix` begins.
    fn below(&self, prefix: &[Step], is_in_list: bool) -> Self {
        let Some(steps) = self.steps() else {
            return self.map_children(|child| child.below(prefix, is_in_list));
        };
        let moved = steps.iter().map(|step| Step {
            repeated: step.repeated || is_in_list,
            ..step.clone()
        });
        self.with_steps(prefix.iter().cloned().chain(moved).collect())
    }
}

/// The steps of an expression that reads a computed field: the last one, and those before it.
fn computed_steps(expr: &Expr) -> Option<(&Step, &[Step])> {
    expr.steps()?.split_last().filter(|(last, _)| last.computed)
}

struct Expansion<'f, 'e> {
    find: FindFormula<'f, 'e>,
    /// The formulas that are being expanded. In a recursive type, one may come to itself.
    open: Vec<&'e Expr>,
    count: usize,
}

impl Expansion<'_, '_> {
    fn expand(&mut self, expr: &Expr) -> Expr {
        let Some((last, prefix)) = computed_steps(expr) else {
            return expr.map_children(|child| self.expand(child));
        };
        let Some(formula) = expr.steps().and_then(self.find) else {
            // An empty list has no row that could show its formula, and stands for the field.
            return expr.with_steps(prefix.to_vec());
        };
        if self.count == MAX_EXPANSIONS || self.open.iter().any(|open| ptr::eq(*open, formula)) {
            return expr.clone();
        }
        self.count += 1;
        self.open.push(formula);
        let value = self.expand(&formula.below(prefix, last.repeated));
        self.open.pop();
        in_place_of(expr, value)
    }
}

/// What `expr` does with its field, done with `value`.
fn in_place_of(expr: &Expr, value: Expr) -> Expr {
    match (expr, &value) {
        (_, Expr::Field(steps)) => expr.with_steps(steps.to_vec()),
        (Expr::Sum(_, null), _) => {
            let null = null.map(|null| Expr::Constant(Constant::Literal(Literal::Number(null))));
            Expr::Aggregate(Shared::new(Aggregate {
                reducer: Reducer::Sum,
                skips_null: null.is_some(),
                value: match null {
                    Some(null) => Expr::Fallback(Shared::new(value), Shared::new(null)),
                    None => value,
                },
                filter: None,
            }))
        }
        (Expr::Present(_), _) => {
            let null = Expr::Constant(Constant::Value(None));
            Expr::Comparison(Shared::new(value), Comparison::NotEqual, Shared::new(null))
        }
        (Expr::Len(_), _) => Expr::Call(Function::Len, vec![value].into()),
        _ => value,
    }
}
