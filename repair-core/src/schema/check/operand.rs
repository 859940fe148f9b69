//! The fields that a check or a condition names.

use super::{Check, Comparison, Expr};
use crate::json::Arithmetic;

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    /// Wire names below the record. The way may lead through lists.
    pub keys: Vec<String>,
    pub role: Role,
    /// Whether the field is all of one side of an `==`.
    pub alone: bool,
    /// Whether it counts negatively on its side, so that a document may print it with a minus.
    pub subtracted: bool,
    /// Whether it stands in a product or a quotient.
    pub factor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Value,
    Sum,
    Len,
    /// It stands in `when` or `unless`.
    Condition,
}

impl Check {
    pub(crate) fn operands(&self) -> Vec<Operand> {
        let conditions = self.when.iter().chain(&self.unless);
        let conditions = conditions.flat_map(Expr::operands).map(|operand| Operand {
            role: Role::Condition,
            alone: false,
            ..operand
        });
        let mut operands = self.condition.operands();
        operands.extend(conditions);
        operands
    }
}

impl Expr {
    pub(crate) fn operands(&self) -> Vec<Operand> {
        let mut operands = Vec::new();
        self.collect_operands(false, false, &mut operands);
        operands
    }

    fn collect_operands(&self, alone: bool, subtracted: bool, operands: &mut Vec<Operand>) {
        if let Some(steps) = self.steps() {
            let keys = steps.iter().filter_map(|step| step.wire.as_deref());
            operands.push(Operand {
                keys: keys.map(str::to_owned).collect(),
                role: match self {
                    Self::Sum(..) => Role::Sum,
                    Self::Len(_) => Role::Len,
                    _ => Role::Value,
                },
                alone: alone && matches!(self, Self::Field(_)),
                subtracted,
                factor: false,
            });
        }
        let alone = match self {
            Self::Comparison(_, Comparison::Equal, _) => true,
            Self::Fallback(..) => alone,
            _ => false,
        };
        let first = operands.len();
        for (position, child) in self.children().enumerate() {
            let turns = matches!(
                (self, position),
                (Self::Negative(_), _) | (Self::Arithmetic(_, Arithmetic::Subtract, _), 1)
            );
            child.collect_operands(alone, subtracted != turns, operands);
        }
        if let Self::Arithmetic(_, Arithmetic::Multiply | Arithmetic::Divide, _) = self {
            for operand in &mut operands[first..] {
                operand.factor = true;
            }
        }
    }
}
