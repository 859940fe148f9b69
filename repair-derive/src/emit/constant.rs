//! Writes constants so that they can stand in a static beside the item.

use std::ops::Bound;

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::quote;

use crate::constant::{Constant, Decimal, Value};
use crate::model::Item;
use crate::rule::{Interval, RuleKind};

#[derive(Clone, Copy)]
pub struct Constants<'a>(pub &'a Item);

impl Constants<'_> {
    pub fn number(self, constant: &Constant) -> TokenStream {
        if let Value::Number(Decimal {
            negative,
            digits,
            scale,
        }) = constant.value
        {
            return quote!(__repair::Number::decimal(#negative, #digits, #scale));
        }
        let expr = self.expression(constant);
        quote!(__repair::Const(#expr).number())
    }

    pub fn literal(self, constant: &Constant) -> TokenStream {
        match &constant.value {
            Value::Bool(value) => quote!(__repair::Literal::Bool(#value)),
            Value::Text(text) => quote!(__repair::Literal::Text(#text)),
            Value::Number(_) => {
                let number = self.number(constant);
                quote!(__repair::Literal::Number(#number))
            }
            Value::List(elements) => {
                let elements = elements.iter().map(|element| self.literal(element));
                quote!(__repair::Literal::List(&[#(#elements),*]))
            }
            Value::Computed => {
                let expr = self.expression(constant);
                quote!(__repair::Const(#expr).literal())
            }
        }
    }

    /// Arithmetic on bare literals, as in `64 * 1024`, is given the type that it lacks.
    pub fn expression(self, constant: &Constant) -> TokenStream {
        let expr = without_self(constant.tokens.clone(), &self.0.ident);
        let text = expr.to_string();
        match (
            has_name(expr.clone()),
            text.contains(['.', 'e']) && !text.contains("0x"),
        ) {
            (true, _) => expr,
            (false, true) => quote!(::core::convert::identity::<::core::primitive::f64>(#expr)),
            (false, false) => quote!(::core::convert::identity::<::core::primitive::i128>(#expr)),
        }
    }

    pub fn bound(self, bound: &Bound<Constant>) -> TokenStream {
        match bound.as_ref().map(|constant| self.number(constant)) {
            Bound::Included(number) => quote!(__repair::Bound::Included(#number)),
            Bound::Excluded(number) => quote!(__repair::Bound::Excluded(#number)),
            Bound::Unbounded => quote!(__repair::Bound::Unbounded),
        }
    }

    /// The least and the greatest length, both included.
    pub fn lengths(self, range: &Interval) -> (TokenStream, Option<TokenStream>) {
        let count = |bound: &Bound<Constant>| match bound
            .as_ref()
            .map(|constant| without_self(constant.tokens.clone(), &self.0.ident))
        {
            Bound::Included(count) => Some(quote!((#count) as ::core::primitive::usize)),
            Bound::Excluded(count) => {
                Some(quote!(((#count) as ::core::primitive::usize).saturating_sub(1)))
            }
            Bound::Unbounded => None,
        };
        (
            count(&range.low).unwrap_or_else(|| quote!(0)),
            count(&range.high),
        )
    }

    /// Whether an example keeps a `range` or a `length`.
    pub fn keeps_bounds(self, example: &Constant, rule: &RuleKind) -> Option<TokenStream> {
        let length = |length: usize| quote!(__repair::Const(#length).number());
        let (number, range) = match (rule, &example.value) {
            (RuleKind::Range(range), Value::Number(_)) => (self.number(example), range),
            (RuleKind::Length(range), Value::Text(text)) => (length(text.chars().count()), range),
            (RuleKind::Length(range), Value::List(elements)) => (length(elements.len()), range),
            _ => return None,
        };
        let (low, high) = (self.bound(&range.low), self.bound(&range.high));
        Some(quote!(__repair::is_within(#number, #low, #high)))
    }
}

fn has_name(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_name(group.stream()),
        token => matches!(token, TokenTree::Ident(_)),
    })
}

/// A static stands outside the impl, where `Self` means nothing.
fn without_self(tokens: TokenStream, item: &Ident) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => TokenTree::Ident(item.clone()),
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), without_self(group.stream(), item));
            replaced.set_span(group.span());
            replaced.into()
        }
        token => token,
    };
    tokens.into_iter().map(replace).collect()
}
