//! Parses the `check` language, and finds the record's own fields in it.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{
    BinOp, Expr, ExprBinary, ExprCall, ExprMethodCall, Ident, LitStr, Member, Token, UnOp,
    parse_quote_spanned,
};

use crate::attr::{entries, once, unknown, value};
use crate::constant::{Constant, Value};
use crate::errors::{Errors, suggestion};
use crate::model::{Field, member_name};

/// A check whose names are not yet resolved.
pub struct RawCheck {
    pub key: Ident,
    condition: Expr,
    tolerance: Option<Constant>,
    when: Option<Expr>,
    unless: Option<Expr>,
    message: Option<String>,
}

pub struct Check {
    pub condition: Term,
    pub tolerance: Option<Constant>,
    pub when: Option<Term>,
    pub unless: Option<Term>,
    pub message: Option<String>,
}

pub struct Term {
    pub kind: TermKind,
    pub tokens: TokenStream,
}

pub enum TermKind {
    Field(FieldPath),
    /// With what a null term counts as.
    Sum(FieldPath, Option<Fallback>),
    Len(FieldPath),
    Present(FieldPath),
    Constant(Constant),
    /// A field or its length, and what stands for it when it is null.
    Fallback(Box<Term>, Fallback),
    /// The operators go by their names in `repair-core`.
    Arithmetic(Box<Term>, &'static str, Box<Term>),
    Comparison(Box<Term>, &'static str, Box<Term>),
    Negative(Box<Term>),
    Not(Box<Term>),
    And(Box<Term>, Box<Term>),
    Or(Box<Term>, Box<Term>),
}

/// `.unwrap_or(value)`, or `.unwrap_or_default()` as a 0.
pub struct Fallback {
    pub method: Ident,
    pub value: Box<Term>,
}

pub struct FieldPath {
    /// The position of the record's own field.
    pub first: usize,
    /// Fields of other types, which only the compiler can find.
    pub below: Vec<Member>,
}

impl RawCheck {
    pub fn parse(key: Ident, arguments: TokenStream, errors: &mut Errors) -> syn::Result<Self> {
        let split = |input: ParseStream| {
            let condition = input.parse()?;
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
            Ok((condition, input.parse()?))
        };
        let (condition, options) = split.parse2(arguments)?;
        let mut check = Self {
            key,
            condition,
            tolerance: None,
            when: None,
            unless: None,
            message: None,
        };
        entries(options, errors, |key, input, _| {
            match key.to_string().as_str() {
                "tolerance" => once(
                    &key,
                    &mut check.tolerance,
                    Constant::number(&value(&key, input)?)?,
                ),
                "when" => once(&key, &mut check.when, value(&key, input)?),
                "unless" => once(&key, &mut check.unless, value(&key, input)?),
                "message" => once(
                    &key,
                    &mut check.message,
                    value::<LitStr>(&key, input)?.value(),
                ),
                _ => Err(unknown(&key, &["tolerance", "when", "unless", "message"])),
            }
        });
        Ok(check)
    }

    pub fn resolve(self, fields: &[Field], errors: &mut Errors) -> Option<Check> {
        let mut resolve = |expr: &Expr| condition(expr, fields, errors);
        let (condition, when, unless) = (
            resolve(&self.condition),
            self.when.as_ref().and_then(&mut resolve),
            self.unless.as_ref().and_then(&mut resolve),
        );
        Some(Check {
            condition: condition?,
            tolerance: self.tolerance,
            when,
            unless,
            message: self.message,
        })
    }
}

pub fn condition(expr: &Expr, fields: &[Field], errors: &mut Errors) -> Option<Term> {
    let term = Resolver { fields, errors }.term(expr)?;
    if !term.names_a_field() {
        errors.add(
            expr,
            "this names no field, so it says nothing about the record",
        );
        return None;
    }
    Some(term)
}

impl Term {
    /// The field whose value this is, with or without a fallback.
    pub fn field(&self) -> Option<&FieldPath> {
        match &self.kind {
            TermKind::Field(path) => Some(path),
            TermKind::Fallback(inner, _) => inner.field(),
            _ => None,
        }
    }

    fn names_a_field(&self) -> bool {
        match &self.kind {
            TermKind::Field(_)
            | TermKind::Sum(..)
            | TermKind::Len(_)
            | TermKind::Present(_)
            | TermKind::Fallback(..) => true,
            TermKind::Constant(_) => false,
            TermKind::Negative(inner) | TermKind::Not(inner) => inner.names_a_field(),
            TermKind::Arithmetic(left, _, right)
            | TermKind::Comparison(left, _, right)
            | TermKind::And(left, right)
            | TermKind::Or(left, right) => left.names_a_field() || right.names_a_field(),
        }
    }
}

struct Resolver<'a> {
    fields: &'a [Field],
    errors: &'a mut Errors,
}

impl Resolver<'_> {
    fn term(&mut self, expr: &Expr) -> Option<Term> {
        let constant = Constant::new(expr);
        let kind = match expr {
            _ if matches!(constant.value, Value::Bool(_) | Value::Number(_) | Value::Text(_)) => TermKind::Constant(constant),
            Expr::Group(group) => return self.term(&group.expr),
            Expr::Paren(paren) => return self.term(&paren.expr),
            Expr::Path(path) if self.is_constant(&path.path) => TermKind::Constant(constant),
            Expr::Path(_) | Expr::Field(_) => TermKind::Field(self.path(expr)?),
            Expr::Binary(binary) => self.binary(binary)?,
            Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => TermKind::Not(Box::new(self.term(&unary.expr)?)),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => TermKind::Negative(Box::new(self.term(&unary.expr)?)),
            Expr::Call(call) => self.function(call)?,
            Expr::MethodCall(call) => self.method(call)?,
            Expr::Assign(assign) => return self.refuse(assign.eq_token, "a check compares with `==`"),
            _ => return self.refuse(expr, "a check is made of fields, constants, operators, `sum` and `len`; for more, use `validate = function`"),
        };
        Some(Term {
            kind,
            tokens: expr.to_token_stream(),
        })
    }

