//! Lets another type's `check` find this type's fields, which may be private or renamed.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::option;
use super::rule::spelled_family;
use crate::model::{Body, Field, Item, Style};
use crate::rule::Argument;

pub fn emit(item: &Item) -> TokenStream {
    let body = match &item.body {
        Body::Struct(record) if record.style == Style::Newtype => {
            below(item, &record.fields[0], &quote!(__path))
        }
        Body::Struct(record) => {
            let arms = record.fields.iter().enumerate().map(|(index, field)| {
                let name = hash(&field.rust_name());
                let (own, below) = (own(index, field), below(item, field, &quote!(__rest)));
                quote!([#name, __rest @ ..] => #own.or_below(__rest, #below),)
            });
            quote!(match __path { #(#arms)* _ => __repair::Member::NONE })
        }
        Body::Enum(_) => quote!(__repair::Member::NONE),
        Body::Broken => quote!(__repair::Member::UNKNOWN),
    };
    quote! {
        #[inline]
        pub const fn find(&self, __path: &[::core::primitive::u64]) -> __repair::Member { #body }
    }
}

/// A `const fn` cannot match on strings, so names travel as hashes. `repair-core` computes the same.
pub fn hash(name: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    name.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

pub fn own(index: usize, field: &Field) -> TokenStream {
    let kind = kind(field);
    let wire = option((!field.flatten).then_some(&field.names.wire));
    quote!(__repair::Member::new(#index, #wire, #kind))
}

/// The member that `path` leads to inside `field`.
pub fn below(item: &Item, field: &Field, path: &TokenStream) -> TokenStream {
    let ty = &field.ty;
    if field.is_opaque() || item.is_generic_in(&ty.to_token_stream()) {
        return quote!(__repair::Member::NONE);
    }
    quote!(__repair::Probe::<#ty>::MEMBERS.find(#path))
}

/// The field's kind as a check sees it.
pub fn kind(field: &Field) -> TokenStream {
    let ty = field.wire_type();
    let hidden = field.is_opaque().then(|| quote!(.hidden()));
    let spelled = field.rules.iter().find_map(|rule| match rule.argument {
        Argument::Format(format) => spelled_family(format).map(|family| format_ident!("{family}")),
        _ => None,
    });
    let spelled = spelled.map(|family| quote!(.spelling(__repair::Family::#family)));
    quote!(__repair::Probe::<#ty>::KIND #hidden #spelled)
}
