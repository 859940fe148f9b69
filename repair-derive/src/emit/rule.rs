//! A field's rules as data, and the assertions that they fit its type.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::assertions::{Assertion, Assertions};
use super::constant::Constants;
use crate::constant::Constant;
use crate::example;
use crate::model::Field;
use crate::pattern::{Format, Pattern};
use crate::rule::{Rule, RuleKind};

pub fn emit_all(field: &Field, assertions: &mut Assertions) -> TokenStream {
    let constants = Constants(assertions.item());
    for (example, rule) in example::subjects(&field.rules) {
        if let Some(keeps) = constants.keeps_bounds(example, &rule.kind) {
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
    let constants = Constants(assertions.item());
    for rule in rules {
        assertions.require_in_turn(fitness(rule, kind, constants));
    }
    let rules = rules
        .iter()
        .filter(|rule| !rule.kind.allows_all())
        .map(|rule| match &rule.kind {
            RuleKind::Range(range) => {
                let (low, high) = constants.bounds(range);
                quote!(Range(#low, #high))
            }
            RuleKind::MultipleOf(step) => {
                let step = constants.number(step);
                quote!(MultipleOf(#step))
            }
            RuleKind::Length(range) => {
                let (low, high) = constants.bounds(range);
                quote!(length(#low, #high))
            }
            RuleKind::Regex(regex) => {
                let regex = pattern(regex);
                quote!(Regex(#regex))
            }
            RuleKind::Format(format) => {
                let (name, regex) = (format_ident!("{format:?}"), pattern(&format.pattern()));
                quote!(Format(__repair::Format::#name, #regex))
            }
            RuleKind::OneOf(allowed) => {
                let allowed = allowed.iter().map(|value| constants.literal(value));
                quote!(OneOf(&[#(#allowed),*]))
            }
            RuleKind::Each(rules) => {
                let rules = list(rules, &quote!(#kind.element()), assertions);
                quote!(Each(#rules))
            }
            RuleKind::Example(example) => {
                let example = constants.literal(example);
                quote!(Example(#example))
            }
            RuleKind::Hint(hint) => quote!(Hint(#hint)),
            RuleKind::Unique => quote!(Unique),
            RuleKind::Grounded => quote!(Grounded),
            RuleKind::Conflict => quote!(Conflict),
        });
    quote!(&[#(__repair::Rule::#rules),*])
}

fn fitness(rule: &Rule, kind: &TokenStream, constants: Constants) -> Vec<Assertion> {
    let key = &rule.key;
    let needs = |families: &[&str], what: &str| {
        Assertion::new(
            among(&quote!(#kind.family), families),
            key,
            format!("`{key}` needs {what}"),
        )
    };
    let admits = |value: &Constant| {
        let literal = constants.literal(value);
        Assertion::new(
            quote!(#kind.admits(&#literal)),
            &value.tokens,
            "this is not a value of the field's type",
        )
    };
    match &rule.kind {
        RuleKind::Range(range) => {
            let (low, high) = constants.bounds(range);
            vec![
                needs(
                    &["Number"],
                    "a number; use `length` for a string or a list, and `each(..)` for a list's elements",
                ),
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
        RuleKind::MultipleOf(step) => {
            let number = constants.number(step);
            let is_positive = quote!(__repair::is_within(#number, __repair::Bound::Excluded(__repair::Number::ZERO), __repair::Bound::Unbounded));
            vec![
                needs(&["Number"], "a number"),
                Assertion::new(
                    is_positive,
                    &step.tokens,
                    "`multiple_of` must be more than 0",
                ),
            ]
        }
        RuleKind::Length(range) => {
            let (low, high) = constants.bounds(range);
            let has_value = quote!(<::core::primitive::usize as __repair::Wire>::KIND.has_value_in(#low, #high));
            vec![
                needs(
                    &["Text", "List", "Map"],
                    "a string, a list or a map; use `range` for a number",
                ),
                Assertion::new(has_value, &range.tokens, "this range is empty"),
            ]
        }
        RuleKind::Regex(_) => vec![needs(
            &["Text"],
            "a string; use `each(..)` for a list's elements",
        )],
        RuleKind::Format(format) => vec![needs(
            &["Text", spelled_family(*format).unwrap_or("Text")],
            "a string; use `each(..)` for a list's elements",
        )],
        RuleKind::OneOf(allowed) => [needs(&["Text", "Number", "Bool"], "a string or a number")]
            .into_iter()
            .chain(allowed.iter().map(admits))
            .collect(),
        RuleKind::Unique => vec![needs(&["List"], "a list")],
        RuleKind::Each(_) => vec![needs(&["List", "Map"], "a list or a map")],
        RuleKind::Example(example) => vec![admits(example)],
        RuleKind::Hint(_) => Vec::new(),
        RuleKind::Grounded => {
            let can_be_found = among(
                &quote!(#kind.innermost().family),
                &["Text", "Number", "Date", "Time", "LocalDateTime", "Instant"],
            );
            vec![Assertion::new(
                can_be_found,
                key,
                "`grounded` needs a string, a number, a date or a list of them; in a struct, mark its fields",
            )]
        }
        RuleKind::Conflict => vec![needs(&["Bool"], "a `bool`")],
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
        Format::Email | Format::Uri | Format::Uuid => None,
    }
}

fn pattern(Pattern { source, ascii }: &Pattern) -> TokenStream {
    quote!({
        static __REPAIR_PATTERN: __repair::Pattern = __repair::Pattern::new(#source, #ascii);
        &__REPAIR_PATTERN
    })
}
