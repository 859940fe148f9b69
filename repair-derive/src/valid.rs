//! Refuses attributes that are out of place, and names that collide.

use std::collections::HashMap;

use quote::ToTokens;
use repair_grammar::{Attributes, Rule, RuleKind};
use syn::Attribute;

use crate::attr;
use crate::context::Context;
use crate::model::{Body, Form, Item, Names, Style, Via};
use crate::{example, pattern};

pub fn item(item: &Item, context: &mut Context) {
    if let Body::Enum(declared) = &item.body {
        let tagged =
            declared.variants[..declared.tagged]
                .iter()
                .filter_map(|variant| match &variant.form {
                    Form::Variant(ident) => Some((ident, &variant.names)),
                    _ => None,
                });
        distinct_names(tagged, context);
    }
    for record in item.records() {
        if record.style == Style::Named {
            let keyed = record.fields.iter().filter(|field| !field.flatten);
            distinct_names(keyed.map(|field| (&field.member, &field.names)), context);
        }
        for field in &record.fields {
            regexes(&field.rules, context);
            example::check(&field.rules, context);
            if field.flatten && !matches!(field.via, Via::Itself) {
                context.error(
                    &field.member,
                    "a flattened field cannot use `as` or `with`; derive `Extractable` on its type",
                );
            }
        }
    }
}

fn regexes(rules: &[Rule], context: &mut Context) {
    for rule in rules {
        if let RuleKind::Regex(source, span) = &rule.kind
            && let Err(why) = pattern::check(source)
        {
            context.error_at(*span, format!("invalid regex: {why}"));
        }
        regexes(rule.inner(), context);
    }
}

fn distinct_names<'a, T: ToTokens + 'a>(
    named: impl Iterator<Item = (&'a T, &'a Names)>,
    context: &mut Context,
) {
    let mut owners = HashMap::new();
    for (owner, names) in named {
        for name in names.aliases.iter().chain([&names.wire]) {
            if let Some(first) = owners.insert(name, owner) {
                let first = first.to_token_stream();
                context.error(
                    owner,
                    format!(
                        "the wire name `{name}` already belongs to `{first}`; rename one of the two"
                    ),
                );
            }
        }
    }
}

pub fn enum_attrs(attrs: &Attributes, context: &mut Context) {
    for check in &attrs.checks {
        let message = "`check` belongs on the variant whose fields it names";
        context.error_at(check.key.span, message);
    }
    field_only(attrs, context);
}

/// The rules of a newtype have been moved to its field by now.
pub fn record_attrs(attrs: &mut Attributes, style: Style, context: &mut Context) {
    if matches!(style, Style::Newtype | Style::Unit) {
        for check in attrs.checks.drain(..) {
            let message = "`check` compares the fields of a struct or variant; for one value, use a rule or `validate`";
            context.error_at(check.key.span, message);
        }
    }
    field_only(attrs, context);
    type_only(attrs, context);
}

pub fn field_attrs(attrs: &mut Attributes, has_key: bool, context: &mut Context) {
    for check in attrs.checks.drain(..) {
        let message = "`check` belongs on the struct or variant that has the fields";
        context.error_at(check.key.span, message);
    }
    if !has_key {
        for keyed in [attrs.required_if.take(), attrs.computed.take()]
            .into_iter()
            .flatten()
        {
            let message = format!(
                "`{}` needs a field that has a key of its own",
                keyed.key.text
            );
            context.error_at(keyed.key.span, message);
        }
        without_conditions(attrs, context);
    }
    type_only(attrs, context);
}

/// Refuses `when` on a value that has no fields beside it.
pub fn without_conditions(attrs: &mut Attributes, context: &mut Context) {
    let is_conditional = |rule: &mut Rule| matches!(rule.kind, RuleKind::When(..));
    for rule in attrs.rules.extract_if(.., is_conditional) {
        context.error_at(
            rule.key.span,
            "`when` needs a field that has a key of its own",
        );
    }
}

pub fn skipped<'a>(attributes: impl Iterator<Item = &'a Attribute>, context: &mut Context) {
    for attribute in attributes.filter(|attribute| attr::is_ours(attribute)) {
        context.error(
            attribute,
            "this is skipped and never read, so the attribute would do nothing",
        );
    }
}

fn field_only(attrs: &Attributes, context: &mut Context) {
    for Rule { key, .. } in &attrs.rules {
        let message = format!("`{}` belongs on a field or a newtype", key.text);
        context.error_at(key.span, message);
    }
    let keys = [
        attrs.required_if.as_ref().map(|condition| &condition.key),
        attrs.computed.as_ref().map(|formula| &formula.key),
        attrs.read_as.as_ref().map(|ty| &ty.key),
    ];
    for key in keys.into_iter().flatten() {
        context.error_at(key.span, format!("`{}` belongs on a field", key.text));
    }
    if let Some(key) = &attrs.ungrounded {
        context.error_at(key.span, "`grounded = false` belongs on a field");
    }
}

fn type_only(attrs: &Attributes, context: &mut Context) {
    if let Some(core) = &attrs.core {
        context.error_at(core.key.span, "`crate` belongs on the type");
    }
}
