//! Tells a failed check, with the values on both sides.

use super::evaluate::{Scope, Stop};
use super::expr::{Check, Comparison, Expr, dotted};
use crate::validate::kind::Family;

pub(super) fn failure(scope: Scope<'_>, check: &Check, incomputable: bool) -> String {
    let mut facts = Vec::new();
    let joiner = match &check.condition {
        // The field at fault comes last: "lines.amount sums to 12.00 but total is 14.00".
        Expr::Comparison(left, operator, right) if !incomputable => {
            facts.extend(
                [right, left]
                    .into_iter()
                    .filter_map(|side| fact(scope, side)),
            );
            if *operator == Comparison::NotEqual {
                " and "
            } else {
                " but "
            }
        }
        condition => {
            collect_facts(scope, condition, &mut facts);
            " and "
        }
    };
    let speaks_for_itself = facts.len() == 2
        && matches!(
            check,
            Check {
                condition: Expr::Comparison(_, Comparison::Equal, _),
                tolerance: None,
                when: None,
                unless: None,
                ..
            }
        );
    let facts = facts.join(joiner);
    match check.message {
        _ if incomputable => format!("{facts}, so {check} cannot be computed"),
        Some(message) => format!("{message}: {facts}"),
        None if speaks_for_itself => facts,
        None => format!("{facts}; the rule is {check}"),
    }
}

pub(super) fn condition(condition: &Expr) -> String {
    match condition {
        Expr::Field([.., member]) if member.kind.family != Family::Bool => {
            format!("{condition} is given")
        }
        Expr::Field(_) => format!("{condition} is true"),
        Expr::Not(field @ Expr::Field(_)) => format!("{field} is false"),
        _ => condition.to_string(),
    }
}

fn fact(scope: Scope<'_>, expr: &Expr) -> Option<String> {
    expr.first_field()?;
    Some(match (expr, scope.value(expr)) {
        (Expr::Present(members), _) => {
            format!(
                "{} is {}",
                dotted(members),
                if scope.holds(expr) == Ok(true) {
                    "given"
                } else {
                    "null"
                }
            )
        }
        (Expr::Sum(members), Ok(total)) => format!("{} sums to {total}", dotted(members)),
        (_, Ok(value)) => format!("{expr} is {value}"),
        (_, Err(Stop::Null)) => format!("{expr} is null"),
        (_, Err(Stop::Incomputable)) => format!("{expr} is too large"),
        (_, Err(_)) => return None,
    })
}

fn collect_facts(scope: Scope<'_>, expr: &Expr, facts: &mut Vec<String>) {
    if expr.members().is_some() {
        facts.extend(fact(scope, expr).filter(|fact| !facts.contains(fact)));
    }
    expr.children()
        .for_each(|child| collect_facts(scope, child, facts));
}
