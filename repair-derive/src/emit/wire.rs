//! The items of `impl Wire`: a type's kind, its description and its reader.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use repair_grammar::Term;

use super::{codec, constructor, inspect, members, statics};
use crate::model::{Body, Form, Grounding, Item, Record, Style, mentions};

pub fn emit(item: &Item, generic_assertions: &TokenStream) -> TokenStream {
    let (kind, described) = (kind(item), statics::of_item(item));
    let (describe, mut read) = match &item.body {
        Body::Struct(record) => {
            let outlines = outlines(record);
            (
                quote!(__repair::describe_record(__definitions, #described, #outlines)),
                read_record(item, 0),
            )
        }
        Body::Enum(declared) => {
            let outlines = declared.variants.iter().map(outlines);
            let arms = (0..declared.variants.len()).map(|index| {
                let read = read_record(item, index);
                quote!(#index => #read,)
            });
            (
                quote!(__repair::describe_enum(__definitions, #described, &[#(#outlines),*])),
                quote!(__repair::read_enum(#described, __json, __at, __reader, |__index, __json, __at, __reader| {
                    match __index { #(#arms)* _ => ::core::result::Result::Err(::core::default::Default::default()) }
                })),
            )
        }
        Body::Broken => (
            quote!(::core::unreachable!()),
            quote!(::core::unreachable!()),
        ),
    };
    let mut running = None;
    if inspect::has_validators(item) {
        let of_records = item.records().iter().flat_map(|record| &record.validators);
        let code = codec::validators_named(of_records.chain(&item.validators));
        running = Some(quote!(.running(#code)));
        let validate = quote!(|__value, __validation| __repair::Inspect::validate(
            __value,
            ::core::option::Option::None,
            __validation
        ));
        read = quote!(__repair::validated::<Self>(__json, __at, __reader, |__json, __at, __reader| #read, #validate));
    }
    let missing = missing(item);
    quote! {
        const KIND: __repair::Kind = #kind;
        type Members = __RepairMembers<Self>;
        const MEMBERS: Self::Members = __RepairMembers(::core::marker::PhantomData);

        #[inline]
        fn describe(__definitions: &mut __repair::Definitions) -> __repair::Form {
            __definitions.define::<Self>(|__definitions| #describe) #running
        }

        fn read(__json: __repair::Json<'_>, __at: &__repair::Place<'_>, __reader: &mut __repair::Reader<'_>) -> __repair::Read<Self> {
            #generic_assertions
            #read
        }

        #missing
    }
}

fn kind(item: &Item) -> TokenStream {
    match &item.body {
        Body::Struct(Record {
            style: Style::Newtype,
            fields,
            ..
        }) => {
            // The kind of `struct Nest(Vec<Nest>)` would depend on itself.
            if mentions(fields[0].wire_type().to_token_stream(), &item.ident) {
                quote!(__repair::Kind::UNKNOWN)
            } else {
                let kind = members::kind(&fields[0]);
                let settled = fields[0].grounding == Grounding::Own;
                let settled = settled.then(|| quote!(.settling_grounding()));
                quote!(#kind #settled)
            }
        }
        Body::Struct(
            record @ Record {
                style: Style::Named,
                ..
            },
        ) => {
            let keys = record.keys();
            // The kind of a struct that is flattened into itself would depend on itself.
            let flattened = record.fields.iter().filter(|field| field.flatten);
            let flattened = flattened
                .filter(|field| !mentions(field.wire_type().to_token_stream(), &item.ident))
                .map(members::kind);
            quote!(__repair::Kind::record(&[#(#keys),*], &[#(#flattened),*]))
        }
        Body::Enum(declared) => {
            let names = declared.variants.iter().map(|variant| &variant.names.wire);
            let idents = declared.variants.iter().map(Record::rust_name);
            let untagged = (declared.tagged < declared.variants.len()).then(|| quote!(.untagged()));
            quote!(__repair::Kind::enumeration(&[#(#names),*], &[#(#idents),*]) #untagged)
        }
        Body::Struct(_) => quote!(__repair::Kind::of(__repair::Family::Other)),
        Body::Broken => quote!(__repair::Kind::UNKNOWN),
    }
}

fn outlines(record: &Record) -> TokenStream {
    let codecs = record.fields.iter().map(codec::full);
    quote!(&[#(&#codecs),*])
}

/// As in serde, a transparent or converted type may be missing if what it stands for may be.
fn missing(item: &Item) -> Option<TokenStream> {
    let Body::Struct(
        record @ Record {
            form: Form::Struct { transparent: true } | Form::Converted,
            ..
        },
    ) = &item.body
    else {
        return None;
    };
    let (codec, value) = (codec::base(&record.fields[0]), construct(record));
    let local = local(0);
    Some(quote! {
        fn missing() -> ::core::option::Option<Self> {
            (#codec.missing)().map(|#local| #value)
        }
    })
}

fn read_record(item: &Item, index: usize) -> TokenStream {
    let (record, described) = (&item.records()[index], statics::of_record(item, index));
    let arguments = quote!(#described, __json, __at, __reader);
    let build = build(record, &described);

    let mut fields: Vec<_> = record.fields.iter().enumerate().collect();
    fields.retain(|(_, field)| field.formula.is_none());
    fields.sort_by_key(|(_, field)| !field.flatten);
    let reads = fields.iter().map(|(index, field)| {
        let (local, codec) = (local(*index), codec::full(field));
        match record.style {
            Style::Newtype => quote!(let #local = __repair::read_newtype(#arguments, #codec.read);),
            _ if field.flatten => quote!(let #local = __fields.read_flattened(#index, &#codec);),
            _ => quote!(let #local = __fields.read(#index, &#codec);),
        }
    });
    let computes = record
        .computing_order
        .iter()
        .map(|index| compute(record, *index));
    let body = quote!({ #(#reads)* #(#computes)* #build });

    match (record.style, &record.form) {
        (Style::Named, _) => {
            let count = record.fields.len();
            quote!(__repair::read_named::<Self, #count>(#arguments, |__fields| #body))
        }
        (Style::Tuple, _) => {
            let required = record
                .fields
                .iter()
                .take_while(|field| field.default.is_none())
                .count();
            quote!(__repair::read_tuple::<Self>(#arguments, #required, |__fields| #body))
        }
        (Style::Unit, Form::Struct { .. }) => {
            quote!(__repair::read_unit(__json, __at, __reader).and_then(|()| #body))
        }
        (Style::Unit | Style::Newtype, _) => body,
    }
}

/// Works out the `computed` field at `index`, from the fields that its formula names.
fn compute(record: &Record, index: usize) -> TokenStream {
    let field = &record.fields[index];
    let paths: Vec<_> = field.formula.iter().flat_map(Term::paths).collect();
    let siblings = record.fields.iter().enumerate().map(|(index, sibling)| {
        let name = sibling.rust_name();
        if paths.iter().all(|path| path[0].text != name) {
            return quote!(&__repair::Opaque);
        }
        let local = local(index);
        let codec = codec::base(sibling);
        quote!(#codec.show(&#local))
    });
    let local = local(index);
    let codec = codec::full(field);
    quote!(let #local = __fields.compute(#index, &#codec, &[#(#siblings),*]);)
}

/// The value if every field was read, and otherwise what remains of it.
fn build(record: &Record, described: &TokenStream) -> TokenStream {
    let value = construct(record);
    if record.fields.is_empty() {
        return quote!(::core::result::Result::Ok(#value));
    }
    let locals: Vec<_> = (0..record.fields.len()).map(local).collect();
    let codecs = record.fields.iter().map(codec::base);
    quote! {
        match (#(#locals,)*) {
            (#(::core::result::Result::Ok(#locals),)*) => ::core::result::Result::Ok(#value),
            (#(#locals,)*) => ::core::result::Result::Err(#described.remains(&mut [#(#codecs.keep(#locals)),*])),
        }
    }
}

fn construct(record: &Record) -> TokenStream {
    if matches!(record.form, Form::Converted) {
        return local(0).into_token_stream();
    }
    let constructor = constructor(record);
    let (members, locals) = (
        record.fields.iter().map(|field| &field.member),
        (0..).map(local),
    );
    let skipped = record.skipped.iter().map(|(member, ty, fallback)| {
        let value = codec::fallback(fallback, member, ty);
        quote!(#member: #value)
    });
    quote!(#constructor { #(#members: #locals,)* #(#skipped,)* })
}

fn local(index: usize) -> Ident {
    format_ident!("__field{index}")
}
