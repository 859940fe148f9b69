//! Writes constants so that they can stand beside the item.

use std::ops::Bound;

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::quote;
use repair_grammar::{Constant, Ends, Interval, RuleKind, Value};
use syn::spanned::Spanned;

use super::shared;
use crate::decimal::Decimal;
use crate::model::Item;
use crate::tokens::Tokens;

#[derive(Clone, Copy)]
pub struct Constants<'a> {
    pub item: &'a Item,
    pub tokens: &'a Tokens,
}

impl Constants<'_> {
    pub fn number(self, constant: &Constant) -> TokenStream {
        let Some(Decimal {
            negative,
            digits,
            scale,
        }) = Decimal::of(constant)
        else {
            return self.computed(constant, "number");
        };
        quote!(__repair::Number::decimal(#negative, #digits, #scale))
    }

    pub fn literal(self, constant: &Constant) -> TokenStream {
        match &constant.value {
            Value::Bool(value) => quote!(__repair::Literal::Bool(#value)),
            Value::Text(text) => {
                let text = shared(text);
                quote!(__repair::Literal::Text(#text))
            }
            Value::Number(_) => {
                let number = self.number(constant);
                quote!(__repair::Literal::Number(#number))
            }
            Value::List(elements) => {
                let elements = elements.iter().map(|element| self.literal(element));
                let elements = shared(quote!(&[#(#elements),*]));
                quote!(__repair::Literal::List(#elements))
            }
            Value::Rust => self.computed(constant, "literal"),
        }
    }

    /// Calls a method of `Const`. A constant of the wrong type lacks it, and the error points there.
    fn computed(self, constant: &Constant, method: &str) -> TokenStream {
        let expr = self.expression(constant);
        let method = Ident::new(method, self.tokens.rust(constant.span).span());
        quote!(__repair::Const(#expr).#method())
    }

    /// Arithmetic on bare literals, as in `64 * 1024`, is given the type that it lacks.
    pub fn expression(self, constant: &Constant) -> TokenStream {
        let expr = self.without_self(self.tokens.rust(constant.span));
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

    /// The lower and the upper `Bound`.
    pub fn bounds(self, range: &Interval) -> (TokenStream, TokenStream) {
        let both = match &range.ends {
            Ends::Written(low, high) => return (self.bound(low), self.bound(high)),
            Ends::Range(constant) => self.computed(constant, "bounds"),
            Ends::Length(constant) => self.computed(constant, "lengths"),
        };
        (quote!(#both.0), quote!(#both.1))
    }

    fn bound(self, bound: &Bound<Constant>) -> TokenStream {
        match bound.as_ref().map(|constant| self.number(constant)) {
            Bound::Included(number) => quote!(__repair::Bound::Included(#number)),
            Bound::Excluded(number) => quote!(__repair::Bound::Excluded(#number)),
            Bound::Unbounded => quote!(__repair::Bound::Unbounded),
        }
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
        let (low, high) = self.bounds(range);
        Some(quote!(#number.is_within(#low, #high)))
    }

    /// Rules stand outside the type's own impl, where `Self` is not the type.
    fn without_self(self, tokens: TokenStream) -> TokenStream {
        let replace = |token| match token {
            TokenTree::Ident(ident) if ident == "Self" => {
                let ident = &self.item.ident;
                let (_, arguments, _) = self.item.generics.split_for_impl();
                let arguments = arguments.as_turbofish();
                quote!(#ident #arguments)
            }
            TokenTree::Group(group) => {
                let mut replaced = Group::new(group.delimiter(), self.without_self(group.stream()));
                replaced.set_span(group.span());
                quote!(#replaced)
            }
            token => token.into(),
        };
        tokens.into_iter().map(replace).collect()
    }
}

fn has_name(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_name(group.stream()),
        token => matches!(token, TokenTree::Ident(_)),
    })
}
