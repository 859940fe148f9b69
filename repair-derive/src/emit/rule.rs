//! A field's rules as data, and the assertions that they fit its type.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::assertions::{Assertion, Assertions};
use super::constant::Constants;
use super::shared;
use crate::constant::Constant;
use crate::example;
use crate::model::Field;
use crate::pattern::{Format, Pattern};
use crate::rule::{Argument, Rule};

pub fn emit_all(field: &Field, assertions: &mut Assertions) -> TokenStream {
    let constants = Constants(assertions.item());
    for (example, rule) in example::subjects(&field.rules) {
        if let Some(keeps) = constants.keeps_bounds(example, &rule.argument) {
            assertions.require(keeps, &example.tokens, example::complaint(rule));
        }
    }
    let ty = field.wire_type();
    list(
        &field.rules,
        &quote!(__repair::Probe::<#ty>::KIND),
        assertions,
    )
}

fn list(rules: &[Rule], kind: &TokenStream, assertions: &mut Assertions) -> TokenStream {
    let kind = quote!(#kind.ruled());
    for rule in rules {
        let name = format_ident!("{}", rule.name);
        let mut tests = vec![fits(
            &quote!(__repair::rules::#name::FITS),
            &kind,
            &rule.key,
        )];
        tests.extend(argument_tests(rule, &kind, Constants(assertions.item())));
        assertions.require_in_turn(tests);
    }
    let rules = rules.iter().filter(|rule| !rule.argument.allows_all());
    let rules = rules.map(|rule| {
        let name = format_ident!("{}", rule.name);
        let fields = fields(&rule.argument, &kind, assertions).map(|fields| quote!((#fields)));
        quote!(__repair::Rule::#name(__repair::rules::#name #fields))
    });
    quote!(&[#(#rules),*])
}

/// What goes between the parentheses of the rule's type.
fn fields(
    argument: &Argument,
    kind: &TokenStream,
    assertions: &mut Assertions,
) -> Option<TokenStream> {
    let constants = Constants(assertions.item());
    Some(match argument {
        Argument::Nothing => return None,
        Argument::Flag(flag) => flag.is_some().into_token_stream(),
        Argument::Bounds(range) => {
            let (low, high) = constants.bounds(range);
            quote!(#low, #high)
        }
        Argument::Step(step) => constants.number(step),
        Argument::Counts(range) => {
            let (low, high) = constants.bounds(range);
            quote!(__repair::rules::Counts::within(#low, #high))
        }
        Argument::Regex(regex) => pattern(regex),
        Argument::Format(format) => {
            let (name, regex) = (format_ident!("{format:?}"), pattern(&format.pattern()));
            quote!(__repair::Format::#name, #regex)
        }
        Argument::Allowed(allowed) => {
            let allowed = allowed.iter().map(|value| constants.literal(value));
            shared(quote!(&[#(#allowed),*]))
        }
        Argument::Rules(rules) => shared(list(rules, &quote!(#kind.element()), assertions)),
        Argument::Value(value) => constants.literal(value),
        Argument::Text(text) => shared(text),
    })
}

/// That the `Fits` admits the kind. If not, it words the error at `key`.
fn fits(fits: &TokenStream, kind: &TokenStream, key: &Ident) -> Assertion {
    let name = key.to_string();
    Assertion::saying(
        quote!(#fits.admits(#kind)),
        key,
        quote!(#fits.complaint(#name).as_str()),
    )
}

/// That the rule's argument makes sense for the field's type.
fn argument_tests(rule: &Rule, kind: &TokenStream, constants: Constants) -> Vec<Assertion> {
    let key = &rule.key;
    let admits = |value: &Constant| {
        let literal = constants.literal(value);
        // A literal cannot be dropped at compile time, so it gets a constant of its own.
        Assertion::new(
            quote!(#kind.admits(const { &#literal })),
            &value.tokens,
            "this is not a value of the field's type",
        )
    };
    match &rule.argument {
        Argument::Flag(Some(flag)) => {
            let name = format_ident!("{}", rule.name);
            let constant = format_ident!("{}", flag.to_string().to_uppercase());
            vec![fits(&quote!(__repair::rules::#name::#constant), kind, flag)]
        }
        Argument::Bounds(range) => {
            let (low, high) = constants.bounds(range);
            vec![
                Assertion::new(
                    quote!(#kind.reaches(#low) && #kind.reaches(#high)),
                    &range.tokens,
                    "this range lies outside the field's type",
                ),
                Assertion::new(
                    quote!(#kind.has_value_in(#low, #high)),
                    &range.tokens,
                    "this range is empty",
                ),
            ]
        }
        Argument::Step(step) => {
            let number = constants.number(step);
            let is_positive = quote!(#number.is_within(__repair::Bound::Excluded(__repair::Number::ZERO), __repair::Bound::Unbounded));
            vec![Assertion::new(
                is_positive,
                &step.tokens,
                format!("`{key}` must be more than 0"),
            )]
        }
        Argument::Counts(range) => {
            let (low, high) = constants.bounds(range);
            let has_value = quote!(<::core::primitive::usize as __repair::Wire>::KIND.has_value_in(#low, #high));
            vec![Assertion::new(
                has_value,
                &range.tokens,
                "this range is empty",
            )]
        }
        Argument::Format(format) => {
            let families = ["Text", spelled_family(*format).unwrap_or("Text")];
            let message = "the field's type cannot have this format";
            vec![Assertion::new(
                among(&quote!(#kind.family), &families),
                key,
                message,
            )]
        }
        Argument::Allowed(allowed) => allowed.iter().map(admits).collect(),
        Argument::Value(value) => vec![admits(value)],
        Argument::Nothing
        | Argument::Flag(None)
        | Argument::Regex(_)
        | Argument::Rules(_)
        | Argument::Text(_) => Vec::new(),
    }
}

/// Whether `family` is one of those with these names.
pub fn among(family: &TokenStream, names: &[&str]) -> TokenStream {
    let names = names.iter().map(|name| format_ident!("{name}"));
    quote!(#family.among(&[#(__repair::Family::#names),*]))
}

/// The family as which a check treats a string of this format.
pub fn spelled_family(format: Format) -> Option<&'static str> {
    match format {
        Format::Date => Some("Date"),
        Format::Time => Some("Time"),
        Format::DateTime => Some("Instant"),
        Format::Email | Format::Uri | Format::Uuid | Format::Iban => None,
    }
}

fn pattern(Pattern { source, ascii }: &Pattern) -> TokenStream {
    let (source, ascii) = (shared(source), shared(ascii));
    shared(quote!({
        static __REPAIR_PATTERN: __repair::Pattern = __repair::Pattern::new(#source, #ascii);
        &__REPAIR_PATTERN
    }))
}
