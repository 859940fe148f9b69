//! Joins our attributes with the wire shape that serde's attributes give.
//!
//! This is the only module that sees the types of `serde_derive_internals`, whose API is unstable.

use std::collections::BTreeSet;

use proc_macro2::Span;
use quote::ToTokens;
use serde_derive_internals::attr::{Default as SerdeDefault, Identifier, TagType};
use serde_derive_internals::name::{MultiName, Name};
use serde_derive_internals::{Ctxt, Derive, ast};
use syn::{DeriveInput, Ident, Type, parse_quote};

use crate::attr::{self, Attrs};
use crate::check;
use crate::errors::Errors;
use crate::model::{
    Body, Enum, Fallback, Field, Form, Item, Names, Record, Style, Tagging, Via, mentions,
};
use crate::valid;

pub fn item(input: &DeriveInput, errors: &mut Errors) -> Item {
    let mut attrs = attr::parse(&input.attrs, errors);
    let core = attrs
        .core
        .take()
        .map_or_else(|| parse_quote!(::repair_core), |(_, path)| path);
    let validators = std::mem::take(&mut attrs.validators);

    let context = Ctxt::new();
    let container = ast::Container::from_ast(
        &context,
        input,
        Derive::Deserialize,
        &Ident::new("__private", Span::call_site()),
    );
    let container = errors
        .keep(context.check())
        .and(container)
        .filter(|container| is_supported(container, errors));
    let body = container.map_or(Body::Broken, |container| body(&container, attrs, errors));
    Item {
        ident: input.ident.clone(),
        generics: input.generics.clone(),
        core,
        validators,
        body,
        has_deprecated: mentions(input.to_token_stream(), &parse_quote!(deprecated)),
    }
}

fn is_supported(container: &ast::Container, errors: &mut Errors) -> bool {
    if let Some(lifetime) = container.generics.lifetimes().next() {
        errors.add(
            lifetime,
            "an extracted record outlives the reply, so it cannot borrow; use `String` for `&str`",
        );
    } else if let Some(remote) = container.attrs.remote() {
        errors.add(remote, "`remote` is not supported; on the field, name this module in `#[serde(with)]` and a type of its shape in `#[extract(as)]`");
    } else if !matches!(container.attrs.identifier(), Identifier::No) {
        errors.add(
            &container.ident,
            "an identifier enum is not a value; remove `field_identifier` or `variant_identifier`",
        );
    } else {
        return true;
    }
    false
}

fn body(container: &ast::Container, attrs: Attrs, errors: &mut Errors) -> Body {
    let serde = &container.attrs;
    if let Some(source) = serde.type_from().or(serde.type_try_from()) {
        return Body::Struct(converted(container, source, attrs, errors));
    }
    match &container.data {
        ast::Data::Struct(style, fields) => {
            let style = if serde.transparent() {
                ast::Style::Newtype
            } else {
                *style
            };
            let form = Form::Struct {
                transparent: serde.transparent(),
            };
            Body::Struct(record(
                container,
                form,
                Names::default(),
                (style, fields),
                attrs,
                errors,
            ))
        }
        ast::Data::Enum(variants) => Body::Enum(enumeration(container, variants, attrs, errors)),
    }
}

