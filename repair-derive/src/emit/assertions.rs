//! Compile errors that depend on types, as constants that panic at the offending token.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::constant::Constants;
use crate::model::Item;
use crate::tokens::Tokens;

pub struct Assertions<'a> {
    item: &'a Item,
    tokens: &'a Tokens,
    fixed: TokenStream,
    /// These can be evaluated only once the parameters are known, so not by `cargo check`.
    generic: TokenStream,
}

pub struct Assertion {
    holds: TokenStream,
    failure: TokenStream,
}

impl Assertion {
    pub fn new(holds: TokenStream, at: impl ToTokens, message: impl AsRef<str>) -> Self {
        Self::saying(holds, at, message.as_ref())
    }

    /// `message` is any constant expression for a `&str`.
    pub fn saying(holds: TokenStream, at: impl ToTokens, message: impl ToTokens) -> Self {
        let mut spans = at.into_token_stream().into_iter().map(|token| token.span());
        let first = spans.next().unwrap_or_else(Span::call_site);
        let last = spans.last().unwrap_or(first);
        // The call stretches from the first token to the last, and so does the underline.
        let (name, arguments) = (
            quote_spanned!(first=> ::core::panic!),
            quote_spanned!(last=> ("{}", #message)),
        );
        Self {
            holds,
            failure: quote!(#name #arguments),
        }
    }
}

impl<'a> Assertions<'a> {
    pub fn new(item: &'a Item, tokens: &'a Tokens) -> Self {
        Self {
            item,
            tokens,
            fixed: TokenStream::new(),
            generic: TokenStream::new(),
        }
    }

    pub fn constants(&self) -> Constants<'a> {
        Constants {
            item: self.item,
            tokens: self.tokens,
        }
    }

    /// Reports a mistake that needs no type to be seen.
    pub fn refuse(&mut self, mistake: repair_grammar::Mistake) {
        let error = syn::Error::new_spanned(self.tokens.rust(mistake.span), mistake.message);
        self.fixed.extend(error.into_compile_error());
    }

    pub fn require(&mut self, holds: TokenStream, at: impl ToTokens, message: impl AsRef<str>) {
        self.require_in_turn(vec![Assertion::new(holds, at, message)]);
    }

    /// Only the first of these that fails is reported.
    pub fn require_in_turn(&mut self, assertions: Vec<Assertion>) {
        if assertions.is_empty() {
            return;
        }
        let tests = assertions
            .into_iter()
            .map(|Assertion { holds, failure }| quote!(if !(#holds) { #failure }));
        let tests = quote!(#(#tests)*);
        if self.item.is_generic_in(&tests) {
            self.generic.extend(quote!(const { #tests };));
        } else {
            self.fixed.extend(quote!(const _: () = { #tests };));
        }
    }

    pub fn into_tokens(self) -> (TokenStream, TokenStream) {
        (self.fixed, self.generic)
    }
}
