//! A field's rules as data, and the assertions that they fit its type.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use repair_grammar::regex::narrowed;
use repair_grammar::{Constant, Family, Interval, Mistake, Rule, RuleKind, Sign, Span};

use super::assertions::{Assertion, Assertions};
use super::constant::Constants;
use super::expression::Expressions;
use super::members::spelled_family;
use super::requirement::among;
use super::{shared, variant};
use crate::example;
use crate::model::{Field, Grounding, Record};

/// The field's `&[Rule]`.
pub fn emit_all(record: &Record, field: &Field, assertions: &mut Assertions) -> TokenStream {
    let constants = assertions.constants();
    for (example, rule) in example::subjects(&field.rules) {
        if let Some(keeps) = constants.keeps_bounds(example, &rule.kind) {
            let at = constants.tokens.rust(example.span);
            assertions.require(keeps, at, example::complaint(rule));
        }
    }
    let ty = field.wire_type();
    let kind = quote!(__repair::Probe::<#ty>::KIND);
    let mut writer = RuleWriter {
        record,
        field,
        constants,
        assertions,
    };
    let mut rules = writer.list(&field.rules, &kind);
    if let Some(formula) = &field.formula {
        let formula = Expressions::new(record, assertions).formula(field, formula);
        rules.extend(formula.map(|formula| rule("Computed", &shared(quote!(&#formula)))));
    }
    if field.grounding != Grounding::IfItFits {
        return quote!(&[#(#rules),*]);
    }
    let grounded = grounded(Sign::Plain);
    quote!(if #kind.takes_grounding() { &[#(#rules,)* #grounded] } else { &[#(#rules),*] })
}

struct RuleWriter<'a, 'i> {
    record: &'a Record,
    field: &'a Field,
    constants: Constants<'i>,
    assertions: &'a mut Assertions<'i>,
}

impl RuleWriter<'_, '_> {
    /// `kind` is the `Kind` of the value that the rules stand on.
    fn list(&mut self, rules: &[Rule], kind: &TokenStream) -> Vec<TokenStream> {
        let kind = quote!(#kind.ruled());
        let written = rules.iter().filter_map(|rule| {
            let tests = self.tests(rule, &kind);
            self.assertions.require_in_turn(tests);
            self.rule(rule, &kind).filter(|_| !rule.allows_all())
        });
        written.collect()
    }

    /// `None` after a mistake.
    fn rule(&mut self, written: &Rule, kind: &TokenStream) -> Option<TokenStream> {
        let constants = self.constants;
        let name = type_name(&written.kind);
        let fields = match &written.kind {
            RuleKind::Unique | RuleKind::Conflict => {
                let name = format_ident!("{name}");
                return Some(quote!(__repair::Rule::#name(__repair::rules::#name)));
            }
            RuleKind::Grounded(sign, _) => return Some(grounded(*sign)),
            RuleKind::Range(range) => {
                let (low, high) = constants.bounds(range);
                quote!(#low, #high)
            }
            RuleKind::MultipleOf(step) => constants.number(step),
            RuleKind::Length(range) => {
                let (low, high) = constants.bounds(range);
                quote!(__repair::rules::Counts::within(#low, #high))
            }
            RuleKind::Regex(source, _) => pattern(source, &narrowed(source).ok()?),
            RuleKind::Format(format) => {
                let name = variant("Format", format);
                let source = format.pattern();
                let regex = pattern(&source, &source);
                quote!(#name, #regex)
            }
            RuleKind::OneOf(allowed) => {
                let allowed = allowed.iter().map(|value| constants.literal(value));
                shared(quote!(&[#(#allowed),*]))
            }
            RuleKind::UniqueBy(key) => {
                Expressions::new(self.record, self.assertions).row_key(self.field, key)?
            }
            RuleKind::Example(value) => constants.literal(value),
            RuleKind::Hint(text) => shared(text),
            RuleKind::Each(rules) => {
                let rules = self.list(rules, &quote!(#kind.element()));
                shared(quote!(&[#(#rules),*]))
            }
            RuleKind::When(condition, rules) => {
                let rules = self.list(rules, kind);
                let rules = shared(quote!(&[#(#rules),*]));
                if self.field.is_opaque() {
                    self.assertions
                        .refuse(Mistake::new(written.key.span, OPAQUE));
                }
                let condition =
                    Expressions::new(self.record, self.assertions).condition(condition)?;
                let condition = shared(quote!(&#condition));
                quote!(#condition, #rules)
            }
            RuleKind::Soft(severity, _) => {
                let severity = variant("Severity", severity);
                let inner = self.list(written.inner(), kind).pop()?;
                let inner = shared(quote!(&#inner));
                quote!(#severity, #inner)
            }
        };
        Some(rule(name, &fields))
    }

    /// That the rule fits the value's type, and that its argument makes sense for it.
    fn tests(&self, rule: &Rule, kind: &TokenStream) -> Vec<Assertion> {
        let name = format_ident!("{}", type_name(&rule.kind));
        let fits = quote!(__repair::rules::#name::FITS);
        let mut tests = vec![self.fits(&fits, kind, &rule.key.text, rule.key.span)];
        match &rule.kind {
            RuleKind::Soft(..) => return Vec::new(),
            RuleKind::When(..) => {
                let is_visible = quote!(!#kind.innermost().opaque);
                return vec![self.assertion(is_visible, rule.key.span, OPAQUE)];
            }
            RuleKind::Grounded(sign @ (Sign::Abs | Sign::Signed), span) => {
                let fits = quote!(__repair::rules::Grounded::WITH_SIGN);
                tests.push(self.fits(&fits, kind, sign.attribute(), *span));
            }
            RuleKind::Range(range) => {
                let (low, high) = self.constants.bounds(range);
                let reaches = quote!(#kind.reaches(#low) && #kind.reaches(#high));
                let message = "this range lies outside the field's type";
                tests.push(self.assertion(reaches, range.span, message));
                tests.push(self.is_not_empty(range, kind));
            }
            RuleKind::Length(range) => {
                let counts = quote!(<::core::primitive::usize as __repair::ReadValue>::KIND);
                tests.push(self.is_not_empty(range, &counts));
            }
            RuleKind::MultipleOf(step) => {
                let number = self.constants.number(step);
                let above_zero = quote!(__repair::Bound::Excluded(__repair::Number::ZERO));
                let is_positive =
                    quote!(#number.is_within(#above_zero, __repair::Bound::Unbounded));
                let message = "`multiple_of` must be more than 0";
                tests.push(self.assertion(is_positive, step.span, message));
            }
            RuleKind::Format(format) => {
                let families = [
                    Family::Text,
                    spelled_family(*format).unwrap_or(Family::Text),
                ];
                let has_family = among(&quote!(#kind.family), &families);
                let message = "the field's type cannot have this format";
                tests.push(self.assertion(has_family, rule.key.span, message));
            }
            RuleKind::OneOf(allowed) => {
                tests.extend(allowed.iter().map(|value| self.admits(kind, value)));
            }
            RuleKind::Example(value) => tests.push(self.admits(kind, value)),
            _ => {}
        }
        tests
    }

    /// That the `Fits` admits the kind. If not, it words the error about `key`.
    fn fits(&self, fits: &TokenStream, kind: &TokenStream, key: &str, span: Span) -> Assertion {
        Assertion::saying(
            quote!(#fits.admits(#kind)),
            self.constants.tokens.rust(span),
            quote!(#fits.complaint(#key).as_str()),
        )
    }

    fn is_not_empty(&self, range: &Interval, kind: &TokenStream) -> Assertion {
        let (low, high) = self.constants.bounds(range);
        let has_value = quote!(#kind.has_value_in(#low, #high));
        self.assertion(has_value, range.span, "this range is empty")
    }

    fn admits(&self, kind: &TokenStream, value: &Constant) -> Assertion {
        let literal = self.constants.literal(value);
        // A literal cannot be dropped at compile time, so it gets a constant of its own.
        let admits = quote!(#kind.admits(const { &#literal }));
        self.assertion(
            admits,
            value.span,
            "this is not a value of the field's type",
        )
    }

    fn assertion(&self, holds: TokenStream, span: Span, message: &str) -> Assertion {
        Assertion::new(holds, self.constants.tokens.rust(span), message)
    }
}

const OPAQUE: &str = "`when` cannot see a value that `as`, `from` or `try_from` builds; use `validate = function` on the type";

/// The name of the rule's type in `repair_core::schema::rules`.
fn type_name(kind: &RuleKind) -> &'static str {
    match kind {
        RuleKind::Range(_) => "Range",
        RuleKind::MultipleOf(_) => "MultipleOf",
        RuleKind::Length(_) => "Length",
        RuleKind::Regex(..) => "Regex",
        RuleKind::Format(_) => "Formatted",
        RuleKind::OneOf(_) => "OneOf",
        RuleKind::Unique => "Unique",
        RuleKind::UniqueBy(_) => "UniqueBy",
        RuleKind::Example(_) => "Example",
        RuleKind::Hint(_) => "Hint",
        RuleKind::Grounded(..) => "Grounded",
        RuleKind::Conflict => "Conflict",
        RuleKind::Each(_) => "Each",
        RuleKind::When(..) => "When",
        RuleKind::Soft(..) => "Soft",
    }
}

fn rule(name: &str, fields: &TokenStream) -> TokenStream {
    let name = format_ident!("{name}");
    quote!(__repair::Rule::#name(__repair::rules::#name(#fields)))
}

fn grounded(sign: Sign) -> TokenStream {
    rule("Grounded", &variant("Sign", sign))
}

/// `ascii` is `source` with the meaning that it has in JSON Schema.
fn pattern(source: &str, ascii: &str) -> TokenStream {
    let [source, ascii] = [source, ascii].map(shared);
    shared(quote!({
        static __REPAIR_PATTERN: __repair::Pattern = __repair::Pattern::new(#source, #ascii);
        &__REPAIR_PATTERN
    }))
}