fn converted(
    container: &ast::Container,
    source: &Type,
    attrs: Attrs,
    errors: &mut Errors,
) -> Record {
    let variants = match &container.data {
        ast::Data::Enum(variants) => &variants[..],
        ast::Data::Struct(..) => &[],
    };
    let inner = container
        .data
        .all_fields()
        .flat_map(|field| &field.original.attrs);
    for attribute in inner
        .chain(variants.iter().flat_map(|variant| &variant.original.attrs))
        .filter(|attribute| attr::is_ours(attribute))
    {
        errors.add(
            attribute,
            "this type is read through its `from` or `try_from` type, so the rule belongs there",
        );
    }
    let (ident, (_, generics, _)) = (&container.ident, container.generics.split_for_impl());
    let whole = Field {
        member: 0.into(),
        ty: parse_quote!(#ident #generics),
        names: Names::default(),
        description: None,
        rules: Vec::new(),
        validators: Vec::new(),
        required_if: None,
        flatten: false,
        default: None,
        via: Via::Conversion(source.clone()),
    };
    let mut record = empty_record(Form::Converted, Names::default(), Style::Newtype);
    record.fields.push(whole);
    add_attrs(record, attrs, errors)
}

fn enumeration(
    container: &ast::Container,
    variants: &[ast::Variant],
    attrs: Attrs,
    errors: &mut Errors,
) -> Enum {
    valid::enum_attrs(&attrs, errors);
    let (read, skipped): (Vec<_>, Vec<_>) = variants
        .iter()
        .partition(|variant| !variant.attrs.skip_deserializing());
    valid::skipped(
        skipped.iter().flat_map(|variant| &variant.original.attrs),
        errors,
    );
    if read.is_empty() {
        errors.add(
            &container.ident,
            "no reply could be read as this enum, since it has no variant to read",
        );
    }
    let records = read.iter().map(|variant| {
        if let Some(function) = variant.attrs.deserialize_with() {
            errors.add(
                function,
                "a function on a variant hides its shape; move it to the variant's field",
            );
        }
        let attrs = attr::parse(&variant.original.attrs, errors);
        let names = names(variant.attrs.name(), variant.attrs.aliases());
        record(
            container,
            Form::Variant(variant.ident.clone()),
            names,
            (variant.style, &variant.fields),
            attrs,
            errors,
        )
    });
    let is_untagged = matches!(container.attrs.tag(), TagType::None);
    Enum {
        description: attrs.description,
        tagging: match container.attrs.tag() {
            TagType::External | TagType::None => Tagging::External,
            TagType::Internal { tag } => Tagging::Internal { tag: tag.clone() },
            TagType::Adjacent { tag, content } => Tagging::Adjacent {
                tag: tag.clone(),
                content: content.clone(),
            },
        },
        variants: records.collect(),
        tagged: read
            .iter()
            .filter(|variant| !is_untagged && !variant.attrs.untagged())
            .count(),
        other: read.iter().position(|variant| variant.attrs.other()),
    }
}

fn record(
    container: &ast::Container,
    form: Form,
    names: Names,
    (style, fields): (ast::Style, &[ast::Field]),
    attrs: Attrs,
    errors: &mut Errors,
) -> Record {
    let is_read = |field: &&ast::Field| {
        if container.attrs.transparent() {
            field.attrs.transparent()
        } else {
            !field.attrs.skip_deserializing()
        }
    };
    let (read, skipped): (Vec<_>, Vec<_>) = fields.iter().partition(is_read);
    valid::skipped(
        skipped.iter().flat_map(|field| &field.original.attrs),
        errors,
    );
    let style = match style {
        ast::Style::Struct => Style::Named,
        ast::Style::Tuple => Style::Tuple,
        ast::Style::Newtype if !read.is_empty() => Style::Newtype,
        ast::Style::Newtype | ast::Style::Unit => Style::Unit,
    };

    let mut record = empty_record(form, names, style);
    record.closed = container.attrs.deny_unknown_fields();
    for field in skipped {
        let fallback = fallback(container, field).unwrap_or(Fallback::Own(None));
        record
            .skipped
            .push((field.member.clone(), field.ty.clone(), fallback));
    }
    let mut conditions = Vec::new();
    for (position, declared) in read.into_iter().enumerate() {
        let mut attrs = attr::parse(&declared.original.attrs, errors);
        valid::field_attrs(
            &mut attrs,
            style == Style::Named && !declared.attrs.flatten(),
            errors,
        );
        conditions.push(attrs.required_if.take());
        let mut field = field(container, declared, attrs);
        if style == Style::Tuple {
            field.names = Names {
                wire: position.to_string(),
                aliases: Vec::new(),
            };
        }
        record.fields.push(field);
    }
    for (position, condition) in conditions.into_iter().enumerate() {
        record.fields[position].required_if =
            condition.and_then(|(_, expr)| check::condition(&expr, &record.fields, errors));
    }
    add_attrs(record, attrs, errors)
}

fn empty_record(form: Form, names: Names, style: Style) -> Record {
    Record {
        form,
        names,
        description: None,
        style,
        fields: Vec::new(),
        skipped: Vec::new(),
        checks: Vec::new(),
        validators: Vec::new(),
        closed: false,
    }
}

fn add_attrs(mut record: Record, mut attrs: Attrs, errors: &mut Errors) -> Record {
    if let (Style::Newtype, [field]) = (record.style, &mut record.fields[..]) {
        field.rules.append(&mut attrs.rules);
    }
    valid::record_attrs(&mut attrs, record.style, errors);
    record.checks = attrs
        .checks
        .into_iter()
        .filter_map(|check| check.resolve(&record.fields, errors))
        .collect();
    record.description = attrs.description;
    record.validators = attrs.validators;
    record
}

fn field(container: &ast::Container, field: &ast::Field, attrs: Attrs) -> Field {
    Field {
        member: field.member.clone(),
        ty: field.ty.clone(),
        names: names(field.attrs.name(), field.attrs.aliases()),
        description: attrs.description,
        rules: attrs.rules,
        validators: attrs.validators,
        required_if: None,
        flatten: field.attrs.flatten(),
        default: fallback(container, field),
        via: match (attrs.read_as, field.attrs.deserialize_with().cloned()) {
            (Some((_, ty)), function) => Via::Foreign(ty, function),
            (None, Some(function)) => Via::Function(function),
            (None, None) => Via::Itself,
        },
    }
}

fn fallback(container: &ast::Container, field: &ast::Field) -> Option<Fallback> {
    let function = |default: &SerdeDefault| match default {
        SerdeDefault::None => None,
        SerdeDefault::Default => Some(None),
        SerdeDefault::Path(path) => Some(Some(path.clone())),
    };
    let own = function(field.attrs.default()).map(Fallback::Own);
    own.or_else(|| function(container.attrs.default()).map(Fallback::Container))
}

fn names(name: &MultiName, accepted: &BTreeSet<Name>) -> Names {
    let wire = name.deserialize_name().value.clone();
    let aliases = accepted
        .iter()
        .map(|alias| alias.value.clone())
        .filter(|alias| *alias != wire)
        .collect();
    Names { wire, aliases }
}
