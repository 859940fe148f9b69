//! Reads `#[extract(...)]` and doc comments.

use repair_grammar::{Attributes, Dialect, Token};
use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Meta, Path, parse_quote};

use crate::context::Context;
use crate::model::Validator;

pub fn parse(attributes: &[Attribute], context: &mut Context) -> Attributes {
    let mut parsed = Attributes::default();
    for attribute in attributes.iter().filter(|attribute| is_ours(attribute)) {
        if let Some(list) = context.keep(attribute.meta.require_list()) {
            let span = context.tokens.append(list.tokens.clone());
            let mistakes = parsed.parse(context.tokens.all(), span, Dialect::Rust);
            context.mistakes(mistakes);
        }
    }
    context.mistakes(parsed.contradictions());
    parsed.description = parsed
        .description
        .or_else(|| doc_comment(attributes))
        .filter(|text| !text.is_empty());
    parsed
}

pub fn is_ours(attribute: &Attribute) -> bool {
    attribute.path().is_ident("extract")
}

pub fn take_validators(attrs: &mut Attributes, context: &mut Context) -> Vec<Validator> {
    let validators = attrs.validators.drain(..).filter_map(|validator| {
        Some(Validator {
            function: context.parse(validator.function)?,
            severity: validator.severity,
        })
    });
    validators.collect()
}

/// The path of `repair-core`. `crate = ..` may give it in quotes too, as serde has it.
pub fn take_core(attrs: &mut Attributes, context: &mut Context) -> Path {
    let given = attrs.core.take().and_then(|core| {
        if let [Token::Text(_)] = context.tokens.all()[core.value.range()] {
            let quoted: LitStr = context.parse(core.value)?;
            context.keep(quoted.parse())
        } else {
            context.parse(core.value)
        }
    });
    given.unwrap_or_else(|| parse_quote!(::repair_core))
}

/// The comment on one line, since its line breaks only fit the source file.
fn doc_comment(attributes: &[Attribute]) -> Option<String> {
    let lines = attributes
        .iter()
        .filter_map(|attribute| match &attribute.meta {
            Meta::NameValue(doc) if doc.path.is_ident("doc") => match &doc.value {
                Expr::Lit(ExprLit {
                    lit: Lit::Str(text),
                    ..
                }) => Some(text.value()),
                _ => None,
            },
            _ => None,
        });
    let text = lines.reduce(|text, line| format!("{text} {line}"))?;
    Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
}
