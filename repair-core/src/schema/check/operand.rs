//! The fields that a check or a condition names.

use super::{Check, Comparison, Expr, Reducer, Tolerance};
use crate::issue::{Path, Segment};
use crate::json::Arithmetic;

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    /// Wire names below the record. The way may lead through lists.
    pub keys: Vec<String>,
    pub role: OperandRole,
    /// Whether the field is all of one side of an `==`.
    pub alone: bool,
    /// Whether it counts negatively on its side, so that a document may print it with a minus.
    pub subtracted: bool,
    /// Whether it stands in a product or a quotient.
    pub factor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OperandRole {
    Value,
    /// It stands for a value of each row of a list.
    Sum,
    /// Only its length counts.
    Len,
    /// It stands in `when` or `unless`.
    Condition,
}

impl Check {
    pub(crate) fn operands(&self) -> Vec<Operand> {
        let conditions = self.when.iter().chain(&self.unless);
        let conditions = conditions.flat_map(Expr::operands).map(|operand| Operand {
            role: OperandRole::Condition,
            alone: false,
            ..operand
        });
        let mut operands = self.condition.operands();
        let tolerance = self.tolerance.as_ref().and_then(Tolerance::expression);
        operands.extend(tolerance.into_iter().flat_map(Expr::operands));
        operands.extend(conditions);
        operands
    }
}

impl Operand {
    /// The one value at `path`, whose indexes are keys here.
    pub(crate) fn at(path: &Path) -> Self {
        let keys = path.segments().map(|segment| match segment {
            Segment::Key(key) => key.to_owned(),
            Segment::Index(index) => index.to_string(),
        });
        Self::plain(keys.collect())
    }

    /// An operand of which nothing is known but that it is read.
    fn plain(keys: Vec<String>) -> Self {
        Self {
            keys,
            role: OperandRole::Value,
            alone: false,
            subtracted: false,
            factor: false,
        }
    }
}

impl Expr {
    pub(crate) fn operands(&self) -> Vec<Operand> {
        let mut operands = match self.steps() {
            Some(steps) => {
                let keys = steps.iter().filter_map(|step| step.wire.as_deref());
                vec![Operand {
                    role: self.role(),
                    ..Operand::plain(keys.map(str::to_owned).collect())
                }]
            }
            None => Vec::new(),
        };
        for (position, child) in self.children().enumerate() {
            let mut inner = child.operands();
            for operand in &mut inner {
                self.describe(position, child, operand);
            }
            operands.append(&mut inner);
        }
        operands
    }

    /// The role of the field that this expression reads.
    fn role(&self) -> OperandRole {
        let last = self.steps().and_then(<[_]>::last);
        match self {
            Self::Sum(..) => OperandRole::Sum,
            _ if last.is_some_and(|step| step.repeated) => OperandRole::Sum,
            Self::Len(_) => OperandRole::Len,
            Self::Field(_) if last.is_some_and(|step| step.lists > 0) => OperandRole::Sum,
            _ => OperandRole::Value,
        }
    }

    /// Adds what this expression does with an operand of its child at `position`.
    fn describe(&self, position: usize, child: &Self, operand: &mut Operand) {
        match (self, position) {
            (Self::Comparison(_, Comparison::Equal, _), _) => {
                // In `a.unwrap_or(b * c)`, only `a` is alone.
                let is_direct = operand.role != OperandRole::Len && !operand.factor;
                operand.alone |= child.is_one_field() && is_direct;
            }
            (Self::Negative(_), _) | (Self::Arithmetic(_, Arithmetic::Subtract, _), 1) => {
                operand.subtracted = !operand.subtracted;
            }
            (Self::Arithmetic(_, Arithmetic::Multiply | Arithmetic::Divide, _), _) => {
                operand.factor = true;
            }
            // What a condition compares is no side of the equation around it.
            (Self::If(..), 0) | (Self::Aggregate(_), 1) => operand.alone = false,
            (Self::Aggregate(aggregate), 0) if aggregate.reducer == Reducer::Count => {
                let steps = child.steps();
                if steps.is_some_and(|steps| steps.iter().all(|it| !it.repeated)) {
                    operand.role = OperandRole::Len;
                }
            }
            _ => {}
        }
    }

    /// Whether this is a field, with or without a fallback.
    fn is_one_field(&self) -> bool {
        match self {
            Self::Fallback(field, _) => field.is_one_field(),
            _ => matches!(self, Self::Field(_)),
        }
    }
}
