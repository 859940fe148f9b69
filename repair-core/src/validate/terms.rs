//! What the checks make of each value: is it read from the document, or worked out?

use std::collections::HashMap;

use super::check_log::{CheckRun, CheckVerdict};
use crate::issue::Path;
use crate::json::Ordered;
use crate::schema::{Operand, OperandRole};

/// A value's part in the checks.
#[derive(Clone, Copy, Default)]
pub(crate) struct Term {
    pub part: Part,
    pub is_subtracted: bool,
    pub origin: Origin,
}

/// Of several parts that a value has, the last one here counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    /// It is added, subtracted or compared.
    #[default]
    Plain,
    Factor,
    /// It is one of the values in a `sum`.
    Summed,
    /// It is all of one side of an `==`.
    Alone,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The document must print it.
    #[default]
    Read,
    /// It is not `grounded`, and stands alone against a formula that ran: the document may print it.
    Result,
    /// A result that is the model's own work, since a field that it must equal holds the printed one.
    Arithmetic,
}

/// The values of `answer` that its checks use.
pub(crate) fn terms(
    answer: &Ordered,
    checks: &[CheckRun],
    is_grounded: impl Fn(&Path) -> bool,
) -> HashMap<Path, Term> {
    let operands = checks.iter().map(|check| check.operands.len()).sum();
    let mut terms = HashMap::<_, Term>::with_capacity(operands);
    let mut twins = Vec::new();
    for check in checks {
        // A condition is no value that could be bent to fit.
        let operands = check.operands.iter();
        let operands = operands.filter(|one| one.role != OperandRole::Condition);
        let sides = operands.clone().filter(|operand| operand.alone).count();
        let has_run = matches!(check.verdict, CheckVerdict::Passed | CheckVerdict::Failed);
        let is_formula = has_run && sides == 1 && operands.clone().count() > 1;
        let mut alone = Vec::new();
        for operand in operands {
            for path in values(answer, check, operand) {
                let term = terms.entry(path.clone()).or_default();
                term.part = term.part.max(match operand.role {
                    _ if operand.alone => Part::Alone,
                    OperandRole::Sum => Part::Summed,
                    _ if operand.factor => Part::Factor,
                    _ => Part::Plain,
                });
                term.is_subtracted |= operand.subtracted;
                if operand.alone && is_formula && !is_grounded(&path) {
                    term.origin = Origin::Result;
                }
                alone.extend(operand.alone.then_some(path));
            }
        }
        if let [a, b] = &alone[..] {
            twins.extend([(a.clone(), b.clone()), (b.clone(), a.clone())]);
        }
    }
    for (result, twin) in twins {
        if (terms[&result].origin, terms[&twin].origin) == (Origin::Result, Origin::Read) {
            terms.entry(result).or_default().origin = Origin::Arithmetic;
        }
    }
    terms
}

/// The paths of the values that an operand stands for.
fn values(answer: &Ordered, check: &CheckRun, operand: &Operand) -> Vec<Path> {
    let mut paths = Vec::new();
    let Some(record) = answer.at(&check.record) else {
        return paths;
    };
    let mut pending = vec![(check.record.clone(), record, &operand.keys[..])];
    while let Some((path, value, keys)) = pending.pop() {
        match (value, keys) {
            (Ordered::Null, _) => {}
            // What is only counted is known by its first value.
            (Ordered::List(_) | Ordered::Object(_), []) if operand.role == OperandRole::Len => {
                for (path, element) in value.children(&path) {
                    let mut first = None;
                    element.for_each_scalar(path, &mut |path, _| _ = first.get_or_insert(path));
                    paths.extend(first);
                }
            }
            (_, []) => value.for_each_scalar(path, &mut |path, _| paths.push(path)),
            (_, [key, rest @ ..]) => {
                let step = Path::from(key.as_str());
                let member = value.get(key).map(|member| (path.key(key.clone()), member));
                match member.or_else(|| Some((path.join(&step), value.at(&step)?))) {
                    Some((path, member)) => pending.push((path, member, rest)),
                    None if operand.role == OperandRole::Sum && path != check.record => {
                        pending.extend(value.children(&path).map(|(at, one)| (at, one, keys)));
                    }
                    None => {}
                }
            }
        }
    }
    paths
}
