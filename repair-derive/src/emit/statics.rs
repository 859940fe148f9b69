//! The statics that describe a type's records, fields and rules.

use proc_macro2::TokenStream;
use quote::quote;

use super::assertions::Assertions;
use super::check::Checks;
use super::{option, rule};
use crate::model::{Body, Enum, Field, Item, Names, Record, Style, Tagging};

pub fn emit(item: &Item, assertions: &mut Assertions) -> TokenStream {
    match &item.body {
        Body::Struct(declared) => {
            let record = record(declared, &quote!(__repair::Role::Struct), assertions);
            quote!(static __REPAIR_RECORD: __repair::Record = #record;)
        }
        Body::Enum(declared) => {
            let enumeration = enumeration(declared, assertions);
            quote!(static __REPAIR_ENUM: __repair::Enum = #enumeration;)
        }
        Body::Broken => TokenStream::new(),
    }
}

fn enumeration(declared: &Enum, assertions: &mut Assertions) -> TokenStream {
    let Enum {
        description,
        tagged,
        other,
        ..
    } = declared;
    let (description, other) = (option(description.as_ref()), option(other.as_ref()));
    let tagging = match &declared.tagging {
        Tagging::External => quote!(External),
        Tagging::Internal { tag } => quote!(Internal { tag: #tag }),
        Tagging::Adjacent { tag, content } => quote!(Adjacent { tag: #tag, content: #content }),
    };
    let variants = declared.variants.iter().enumerate().map(|(index, variant)| {
        let under = option(match &declared.tagging {
            Tagging::External if index < *tagged => Some(&variant.names.wire),
            Tagging::Adjacent { content, .. } if index < *tagged => Some(content),
            _ => None,
        });
        if let (Tagging::Internal { .. }, Style::Newtype, [field], true) = (&declared.tagging, variant.style, &variant.fields[..], index < *tagged) {
            require_keys(field, "a variant beside a `tag` must hold a struct or a map; give its value a name, or add `content`", assertions);
        }
        record(variant, &quote!(__repair::Role::Variant { under: #under }), assertions)
    });
    quote! {
        __repair::Enum {
            description: #description,
            tagging: __repair::Tagging::#tagging,
            variants: &[#(#variants),*],
            tagged: #tagged,
            other: #other,
        }
    }
}

fn record(record: &Record, role: &TokenStream, assertions: &mut Assertions) -> TokenStream {
    let Record {
        names: Names { wire, aliases },
        closed,
        ..
    } = record;
    let description = option(record.description.as_ref());
    let style = match record.style {
        Style::Named => quote!(Named),
        Style::Tuple => quote!(Tuple),
        Style::Newtype => quote!(Newtype),
        Style::Unit => quote!(Unit),
    };
    let fields: Vec<_> = record
        .fields
        .iter()
        .map(|declared| field(record, declared, assertions))
        .collect();
    let checks = record
        .checks
        .iter()
        .map(|check| Checks { record, assertions }.check(check));
    let has_conditions = !record.checks.is_empty()
        || record
            .fields
            .iter()
            .any(|field| field.required_if.is_some());
    let has_flatten = record.fields.iter().any(|field| field.flatten);
    quote! {
        __repair::Record {
            name: #wire,
            aliases: &[#(#aliases),*],
            description: #description,
            role: #role,
            style: __repair::Style::#style,
            fields: &[#(#fields),*],
            checks: &[#(#checks),*],
            closed: #closed,
            has_conditions: #has_conditions,
            has_flatten: #has_flatten,
        }
    }
}

fn field(record: &Record, field: &Field, assertions: &mut Assertions) -> TokenStream {
    let Field {
        names: Names { wire, aliases },
        flatten,
        ..
    } = field;
    let ty = field.wire_type();
    let message =
        "the keys of a map must be strings, numbers, dates or unit enums; use a list of pairs";
    assertions.require(quote!(__repair::require::<#ty>()), ty, message);
    if *flatten {
        require_keys(
            field,
            "only a struct, a map or an enum can be flattened",
            assertions,
        );
    }
    let description = option(field.description.as_ref());
    let rules = rule::emit_all(field, assertions);
    let required_if = option(field.required_if.as_ref().map(|condition| {
        let condition = Checks { record, assertions }.required_if(field, condition);
        quote!(&#condition)
    }));
    quote! {
        __repair::Field {
            wire: #wire,
            aliases: &[#(#aliases),*],
            description: #description,
            rules: #rules,
            required_if: #required_if,
            flatten: #flatten,
        }
    }
}

fn require_keys(field: &Field, message: &str, assertions: &mut Assertions) {
    let ty = field.wire_type();
    let has_keys = rule::among(
        &quote!(__repair::Probe::<#ty>::KIND.family),
        &["Record", "Map", "Enum", "Other"],
    );
    assertions.require(has_keys, ty, message);
}
