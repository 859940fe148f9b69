//! A record's checks as data, and the assertions that their operands fit together.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::assertions::{Assertion, Assertions};
use super::constant::Constants;
use super::rule::{among, spelled_family};
use super::{members, option, shared};
use crate::check::{Check, Fallback, FieldPath, Term, TermKind};
use crate::constant::{Constant, Value};
use crate::model::{Field, Record, member_name};
use crate::pattern::Format;

pub struct Checks<'a, 'i> {
    record: &'a Record,
    assertions: &'a mut Assertions<'i>,
    /// The `Family` that each comparison so far is made in.
    compared: Vec<TokenStream>,
}

/// An `Expr`, with a constant expression for its `Family`.
struct Typed {
    expr: TokenStream,
    family: TokenStream,
}

impl<'a, 'i> Checks<'a, 'i> {
    pub fn new(record: &'a Record, assertions: &'a mut Assertions<'i>) -> Self {
        Self {
            record,
            assertions,
            compared: Vec::new(),
        }
    }

    pub fn check(&mut self, check: &Check) -> TokenStream {
        let condition = self.condition(&check.condition);
        let tolerance = option(
            check
                .tolerance
                .as_ref()
                .map(|tolerance| self.tolerance(tolerance)),
        );
        let when = option(check.when.as_ref().map(|when| self.condition(when)));
        let unless = option(check.unless.as_ref().map(|unless| self.condition(unless)));
        let message = option(check.message.as_ref().map(shared));
        quote!(__repair::Check { condition: #condition, tolerance: #tolerance, when: #when, unless: #unless, message: #message })
    }

    fn tolerance(&mut self, tolerance: &Constant) -> TokenStream {
        let number = self.constants().number(tolerance);
        let on_numbers = self
            .compared
            .iter()
            .map(|family| among(family, &["Number"]));
        let from_zero = quote!(__repair::Bound::Included(__repair::Number::ZERO));
        self.assertions.require_in_turn(vec![
            Assertion::new(
                quote!(false #(|| #on_numbers)*),
                &tolerance.tokens,
                "`tolerance` needs a comparison of numbers; for dates, write `due - issued <= 1`",
            ),
            Assertion::new(
                quote!(#number.is_within(#from_zero, __repair::Bound::Unbounded)),
                &tolerance.tokens,
                "`tolerance` must be 0 or more",
            ),
        ]);
        number
    }

    pub fn required_if(&mut self, field: &Field, condition: &Term) -> TokenStream {
        if !field.is_opaque() {
            let kind = members::kind(field);
            self.assertions.require(
                quote!(#kind.optional),
                &field.ty,
                "`required_if` needs an `Option`; this field is always required",
            );
        }
        self.condition(condition)
    }

    /// A bare `Option` counts as true when it has a value.
    fn condition(&mut self, term: &Term) -> TokenStream {
        let Typed { expr, family } = self.term(term);
        let mut is_condition = among(&family, &["Bool"]);
        if let TermKind::Field(path) = &term.kind {
            let member = self.last_member(path);
            is_condition.extend(quote!(|| #member.kind.tells_by_presence()));
        }
        self.assertions.require(
            is_condition,
            &term.tokens,
            "this is not true or false; compare it with something",
        );
        expr
    }

    fn term(&mut self, term: &Term) -> Typed {
        let typed = |expr: TokenStream, family: TokenStream| Typed {
            expr: quote!(__repair::Expr::#expr),
            family,
        };
        let (boolean, number) = (
            quote!(__repair::Family::Bool),
            quote!(__repair::Family::Number),
        );
        match &term.kind {
            TermKind::Field(path) => {
                let (members, last) = (self.members(path, term, None), self.last_member(path));
                typed(quote!(Field(#members)), quote!(#last.family()))
            }
            TermKind::Sum(path, fallback) => typed(self.sum(term, path, fallback.as_ref()), number),
            TermKind::Fallback(inner, fallback) => {
                let (expr, family) = self.with_fallback(inner, fallback);
                typed(expr, family)
            }
            TermKind::Len(path) => {
                let members = self.members(
                    path,
                    term,
                    Some(("has_length", "`len` needs one string, list or map")),
                );
                typed(quote!(Len(#members)), number)
            }
            TermKind::Present(path) => {
                let members = self.members(path, term, None);
                typed(quote!(Present(#members)), boolean)
            }
            TermKind::Constant(constant) => self.constant(constant),
            TermKind::Arithmetic(left, operator, right) => {
                let ((a, a_family), (b, b_family)) = (self.part(left), self.part(right));
                let operator = format_ident!("{operator}");
                let result = quote!(#a_family.combined(__repair::Arithmetic::#operator, #b_family));
                self.assertions.require(
                    quote!(#result.is_some()),
                    &term.tokens,
                    "arithmetic works on numbers, and on dates with days",
                );
                typed(
                    quote!(Arithmetic(#a, __repair::Arithmetic::#operator, #b)),
                    quote!(__repair::Family::or_unknown(#result)),
                )
            }
            TermKind::Comparison(left, operator, right) => {
                typed(self.comparison(term, left, operator, right), boolean)
            }
            TermKind::Negative(inner) => {
                let (expr, family) = self.part(inner);
                self.assertions.require(
                    among(&family, &["Number"]),
                    &term.tokens,
                    "only a number can be negated",
                );
                typed(quote!(Negative(#expr)), number)
            }
            TermKind::Not(inner) => {
                let inner = part(&self.condition(inner));
                typed(quote!(Not(#inner)), boolean)
            }
            TermKind::And(left, right) | TermKind::Or(left, right) => {
                let name = if matches!(term.kind, TermKind::And(..)) {
                    quote!(And)
                } else {
                    quote!(Or)
                };
                let (left, right) = (part(&self.condition(left)), part(&self.condition(right)));
                typed(quote!(#name(#left, #right)), boolean)
            }
        }
    }

    /// The term as a part of another, and its family.
    fn part(&mut self, term: &Term) -> (TokenStream, TokenStream) {
        let Typed { expr, family } = self.term(term);
        (part(&expr), family)
    }

    fn sum(&mut self, whole: &Term, path: &FieldPath, fallback: Option<&Fallback>) -> TokenStream {
        let message =
            "`sum` needs a list of numbers, or a number inside a list, as in `sum(lines.amount)`";
        let members = self.members(path, whole, Some(("can_be_summed", message)));
        let null = fallback.map(|fallback| {
            self.require_null(path, fallback);
            match &fallback.value.kind {
                TermKind::Constant(number)
                    if matches!(number.value, Value::Number(_) | Value::Computed) =>
                {
                    self.constants().number(number)
                }
                _ => {
                    let message = "a null in a `sum` can count only as a constant number";
                    self.assertions
                        .require(quote!(false), &fallback.value.tokens, message);
                    quote!(__repair::Number::ZERO)
                }
            }
        });
        let null = option(null);
        quote!(Sum(#members, #null))
    }

    fn with_fallback(&mut self, inner: &Term, fallback: &Fallback) -> (TokenStream, TokenStream) {
        let Fallback { method, value } = fallback;
        let ((a, a_family), (b, b_family)) = (self.part(inner), self.part(value));
        if let TermKind::Field(path) | TermKind::Len(path) = &inner.kind {
            self.require_null(path, fallback);
        }
        let message = if method == "unwrap_or" {
            "this is not a value of the field's type"
        } else {
            "`unwrap_or_default` needs a number; name the value, as in `unwrap_or(false)`"
        };
        let alike = self.comparable((inner, &a_family), (value, &b_family), false);
        self.assertions.require(alike, &value.tokens, message);
        (quote!(Fallback(#a, #b)), a_family)
    }

    fn require_null(&mut self, path: &FieldPath, Fallback { method, .. }: &Fallback) {
        let members = (0..=path.below.len()).map(|depth| self.member(path, depth));
        let may_be_null = quote!(#(#members.kind.may_hold_null())||*);
        let message = format!("`{method}` needs an `Option`; this field always has a value");
        self.assertions.require(may_be_null, method, message);
    }

    /// Whether two terms, each with its family, can be compared.
    fn comparable(
        &self,
        (left, a_family): (&Term, &TokenStream),
        (right, b_family): (&Term, &TokenStream),
        ordered: bool,
    ) -> TokenStream {
        let spelled = [
            self.spelled_as(left, right, b_family, ordered),
            self.spelled_as(right, left, a_family, ordered),
        ];
        let spelled = spelled.iter().flatten();
        let same_enum = self
            .kind(left)
            .zip(self.kind(right))
            .map(|(a, b)| quote!(&& !#a.is_another_enum(#b)));
        quote!(#a_family.compares_with(#b_family, #ordered) #same_enum #(|| #spelled)*)
    }

    fn comparison(
        &mut self,
        whole: &Term,
        left: &Term,
        operator: &str,
        right: &Term,
    ) -> TokenStream {
        let ((a, a_family), (b, b_family)) = (self.part(left), self.part(right));
        let ordered = !matches!(operator, "Equal" | "NotEqual");
        let comparable = self.comparable((left, &a_family), (right, &b_family), ordered);
        let [one, other] = [left, right].map(|term| term.tokens.to_string().replace(" :: ", "::"));
        let message = format!(
            "`{one}` and `{other}` cannot be compared this way: they are of unlike types, or of one with no order"
        );
        self.assertions.require(comparable, &whole.tokens, message);
        self.compared.push(a_family);
        let operator = format_ident!("{operator}");
        quote!(Comparison(#a, __repair::Comparison::#operator, #b))
    }

    /// The `Kind` of a field or a named constant.
    fn kind(&self, term: &Term) -> Option<TokenStream> {
        match &term.kind {
            TermKind::Field(path) => {
                let member = self.last_member(path);
                Some(quote!(#member.kind))
            }
            TermKind::Fallback(inner, _) => self.kind(inner),
            TermKind::Constant(constant) if constant.value == Value::Computed => {
                let path = self.constants().expression(constant);
                Some(quote!(__repair::kind_of(|| #path)))
            }
            _ => None,
        }
    }

    /// The ways in which a string literal can stand for the other side: as a date, or as a variant.
    fn spelled_as(
        &self,
        literal: &Term,
        other: &Term,
        other_family: &TokenStream,
        ordered: bool,
    ) -> Vec<TokenStream> {
        let TermKind::Constant(Constant {
            value: Value::Text(text),
            ..
        }) = &literal.kind
        else {
            return Vec::new();
        };
        let formats = [Format::Date, Format::Time, Format::DateTime]
            .into_iter()
            .filter(|format| format.admits(text));
        let mut ways: Vec<_> = formats
            .filter_map(spelled_family)
            .map(|family| among(other_family, &[family]))
            .collect();
        if let (Some(path), false) = (other.field(), ordered) {
            let member = self.last_member(path);
            ways.push(quote!(#member.kind.has_variant(#text)));
        }
        ways
    }

    fn constant(&self, constant: &Constant) -> Typed {
        let family = match constant.value {
            Value::Bool(_) => quote!(Bool),
            Value::Number(_) => quote!(Number),
            Value::Text(_) => quote!(Text),
            Value::List(_) | Value::Computed => {
                let path = self.constants().expression(constant);
                let expr = quote!(__repair::Expr::Constant(__repair::Constant::Named(|| __repair::Operable::scalar(#path))));
                return Typed {
                    expr,
                    family: quote!(__repair::kind_of(|| #path).family),
                };
            }
        };
        let literal = self.constants().literal(constant);
        Typed {
            expr: quote!(__repair::Expr::Constant(__repair::Constant::Literal(#literal))),
            family: quote!(__repair::Family::#family),
        }
    }

    /// The members along `path`. The last must pass `test`, or else be one value.
    fn members(
        &mut self,
        path: &FieldPath,
        term: &Term,
        test: Option<(&str, &str)>,
    ) -> TokenStream {
        let mut assertions = Vec::new();
        for (depth, name) in path.below.iter().enumerate() {
            let member = self.member(path, depth + 1);
            let message = format!(
                "no field `{}` is read there, or it lies behind `as`, `from`, an enum or a type parameter",
                member_name(name)
            );
            assertions.push(Assertion::new(quote!(#member.found), name, message));
        }
        let last = self.last_member(path);
        let message = "a check cannot see a value that `as`, `from` or `try_from` builds; use `validate = function`";
        assertions.push(Assertion::new(
            quote!(!#last.kind.innermost().opaque),
            &term.tokens,
            message,
        ));
        let (test, message) = test.unwrap_or((
            "is_single",
            "this is inside a list; use `sum(..)`, or put the check on the element's type",
        ));
        let test = format_ident!("{test}");
        assertions.push(Assertion::new(quote!(#last.#test()), &term.tokens, message));
        self.assertions.require_in_turn(assertions);

        let members = (0..=path.below.len()).map(|depth| self.member(path, depth));
        shared(quote!(&[#(#members.step()),*]))
    }

    fn last_member(&self, path: &FieldPath) -> TokenStream {
        self.member(path, path.below.len())
    }

    /// The member that lies `depth` fields below the record's own.
    fn member(&self, path: &FieldPath, depth: usize) -> TokenStream {
        let field = &self.record.fields[path.first];
        let own = members::own(path.first, field);
        if depth == 0 {
            return own;
        }
        let names = path.below[..depth]
            .iter()
            .map(|name| members::hash(&member_name(name)));
        let names = quote!(&[#(#names),*]);
        let below = members::below(self.assertions.item(), field, &names);
        quote!(#own.or_below(#names, #below))
    }

    fn constants(&self) -> Constants<'_> {
        Constants(self.assertions.item())
    }
}

fn part(expr: &TokenStream) -> TokenStream {
    shared(quote!(&#expr))
}
