//! What waits until every type is known: whether rules fit, and which fields the checks name.

use std::collections::HashSet;
use std::rc::Rc;

use super::attribute::Attributes;
use super::expression::{self, may_be_null};
use super::fault::{Fault, Loaded, refuse};
use super::parts::Part;
use super::unions::tag_unions;
use crate::json::Ordered;
use crate::schema::declaration::{Body, Core, Form, Type};
use crate::schema::rules::{Each, Example, Grounded, OneOf, Range, Ruling, Subject};
use crate::schema::{Family, Kind, Literal, Rule};

#[derive(Default)]
pub(super) struct Later<'a> {
    /// All attributes, with the form that they stand on.
    seen: Vec<(Rc<Attributes<'a>>, Form)>,
    /// Those of a struct, by the index of its type.
    of_records: Vec<(usize, Rc<Attributes<'a>>)>,
    /// Those of a field, by the index of its type and its own.
    of_fields: Vec<(usize, usize, Rc<Attributes<'a>>)>,
}

impl<'a> Later<'a> {
    pub fn note(&mut self, part: &Part<'a>, form: &Form) {
        if part.json.get(super::attribute::KEYWORD).is_some() {
            self.seen.push((Rc::clone(&part.attributes), form.clone()));
        }
    }

    pub fn attach(
        &mut self,
        index: usize,
        parts: &[Part<'a>],
        fields: Vec<(usize, Vec<Part<'a>>)>,
    ) {
        let own = parts
            .iter()
            .map(|part| (index, Rc::clone(&part.attributes)));
        self.of_records.extend(own);
        for (field, parts) in fields {
            let conditional = parts
                .into_iter()
                .filter(|it| it.attributes.required_if.is_some());
            self.of_fields
                .extend(conditional.map(|part| (index, field, part.attributes)));
        }
    }

    pub fn settle(self, types: &mut [Type]) -> Loaded<'a, ()> {
        let mut placed = HashSet::new();
        let place = |at: &Ordered, is_check| (std::ptr::from_ref(at).addr(), is_check);
        for (index, attributes) in &self.of_records {
            for (at, tokens) in &attributes.checks {
                let check = expression::check(tokens, &types[*index].body.records()[0], types);
                let check = check.map_err(|why| Fault::at(at, why))?;
                types[*index].body.records_mut()[0].checks.push(check);
                placed.insert(place(at, true));
            }
        }
        for (index, field, attributes) in &self.of_fields {
            let Some((at, tokens)) = &attributes.required_if else {
                continue;
            };
            let record = &types[*index].body.records()[0];
            if !may_be_null(&record.fields[*field], types) {
                return refuse(
                    at,
                    "`required_if` needs a field that may be null; this one always has a value",
                );
            }
            let condition = expression::condition(tokens, record, types);
            let condition = condition.map_err(|why| Fault::at(at, why))?;
            if types[*index].body.records_mut()[0].fields[*field]
                .required_if
                .replace(condition)
                .is_some()
            {
                return refuse(at, "`required_if` is given twice");
            }
            placed.insert(place(at, false));
        }
        for (attributes, form) in &self.seen {
            if let Some((at, _)) = attributes
                .checks
                .iter()
                .find(|(at, _)| !placed.contains(&place(at, true)))
            {
                return refuse(at, "`check` belongs on the object that has the fields");
            }
            if let Some((at, _)) = attributes
                .required_if
                .as_ref()
                .filter(|(at, _)| !placed.contains(&place(at, false)))
            {
                return refuse(at, "`required_if` belongs on a property");
            }
            for (at, rule) in &attributes.rules {
                fit(rule, Core::of(form, &[], types), types).map_err(|why| Fault::at(at, why))?;
            }
        }
        tag_unions(types);
        Ok(())
    }
}

fn fit(rule: &Rule, core: Core<'_>, types: &[Type]) -> Result<(), String> {
    let needs = match rule {
        Rule::Grounded(Grounded(true)) => Grounded::ABS,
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
        Rule::Length(_) | Rule::Quotation(_) => "length",
        Rule::Regex(_) => "regex",
        Rule::Formatted(_) => "format",
        Rule::OneOf(_) => "one_of",
        Rule::Unique(_) => "unique",
        Rule::Each(_) => "each",
        Rule::Example(_) => "example",
        Rule::Hint(_) => "hint",
        Rule::Grounded(Grounded(true)) => "grounded(abs)",
        Rule::Grounded(_) => "grounded",
        Rule::Conflict(_) => "conflict",
    }
}
