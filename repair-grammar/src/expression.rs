//! An expression as it is written, with the span of each part.

use crate::constant::{Constant, Value};
use crate::operator::{Arithmetic, Comparison, Function, Reducer};
use crate::token::Span;

/// A key of an attribute, or one field of a path.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Term {
    pub kind: TermKind,
    pub span: Span,
}

/// A path is never empty, and begins at a field of the record.
#[derive(Clone, Debug)]
pub enum TermKind {
    Constant(Constant),
    /// A variant by its Rust name, and the path of the enum that it is compared with.
    Variant(Name, Option<Vec<Name>>),
    Field(Vec<Name>),
    Len(Vec<Name>),
    /// `field.is_some()`.
    Present(Vec<Name>),
    /// The sum of one field of each row, outside any other aggregate. It is the usual aggregate,
    /// and has a quicker way to run. Its fallback is a constant, which each null counts as.
    ColumnSum(Vec<Name>, Option<Fallback>),
    Fallback(Box<Term>, Fallback),
    Arithmetic(Box<Term>, Arithmetic, Box<Term>),
    Comparison(Box<Term>, Comparison, Box<Term>),
    Negative(Box<Term>),
    Not(Box<Term>),
    And(Box<Term>, Box<Term>),
    Or(Box<Term>, Box<Term>),
    /// The condition, and the value if it holds and if not.
    If(Box<Term>, Box<Term>, Box<Term>),
    Call(Function, Vec<Term>),
    Aggregate(Aggregate),
    /// The value that the term has in the row before.
    Previous(Box<Term>),
}

/// `.unwrap_or(value)`, or `.unwrap_or_default()` as a 0.
#[derive(Clone, Debug)]
pub struct Fallback {
    pub method: Name,
    pub value: Box<Term>,
}

/// `sum(value, when = filter)` and its kin. Inside, a path through a list means each of its rows.
#[derive(Clone, Debug)]
pub struct Aggregate {
    pub reducer: Reducer,
    pub value: Box<Term>,
    pub filter: Option<Box<Term>>,
    /// Whether a null row or list adds nothing to a sum or a count. If not, it makes that null.
    pub skips_null: bool,
}

impl Term {
    pub(crate) fn new(kind: TermKind, span: Span) -> Self {
        Self { kind, span }
    }

    /// The path that this term reads, unless it is made of other terms.
    pub(crate) fn path(&self) -> Option<&[Name]> {
        match &self.kind {
            TermKind::Field(path)
            | TermKind::Len(path)
            | TermKind::Present(path)
            | TermKind::ColumnSum(path, _) => Some(path),
            _ => None,
        }
    }

    pub(crate) fn children(&self) -> Vec<&Self> {
        match &self.kind {
            TermKind::Constant(_)
            | TermKind::Variant(..)
            | TermKind::Field(_)
            | TermKind::Len(_)
            | TermKind::Present(_)
            | TermKind::ColumnSum(..) => Vec::new(),
            TermKind::Negative(inner) | TermKind::Not(inner) | TermKind::Previous(inner) => {
                vec![inner]
            }
            TermKind::Fallback(left, Fallback { value: right, .. })
            | TermKind::Arithmetic(left, _, right)
            | TermKind::Comparison(left, _, right)
            | TermKind::And(left, right)
            | TermKind::Or(left, right) => vec![left, right],
            TermKind::If(condition, then, otherwise) => vec![condition, then, otherwise],
            TermKind::Call(_, arguments) => arguments.iter().collect(),
            TermKind::Aggregate(Aggregate { value, filter, .. }) => {
                std::iter::once(&**value).chain(filter.as_deref()).collect()
            }
        }
    }

    /// Every path that the term reads.
    pub fn paths(&self) -> Vec<&[Name]> {
        let below = self.children().into_iter().flat_map(Self::paths);
        self.path().into_iter().chain(below).collect()
    }

    /// The field whose value this is, in one row or another, and with or without a fallback.
    pub(crate) fn field(&self) -> Option<&[Name]> {
        match &self.kind {
            TermKind::Field(path) => Some(path),
            TermKind::Fallback(inner, _) | TermKind::Previous(inner) => inner.field(),
            TermKind::Aggregate(Aggregate {
                reducer: Reducer::First | Reducer::Last,
                value,
                ..
            }) => value.field(),
            _ => None,
        }
    }

    pub fn constant(&self) -> Option<&Constant> {
        match &self.kind {
            TermKind::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    pub fn aggregate(&self) -> Option<&Aggregate> {
        match &self.kind {
            TermKind::Aggregate(aggregate) => Some(aggregate),
            _ => None,
        }
    }

    /// The text of a string literal.
    pub(crate) fn text(&self) -> Option<&str> {
        match &self.constant()?.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The terms that this one may turn out to be: those at the ends of its `if`s, or else itself.
    pub(crate) fn branches(&self) -> Vec<&Self> {
        match &self.kind {
            TermKind::If(_, then, otherwise) => [then.branches(), otherwise.branches()].concat(),
            _ => vec![self],
        }
    }

    /// Tells each variant among the term's branches that it is one of the enum at `path`.
    pub(crate) fn set_enum(&mut self, path: Option<&[Name]>) {
        match (&mut self.kind, path) {
            (TermKind::Variant(_, of), Some(path)) => *of = Some(path.to_vec()),
            (TermKind::If(_, then, otherwise), _) => {
                then.set_enum(path);
                otherwise.set_enum(path);
            }
            _ => {}
        }
    }
}
