//! The `Extractable` derive. Depend on `repair-core`, which re-exports it.
//!
//! It works in stages. `attr` parses `#[extract(...)]`, `shape` joins that with what serde's
//! attributes say into a `model`, and `emit` writes statics and calls into `repair-core`. What
//! depends on a field's type is checked by rustc, through the assertions that `emit` writes.

mod attr;
mod check;
mod constant;
mod emit;
mod errors;
mod example;
mod model;
mod pattern;
mod rule;
mod shape;
mod valid;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

use crate::errors::Errors;

/// Implements `Extractable`, from `#[extract(...)]` and `#[serde(...)]` attributes and doc comments.
#[proc_macro_derive(Extractable, attributes(extract, serde))]
pub fn derive_extractable(input: TokenStream) -> TokenStream {
    let mut input = parse_macro_input!(input as DeriveInput);
    serde_derive_internals::replace_receiver(&mut input);

    // What is wrong is left out of the model and the rest is emitted, so that one build shows
    // every mistake and code that uses the type adds none.
    let mut errors = Errors::default();
    let item = shape::item(&input, &mut errors);
    valid::item(&item, &mut errors);
    let mut output = errors.into_tokens();
    output.extend(emit::item(&item));
    output.into()
}
