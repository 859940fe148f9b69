//! Parses `#[extract(...)]` and doc comments.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Expr, ExprLit, ExprPath, Ident, Lit, LitStr, Meta, Path, Token, Type};

use crate::check::RawCheck;
use crate::errors::{Errors, suggestion};
use crate::rule::{self, Rule};

const OTHER_KEYS: [&str; 6] = [
    "description",
    "validate",
    "required_if",
    "as",
    "check",
    "crate",
];

/// The attributes of a type, a variant or a field, not yet known to be in their place.
#[derive(Default)]
pub struct Attrs {
    pub description: Option<String>,
    pub rules: Vec<Rule>,
    pub validators: Vec<ExprPath>,
    pub required_if: Option<(Ident, Expr)>,
    pub read_as: Option<(Ident, Type)>,
    pub checks: Vec<RawCheck>,
    pub core: Option<(Ident, Path)>,
}

pub fn parse(attributes: &[Attribute], errors: &mut Errors) -> Attrs {
    let mut attrs = Attrs::default();
    for attribute in attributes.iter().filter(|attribute| is_ours(attribute)) {
        if let Some(list) = errors.keep(attribute.meta.require_list()) {
            entries(list.tokens.clone(), errors, |key, input, errors| {
                attrs.add(key, input, errors)
            });
        }
    }
    attrs.description = attrs
        .description
        .or_else(|| doc_comment(attributes))
        .filter(|text| !text.is_empty());
    attrs
}

pub fn is_ours(attribute: &Attribute) -> bool {
    attribute.path().is_ident("extract")
}

impl Attrs {
    fn add(&mut self, key: Ident, input: ParseStream, errors: &mut Errors) -> syn::Result<()> {
        match key.to_string().as_str() {
            "description" => once(
                &key,
                &mut self.description,
                value::<LitStr>(&key, input)?.value(),
            )?,
            "validate" => self.validators.push(value(&key, input)?),
            "required_if" => once(
                &key,
                &mut self.required_if,
                (key.clone(), value(&key, input)?),
            )?,
            "as" => once(&key, &mut self.read_as, (key.clone(), value(&key, input)?))?,
            "check" => self.checks.push(RawCheck::parse(
                key.clone(),
                arguments(&key, input)?,
                errors,
            )?),
            "crate" => once(
                &key,
                &mut self.core,
                (key.clone(), crate_path(&key, input)?),
            )?,
            name if rule::keys().contains(&name) => {
                self.rules
                    .push(Rule::parse(key, input, &mut self.validators, errors)?);
            }
            _ => return Err(unknown(&key, &[&rule::keys()[..], &OTHER_KEYS].concat())),
        }
        Ok(())
    }
}

/// Calls `entry` for each key of a comma-separated list, and goes on after one that is wrong.
pub fn entries(
    tokens: TokenStream,
    errors: &mut Errors,
    mut entry: impl FnMut(Ident, ParseStream, &mut Errors) -> syn::Result<()>,
) {
    let list = |input: ParseStream| {
        while !input.is_empty() {
            let parsed = input
                .call(Ident::parse_any)
                .and_then(|key| entry(key, input, errors));
            let ended = parsed.and_then(|()| {
                if input.is_empty() {
                    Ok(())
                } else {
                    input.parse::<Token![,]>().map(drop)
                }
            });
            if errors.keep(ended).is_none() {
                while !input.is_empty()
                    && !matches!(input.parse()?, TokenTree::Punct(mark) if mark.as_char() == ',')
                {
                }
            }
        }
        Ok(())
    };
    let result = list.parse2(tokens);
    errors.keep(result);
}

/// The value of `key = value`.
pub fn value<T: Parse>(key: &Ident, input: ParseStream) -> syn::Result<T> {
    input
        .parse::<Token![=]>()
        .map_err(|_| syn::Error::new_spanned(key, format!("expected `{key} = ...`")))?;
    input.parse()
}

/// The arguments of `key(arguments)`.
pub fn arguments(key: &Ident, input: ParseStream) -> syn::Result<TokenStream> {
    match input.cursor().token_tree() {
        Some((TokenTree::Group(group), _))
            if group.delimiter() == Delimiter::Parenthesis && !group.stream().is_empty() =>
        {
            input.parse::<TokenTree>().map(|_| group.stream())
        }
        _ => Err(syn::Error::new_spanned(
            key,
            format!("expected `{key}(...)`"),
        )),
    }
}

pub fn once<T>(key: &Ident, slot: &mut Option<T>, value: T) -> syn::Result<()> {
    match slot.replace(value) {
        Some(_) => Err(syn::Error::new_spanned(
            key,
            format!("`{key}` is given twice"),
        )),
        None => Ok(()),
    }
}

pub fn unknown(key: &Ident, known: &[&str]) -> syn::Error {
    syn::Error::new_spanned(
        key,
        format!(
            "unknown attribute `{key}`; {}",
            suggestion(&key.to_string(), known)
        ),
    )
}

/// In quotes too, as serde has it.
fn crate_path(key: &Ident, input: ParseStream) -> syn::Result<Path> {
    if input.peek2(LitStr) {
        value::<LitStr>(key, input)?.parse()
    } else {
        value(key, input)
    }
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
