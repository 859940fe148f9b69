//! Parses the rules that stand on one value.

use std::ops::Bound;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, ExprPath, ExprRange, Ident, LitStr, RangeLimits, Token, parse_quote, token};

use crate::attr::{arguments, entries, unknown, value};
use crate::constant::{Constant, Value};
use crate::errors::Errors;
use crate::pattern::{Format, Pattern};

/// Each attribute, its type in `repair_core::schema::rules`, and what it takes.
const RULES: &[(&str, &str, Takes)] = &[
    ("range", "Range", Takes::Bounds),
    ("positive", "Range", Takes::AboveZero),
    ("multiple_of", "MultipleOf", Takes::Step),
    ("length", "Length", Takes::Counts),
    ("regex", "Regex", Takes::Regex),
    ("format", "Formatted", Takes::Format),
    ("one_of", "OneOf", Takes::Allowed),
    ("unique", "Unique", Takes::Nothing),
    ("each", "Each", Takes::Rules),
    ("example", "Example", Takes::Value),
    ("hint", "Hint", Takes::Text),
    ("grounded", "Grounded", Takes::Flag("abs")),
    ("conflict", "Conflict", Takes::Nothing),
];

/// How a rule's [`Argument`] is written.
#[derive(Clone, Copy)]
enum Takes {
    Nothing,
    Flag(&'static str),
    Bounds,
    /// No argument, and the bounds of a positive number.
    AboveZero,
    Step,
    Counts,
    Regex,
    Format,
    Allowed,
    Rules,
    Value,
    Text,
}

pub struct Rule {
    pub key: Ident,
    /// The name of its type.
    pub name: &'static str,
    pub argument: Argument,
}

/// What fills the fields of a rule's type.
pub enum Argument {
    Nothing,
    /// `key` or `key(flag)`, as a `bool`. The type has a `Fits` named after the flag.
    Flag(Option<Ident>),
    /// A range that the value must lie in, as two `Bound`s.
    Bounds(Interval),
    /// A `Number` above 0 that must divide the value.
    Step(Constant),
    /// The `Counts` that the value's length must lie in.
    Counts(Interval),
    /// A `Pattern` that the value must match.
    Regex(Pattern),
    /// A `Format` that the value must have, and its `Pattern`.
    Format(Format),
    /// The `Literal`s that the value must be one of.
    Allowed(Vec<Constant>),
    /// Rules for each element.
    Rules(Vec<Rule>),
    /// A `Literal` of the value's type.
    Value(Constant),
    Text(String),
}

pub fn keys() -> Vec<&'static str> {
    RULES.iter().map(|(key, ..)| *key).collect()
}

pub struct Interval {
    pub ends: Ends,
    pub tokens: TokenStream,
}

pub enum Ends {
    Written(Bound<Constant>, Bound<Constant>),
    /// A constant that is itself a range.
    Range(Constant),
    /// A constant that is a range or one exact length.
    Length(Constant),
}

impl Rule {
    /// A `validate` inside `each` joins `validators`: its argument's type says what it applies to.
    pub fn parse(
        key: Ident,
        input: ParseStream,
        validators: &mut Vec<ExprPath>,
        errors: &mut Errors,
    ) -> syn::Result<Self> {
        let Some(&(_, name, takes)) = RULES.iter().find(|(known, ..)| key == known) else {
            return Err(unknown(&key, &keys()));
        };
        let argument = match takes {
            Takes::Nothing => Argument::Nothing,
            Takes::Flag(name) => Argument::Flag(flag(&key, name, input)?),
            Takes::Bounds => Argument::Bounds(range(&value(&key, input)?)?),
            Takes::AboveZero => Argument::Bounds(Interval {
                ends: Ends::Written(
                    Bound::Excluded(Constant::new(&parse_quote!(0))),
                    Bound::Unbounded,
                ),
                tokens: key.to_token_stream(),
            }),
            Takes::Step => Argument::Step(Constant::number(&value(&key, input)?)?),
            Takes::Counts => Argument::Counts(length(&value(&key, input)?)?),
            Takes::Regex => Argument::Regex(Pattern::parse(&value(&key, input)?)?),
            Takes::Format => Argument::Format(Format::parse(&value(&key, input)?)?),
            Takes::Allowed => {
                let values = Punctuated::<Constant, Token![,]>::parse_terminated
                    .parse2(arguments(&key, input)?)?;
                Argument::Allowed(values.into_iter().collect())
            }
            Takes::Rules => Argument::Rules(each(arguments(&key, input)?, validators, errors)),
            Takes::Value => Argument::Value(value(&key, input)?),
            Takes::Text => Argument::Text(value::<LitStr>(&key, input)?.value()),
        };
        Ok(Self {
            key,
            name,
            argument,
        })
    }
}

fn flag(key: &Ident, name: &str, input: ParseStream) -> syn::Result<Option<Ident>> {
    if !input.peek(token::Paren) {
        return Ok(None);
    }
    let tokens = arguments(key, input)?;
    match syn::parse2::<Ident>(tokens.clone()) {
        Ok(flag) if flag == name => Ok(Some(flag)),
        _ => Err(syn::Error::new_spanned(
            tokens,
            format!("expected `{key}` or `{key}({name})`"),
        )),
    }
}

fn each(tokens: TokenStream, validators: &mut Vec<ExprPath>, errors: &mut Errors) -> Vec<Rule> {
    let mut rules = Vec::new();
    entries(tokens, errors, |key, input, errors| {
        if key == "validate" {
            validators.push(value(&key, input)?);
        } else {
            rules.push(Rule::parse(key, input, validators, errors)?);
        }
        Ok(())
    });
    rules
}

fn range(expr: &Expr) -> syn::Result<Interval> {
    let constant = Constant::new(expr);
    let ends = match as_range(expr) {
        Some(range) => written(range, Constant::number)?,
        None if constant.value == Value::Computed => Ends::Range(constant),
        None => {
            return Err(syn::Error::new_spanned(
                expr,
                "expected a range, such as `1..=10` or `0..`",
            ));
        }
    };
    Ok(Interval {
        ends,
        tokens: expr.to_token_stream(),
    })
}

/// A range, or one exact length.
fn length(expr: &Expr) -> syn::Result<Interval> {
    let ends = match as_range(expr) {
        Some(range) => written(range, Constant::count)?,
        None => Ends::Length(Constant::count(expr)?),
    };
    Ok(Interval {
        ends,
        tokens: expr.to_token_stream(),
    })
}

fn written(range: &ExprRange, bound: fn(&Expr) -> syn::Result<Constant>) -> syn::Result<Ends> {
    let low = range.start.as_deref().map(bound).transpose()?;
    let high = range.end.as_deref().map(bound).transpose()?;
    let end = match range.limits {
        RangeLimits::Closed(_) => Bound::Included,
        RangeLimits::HalfOpen(_) => Bound::Excluded,
    };
    Ok(Ends::Written(
        low.map_or(Bound::Unbounded, Bound::Included),
        high.map_or(Bound::Unbounded, end),
    ))
}

impl Argument {
    /// Whether this is `range = ..` or `length = ..`, of which there is nothing to check or tell.
    pub fn allows_all(&self) -> bool {
        matches!(self, Self::Bounds(range) | Self::Counts(range) if matches!(range.ends, Ends::Written(Bound::Unbounded, Bound::Unbounded)))
    }
}

fn as_range(expr: &Expr) -> Option<&ExprRange> {
    match expr {
        Expr::Range(range) => Some(range),
        Expr::Group(group) => as_range(&group.expr),
        Expr::Paren(paren) => as_range(&paren.expr),
        _ => None,
    }
}
