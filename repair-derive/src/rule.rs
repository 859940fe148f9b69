//! Parses the rules that stand on one value.

use std::ops::Bound;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, ExprPath, ExprRange, Ident, LitStr, RangeLimits, Token, parse_quote};

use crate::attr::{arguments, entries, unknown, value};
use crate::constant::Constant;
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
    pub low: Bound<Constant>,
    pub high: Bound<Constant>,
    pub tokens: TokenStream,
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
            "range" => RuleKind::Range(Interval::parse(&value(&key, input)?, Constant::number)?),
            "positive" => RuleKind::Range(Interval {
                low: Bound::Excluded(Constant::new(&parse_quote!(0))),
                high: Bound::Unbounded,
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

/// A range, or one exact length.
fn length(expr: &Expr) -> syn::Result<Interval> {
    if as_range(expr).is_some() {
        return Interval::parse(expr, Constant::count);
    }
    Ok(Interval {
        low: Bound::Included(Constant::count(expr)?),
        high: Bound::Included(Constant::count(expr)?),
        tokens: expr.to_token_stream(),
    })
}

impl Interval {
    fn parse(expr: &Expr, bound: fn(&Expr) -> syn::Result<Constant>) -> syn::Result<Self> {
        let range = as_range(expr).ok_or_else(|| {
            syn::Error::new_spanned(expr, "expected a range, such as `1..=10` or `0..`")
        })?;
        let low = range.start.as_deref().map(bound).transpose()?;
        let high = range.end.as_deref().map(bound).transpose()?;
        if low.is_none() && high.is_none() {
            return Err(syn::Error::new_spanned(
                expr,
                "`..` allows everything; give it a bound",
            ));
        }
        let end = if matches!(range.limits, RangeLimits::Closed(_)) {
            Bound::Included
        } else {
            Bound::Excluded
        };
        Ok(Self {
            low: low.map_or(Bound::Unbounded, Bound::Included),
            high: high.map_or(Bound::Unbounded, end),
            tokens: expr.to_token_stream(),
        })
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
