//! The statics that describe a type's records, fields and rules.

use proc_macro2::TokenStream;
use quote::quote;
use repair_grammar::{Family, RuleKind};

use super::assertions::Assertions;
use super::expression::Expressions;
use super::requirement::among;
use super::{generics, members, option, rule};
use crate::model::{Body, Enum, Field, Item, Names, Record, Style, Tagging};

pub fn emit(item: &Item, assertions: &mut Assertions) -> TokenStream {
    let (ty, value) = match &item.body {
        Body::Struct(declared) => (
            quote!(Record),
            record(declared, &quote!(__repair::RecordRole::Struct), assertions),
        ),
        Body::Enum(declared) => (quote!(Enum), enumeration(declared, assertions)),
        Body::Broken => return TokenStream::new(),
    };
    if item.generics.params.is_empty() {
        return quote!(static __REPAIR_TYPE: __repair::#ty = #value;);
    }
    // Rules may name the parameters, which a static cannot.
    let (ident, generics) = (&item.ident, generics::bounded(item));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    quote! {
        impl #parameters __RepairMembers<#ident #arguments> #bounds {
            const TYPE: &'static __repair::#ty = &#value;
        }
    }
}

/// The `&'static Record` or `&'static Enum` that [`emit`] writes.
pub fn of_item(item: &Item) -> TokenStream {
    if item.generics.params.is_empty() {
        quote!((&__REPAIR_TYPE))
    } else {
        quote!(__RepairMembers::<Self>::TYPE)
    }
}

/// The `&'static Record` of the item's record at `index`.
pub fn of_record(item: &Item, index: usize) -> TokenStream {
    let described = of_item(item);
    match item.body {
        Body::Enum(_) => quote!((&#described.variants[#index])),
        _ => described,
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
        Tagging::External => quote!(__repair::Tagging::External),
        Tagging::Internal { tag } => quote!(__repair::Tagging::Internal { tag: #tag }),
        Tagging::Adjacent { tag, content } => {
            quote!(__repair::Tagging::Adjacent { tag: #tag, content: #content })
        }
    };
    let variants = declared.variants.iter().enumerate().map(|(index, variant)| {
        let role = if index < *tagged { quote!(Tagged(#tagging)) } else { quote!(Untagged) };
        if let (Tagging::Internal { .. }, Style::Newtype, [field], true) = (&declared.tagging, variant.style, &variant.fields[..], index < *tagged) {
            require_keys(field, "a variant beside a `tag` must hold a struct or a map; give its value a name, or add `content`", assertions);
        }
        record(variant, &quote!(__repair::RecordRole::#role), assertions)
    });
    quote! {
        __repair::Enum {
            description: #description,
            tagging: #tagging,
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
    require_distinct_keys(record, assertions);
    let checks = record
        .checks
        .iter()
        .filter_map(|check| Expressions::new(record, assertions).check(check));
    let has_conditions = !record.checks.is_empty() || record.fields.iter().any(has_condition);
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

fn has_condition(field: &Field) -> bool {
    let mut rules = field.rules.iter();
    field.required_if.is_some() || rules.any(|rule| matches!(rule.kind, RuleKind::When(..)))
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
    let rules = rule::emit_all(record, field, assertions);
    let required_if = field.required_if.as_ref().and_then(|condition| {
        if !field.is_opaque() {
            let kind = members::kind(field);
            let message = "`required_if` needs an `Option`; this field always has a value";
            assertions.require(quote!(#kind.optional), &field.ty, message);
        }
        Expressions::new(record, assertions).condition(condition)
    });
    let required_if = option(required_if.map(|condition| quote!(&#condition)));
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
    let has_keys = among(
        &quote!(__repair::Probe::<#ty>::KIND.family),
        &[Family::Record, Family::Map, Family::Enum, Family::Other],
    );
    assertions.require(has_keys, ty, message);
}

/// A key goes to one field only, so a flattened field of the same name would never get a value.
fn require_distinct_keys(record: &Record, assertions: &mut Assertions) {
    let keys = record.keys();
    let mut earlier = vec![quote!(__repair::Kind::record(&[#(#keys),*], &[]))];
    for field in record.fields.iter().filter(|field| field.flatten) {
        let ty = field.wire_type();
        let kind = quote!(__repair::Probe::<#ty>::KIND);
        assertions.require(
            quote!(#(!#kind.shares_key(#earlier))&&*),
            ty,
            "a field of this flattened type has a wire name that is taken here; rename one of the two",
        );
        earlier.push(kind);
    }
}
