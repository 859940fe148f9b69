//! Refuses attributes that are out of place, and names that collide.

use std::collections::HashMap;

use quote::ToTokens;
use syn::Attribute;

use crate::attr::{self, Attrs};
use crate::errors::Errors;
use crate::example;
use crate::model::{Body, Form, Item, Names, Style, Via};

pub fn item(item: &Item, errors: &mut Errors) {
    if let Body::Enum(declared) = &item.body {
        let tagged =
            declared.variants[..declared.tagged]
                .iter()
                .filter_map(|variant| match &variant.form {
                    Form::Variant(ident) => Some((ident, &variant.names)),
                    _ => None,
                });
        distinct_names(tagged, errors);
    }
    for record in item.records() {
        if record.style == Style::Named {
            let keyed = record.fields.iter().filter(|field| !field.flatten);
            distinct_names(keyed.map(|field| (&field.member, &field.names)), errors);
        }
        for field in &record.fields {
            example::check(&field.rules, errors);
            if field.flatten && !matches!(field.via, Via::Itself) {
                errors.add(
                    &field.member,
                    "a flattened field cannot use `as` or `with`; derive `Extractable` on its type",
                );
            }
        }
    }
}

fn distinct_names<'a, T: ToTokens + 'a>(
    named: impl Iterator<Item = (&'a T, &'a Names)>,
    errors: &mut Errors,
) {
    let mut owners = HashMap::new();
    for (owner, names) in named {
        for name in names.aliases.iter().chain([&names.wire]) {
            if let Some(first) = owners.insert(name, owner) {
                let first = first.to_token_stream();
                errors.add(
                    owner,
                    format!(
                        "the wire name `{name}` already belongs to `{first}`; rename one of the two"
                    ),
                );
            }
        }
    }
}

pub fn enum_attrs(attrs: &Attrs, errors: &mut Errors) {
    for check in &attrs.checks {
        errors.add(
            &check.key,
            "`check` belongs on the variant whose fields it names",
        );
    }
    field_only(attrs, errors);
}

/// The rules of a newtype have been moved to its field by now.
pub fn record_attrs(attrs: &mut Attrs, style: Style, errors: &mut Errors) {
    if matches!(style, Style::Newtype | Style::Unit) {
        for check in attrs.checks.drain(..) {
            errors.add(&check.key, "`check` compares the fields of a struct or variant; for one value, use a rule or `validate`");
        }
    }
    field_only(attrs, errors);
    type_only(attrs, errors);
}

pub fn field_attrs(attrs: &mut Attrs, has_key: bool, errors: &mut Errors) {
    for check in attrs.checks.drain(..) {
        errors.add(
            &check.key,
            "`check` belongs on the struct or variant that has the fields",
        );
    }
    if let Some((key, _)) = attrs.required_if.take_if(|_| !has_key) {
        errors.add(key, "`required_if` needs a field that has a key of its own");
    }
    type_only(attrs, errors);
}

pub fn skipped<'a>(attributes: impl Iterator<Item = &'a Attribute>, errors: &mut Errors) {
    for attribute in attributes.filter(|attribute| attr::is_ours(attribute)) {
        errors.add(
            attribute,
            "this is skipped and never read, so the attribute would do nothing",
        );
    }
}

fn field_only(attrs: &Attrs, errors: &mut Errors) {
    for rule in &attrs.rules {
        errors.add(
            &rule.key,
            format!("`{}` belongs on a field or a newtype", rule.key),
        );
    }
    let keys = [
        attrs.required_if.as_ref().map(|(key, _)| key),
        attrs.read_as.as_ref().map(|(key, _)| key),
    ];
    for key in keys.into_iter().flatten() {
        errors.add(key, format!("`{key}` belongs on a field"));
    }
}

fn type_only(attrs: &Attrs, errors: &mut Errors) {
    if let Some((key, _)) = &attrs.core {
        errors.add(key, "`crate` belongs on the type");
    }
}
