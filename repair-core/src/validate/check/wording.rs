//! Tells a failed check, with the values on both sides.

use std::fmt::Write;

use super::evaluate::Scope;
use crate::schema::{Check, Comparison, Expr, Family, dotted};
use crate::validate::sum::Stop;

/// Bytes enough for most texts. Growing a string piece by piece would double their cost.
const ROOM: usize = 192;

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
    let mut text = String::with_capacity(ROOM);
    if let (Some(message), false) = (check.message.as_deref(), incomputable) {
        text.extend([message, ": "]);
    }
    for (number, fact) in facts.iter().enumerate() {
        text.extend([if number == 0 { "" } else { joiner }, fact]);
    }
    if incomputable {
        _ = write!(text, ", so {check} cannot be computed");
    } else if check.message.is_none() && !speaks_for_itself {
        _ = write!(text, "; the rule is {check}");
    }
    text
}

pub(super) fn condition(condition: &Expr) -> String {
    let is_flag = |field: &Expr| {
        let last = field.steps().and_then(<[_]>::last);
        last.is_some_and(|step| step.family == Family::Bool)
    };
    match condition {
        Expr::Field(_) if is_flag(condition) => format!("{condition} is true"),
        Expr::Field(_) => format!("{condition} is given"),
        Expr::Not(field) if matches!(**field, Expr::Field(_)) => format!("{field} is false"),
        _ => condition.to_string(),
    }
}

fn fact(scope: Scope<'_>, expr: &Expr) -> Option<String> {
    expr.first_field()?;
    let mut text = String::with_capacity(ROOM);
    _ = match (expr, scope.value(expr)) {
        (Expr::Present(steps), _) if scope.holds(expr) == Ok(true) => {
            write!(text, "{} is given", dotted(steps))
        }
        (Expr::Present(steps), _) => write!(text, "{} is null", dotted(steps)),
        (Expr::Sum(steps, _), Ok(total)) => write!(text, "{} sums to {total}", dotted(steps)),
        (_, Ok(value)) => write!(text, "{expr} is {value}"),
        (_, Err(Stop::Null)) => write!(text, "{expr} is null"),
        (_, Err(Stop::Incomputable)) => write!(text, "{expr} is too large"),
        (_, Err(_)) => return None,
    };
    Some(text)
}

fn collect_facts(scope: Scope<'_>, expr: &Expr, facts: &mut Vec<String>) {
    if expr.steps().is_some() {
        facts.extend(fact(scope, expr).filter(|fact| !facts.contains(fact)));
    }
    expr.children()
        .for_each(|child| collect_facts(scope, child, facts));
}
