//! Refuses a literal `example` that breaks a rule beside it.
//!
//! Ranges and lengths may have constants as bounds, so those are left to the compiler.

use crate::constant::{Constant, Value};
use crate::errors::Errors;
use crate::rule::{Argument, Rule};

/// Each example, and each element of one, with the rules that it must keep.
pub fn subjects(rules: &[Rule]) -> Vec<(&Constant, &Rule)> {
    let mut subjects = Vec::new();
    for rule in rules {
        match &rule.argument {
            Argument::Value(example) => pair_up(example, rules, &mut subjects),
            Argument::Rules(inner) => subjects.extend(self::subjects(inner)),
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
        match (&rule.argument, &example.value) {
            (Argument::Rules(inner), Value::List(elements)) => elements
                .iter()
                .for_each(|element| pair_up(element, inner, subjects)),
            _ => subjects.push((example, rule)),
        }
    }
}

pub fn check(rules: &[Rule], errors: &mut Errors) {
    for (example, rule) in subjects(rules) {
        if breaks(example, rule) {
            errors.add(&example.tokens, complaint(rule));
        }
    }
}

pub fn complaint(rule: &Rule) -> String {
    format!("this example breaks the field's own `{}`", rule.key)
}

fn breaks(example: &Constant, rule: &Rule) -> bool {
    match (&rule.argument, &example.value) {
        (_, Value::Computed) => false,
        (Argument::Regex(pattern), Value::Text(text)) => !pattern.is_match(text),
        (Argument::Format(format), Value::Text(text)) => !format.admits(text),
        (Argument::Allowed(allowed), _) => allowed
            .iter()
            .all(|value| value.value != Value::Computed && value != example),
        (
            Argument::Step(Constant {
                value: Value::Number(step),
                ..
            }),
            Value::Number(number),
        ) => number
            .aligned(*step)
            .is_some_and(|(number, step)| step != 0 && !number.is_multiple_of(step)),
        (_, Value::List(elements)) if rule.key == "unique" => {
            (0..elements.len()).any(|index| elements[..index].contains(&elements[index]))
        }
        _ => false,
    }
}
