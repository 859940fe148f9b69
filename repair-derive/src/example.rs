//! Refuses a literal `example` that breaks a rule beside it.
//!
//! Ranges and lengths may have constants as bounds, so those are left to the compiler.

use crate::constant::{Constant, Value};
use crate::errors::Errors;
use crate::rule::{Rule, RuleKind};

/// Each example, and each element of one, with the rules that it must keep.
pub fn subjects(rules: &[Rule]) -> Vec<(&Constant, &Rule)> {
    let mut subjects = Vec::new();
    for rule in rules {
        match &rule.kind {
            RuleKind::Example(example) => pair_up(example, rules, &mut subjects),
            RuleKind::Each(inner) => subjects.extend(self::subjects(inner)),
            _ => {}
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

pub fn check(rules: &[Rule], errors: &mut Errors) {
    for (example, rule) in subjects(rules) {
        if breaks(example, &rule.kind) {
            errors.add(&example.tokens, complaint(rule));
        }
    }
}

pub fn complaint(rule: &Rule) -> String {
    format!("this example breaks the field's own `{}`", rule.key)
}

fn breaks(example: &Constant, rule: &RuleKind) -> bool {
    match (rule, &example.value) {
        (_, Value::Computed) => false,
        (RuleKind::Regex(pattern), Value::Text(text)) => !pattern.is_match(text),
        (RuleKind::Format(format), Value::Text(text)) => !format.admits(text),
        (RuleKind::OneOf(allowed), _) => allowed
            .iter()
            .all(|value| value.value != Value::Computed && value != example),
        (
            RuleKind::MultipleOf(Constant {
                value: Value::Number(step),
                ..
            }),
            Value::Number(number),
        ) => number
            .aligned(*step)
            .is_some_and(|(number, step)| step != 0 && !number.is_multiple_of(step)),
        (RuleKind::Unique, Value::List(elements)) => {
            (0..elements.len()).any(|index| elements[..index].contains(&elements[index]))
        }
        _ => false,
    }
}
