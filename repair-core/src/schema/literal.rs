use std::fmt;

use serde::{Deserialize, Serialize};

use super::Shared;
use crate::issue::quoted;
use crate::json::{Number, Ordered};

/// A constant in an attribute. It displays as JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Literal {
    Bool(bool),
    Number(Number),
    Text(Shared<str>),
    List(Shared<[Literal]>),
}

/// `values` with commas between them.
pub(super) fn listed(values: &[Literal]) -> String {
    let values: Vec<_> = values.iter().map(Literal::to_string).collect();
    values.join(", ")
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => f.write_str(&quoted(text)),
            Self::List(items) => write!(f, "[{}]", listed(items)),
        }
    }
}

impl From<&Literal> for Ordered {
    fn from(literal: &Literal) -> Self {
        match literal {
            Literal::Bool(value) => (*value).into(),
            Literal::Number(number) => (*number).into(),
            Literal::Text(text) => (**text).into(),
            Literal::List(items) => Self::list(&**items),
        }
    }
}
