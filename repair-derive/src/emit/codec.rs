//! The `Codec` by which one field is described, read and looked at.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Member, Type};

use super::variant;
use crate::model::{Fallback, Field, Validator, Via};

/// The codec with the field's default and validators.
pub fn full(field: &Field) -> TokenStream {
    let base = base(field);
    let default = field.default.as_ref().map(|declared| {
        let value = fallback(declared, &field.member, &field.ty);
        quote!(default: ::core::option::Option::Some(|| #value),)
    });
    let read = (!field.validators.is_empty()).then(|| {
        let validation = validation(&field.validators, &quote!(__value));
        let code = [conversion_named(field), validators_named(&field.validators)].join(", ");
        let code = code.trim_start_matches(", ");
        quote!(code: #code, read: |__json, __at, __reader| __repair::validated(__json, __at, __reader, #base.read, |__value, __validation| #validation),)
    });
    if default.is_none() && read.is_none() {
        return base;
    }
    quote!((__repair::Codec { #default #read ..#base }))
}

pub fn base(field: &Field) -> TokenStream {
    let ty = &field.ty;
    let none = quote!(|| ::core::option::Option::None);
    let items = match &field.via {
        Via::Itself => return quote!(__repair::Probe::<#ty>::CODEC),
        Via::Function(function) => quote! {
            describe: __repair::describe_any,
            read: |__json, __at, __reader| {
                __repair::verified(__json, __at, __reader, &__repair::Probe::<#ty>::CODEC, |__text| #function(__text))
            },
            missing: #none,
            inspect: __repair::Probe::<#ty>::CODEC.inspect,
        },
        Via::Foreign(wire, function) => {
            let (deserialize, missing) = match function {
                Some(function) => (quote!(|__text| #function(__text)), none),
                None => (
                    quote!(|__text| <#ty as __repair::Deserialize>::deserialize(__text)),
                    quote!(|| <#ty as __repair::Deserialize>::deserialize(__repair::MissingField).ok()),
                ),
            };
            let inspect = if field.required_if.is_some() {
                quote_spanned!(ty.span()=> __repair::presence)
            } else {
                quote!(|_| &__repair::Opaque)
            };
            quote! {
                describe: |__definitions| __repair::describe_foreign::<#ty>(__definitions, __repair::Probe::<#wire>::CODEC.describe, #deserialize),
                read: |__json, __at, __reader| __repair::foreign(__json, __at, __reader, __repair::Probe::<#wire>::CODEC.read, #deserialize),
                missing: #missing,
                inspect: #inspect,
            }
        }
        Via::Conversion(source) => {
            let convert = quote!(<Self as ::core::convert::TryFrom<#source>>::try_from);
            quote! {
                describe: __repair::Probe::<#source>::CODEC.describe,
                read: |__json, __at, __reader| __repair::converted(__json, __at, __reader, __repair::Probe::<#source>::CODEC.read, #convert),
                missing: || #convert((__repair::Probe::<#source>::CODEC.missing)()?).ok(),
                inspect: |_| &__repair::Opaque,
            }
        }
    };
    let code = conversion_named(field);
    quote!((__repair::Codec::<#ty> { #items code: #code, default: ::core::option::Option::None }))
}

/// How a stored schema names the code that builds the field, which it leaves behind.
fn conversion_named(field: &Field) -> String {
    match &field.via {
        Via::Itself => String::new(),
        Via::Function(function) if field.rules.is_empty() => {
            format!("deserialize_with = {}", spelled(function))
        }
        Via::Function(function) => format!(
            "deserialize_with = {}, and the rules on its result",
            spelled(function)
        ),
        Via::Foreign(_, Some(function)) => format!("deserialize_with = {}", spelled(function)),
        Via::Foreign(_, None) => format!("the `Deserialize` of {}", spelled(&field.ty)),
        Via::Conversion(source) => format!("the conversion from {}", spelled(source)),
    }
}

pub fn validators_named<'a>(validators: impl IntoIterator<Item = &'a Validator>) -> String {
    let names: Vec<_> = validators.into_iter().map(validator_named).collect();
    names.join(", ")
}

fn validator_named(validator: &Validator) -> String {
    format!("validate = {}", spelled(&validator.function))
}

fn spelled(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(' ', "")
}

pub fn fallback(fallback: &Fallback, member: &Member, ty: &Type) -> TokenStream {
    match fallback {
        Fallback::Own(None) => quote!(<#ty as ::core::default::Default>::default()),
        Fallback::Own(Some(function)) => quote!(#function()),
        Fallback::Container(None) => quote!(<Self as ::core::default::Default>::default().#member),
        Fallback::Container(Some(function)) => {
            quote!(::core::convert::identity::<Self>(#function()).#member)
        }
    }
}

/// Calls the functions on `value`, and leaves what they find in `__validation`.
pub fn validation<'a>(
    validators: impl IntoIterator<Item = &'a Validator>,
    value: &TokenStream,
) -> TokenStream {
    let calls = validators.into_iter().map(|validator| {
        let function = &validator.function;
        let name = validator_named(validator);
        let severity = variant("Severity", validator.severity);
        let span = proc_macro2::Span::call_site().located_at(function.span());
        quote_spanned!(span=> __repair::reach(#value, #function, #name, #severity, __validation);)
    });
    quote!({ #(#calls)* })
}
