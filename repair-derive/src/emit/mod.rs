//! Writes the impls. They hold no logic of their own: statics describe the type, and calls into
//! `repair-core`, here named `__repair`, do the work.

mod assertions;
mod codec;
mod constant;
mod expression;
mod generics;
mod inspect;
mod members;
mod requirement;
mod rule;
mod statics;
mod wire;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use self::assertions::Assertions;
use crate::model::{Form, Item, Record};
use crate::tokens::Tokens;

pub fn item(item: &Item, tokens: &Tokens) -> TokenStream {
    let Item { ident, core, .. } = item;
    let mut assertions = Assertions::new(item, tokens);
    let statics = statics::emit(item, &mut assertions);
    let (static_assertions, generic_assertions) = assertions.into_tokens();

    let wire = wire::emit(item, &generic_assertions);
    let inspect = inspect::emit(item);
    let members = members::emit(item);
    let generics = generics::bounded(item);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    // Only where needed, since it cannot stand under `#![forbid(deprecated)]`.
    let allow = item.has_deprecated.then(|| quote!(#[allow(deprecated)]));
    quote! {
        #allow
        const _: () = {
            use #core::__private as __repair;
            use __repair::StandIn as _;

            #statics
            #static_assertions

            #[automatically_derived]
            impl #parameters __repair::ReadValue for #ident #arguments #bounds { #wire }

            #[automatically_derived]
            impl #parameters __repair::Inspect for #ident #arguments #bounds { #inspect }

            pub struct __RepairMembers<T>(::core::marker::PhantomData<T>);

            impl #parameters __RepairMembers<#ident #arguments> #bounds { #members }
        };
    }
}

/// `Self` or `Self::Variant`, to build or match with braces, which suits every style.
fn constructor(record: &Record) -> TokenStream {
    match &record.form {
        Form::Variant(ident) => quote!(Self::#ident),
        _ => quote!(Self),
    }
}

fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

/// A `Shared` of what `reference` points to. Only as a plain constructor does it keep that alive.
fn shared(reference: impl ToTokens) -> TokenStream {
    quote!(__repair::Shared::Constant(#reference))
}

/// The variant of the same name as `value`, in the enum of `repair-core` that has this name.
fn variant(of: &str, value: impl std::fmt::Debug) -> TokenStream {
    let of = format_ident!("{of}");
    let name = format_ident!("{value:?}");
    quote!(__repair::#of::#name)
}
