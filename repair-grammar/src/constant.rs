//! The literals and constants that rules are written with.

use crate::cursor::Cursor;
use crate::mistake::{Parsed, refuse};
use crate::token::{Dialect, Span, Token};

/// Of lists within lists.
const MAX_NESTING: usize = 16;

#[derive(Clone, Debug)]
pub struct Constant {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Value {
    Bool(bool),
    /// In decimal, as in `-12.50` or `1e3`.
    Number(String),
    Text(String),
    List(Vec<Constant>),
    /// An expression that only the compiler can compute. [`Dialect::Schema`] has none.
    Rust,
}

impl Constant {
    /// Reads all that is left of `cursor`.
    pub(crate) fn parse(cursor: Cursor<'_>) -> Parsed<Self> {
        Self::parse_nested(cursor, 0)
    }

    fn parse_nested(cursor: Cursor<'_>, nesting: usize) -> Parsed<Self> {
        let span = cursor.span();
        let mut after = cursor.unwrapped();
        let value = match (literal(&mut after), cursor.dialect) {
            (Some(value), _) if after.is_empty() => value,
            (None, _)
                if nesting < MAX_NESTING
                    && let Some(elements) = list(after) =>
            {
                let parse = |element| Self::parse_nested(element, nesting + 1);
                Value::List(elements.into_iter().map(parse).collect::<Parsed<_>>()?)
            }
            (_, Dialect::Rust) => Value::Rust,
            (_, Dialect::Schema) => {
                return refuse(span, "expected a number, a string, true or false");
            }
        };
        Ok(Self { value, span })
    }

    pub(crate) fn number(cursor: Cursor<'_>) -> Parsed<Self> {
        match Self::parse(cursor) {
            Ok(constant) if constant.may_be_number() => Ok(constant),
            _ if cursor.dialect == Dialect::Schema => refuse(cursor.span(), "expected a number"),
            _ => refuse(cursor.span(), "expected a number or a constant"),
        }
    }

    pub(crate) fn count(cursor: Cursor<'_>) -> Parsed<Self> {
        let is_count = |constant: &Self| match constant.to_f64() {
            Some(number) => number >= 0.0 && number.fract() == 0.0,
            None => constant.may_be_number(),
        };
        match Self::parse(cursor) {
            Ok(constant) if is_count(&constant) => Ok(constant),
            _ => refuse(cursor.span(), "a length is a whole number from 0 up"),
        }
    }

    pub(crate) fn zero(span: Span) -> Self {
        Self {
            value: Value::Number("0".to_owned()),
            span,
        }
    }

    pub(crate) fn may_be_number(&self) -> bool {
        matches!(self.value, Value::Number(_) | Value::Rust)
    }

    /// `None` for anything but a literal number.
    pub(crate) fn to_f64(&self) -> Option<f64> {
        match &self.value {
            Value::Number(text) => text.parse().ok(),
            _ => None,
        }
    }
}

/// Reads a number, a string or a boolean, if one is next.
pub(crate) fn literal(cursor: &mut Cursor<'_>) -> Option<Value> {
    let (value, length) = match cursor.rest() {
        [Token::Mark("-"), Token::Number(digits), ..] => (Value::Number(format!("-{digits}")), 2),
        [Token::Number(digits), ..] => (Value::Number(digits.clone()), 1),
        [Token::Text(text), ..] => (Value::Text(text.clone()), 1),
        [Token::Word(word), ..] => (Value::Bool(word.parse().ok()?), 1),
        _ => return None,
    };
    cursor.skip(length);
    Some(value)
}

/// The elements, if all that is left is one list.
fn list(mut cursor: Cursor<'_>) -> Option<Vec<Cursor<'_>>> {
    let inside = cursor.group("[").ok()??;
    cursor.is_empty().then(|| inside.entries())
}
