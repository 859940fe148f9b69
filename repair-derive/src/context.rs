//! What the stages before `emit` share: the tokens of the attributes, and every mistake so far.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;
use repair_grammar::{Mistake, Span};
use syn::parse::Parse;

use crate::tokens::Tokens;

#[derive(Default)]
pub struct Context {
    pub tokens: Tokens,
    errors: Vec<syn::Error>,
}

impl Context {
    pub fn new(tokens: Tokens) -> Self {
        Self {
            tokens,
            errors: Vec::new(),
        }
    }

    pub fn error(&mut self, at: impl ToTokens, message: impl Display) {
        self.errors.push(syn::Error::new_spanned(at, message));
    }

    pub fn error_at(&mut self, span: Span, message: impl Display) {
        self.error(self.tokens.rust(span), message);
    }

    pub fn mistakes(&mut self, mistakes: impl IntoIterator<Item = Mistake>) {
        for Mistake { span, message } in mistakes {
            self.error_at(span, message);
        }
    }

    pub fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    /// Parses the Rust code of a span.
    pub fn parse<T: Parse>(&mut self, span: Span) -> Option<T> {
        self.keep(syn::parse2(self.tokens.rust(span)))
    }

    /// The errors, and the tokens.
    pub fn finish(self) -> (TokenStream, Tokens) {
        let errors = self.errors.into_iter().map(syn::Error::into_compile_error);
        (errors.collect(), self.tokens)
    }
}
