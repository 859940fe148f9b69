//! The bounds that the impls need.

use quote::ToTokens;
use syn::{GenericArgument, Generics, PathArguments, Type, WherePredicate, parse_quote};

use crate::model::{Fallback, Item, Via};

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
    }
    for field in fields() {
        let needed = parts_to_read(item, field.wire_type());
        bounds.extend(
            needed
                .into_iter()
                .map(|ty| parse_quote!(#ty: __repair::ReadValue)),
        );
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

/// The parameters and associated types in `ty`: `T` and `U::Key` for `Vec<(T, U::Key)>`.
fn parts_to_read<'a>(item: &Item, ty: &'a Type) -> Vec<&'a Type> {
    let inner: Vec<&Type> = match ty {
        _ if !item.is_generic_in(&ty.to_token_stream()) => Vec::new(),
        // A recursive field is read through the bounds that the others give.
        Type::Path(path)
            if path.path.segments.len() == 1 && path.path.segments[0].ident == item.ident =>
        {
            Vec::new()
        }
        Type::Array(array) => vec![&array.elem],
        Type::Group(group) => vec![&group.elem],
        Type::Paren(paren) => vec![&paren.elem],
        Type::Slice(slice) => vec![&slice.elem],
        Type::Tuple(tuple) => tuple.elems.iter().collect(),
        Type::Path(path) => {
            let mut segments = path.path.segments.iter();
            let first = segments.clone().next().map(|first| &first.ident);
            if path.qself.is_some()
                || item
                    .generics
                    .type_params()
                    .any(|parameter| first == Some(&parameter.ident))
            {
                return vec![ty];
            }
            match segments
                .next_back()
                .map(|last| (&last.ident, &last.arguments))
            {
                Some((name, PathArguments::AngleBracketed(arguments))) if name != "PhantomData" => {
                    let types = arguments.args.iter().filter_map(|argument| match argument {
                        GenericArgument::Type(ty) => Some(ty),
                        _ => None,
                    });
                    types.collect()
                }
                _ => Vec::new(),
            }
        }
        _ => return vec![ty],
    };
    inner
        .into_iter()
        .flat_map(|ty| parts_to_read(item, ty))
        .collect()
}
