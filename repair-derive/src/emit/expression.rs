//! A record's checks, conditions and formulas as data.

use proc_macro2::TokenStream;
use quote::quote;
use repair_grammar::{Aggregate, Check, Constant, Name, Term, TermKind, Tolerance, Value};

use super::assertions::Assertions;
use super::constant::Constants;
use super::requirement::require;
use super::{members, option, shared, variant};
use crate::model::{Field, Record};

/// Each method that gives `None` has reported a mistake.
pub struct Expressions<'a, 'i> {
    record: &'a Record,
    names: Vec<String>,
    assertions: &'a mut Assertions<'i>,
}

impl<'a, 'i> Expressions<'a, 'i> {
    pub fn new(record: &'a Record, assertions: &'a mut Assertions<'i>) -> Self {
        Self {
            record,
            names: record.rust_names(),
            assertions,
        }
    }

    pub fn check(&mut self, check: &Check) -> Option<TokenStream> {
        let fields: Vec<_> = self.names.iter().map(String::as_str).collect();
        require(self.record, &fields, self.assertions, |it| it.check(check))?;
        let writer = self.writer();
        let condition = writer.term(&check.condition);
        let [when, unless] = [&check.when, &check.unless]
            .map(|condition| option(condition.as_ref().map(|term| writer.term(term))));
        let tolerance = check.tolerance.as_ref().map(|tolerance| match tolerance {
            Tolerance::Fixed(constant) => self.fixed_tolerance(constant),
            Tolerance::Computed(term) => {
                let is_in_row = check.condition.aggregate().is_some();
                let expr = TermWriter {
                    is_in_row,
                    ..writer
                }
                .term(term);
                quote!(__repair::Tolerance::Computed(#expr))
            }
        });
        let tolerance = option(tolerance);
        let message = option(check.message.as_ref().map(shared));
        let severity = variant("Severity", check.severity);
        Some(quote! {
            __repair::Check {
                condition: #condition,
                tolerance: #tolerance,
                when: #when,
                unless: #unless,
                message: #message,
                severity: #severity,
            }
        })
    }

    pub fn condition(&mut self, term: &Term) -> Option<TokenStream> {
        let fields: Vec<_> = self.names.iter().map(String::as_str).collect();
        require(self.record, &fields, self.assertions, |it| {
            it.condition(term);
        })?;
        Some(self.writer().term(term))
    }

    pub fn formula(&mut self, field: &Field, formula: &Term) -> Option<TokenStream> {
        let fields: Vec<_> = self.names.iter().map(String::as_str).collect();
        let own = [Name {
            text: field.rust_name(),
            span: formula.span,
        }];
        require(self.record, &fields, self.assertions, |it| {
            it.formula(&own, formula);
        })?;
        Some(self.writer().term(formula))
    }

    /// The wire names on the way from a row of `field` to its `key`.
    pub fn row_key(&mut self, field: &Field, key: &[Name]) -> Option<TokenStream> {
        let fields: Vec<_> = self.names.iter().map(String::as_str).collect();
        let mut path = vec![Name {
            text: field.rust_name(),
            span: key[0].span,
        }];
        path.extend_from_slice(key);
        require(self.record, &fields, self.assertions, |it| {
            it.row_key(&path);
        })?;
        let writer = self.writer();
        let members = (2..=path.len()).map(|length| writer.member(&path[..length]));
        Some(shared(quote!(&[#(#members.key()),*])))
    }

    fn fixed_tolerance(&mut self, constant: &Constant) -> TokenStream {
        let constants = self.assertions.constants();
        let number = constants.number(constant);
        // The grammar has seen to a literal.
        if matches!(constant.value, Value::Rust) {
            let from_zero = quote!(__repair::Bound::Included(__repair::Number::ZERO));
            self.assertions.require(
                quote!(#number.is_within(#from_zero, __repair::Bound::Unbounded)),
                constants.tokens.rust(constant.span),
                Tolerance::NEGATIVE,
            );
        }
        quote!(__repair::Tolerance::Fixed(#number))
    }

    fn writer(&self) -> TermWriter<'a, 'i> {
        TermWriter {
            record: self.record,
            constants: self.assertions.constants(),
            is_in_row: false,
        }
    }
}

/// Writes a term as an `Expr`.
#[derive(Clone, Copy)]
struct TermWriter<'a, 'i> {
    record: &'a Record,
    constants: Constants<'i>,
    is_in_row: bool,
}

impl TermWriter<'_, '_> {
    fn in_row(self) -> Self {
        Self {
            is_in_row: true,
            ..self
        }
    }

    fn term(self, term: &Term) -> TokenStream {
        let (name, parts) = match &term.kind {
            TermKind::Constant(constant) => (quote!(Constant), vec![self.constant(constant)]),
            TermKind::Variant(name, path) => {
                (quote!(Constant), vec![self.variant(name, path.as_deref())])
            }
            TermKind::Field(path) => (quote!(Field), vec![self.steps(path)]),
            TermKind::Len(path) => (quote!(Len), vec![self.steps(path)]),
            TermKind::Present(path) => (quote!(Present), vec![self.steps(path)]),
            TermKind::ColumnSum(path, fallback) => {
                let null = fallback.as_ref().and_then(|it| it.value.constant());
                let null = option(null.map(|null| self.constants.number(null)));
                (quote!(Sum), vec![self.steps(path), null])
            }
            TermKind::Fallback(inner, fallback) => {
                (quote!(Fallback), self.parts([inner, &fallback.value]))
            }
            TermKind::Arithmetic(left, operator, right) => {
                let operator = variant("Arithmetic", operator);
                (
                    quote!(Arithmetic),
                    vec![self.part(left), operator, self.part(right)],
                )
            }
            TermKind::Comparison(left, operator, right) => {
                let operator = variant("Comparison", operator);
                (
                    quote!(Comparison),
                    vec![self.part(left), operator, self.part(right)],
                )
            }
            TermKind::Negative(inner) => (quote!(Negative), self.parts([inner])),
            TermKind::Not(inner) => (quote!(Not), self.parts([inner])),
            TermKind::Previous(inner) => (quote!(Previous), self.parts([inner])),
            TermKind::And(left, right) => (quote!(And), self.parts([left, right])),
            TermKind::Or(left, right) => (quote!(Or), self.parts([left, right])),
            TermKind::If(condition, then, otherwise) => {
                (quote!(If), self.parts([condition, then, otherwise]))
            }
            TermKind::Call(function, arguments) => {
                let arguments = arguments.iter().map(|argument| self.term(argument));
                let arguments = shared(quote!(&[#(#arguments),*]));
                (quote!(Call), vec![variant("Function", function), arguments])
            }
            TermKind::Aggregate(aggregate) => {
                (quote!(Aggregate), vec![self.in_row().aggregate(aggregate)])
            }
        };
        quote!(__repair::Expr::#name(#(#parts),*))
    }

    fn part(self, term: &Term) -> TokenStream {
        let expr = self.term(term);
        shared(quote!(&#expr))
    }

    fn parts<const N: usize>(self, terms: [&Term; N]) -> Vec<TokenStream> {
        terms.map(|term| self.part(term)).into()
    }

    fn aggregate(self, aggregate: &Aggregate) -> TokenStream {
        let reducer = variant("Reducer", aggregate.reducer);
        let value = self.term(&aggregate.value);
        let filter = option(aggregate.filter.as_ref().map(|filter| self.term(filter)));
        let skips_null = aggregate.skips_null;
        shared(quote! {
            &__repair::Aggregate { reducer: #reducer, value: #value, filter: #filter, skips_null: #skips_null }
        })
    }

    fn constant(self, constant: &Constant) -> TokenStream {
        if matches!(constant.value, Value::Rust) {
            let value = self.constants.expression(constant);
            return quote!(__repair::Constant::Named(|| __repair::Operable::scalar(#value)));
        }
        let literal = self.constants.literal(constant);
        quote!(__repair::Constant::Literal(#literal))
    }

    /// The wire name of a variant of the enum at `path`.
    fn variant(self, Name { text, .. }: &Name, path: Option<&[Name]>) -> TokenStream {
        let member = path.map(|path| self.member(path));
        let wire = shared(quote!(#member.kind.innermost().wire_name_of(#text)));
        quote!(__repair::Constant::Literal(__repair::Literal::Text(#wire)))
    }

    fn steps(self, path: &[Name]) -> TokenStream {
        let members = (1..=path.len()).map(|length| self.member(&path[..length]));
        let is_in_row = self.is_in_row;
        shared(quote!(&[#(#members.step(#is_in_row)),*]))
    }

    fn member(self, path: &[Name]) -> TokenStream {
        members::at(self.constants.item, self.record, path)
    }
}
