//! The literals and constants that rules are written with.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, ExprLit, ExprUnary, Lit, UnOp};

pub struct Constant {
    pub value: Value,
    pub tokens: TokenStream,
}

#[derive(PartialEq)]
pub enum Value {
    Bool(bool),
    Number(Decimal),
    Text(String),
    List(Vec<Constant>),
    /// An expression that only the compiler can compute.
    Computed,
}

/// `digits` divided by ten to the power of `scale`: a literal such as `0.1`, kept exact.
#[derive(Clone, Copy, PartialEq)]
pub struct Decimal {
    pub negative: bool,
    pub digits: u128,
    pub scale: u8,
}

impl Constant {
    pub fn new(expr: &Expr) -> Self {
        Self {
            value: literal(expr).unwrap_or(Value::Computed),
            tokens: expr.to_token_stream(),
        }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self.value, Value::Number(Decimal { digits: 0, .. }))
    }

    pub fn number(expr: &Expr) -> syn::Result<Self> {
        let constant = Self::new(expr);
        match constant.value {
            Value::Number(_) | Value::Computed => Ok(constant),
            _ => Err(syn::Error::new_spanned(
                expr,
                "expected a number or a constant",
            )),
        }
    }

    pub fn count(expr: &Expr) -> syn::Result<Self> {
        let constant = Self::new(expr);
        match constant.value {
            Value::Number(Decimal {
                negative: false,
                scale: 0,
                ..
            })
            | Value::Computed => Ok(constant),
            _ => Err(syn::Error::new_spanned(
                expr,
                "a length is a whole number from 0 up",
            )),
        }
    }
}

impl Parse for Constant {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        input.parse().map(|expr| Self::new(&expr))
    }
}

impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (Value::Number(a), Value::Number(b)) => {
                a.negative == b.negative && a.aligned(*b).is_some_and(|(a, b)| a == b)
            }
            (Value::Computed, _) => false,
            (a, b) => a == b,
        }
    }
}

impl Decimal {
    /// The digits of both at one scale.
    pub fn aligned(self, other: Self) -> Option<(u128, u128)> {
        let scale = self.scale.max(other.scale);
        let widen = |number: Self| {
            number
                .digits
                .checked_mul(10_u128.pow((scale - number.scale).into()))
        };
        widen(self).zip(widen(other))
    }
}

fn literal(expr: &Expr) -> Option<Value> {
    match expr {
        Expr::Group(group) => literal(&group.expr),
        Expr::Paren(paren) => literal(&paren.expr),
        Expr::Array(array) => Some(Value::List(array.elems.iter().map(Constant::new).collect())),
        Expr::Unary(ExprUnary {
            op: UnOp::Neg(_),
            expr,
            ..
        }) => match literal(expr)? {
            Value::Number(number) => Some(Value::Number(Decimal {
                negative: !number.negative,
                ..number
            })),
            _ => None,
        },
        Expr::Lit(ExprLit { lit, .. }) => match lit {
            Lit::Bool(value) => Some(Value::Bool(value.value)),
            Lit::Str(text) => Some(Value::Text(text.value())),
            Lit::Char(character) => Some(Value::Text(character.value().into())),
            Lit::Int(number) => decimal(number.base10_digits()).map(Value::Number),
            Lit::Float(number) => decimal(number.base10_digits()).map(Value::Number),
            _ => None,
        },
        _ => None,
    }
}

/// `None` for a float beyond 38 digits, which is left to the compiler.
fn decimal(text: &str) -> Option<Decimal> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits: u128 = format!("{whole}{fraction}")
        .trim_start_matches('-')
        .parse()
        .ok()?;
    let scale = i32::try_from(fraction.len())
        .ok()?
        .checked_sub(exponent.parse().ok()?)?;
    Some(Decimal {
        negative: text.starts_with('-'),
        digits: digits.checked_mul(10_u128.checked_pow(scale.min(0).unsigned_abs())?)?,
        scale: u8::try_from(scale.max(0))
            .ok()
            .filter(|scale| *scale <= 38)?,
    })
}
