//! Reads `x-extract`, which holds what would stand in `#[extract(...)]`.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use super::fault::{Fault, Loaded};
use super::parts::string;
use super::scalars::format;
use super::tokens::{Cursor, Token, tokens};
use crate::issue::excerpt;
use crate::json::{Number, Ordered};
use crate::schema::pattern::Compiler;
use crate::schema::rules::{
    Conflict, Counts, Each, Example, Grounded, Hint, Length, MultipleOf, OneOf, Range, Regex,
    Unique,
};
use crate::schema::{Kind, Rule};

pub(super) const KEYWORD: &str = "x-extract";
const KEYS: &str = "check, required_if, grounded, conflict, hint, range, positive, multiple_of, \
    length, regex, format, one_of, unique, each, example or description";
/// Of `each` within `each`.
const MAX_NESTING: usize = 8;

/// Each attribute goes with the string that holds it.
#[derive(Default)]
pub(super) struct Attributes<'a> {
    pub description: Option<String>,
    pub rules: Vec<(&'a Ordered, Rule)>,
    /// These name fields, so they are parsed once every type is known.
    pub checks: Vec<(&'a Ordered, Vec<Token>)>,
    pub required_if: Option<(&'a Ordered, Vec<Token>)>,
}

impl<'a> Attributes<'a> {
    pub fn of(schema: &'a Ordered, patterns: &mut Compiler) -> Loaded<'a, Self> {
        let mut attributes = Self::default();
        let strings = match schema.get(KEYWORD) {
            Some(Ordered::List(strings)) => strings,
            other => other.map_or(&[][..], std::slice::from_ref),
        };
        for at in strings {
            let added = attributes.add(string(at)?, at, patterns);
            added.map_err(|why| Fault::at(at, why))?;
        }
        Ok(attributes)
    }

    fn add(&mut self, text: &str, at: &'a Ordered, patterns: &mut Compiler) -> Result<(), String> {
        for mut entry in Cursor(&tokens(text)?).entries() {
            match entry.word()? {
                "description" => self.description = Some(entry.value(Cursor::text)?),
                "check" => self.checks.push((at, entry.0.to_vec())),
                "required_if" if self.required_if.is_some() => {
                    return Err("`required_if` is given twice".to_owned());
                }
                "required_if" => self.required_if = Some((at, entry.0.to_vec())),
                key => self.rules.push((at, rule(key, entry, patterns, 0)?)),
            }
        }
        Ok(())
    }
}

fn rule(
    key: &str,
    rest: Cursor<'_>,
    patterns: &mut Compiler,
    nesting: usize,
) -> Result<Rule, String> {
    let bare = |rule| rest.end().map(|()| rule);
    Ok(match key {
        "grounded" => Rule::Grounded(Grounded(match rest.0 {
            [] => false,
            [Token::Mark("("), Token::Word(flag), Token::Mark(")")] if flag == "abs" => true,
            _ => return Err("expected `grounded` or `grounded(abs)`".to_owned()),
        })),
        "conflict" => bare(Rule::Conflict(Conflict))?,
        "unique" => bare(Rule::Unique(Unique))?,
        "positive" => bare(Rule::Range(Range(Excluded(Number::ZERO), Unbounded)))?,
        "hint" => Rule::Hint(Hint(rest.value(Cursor::text)?.as_str().into())),
        "example" => Rule::Example(Example(rest.value(Cursor::literal)?)),
        "multiple_of" => Rule::MultipleOf(MultipleOf::new(rest.value(Cursor::number)?)?),
        "regex" => Rule::Regex(Regex(patterns.pattern(&rest.value(Cursor::text)?)?)),
        "format" => {
            let known = "expected date, time, date-time, email, uri, uuid or iban as the format";
            Rule::Formatted(format(&rest.value(Cursor::text)?).ok_or(known)?)
        }
        "range" => {
            let (low, high) = rest.value(|it| interval(it, Kind::float(f64::MAX)))?;
            Rule::Range(Range(low, high))
        }
        "length" => {
            let lengths = Kind::integer(Number::ZERO, Number::unsigned(u64::MAX.into()));
            let (low, high) = rest.value(|it| interval(it, lengths))?;
            Rule::Length(Length(Counts::within(low, high)))
        }
        "one_of" => {
            let values = rest.arguments()?.into_iter().map(|mut value| {
                let literal = value.literal()?;
                value.end().map(|()| literal)
            });
            Rule::OneOf(OneOf(values.collect::<Result<Vec<_>, _>>()?.into()))
        }
        "each" if nesting < MAX_NESTING => {
            let entries = rest.arguments()?.into_iter();
            let rules = entries.map(|mut entry| rule(entry.word()?, entry, patterns, nesting + 1));
            Rule::Each(Each(rules.collect::<Result<Vec<_>, _>>()?.into()))
        }
        "each" => return Err("`each` nests too deeply".to_owned()),
        "validate" | "as" => {
            return Err(format!(
                "`{key}` names Rust code, which a schema cannot run"
            ));
        }
        _ => {
            return Err(format!(
                "unknown attribute `{}`; expected {KEYS}",
                excerpt(key)
            ));
        }
    })
}

/// A range in which `kind` has a value, or one exact number.
fn interval(cursor: &mut Cursor<'_>, kind: Kind) -> Result<(Bound<Number>, Bound<Number>), String> {
    let is_open = cursor.is_at("..") || cursor.is_at("..=");
    let low = if is_open {
        Unbounded
    } else {
        Included(cursor.number()?)
    };
    let high = if cursor.eat("..=") {
        Included(cursor.number()?)
    } else if !cursor.eat("..") {
        low
    } else if cursor.0.is_empty() {
        Unbounded
    } else {
        Excluded(cursor.number()?)
    };
    let has_value = kind.has_value_in(low, high);
    has_value
        .then_some((low, high))
        .ok_or_else(|| "this range is empty".to_owned())
}
