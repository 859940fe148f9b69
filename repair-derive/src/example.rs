//! Refuses a literal `example` that breaks a rule beside it.
//!
//! Ranges and lengths may have constants as bounds, so those are left to the compiler.

use repair_grammar::{Constant, Rule, RuleKind, Value};

use crate::context::Context;
use crate::decimal::Decimal;
use crate::pattern;

/// Each example, and each element of one, with the rules that it must keep.
pub fn subjects(rules: &[Rule]) -> Vec<(&Constant, &Rule)> {
    let mut subjects = Vec::new();
    for rule in rules {
        match &rule.kind {
            RuleKind::Example(example) => pair_up(example, rules, &mut subjects),
            _ => subjects.extend(self::subjects(rule.inner())),
        }
    }
    subjects
}

fn pair_up<'a>(
    example: &'a Constant,
    rules: &'a [Rule],
    subjects: &mut Vec<(&'a Constant, &'a Rule)>,
) {
    for rule in rules {
        match (&rule.kind, &example.value) {
            (RuleKind::Each(inner), Value::List(elements)) => elements
                .iter()
                .for_each(|element| pair_up(element, inner, subjects)),
            _ => subjects.push((example, rule)),
        }
    }
}

pub fn check(rules: &[Rule], context: &mut Context) {
    for (example, rule) in subjects(rules) {
        if breaks(example, rule) {
            context.error_at(example.span, complaint(rule));
        }
    }
}

pub fn complaint(rule: &Rule) -> String {
    format!("this example breaks the field's own `{}`", rule.key.text)
}

fn breaks(example: &Constant, rule: &Rule) -> bool {
    match (&rule.kind, &example.value) {
        (RuleKind::Regex(source, _), Value::Text(text)) => !pattern::is_match(source, text),
        (RuleKind::Format(format), Value::Text(text)) => !pattern::has_format(text, *format),
        (RuleKind::OneOf(allowed), _) => allowed
            .iter()
            .all(|value| are_equal(value, example) == Some(false)),
        (RuleKind::MultipleOf(step), _) => {
            let numbers = Decimal::of(example).zip(Decimal::of(step));
            numbers
                .and_then(|(number, step)| number.aligned(step))
                .is_some_and(|(number, step)| step != 0 && !number.is_multiple_of(step))
        }
        (RuleKind::Unique, Value::List(elements)) => {
            elements.iter().enumerate().any(|(index, element)| {
                let mut earlier = elements[..index].iter();
                earlier.any(|other| are_equal(other, element) == Some(true))
            })
        }
        _ => false,
    }
}

/// `None` if only the compiler can tell.
fn are_equal(a: &Constant, b: &Constant) -> Option<bool> {
    match (&a.value, &b.value) {
        (Value::Rust, _) | (_, Value::Rust) => None,
        (Value::Bool(a), Value::Bool(b)) => Some(a == b),
        (Value::Text(a), Value::Text(b)) => Some(a == b),
        (Value::Number(_), Value::Number(_)) => Some(Decimal::of(a)?.equals(Decimal::of(b)?)),
        (Value::List(a), Value::List(b)) if a.len() == b.len() => {
            let mut pairs = a.iter().zip(b);
            pairs.try_fold(true, |equal, (a, b)| Some(equal && are_equal(a, b)?))
        }
        _ => Some(false),
    }
}
