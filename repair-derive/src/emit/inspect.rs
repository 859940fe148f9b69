//! The items of `impl Inspect`, through which rules and checks see a value's fields.

use proc_macro2::TokenStream;
use quote::quote;

use super::{codec, constructor, statics};
use crate::model::{Field, Form, Item, Record};

pub fn emit(item: &Item) -> TokenStream {
    let records = item.records();
    let views = records.iter().enumerate().map(|(index, record)| {
        let (pattern, record) = (any_value(record), statics::of_record(item, index));
        quote!(#pattern => __repair::View::Record(#record, self),)
    });
    let fields = each_field(item).map(|(pattern, index, field)| {
        let codec = codec::base(field);
        quote!((#pattern, #index) => (#codec.inspect)(__value),)
    });
    let validate = validate(item);
    quote! {
        #[inline]
        fn view(&self) -> __repair::View<'_> {
            match self { #(#views)* _ => __repair::View::Opaque }
        }

        #[inline]
        fn field(&self, __index: ::core::primitive::usize) -> &dyn __repair::Inspect {
            match (self, __index) { #(#fields)* _ => &__repair::Opaque }
        }

        #validate
    }
}

/// Whether there is a function for the whole value.
pub fn has_validators(item: &Item) -> bool {
    !item.validators.is_empty()
        || item
            .records()
            .iter()
            .any(|record| !record.validators.is_empty())
}

fn validate(item: &Item) -> Option<TokenStream> {
    let of_fields: Vec<_> = each_field(item)
        .filter(|(.., field)| !field.validators.is_empty())
        .map(|(pattern, index, field)| {
            let validation = codec::validation(&field.validators, &quote!(__value));
            quote!((#pattern, ::core::option::Option::Some(#index)) => #validation,)
        })
        .collect();
    if of_fields.is_empty() && !has_validators(item) {
        return None;
    }
    let of_records = item
        .records()
        .iter()
        .filter(|_| has_validators(item))
        .map(|record| {
            let pattern = any_value(record);
            let validation = codec::validation(
                record.validators.iter().chain(&item.validators),
                &quote!(self),
            );
            quote!((#pattern, ::core::option::Option::None) => #validation,)
        });
    Some(quote! {
        fn validate(&self, __field: ::core::option::Option<::core::primitive::usize>, __validation: &mut __repair::Validation) {
            match (self, __field) { #(#of_fields)* #(#of_records)* _ => {} }
        }
    })
}

fn any_value(record: &Record) -> TokenStream {
    match &record.form {
        Form::Variant(ident) => quote!(Self::#ident { .. }),
        _ => quote!(_),
    }
}

/// Each field, with its index and a pattern that binds it as `__value`.
fn each_field(item: &Item) -> impl Iterator<Item = (TokenStream, usize, &Field)> {
    item.records().iter().flat_map(|record| {
        record.fields.iter().enumerate().map(move |(index, field)| {
            let (constructor, member) = (constructor(record), &field.member);
            let pattern = match record.form {
                Form::Converted => quote!(__value),
                _ => quote!(#constructor { #member: __value, .. }),
            };
            (pattern, index, field)
        })
    })
}
