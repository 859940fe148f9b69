//! Parses the rules that stand on one value.

use std::ops::Bound;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, ExprPath, ExprRange, Ident, LitStr, RangeLimits, Token, parse_quote};

use crate::attr::{arguments, entries, unknown, value};
use crate::constant::{Constant, Value};
use crate::errors::Errors;
use crate::pattern::{Format, Pattern};

pub const KEYS: [&str; 13] = [
    "range",
    "positive",
    "multiple_of",
    "length",
    "regex",
    "format",
    "one_of",
    "unique",
    "each",
    "example",
    "hint",
    "grounded",
    "conflict",
];

pub struct Rule {
    pub key: Ident,
    pub kind: RuleKind,
}

pub enum RuleKind {
    Range(Interval),
    MultipleOf(Constant),
    Length(Interval),
    Regex(Pattern),
    Format(Format),
    OneOf(Vec<Constant>),
    Unique,
    Each(Vec<Rule>),
    Example(Constant),
    Hint(String),
    Grounded,
    Conflict,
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
        let kind = match key.to_string().as_str() {
            "range" => RuleKind::Range(range(&value(&key, input)?)?),
            "positive" => RuleKind::Range(Interval {
                ends: Ends::Written(
                    Bound::Excluded(Constant::new(&parse_quote!(0))),
                    Bound::Unbounded,
                ),
                tokens: key.to_token_stream(),
            }),
            "multiple_of" => RuleKind::MultipleOf(Constant::number(&value(&key, input)?)?),
            "length" => RuleKind::Length(length(&value(&key, input)?)?),
            "regex" => RuleKind::Regex(Pattern::parse(&value(&key, input)?)?),
            "format" => RuleKind::Format(Format::parse(&value(&key, input)?)?),
            "one_of" => {
                let values = Punctuated::<Constant, Token![,]>::parse_terminated
                    .parse2(arguments(&key, input)?)?;
                RuleKind::OneOf(values.into_iter().collect())
            }
            "unique" => RuleKind::Unique,
            "each" => RuleKind::Each(each(arguments(&key, input)?, validators, errors)),
            "example" => RuleKind::Example(value(&key, input)?),
            "hint" => RuleKind::Hint(value::<LitStr>(&key, input)?.value()),
            "grounded" => RuleKind::Grounded,
            "conflict" => RuleKind::Conflict,
            _ => return Err(unknown(&key, &KEYS)),
        };
        Ok(Self { key, kind })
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

impl RuleKind {
    /// Whether this is `range = ..` or `length = ..`, of which there is nothing to check or tell.
    pub fn allows_all(&self) -> bool {
        matches!(self, Self::Range(range) | Self::Length(range) if matches!(range.ends, Ends::Written(Bound::Unbounded, Bound::Unbounded)))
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
