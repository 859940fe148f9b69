//! Lets another type's `check` find this type's fields, which may be private or renamed.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use repair_grammar::{Family, Format, Name, Rule, RuleKind};

use super::{option, variant};
use crate::model::{Body, Field, Item, Record, Style};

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
            quote!(match __path { #(#arms)* _ => __repair::NamedField::NONE })
        }
        Body::Enum(_) => quote!(__repair::NamedField::NONE),
        Body::Broken => quote!(__repair::NamedField::UNKNOWN),
    };
    quote! {
        #[inline]
        pub const fn find(&self, __path: &[::core::primitive::u64]) -> __repair::NamedField { #body }
    }
}

/// A `const fn` cannot match on strings, so names travel as hashes. `repair-core` computes the same.
fn hash(name: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    name.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

/// The member that `path` leads to from the record, which has its first field.
pub fn at(item: &Item, record: &Record, path: &[Name]) -> TokenStream {
    let mut fields = record.fields.iter().enumerate();
    let Some((index, field)) = fields.find(|(_, field)| field.rust_name() == path[0].text) else {
        return quote!(__repair::NamedField::UNKNOWN);
    };
    let own = own(index, field);
    if path.len() == 1 {
        return own;
    }
    let names = path[1..].iter().map(|name| hash(&name.text));
    let names = quote!(&[#(#names),*]);
    let below = below(item, field, &names);
    quote!(#own.or_below(#names, #below))
}

fn own(index: usize, field: &Field) -> TokenStream {
    let kind = kind(field);
    let wire = option((!field.flatten).then_some(&field.names.wire));
    let computed = field.formula.as_ref().map(|_| quote!(.computed()));
    let elements = field.rules.iter().find_map(|rule| match &rule.kind {
        RuleKind::Each(rules) => spelled_by(rules),
        _ => None,
    });
    let elements = elements.map(|family| quote!(.with_elements(#family)));
    quote!(__repair::NamedField::new(#index, #wire, #kind) #computed #elements)
}

/// The member that `path` leads to inside `field`.
fn below(item: &Item, field: &Field, path: &TokenStream) -> TokenStream {
    let ty = &field.ty;
    if field.is_opaque() || item.is_generic_in(&ty.to_token_stream()) {
        return quote!(__repair::NamedField::NONE);
    }
    quote!(__repair::Probe::<#ty>::MEMBERS.find(#path))
}

/// The field's kind as a check sees it.
pub fn kind(field: &Field) -> TokenStream {
    let ty = field.wire_type();
    let hidden = field.is_opaque().then(|| quote!(.hidden()));
    let spelled = spelled_by(&field.rules).map(|family| quote!(.spelling(#family)));
    quote!(__repair::Probe::<#ty>::KIND #hidden #spelled)
}

/// The `Family` as which a check treats a string with these rules, if that is not text.
fn spelled_by(rules: &[Rule]) -> Option<TokenStream> {
    let family = rules.iter().find_map(|rule| match rule.kind {
        RuleKind::Format(format) => spelled_family(format),
        _ => None,
    });
    family.map(|family| variant("Family", family))
}

pub fn spelled_family(format: Format) -> Option<Family> {
    match format {
        Format::Date => Some(Family::Date),
        Format::Time => Some(Family::Time),
        Format::DateTime => Some(Family::Instant),
        _ => None,
    }
}
