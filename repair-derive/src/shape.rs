//! Joins our attributes with the wire shape that serde's attributes give.
//!
//! This is the only module that sees the types of `serde_derive_internals`, whose API is unstable.

use std::collections::BTreeSet;

use proc_macro2::Span;
use quote::ToTokens;
use repair_grammar::{Attributes, computing_order};
use serde_derive_internals::attr::{Default as SerdeDefault, Identifier, TagType};
use serde_derive_internals::name::{MultiName, Name};
use serde_derive_internals::{Ctxt, Derive, ast};
use syn::{DeriveInput, Ident, Type, parse_quote};

use crate::attr;
use crate::context::Context;
use crate::model::{
    Body, Enum, Fallback, Field, Form, Grounding, Item, Names, Record, Style, Tagging, Via,
    mentions,
};
use crate::valid;

pub fn item(input: &DeriveInput, context: &mut Context) -> Item {
    let mut attrs = attr::parse(&input.attrs, context);
    let core = attr::take_core(&mut attrs, context);
    let validators = attr::take_validators(&mut attrs, context);

    let serde_errors = Ctxt::new();
    let container = ast::Container::from_ast(
        &serde_errors,
        input,
        Derive::Deserialize,
        &Ident::new("__private", Span::call_site()),
    );
    let container = context
        .keep(serde_errors.check())
        .and(container)
        .filter(|container| is_supported(container, context));
    let body = container.map_or(Body::Broken, |container| body(&container, attrs, context));
    Item {
        ident: input.ident.clone(),
        generics: input.generics.clone(),
        core,
        validators,
        body,
        has_deprecated: mentions(input.to_token_stream(), &parse_quote!(deprecated)),
    }
}

fn is_supported(container: &ast::Container, context: &mut Context) -> bool {
    if let Some(lifetime) = container.generics.lifetimes().next() {
        context.error(
            lifetime,
            "an extracted record outlives the reply, so it cannot borrow; use `String` for `&str`",
        );
    } else if let Some(remote) = container.attrs.remote() {
        context.error(remote, "`remote` is not supported; on the field, name this module in `#[serde(with)]` and a type of its shape in `#[extract(as)]`");
    } else if !matches!(container.attrs.identifier(), Identifier::No) {
        context.error(
            &container.ident,
            "an identifier enum is not a value; remove `field_identifier` or `variant_identifier`",
        );
    } else {
        return true;
    }
    false
}

fn body(container: &ast::Container, attrs: Attributes, context: &mut Context) -> Body {
    let serde = &container.attrs;
    if let Some(source) = serde.type_from().or(serde.type_try_from()) {
        return Body::Struct(converted(container, source, attrs, context));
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
                context,
            ))
        }
        ast::Data::Enum(variants) => Body::Enum(enumeration(container, variants, attrs, context)),
    }
}

fn converted(
    container: &ast::Container,
    source: &Type,
    attrs: Attributes,
    context: &mut Context,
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
        context.error(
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
        formula: None,
        grounding: Grounding::Unsaid,
        flatten: false,
        default: None,
        via: Via::Conversion(source.clone()),
    };
    let mut record = empty_record(Form::Converted, Names::default(), Style::Newtype);
    record.fields.push(whole);
    add_attrs(record, attrs, context)
}

