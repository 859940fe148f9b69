//! Writes schemars' `JsonSchema`, for a type that is `Extractable`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, parse_quote};

use crate::attr;
use crate::context::Context;

pub fn emit(mut input: DeriveInput) -> TokenStream {
    // The other derive reports the mistakes in the attributes.
    let mut context = Context::default();
    let core = attr::take_core(&mut attr::parse(&input.attrs, &mut context), &mut context);
    let bounds = &mut input.generics.make_where_clause().predicates;
    bounds.push(parse_quote!(Self: #core::Extractable));
    let (ident, (parameters, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    quote! {
        const _: () = {
            use #core::__private as __repair;

            #[automatically_derived]
            impl #parameters __repair::schemars::JsonSchema for #ident #arguments #bounds {
                fn schema_name() -> ::std::borrow::Cow<'static, ::core::primitive::str> {
                    __repair::schemars_name::<Self>()
                }

                fn schema_id() -> ::std::borrow::Cow<'static, ::core::primitive::str> {
                    ::std::borrow::Cow::Borrowed(::core::any::type_name::<Self>())
                }

                fn json_schema(
                    __generator: &mut __repair::schemars::SchemaGenerator,
                ) -> __repair::schemars::Schema {
                    __repair::to_schemars::<Self>(__generator)
                }
            }
        };
    }
}
