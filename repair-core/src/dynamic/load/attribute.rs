//! Reads `x-extract`, which holds what would stand in `#[extract(...)]`.

use std::ops::Bound::{self, Included};
use std::rc::Rc;

use repair_grammar as grammar;
use repair_grammar::{Dialect, Ends, RuleKind, Span, Token, Value};

use super::fault::{LoadFault, LoadResult};
use super::parts::{parse_number, string};
use crate::json::{Number, Ordered};
use crate::schema::pattern::PatternCompiler;
use crate::schema::rules::{
    Conflict, Counts, Each, Example, Formatted, Grounded, Hint, Length, MultipleOf, OneOf, Range,
    Regex, Soft, Unique, UniqueBy,
};
use crate::schema::{Kind, Literal, Rule, Shared};

pub(super) const KEYWORD: &str = "x-extract";

/// What the `x-extract` of one schema says.
#[derive(Default)]
pub(super) struct Attributes<'a> {
    pub description: Option<String>,
    /// The rules on the value, each with the string that holds it. A `when` is not among them.
    pub rules: Vec<(&'a Ordered, Rule)>,
    /// Whether it is an object with `grounded`, which stands for each field that it fits.
    pub grounds_fields: bool,
    /// Each string, for what names fields and so waits until every type is known.
    pub strings: Vec<Rc<Written<'a>>>,
}

/// One string of attributes.
pub(super) struct Written<'a> {
    pub at: &'a Ordered,
    pub tokens: Vec<Token>,
    pub attributes: grammar::Attributes,
}

impl<'a> Attributes<'a> {
    pub fn of(schema: &'a Ordered, patterns: &mut PatternCompiler) -> LoadResult<'a, Self> {
        let mut attributes = Self::default();
        let strings = match schema.get(KEYWORD) {
            Some(Ordered::List(strings)) => strings,
            other => other.map_or(&[][..], std::slice::from_ref),
        };
        let is_object = schema.get("properties").is_some();
        for at in strings {
            let added = attributes.add(string(at)?, at, is_object, patterns);
            added.map_err(|why| LoadFault::at(at, why))?;
        }
        Ok(attributes)
    }

    pub fn has_checks(&self) -> bool {
        self.strings
            .iter()
            .any(|it| !it.attributes.checks.is_empty())
    }

    fn add(
        &mut self,
        text: &str,
        at: &'a Ordered,
        is_object: bool,
        patterns: &mut PatternCompiler,
    ) -> Result<(), String> {
        let tokens = grammar::tokenize(text)?;
        let all = Span {
            start: 0,
            end: tokens.len(),
        };
        let mut attributes = grammar::Attributes::default();
        let mistakes = attributes.parse(&tokens, all, Dialect::Schema);
        if let Some(mistake) = mistakes
            .into_iter()
            .chain(attributes.contradictions())
            .next()
        {
            return Err(mistake.message);
        }
        self.grounds_fields |= is_object && attributes.take_grounded().is_some();
        self.description = attributes.description.take().or(self.description.take());
        for written in &attributes.rules {
            self.rules
                .extend(rule(written, patterns)?.map(|rule| (at, rule)));
        }
        self.strings.push(Rc::new(Written {
            at,
            tokens,
            attributes,
        }));
        Ok(())
    }
}

/// `None` for a `when`, whose condition names other fields.
pub(super) fn rule(
    written: &grammar::Rule,
    patterns: &mut PatternCompiler,
) -> Result<Option<Rule>, String> {
    Ok(Some(match &written.kind {
        RuleKind::When(..) => return Ok(None),
        RuleKind::Range(range) => {
            let (low, high) = bounds(&range.ends, Kind::float(f64::MAX))?;
            Rule::Range(Range(low, high))
        }
        RuleKind::Length(range) => {
            let lengths = Kind::integer(Number::ZERO, Number::unsigned(u64::MAX.into()));
            let (low, high) = bounds(&range.ends, lengths)?;
            Rule::Length(Length(Counts::within(low, high)))
        }
        RuleKind::MultipleOf(step) => Rule::MultipleOf(MultipleOf::new(number(step)?)?),
        RuleKind::Regex(source, _) => Rule::Regex(Regex(patterns.pattern(source)?)),
        RuleKind::Format(format) => {
            Rule::Formatted(Formatted::new((*format).into()).ok_or("no rule has this format")?)
        }
        RuleKind::OneOf(allowed) => Rule::OneOf(OneOf(literals(allowed)?)),
        RuleKind::Unique => Rule::Unique(Unique),
        RuleKind::UniqueBy(key) => {
            let keys: Vec<_> = key
                .iter()
                .map(|name| Some(name.text.as_str().into()))
                .collect();
            Rule::UniqueBy(UniqueBy(keys.into()))
        }
        RuleKind::Example(example) => Rule::Example(Example(literal(example)?)),
        RuleKind::Hint(hint) => Rule::Hint(Hint(hint.as_str().into())),
        RuleKind::Grounded(sign, _) => Rule::Grounded(Grounded(*sign)),
        RuleKind::Conflict => Rule::Conflict(Conflict),
        RuleKind::Each(inner) => {
            let rules = inner
                .iter()
                .filter_map(|inner| rule(inner, patterns).transpose());
            Rule::Each(Each(rules.collect::<Result<Vec<_>, _>>()?.into()))
        }
        RuleKind::Soft(severity, inner) => match rule(inner, patterns)? {
            Some(inner) => Rule::Soft(Soft(*severity, Shared::new(inner))),
            None => return Ok(None),
        },
    }))
}

pub(super) fn literal(constant: &grammar::Constant) -> Result<Literal, String> {
    Ok(match &constant.value {
        Value::Bool(value) => Literal::Bool(*value),
        Value::Text(text) => Literal::Text(text.as_str().into()),
        Value::List(elements) => Literal::List(literals(elements)?),
        Value::Number(_) | Value::Rust => Literal::Number(number(constant)?),
    })
}

fn literals(constants: &[grammar::Constant]) -> Result<Shared<[Literal]>, String> {
    let literals: Result<Vec<_>, _> = constants.iter().map(literal).collect();
    literals.map(Into::into)
}

pub(super) fn number(constant: &grammar::Constant) -> Result<Number, String> {
    let number = match &constant.value {
        Value::Number(text) => parse_number(text),
        _ => None,
    };
    number.ok_or_else(|| "expected a number".to_owned())
}

/// The ends of a range in which `kind` has a value.
fn bounds(ends: &Ends, kind: Kind) -> Result<(Bound<Number>, Bound<Number>), String> {
    let bound = |bound: &Bound<grammar::Constant>| match bound {
        Included(end) => number(end).map(Included),
        Bound::Excluded(end) => number(end).map(Bound::Excluded),
        Bound::Unbounded => Ok(Bound::Unbounded),
    };
    let (low, high) = match ends {
        Ends::Written(low, high) => (bound(low)?, bound(high)?),
        Ends::Range(only) | Ends::Length(only) => {
            (Included(number(only)?), Included(number(only)?))
        }
    };
    if !kind.has_value_in(low, high) {
        return Err("this range is empty".to_owned());
    }
    Ok((low, high))
}
