//! The bounds that the impls need.

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Generics, Type, WherePredicate, parse_quote};

use crate::model::{Fallback, Field, Item, Via, mentions};

/// Bounds the parameters and not the field types, as serde does, since a bound on the type of a
/// recursive field would depend on itself.
pub fn bounded(item: &Item) -> Generics {
    let mut bounds: Vec<WherePredicate> = Vec::new();
    let is_generic = |ty: &Type| item.is_generic_in(&ty.to_token_stream());
    let fields = || item.records().iter().flat_map(|record| &record.fields);

    for lifetime in item
        .generics
        .lifetimes()
        .map(|parameter| &parameter.lifetime)
    {
        bounds.push(parse_quote!(#lifetime: 'static));
    }
    for parameter in item
        .generics
        .type_params()
        .map(|parameter| &parameter.ident)
    {
        bounds.push(parse_quote!(#parameter: 'static));
        for ty in fields()
            .map(Field::wire_type)
            .filter(|ty| mentions(ty.to_token_stream(), parameter))
        {
            let segments = match ty {
                Type::Path(path) => &path.path.segments,
                _ => &Punctuated::new(),
            };
            if segments.len() > 1 && segments[0].ident == *parameter {
                bounds.push(parse_quote!(#ty: __repair::Wire));
            } else if segments
                .last()
                .is_none_or(|last| last.ident != "PhantomData")
            {
                bounds.push(parse_quote!(#parameter: __repair::Wire));
            }
        }
    }
    for field in fields().filter(|field| is_generic(&field.ty)) {
        let ty = &field.ty;
        if let Via::Foreign(_, None) = field.via {
            bounds.push(parse_quote!(#ty: __repair::DeserializeOwned));
        }
    }
    let defaults = fields().filter_map(|field| Some((&field.ty, field.default.as_ref()?)));
    let skipped = item
        .records()
        .iter()
        .flat_map(|record| &record.skipped)
        .map(|(_, ty, fallback)| (ty, fallback));
    for (ty, fallback) in defaults.chain(skipped) {
        match fallback {
            Fallback::Own(None) if is_generic(ty) => {
                bounds.push(parse_quote!(#ty: ::core::default::Default));
            }
            Fallback::Container(None) if !item.generics.params.is_empty() => {
                let (ident, (_, arguments, _)) = (&item.ident, item.generics.split_for_impl());
                bounds.push(parse_quote!(#ident #arguments: ::core::default::Default));
            }
            _ => {}
        }
    }

    let mut generics = item.generics.clone();
    generics.make_where_clause().predicates.extend(bounds);
    generics
}
