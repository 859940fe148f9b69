//! The language of `#[extract(...)]` and `x-extract`. Depend on `repair-core`: this crate has no
//! stable API.
//!
//! It has two front ends. The derive makes [`Token`]s of the compiler's, and the schema loader makes
//! them with [`tokenize`]. From there on both take the same steps:
//!
//! 1. [`Attributes::parse`] reads the tokens.
//! 2. A [`Checker`] finds the fields that an expression names, and lists what it [requires](Requirement)
//!    of their types.
//! 3. The front end tests those requirements: the loader at once, and the derive in constants, since
//!    only the compiler knows the types.
//!
//! So a mistake has one message, wherever it is made. Each names its tokens by a [`Span`].

mod attribute;
mod checker;
mod codes;
mod computed;
mod constant;
mod cursor;
mod expression;
mod family;
mod format;
mod lexer;
mod mistake;
mod operator;
mod parser;
pub mod regex;
mod requirement;
mod rule;
mod token;

pub use attribute::{Attributes, Check, Keyed, Tolerance, Validator};
pub use checker::{Checker, Findings};
pub use computed::computing_order;
pub use constant::{Constant, Value};
pub use expression::{Aggregate, Fallback, Name, Term, TermKind};
pub use family::Family;
pub use format::Format;
pub use lexer::tokenize;
pub use mistake::Mistake;
pub use operator::{Arithmetic, Comparison, Function, Reducer};
pub use requirement::{ListCount, Requirement, Test, TypeOf};
pub use rule::{Ends, Interval, Rule, RuleKind, Severity, Sign};
pub use token::{Dialect, MARKS, Span, Token};