    fn binary(&mut self, binary: &ExprBinary) -> Option<TermKind> {
        let sides = (self.term(&binary.left), self.term(&binary.right));
        let (left, right) = (Box::new(sides.0?), Box::new(sides.1?));
        Some(match binary.op {
            BinOp::Add(_) => TermKind::Arithmetic(left, "Add", right),
            BinOp::Sub(_) => TermKind::Arithmetic(left, "Subtract", right),
            BinOp::Mul(_) => TermKind::Arithmetic(left, "Multiply", right),
            BinOp::Div(_) => TermKind::Arithmetic(left, "Divide", right),
            BinOp::Eq(_) => TermKind::Comparison(left, "Equal", right),
            BinOp::Ne(_) => TermKind::Comparison(left, "NotEqual", right),
            BinOp::Lt(_) => TermKind::Comparison(left, "Less", right),
            BinOp::Le(_) => TermKind::Comparison(left, "LessOrEqual", right),
            BinOp::Gt(_) => TermKind::Comparison(left, "Greater", right),
            BinOp::Ge(_) => TermKind::Comparison(left, "GreaterOrEqual", right),
            BinOp::And(_) => TermKind::And(left, right),
            BinOp::Or(_) => TermKind::Or(left, right),
            operator => {
                return self.refuse(
                    operator,
                    "a check has no such operator; use `validate = function`",
                );
            }
        })
    }

    fn function(&mut self, call: &ExprCall) -> Option<TermKind> {
        let name = call.func.to_token_stream().to_string();
        match (
            name.as_str(),
            call.args.first().filter(|_| call.args.len() == 1),
        ) {
            ("sum", Some(Expr::MethodCall(call))) if is_fallback(call) => {
                let (path, fallback) = (self.path(&call.receiver), self.fallback(call));
                Some(TermKind::Sum(path?, Some(fallback?)))
            }
            ("sum", Some(argument)) => Some(TermKind::Sum(self.path(argument)?, None)),
            ("len", Some(argument)) => self.path(argument).map(TermKind::Len),
            ("sum" | "len", None) => self.refuse(call, format!("`{name}` takes one field")),
            _ => self.refuse(
                &call.func,
                format!(
                    "unknown function `{name}`; {}",
                    suggestion(&name, &["sum", "len"])
                ),
            ),
        }
    }

