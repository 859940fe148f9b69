//! Refuses a rule that cannot fit its value, as the derive does at compile time.

use crate::schema::declaration::{Body, Core, Form, Type};
use crate::schema::rules::{Each, Example, Grounded, OneOf, Range, Ruling, Sign, Subject};
use crate::schema::{Family, Kind, Literal, Rule};

pub(super) fn fit(rule: &Rule, core: Core<'_>, types: &[Type]) -> Result<(), String> {
    let needs = match rule {
        Rule::When(_) | Rule::Soft(_) => {
            return rule
                .inner()
                .iter()
                .try_for_each(|rule| fit(rule, core, types));
        }
        Rule::Grounded(Grounded(Sign::Abs | Sign::Signed)) => Grounded::WITH_SIGN,
        _ => rule.needs(),
    };
    let innermost = core.levels(types).last().unwrap_or(core);
    if !needs.admits_family(core.family(), innermost.family()) {
        let advice = match innermost.body {
            Some(Body::Enum(it)) if it.tagged == 0 => {
                r#"; a union of a number and a string is a number with "format": "decimal""#
            }
            _ => "",
        };
        return Err(format!("{}{advice}", needs.complaint(key(rule)).as_str()));
    }
    let admits = |literal: &Literal| match (literal, core.family()) {
        (Literal::Number(number), _) if matches!(core.form, Form::Integer { .. }) => {
            number.is_whole()
        }
        (Literal::Number(_), family) => family.among(&[Family::Number, Family::Other]),
        (Literal::List(_), family) => family.among(&[Family::List, Family::Other]),
        (Literal::Bool(_), family) => family.among(&[Family::Bool, Family::Other]),
        (_, family) => !family.among(&[
            Family::Number,
            Family::Bool,
            Family::List,
            Family::Map,
            Family::Record,
        ]),
    };
    let literals = match (rule, core.element(types), core.form) {
        (Rule::Each(Each(rules)), Some(element), _) => {
            return rules.iter().try_for_each(|rule| fit(rule, element, types));
        }
        (Rule::Range(Range(low, high)), _, &Form::Integer { min, max, .. })
            if !Kind::integer(min, max).has_value_in(*low, *high) =>
        {
            return Err("this range is empty".to_owned());
        }
        (Rule::OneOf(OneOf(allowed)), ..) => &**allowed,
        (Rule::Example(Example(example)), ..) => std::slice::from_ref(example),
        _ => &[],
    };
    match literals.iter().find(|literal| !admits(literal)) {
        Some(literal) => Err(format!("{literal} is not a value of the field's type")),
        None => Ok(()),
    }
}

/// Refuses an example that breaks a rule beside it.
pub(super) fn check_examples(rules: &[Rule]) -> Result<(), String> {
    let example = rules.iter().find_map(|rule| match rule {
        Rule::Example(Example(example)) => Some(example),
        _ => None,
    });
    match rules
        .iter()
        .find(|rule| example.is_some_and(|it| !keeps(it, rule)))
    {
        Some(rule) => Err(format!(
            "the example breaks the field's own `{}`",
            key(rule)
        )),
        None => Ok(()),
    }
}

pub(super) fn keeps(literal: &Literal, rule: &Rule) -> bool {
    let subject = match literal {
        Literal::Number(number) => Subject::Number(*number),
        Literal::Text(text) => Subject::Text(text),
        Literal::Bool(_) | Literal::List(_) => Subject::Other,
    };
    !matches!(rule.test(subject), Ruling::Broken(_))
}

fn key(rule: &Rule) -> &'static str {
    match rule {
        Rule::Range(_) => "range",
        Rule::MultipleOf(_) => "multiple_of",
        Rule::MaxDigits(_) => "max_digits",
        Rule::Length(_) | Rule::Quotation(_) => "length",
        Rule::Regex(_) => "regex",
        Rule::Formatted(_) => "format",
        Rule::OneOf(_) => "one_of",
        Rule::Unique(_) | Rule::UniqueBy(_) => "unique",
        Rule::Each(_) => "each",
        Rule::Example(_) => "example",
        Rule::Hint(_) => "hint",
        Rule::Grounded(Grounded(sign)) => sign.attribute(),
        Rule::When(_) => "when",
        Rule::Soft(soft) => soft.0.name(),
        Rule::Computed(_) => "computed",
        Rule::Conflict(_) => "conflict",
    }
}