fn enumeration(
    container: &ast::Container,
    variants: &[ast::Variant],
    mut attrs: Attributes,
    context: &mut Context,
) -> Enum {
    let is_grounded = attrs.take_grounded().is_some();
    valid::enum_attrs(&attrs, context);
    let (read, skipped): (Vec<_>, Vec<_>) = variants
        .iter()
        .partition(|variant| !variant.attrs.skip_deserializing());
    valid::skipped(
        skipped.iter().flat_map(|variant| &variant.original.attrs),
        context,
    );
    if read.is_empty() {
        context.error(
            &container.ident,
            "no reply could be read as this enum, since it has no variant to read",
        );
    }
    let records = read.iter().map(|variant| {
        if let Some(function) = variant.attrs.deserialize_with() {
            context.error(
                function,
                "a function on a variant hides its shape; move it to the variant's field",
            );
        }
        let attrs = attr::parse(&variant.original.attrs, context);
        let names = names(variant.attrs.name(), variant.attrs.aliases());
        let mut record = record(
            container,
            Form::Variant(variant.ident.clone()),
            names,
            (variant.style, &variant.fields),
            attrs,
            context,
        );
        if is_grounded {
            ground_fields(&mut record);
        }
        record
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
    attrs: Attributes,
    context: &mut Context,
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
        context,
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
    for (position, declared) in read.into_iter().enumerate() {
        let mut attrs = attr::parse(&declared.original.attrs, context);
        record.checks.extend(attrs.take_soft_checks());
        let has_key = style == Style::Named && !declared.attrs.flatten();
        valid::field_attrs(&mut attrs, has_key, context);
        let mut field = field(container, declared, attrs, context);
        if style == Style::Tuple {
            field.names = Names {
                wire: position.to_string(),
                aliases: Vec::new(),
            };
        }
        record.fields.push(field);
    }
    order_computed(&mut record, context);
    add_attrs(record, attrs, context)
}

fn order_computed(record: &mut Record, context: &mut Context) {
    if record.fields.iter().all(|field| field.formula.is_none()) {
        return;
    }
    let names = record.rust_names();
    let formulas = record.fields.iter().map(|field| field.formula.as_ref());
    let fields: Vec<_> = names.iter().map(String::as_str).zip(formulas).collect();
    match computing_order(&fields) {
        Ok(order) => record.computing_order = order,
        Err((_, cycle)) => {
            context.mistakes([cycle]);
            for field in &mut record.fields {
                field.formula = None;
            }
        }
    }
}

/// Gives each field the `grounded` of its type, unless the field settles that itself.
fn ground_fields(record: &mut Record) {
    for field in &mut record.fields {
        if field.grounding == Grounding::Unsaid && !field.flatten {
            field.grounding = Grounding::IfItFits;
        }
    }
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
        computing_order: Vec::new(),
        validators: Vec::new(),
        closed: false,
    }
}

fn add_attrs(mut record: Record, mut attrs: Attributes, context: &mut Context) -> Record {
    attrs.checks.append(&mut record.checks);
    if let (Style::Newtype, [field]) = (record.style, &mut record.fields[..]) {
        valid::without_conditions(&mut attrs, context);
        if attrs.settles_grounding() {
            field.grounding = Grounding::Own;
        }
        attrs.ungrounded = None;
        field.rules.append(&mut attrs.rules);
    } else if attrs.take_grounded().is_some() {
        ground_fields(&mut record);
    }
    valid::record_attrs(&mut attrs, record.style, context);
    record.validators = attr::take_validators(&mut attrs, context);
    record.checks = attrs.checks;
    record.description = attrs.description;
    record
}

fn field(
    container: &ast::Container,
    field: &ast::Field,
    mut attrs: Attributes,
    context: &mut Context,
) -> Field {
    let read_as = attrs
        .read_as
        .as_ref()
        .and_then(|ty| context.parse(ty.value));
    Field {
        grounding: if attrs.settles_grounding() {
            Grounding::Own
        } else {
            Grounding::Unsaid
        },
        validators: attr::take_validators(&mut attrs, context),
        member: field.member.clone(),
        ty: field.ty.clone(),
        names: names(field.attrs.name(), field.attrs.aliases()),
        description: attrs.description,
        rules: attrs.rules,
        required_if: attrs.required_if.map(|condition| condition.value),
        formula: attrs.computed.map(|formula| formula.value),
        flatten: field.attrs.flatten(),
        default: fallback(container, field),
        via: match (read_as, field.attrs.deserialize_with().cloned()) {
            (Some(ty), function) => Via::Foreign(ty, function),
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