    fn method(&mut self, call: &ExprMethodCall) -> Option<TermKind> {
        match call.method.to_string().as_str() {
            "len" if call.args.is_empty() => self.path(&call.receiver).map(TermKind::Len),
            "is_some" if call.args.is_empty() => self.path(&call.receiver).map(TermKind::Present),
            "is_none" if call.args.is_empty() => {
                let kind = TermKind::Present(self.path(&call.receiver)?);
                Some(TermKind::Not(Box::new(Term { kind, tokens: call.to_token_stream() })))
            }
            _ if is_fallback(call) => {
                let (receiver, fallback) = (self.term(&call.receiver), self.fallback(call));
                self.with_fallback(receiver?, fallback?)
            }
            _ => self.refuse(&call.method, "a check can call only `len`, `is_some`, `is_none` and `unwrap_or`; for more, use `validate = function`"),
        }
    }

    fn fallback(&mut self, call: &ExprMethodCall) -> Option<Fallback> {
        let method = call.method.clone();
        let value = match (method == "unwrap_or", call.args.len()) {
            (true, 1) => self.term(&call.args[0])?,
            (false, 0) => self.term(&parse_quote_spanned!(method.span()=> 0))?,
            _ => return self.refuse(method, "expected one value, as in `unwrap_or(0)`"),
        };
        Some(Fallback {
            method,
            value: Box::new(value),
        })
    }

    fn with_fallback(&mut self, receiver: Term, fallback: Fallback) -> Option<TermKind> {
        let is_zero =
            matches!(&fallback.value.kind, TermKind::Constant(constant) if constant.is_zero());
        match receiver.kind {
            TermKind::Field(_) | TermKind::Len(_) => Some(TermKind::Fallback(Box::new(receiver), fallback)),
            // Whoever writes this means to skip the nulls, and not to lose the other terms too.
            TermKind::Sum(path, None) if is_zero => Some(TermKind::Sum(path, Some(fallback))),
            _ => self.refuse(fallback.method, "this goes on the field that may be null, as in `tax.unwrap_or(0)` or `sum(lines.tax.unwrap_or(0))`"),
        }
    }

    fn path(&mut self, expr: &Expr) -> Option<FieldPath> {
        let first = match expr {
            Expr::Group(group) => return self.path(&group.expr),
            Expr::Field(field) if matches!(&*field.base, Expr::Path(base) if base.path.is_ident("self")) => {
                field.member.clone()
            }
            Expr::Field(field) => {
                let mut path = self.path(&field.base)?;
                path.below.push(field.member.clone());
                return Some(path);
            }
            Expr::Path(path) if path.path.segments.len() == 1 => {
                path.path.segments[0].ident.clone().into()
            }
            _ => return self.refuse(expr, "expected a field, such as `total` or `lines.amount`"),
        };
        let name = member_name(&first);
        let names: Vec<_> = self.fields.iter().map(Field::rust_name).collect();
        let Some(position) = names.iter().position(|known| *known == name) else {
            let names: Vec<_> = names.iter().map(String::as_str).collect();
            return self.refuse(
                first,
                format!(
                    "no field `{name}` is read here; {}",
                    suggestion(&name, &names)
                ),
            );
        };
        Some(FieldPath {
            first: position,
            below: Vec::new(),
        })
    }

    /// Rust's naming tells a constant from a misspelled field.
    fn is_constant(&self, path: &syn::Path) -> bool {
        path.get_ident().is_none_or(|ident| {
            let name = ident.to_string();
            name.starts_with(char::is_uppercase)
                && self.fields.iter().all(|field| field.rust_name() != name)
        })
    }

    fn refuse<T>(&mut self, at: impl ToTokens, message: impl std::fmt::Display) -> Option<T> {
        self.errors.add(at, message);
        None
    }
}

fn is_fallback(call: &ExprMethodCall) -> bool {
    call.method == "unwrap_or" || call.method == "unwrap_or_default"
}
