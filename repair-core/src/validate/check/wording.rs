//! Tells a failed check, with the values on both sides.

use std::borrow::Cow;
use std::fmt::Write;

use super::scope::CheckScope;
use crate::schema::{Check, Comparison, Expr, Family, Function, Tolerance, dotted};
use crate::validate::sum::NoValue;

/// Bytes enough for most texts. Growing a string piece by piece would double their cost.
const USUAL_BYTES: usize = 192;

#[derive(Clone, Copy)]
pub(super) struct Wording<'a, 'r> {
    pub scope: CheckScope<'a, 'r>,
    /// The model is told a computed field's formula, and a person its name.
    pub is_for_model: bool,
}

impl<'a> Wording<'a, '_> {
    pub fn shown(self, expr: &'a Expr) -> Cow<'a, Expr> {
        if self.is_for_model && expr.reads_computed() {
            Cow::Owned(self.scope.expanded(expr))
        } else {
            Cow::Borrowed(expr)
        }
    }

    /// `failed` is the condition of `check`, or the part of it that failed in one row.
    pub fn failure(self, check: &'a Check, failed: &'a Expr, is_incomputable: bool) -> String {
        let mut facts = Vec::new();
        let mut joiner = " and ";
        match failed {
            // The field at fault comes last: "lines.amount sums to 12.00 but total is 14.00".
            Expr::Comparison(left, operator, right) if !is_incomputable => {
                facts.extend([right, left].into_iter().filter_map(|side| self.fact(side)));
                if *operator != Comparison::NotEqual {
                    joiner = " but ";
                }
            }
            _ => self.collect_facts(failed, &mut facts),
        }
        let speaks_for_itself = facts.len() == 2
            && matches!(failed, Expr::Comparison(_, Comparison::Equal, _))
            && check.expressions().count() == 1
            && check.tolerance.is_none();

        let mut text = String::with_capacity(USUAL_BYTES);
        if let (Some(message), false) = (check.message.as_deref(), is_incomputable) {
            text.extend([message, ": "]);
        }
        for (number, fact) in facts.iter().enumerate() {
            text.extend([if number == 0 { "" } else { joiner }, fact]);
        }
        let rule = || check.map(|expr| self.shown(expr).into_owned());
        if is_incomputable {
            let lead = if facts.is_empty() { "" } else { ", so " };
            _ = write!(text, "{lead}{} cannot be computed", rule());
        } else if check.message.is_none() && !speaks_for_itself {
            let lead = if facts.is_empty() { "" } else { "; " };
            if check.reads_computed() {
                _ = write!(text, "{lead}the rule is {}", rule());
            } else {
                _ = write!(text, "{lead}the rule is {check}");
            }
        }
        if let Some(tolerance @ Tolerance::Computed(_)) = &check.tolerance
            && let Ok(amount) = self.scope.tolerance(tolerance)
        {
            _ = write!(text, ", and the tolerance comes to {amount}");
        }
        text
    }

    pub fn condition(self, condition: &'a Expr) -> String {
        let is_flag = |field: &Expr| {
            let last = field.steps().and_then(<[_]>::last);
            last.is_some_and(|step| step.family == Family::Bool)
        };
        let condition = self.shown(condition);
        match &*condition {
            Expr::Field(_) if is_flag(&condition) => format!("{condition} is true"),
            Expr::Field(_) => format!("{condition} is given"),
            Expr::Not(field) if matches!(**field, Expr::Field(_)) => format!("{field} is false"),
            _ => condition.to_string(),
        }
    }

    /// The value of each field in `expr`.
    pub fn facts(self, expr: &'a Expr) -> String {
        let mut facts = Vec::new();
        self.collect_facts(expr, &mut facts);
        facts.join(" and ")
    }

    /// `None` for a constant, whose value is in the rule.
    fn fact(self, expr: &'a Expr) -> Option<String> {
        expr.find(&has_own_value)?;
        let shown = self.shown(expr);
        let mut text = String::with_capacity(USUAL_BYTES);
        _ = match (&*shown, self.scope.value(expr)) {
            (Expr::Present(steps), _) if self.scope.holds(expr) == Ok(true) => {
                write!(text, "{} is given", dotted(steps))
            }
            (Expr::Present(steps), _) => write!(text, "{} is null", dotted(steps)),
            (Expr::Sum(steps, _), Ok(total)) => write!(text, "{} sums to {total}", dotted(steps)),
            (_, Ok(value)) => write!(text, "{shown} is {value}"),
            (_, Err(NoValue::Null | NoValue::NoRow)) => write!(text, "{shown} is null"),
            (_, Err(NoValue::Incomputable)) => write!(text, "{shown} is too large"),
            (_, Err(_)) => return None,
        };
        Some(text)
    }

    fn collect_facts(self, expr: &'a Expr, facts: &mut Vec<String>) {
        if has_own_value(expr) {
            facts.extend(self.fact(expr).filter(|fact| !facts.contains(fact)));
        } else {
            expr.children()
                .for_each(|child| self.collect_facts(child, facts));
        }
    }
}

/// Whether the value of `expr` is neither in the rule, nor follows from those of its children.
fn has_own_value(expr: &Expr) -> bool {
    expr.steps().is_some()
        || matches!(
            expr,
            Expr::Aggregate(_) | Expr::Previous(_) | Expr::Call(Function::Today, _)
        )
}
