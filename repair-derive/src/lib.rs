//! The `Extractable` derive. Depend on `repair-core`, which re-exports it.
//!
//! It works in stages. `attr` has `repair-grammar` parse `#[extract(...)]`, `shape` joins that with
//! what serde's attributes say into a `model`, and `emit` writes statics and calls into `repair-core`.
//! What depends on a field's type is checked by rustc, through the assertions that `emit` writes.

mod attr;
mod context;
mod decimal;
mod emit;
mod example;
mod model;
mod page;
mod pattern;
mod shape;
mod to_schemars;
mod tokens;
mod valid;

use proc_macro::TokenStream;
use syn::{Data, DeriveInput, parse_macro_input};

use crate::context::Context;
use crate::tokens::Tokens;

/// Implements `Extractable`, from `#[extract(...)]` and `#[serde(...)]` attributes and doc comments.
///
/// The page `rules` of `repair_core::manual` is a guide, and the trait lists the field types.
///
/// | On | Attribute | Meaning |
/// | --- | --- | --- |
/// | any | doc comment, `description = ".."` | Told to the model |
/// | any | `validate = path` | Your `fn(&T) -> Result<(), E>`, where `E` is `String`, `Issue` or `Issues`. It may take a `&Context` too |
/// | any | `warn(..)`, `review(..)` | If a rule inside is broken, the record has a warning, or goes to a person. The model is not told |
/// | field, newtype | `range = 1..=10`, `positive`, `multiple_of = 0.01` | Bounds on a number |
/// | field, newtype | `length = 1..` | Code points of a string, or items of a collection |
/// | field, newtype | `regex = ".."` | Unanchored, and with ASCII `\d` and `\w`, as in JSON Schema |
/// | field, newtype | `format = ".."` | `date`, `time`, `date-time`, `email`, `uri`, `uuid`, `iban`, `isin`, `currency` or `country` |
/// | field, newtype | `one_of(..)`, `unique`, `unique = key` | The allowed values; no element twice; no two rows with one key |
/// | field, newtype | `each(..)` | The rules inside apply to each element |
/// | field, newtype | `example = ..`, `hint = ".."` | Shown in the prompt; added to the feedback |
/// | field, newtype | `grounded`, `grounded(abs)`, `grounded(signed)` | The value must stand in the source text; a number, with either sign, or with the one that the document gives it |
/// | field, newtype | `conflict` | On a `bool`: true means that the source contradicts itself |
/// | field | `required_if = condition` | An `Option` that must have a value when the condition holds |
/// | field | `when(condition, ..)` | The rules inside apply when the condition holds |
/// | field | `computed = qty * price` | Worked out from other fields, and not asked of the model |
/// | field | `as = Type` | A foreign type: described as `Type`, built by its `Deserialize` |
/// | struct, variant | `check(condition, tolerance = .., when = .., unless = .., message = "..")` | A cross-field rule, such as `total == sum(lines.amount)` |
/// | type, variant | `grounded` | For every field that it fits, but those with `grounded = false` |
/// | type | `crate = path` | The name of a renamed `repair-core` |
///
#[doc = include_str!("attributes.md")]
#[proc_macro_derive(Extractable, attributes(extract, serde))]
pub fn derive_extractable(input: TokenStream) -> TokenStream {
    let mut input = parse_macro_input!(input as DeriveInput);
    serde_derive_internals::replace_receiver(&mut input);

    // What is wrong is left out of the model and the rest is emitted, so that one build shows
    // every mistake and code that uses the type adds none.
    let mut context = Context::new(Tokens::new(field_names(&input.data)));
    let item = shape::item(&input, &mut context);
    valid::item(&item, &mut context);
    let (mut output, tokens) = context.finish();
    output.extend(emit::item(&item, &tokens));
    output.into()
}

fn field_names(data: &Data) -> impl Iterator<Item = String> {
    let fields: Vec<_> = match data {
        Data::Struct(data) => data.fields.iter().collect(),
        Data::Enum(data) => data.variants.iter().flat_map(|it| &it.fields).collect(),
        Data::Union(_) => Vec::new(),
    };
    let idents = fields.into_iter().flat_map(|field| &field.ident);
    idents.map(ToString::to_string)
}

/// Implements schemars' `JsonSchema` for a type that is `Extractable`, with its rules as keywords.
///
/// Checks and grounding are told in descriptions. The schema describes what the type reads, whichever
/// contract the generator has. To check a value that serde has built, call `check_rules` on it.
#[proc_macro_derive(ToSchemars, attributes(extract))]
pub fn derive_to_schemars(input: TokenStream) -> TokenStream {
    to_schemars::emit(parse_macro_input!(input as DeriveInput)).into()
}

/// The text of a page of `repair-core`'s manual. It is for that crate alone.
#[doc(hidden)]
#[proc_macro]
pub fn manual_page(file: TokenStream) -> TokenStream {
    page::expand(&parse_macro_input!(file)).into()
}
