//! The values that a check computes with.

use std::borrow::Cow;
use std::fmt;

use crate::issue::{excerpt, quoted};
use crate::json::Amount;
use crate::schema::{Literal, Moment};

#[derive(Clone, Debug)]
pub enum Scalar<'a> {
    Bool(bool),
    Amount(Amount),
    /// A string, or the wire name of a variant.
    Text(Cow<'a, str>),
    Moment(Moment),
}

/// A side of a check that is no field.
#[derive(Clone, Debug)]
pub enum Constant {
    Literal(Literal),
    /// A constant or an enum's variant, as the derive names it. A schema holds its `Value` instead.
    Named(fn() -> Option<Scalar<'static>>),
    /// `None` is null.
    Value(Option<Scalar<'static>>),
}

impl Constant {
    pub(crate) fn value(&self) -> Option<Scalar<'_>> {
        match self {
            Self::Literal(Literal::Bool(value)) => Some(Scalar::Bool(*value)),
            Self::Literal(Literal::Number(number)) => Some(Scalar::Amount((*number).into())),
            Self::Literal(Literal::Text(text)) => Some(Scalar::Text(Cow::Borrowed(text))),
            Self::Literal(Literal::List(_)) => None,
            Self::Named(value) => value(),
            Self::Value(value) => value.clone(),
        }
    }
}

impl Scalar<'_> {
    pub(crate) fn into_owned(self) -> Scalar<'static> {
        match self {
            Self::Bool(value) => Scalar::Bool(value),
            Self::Amount(amount) => Scalar::Amount(amount),
            Self::Text(text) => Scalar::Text(text.into_owned().into()),
            Self::Moment(moment) => Scalar::Moment(moment),
        }
    }
}

impl fmt::Display for Scalar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Amount(amount) => amount.fmt(f),
            Self::Text(text) => f.write_str(&excerpt(&quoted(text))),
            Self::Moment(moment) => moment.fmt(f),
        }
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.value()) {
            (Self::Literal(literal), _) => literal.fmt(f),
            (_, Some(value)) => value.fmt(f),
            (_, None) => f.write_str("null"),
        }
    }
}
