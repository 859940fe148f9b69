//! Turns the tree of a reply into a typed value, or into every issue that stands in the way.

mod canonical;
mod check;
mod choice;
mod derived;
mod describe;
mod kind;
mod options;
#[cfg(feature = "extractor")]
mod piece;
mod place;
mod probe;
mod reader;
mod reply;
mod rules;
mod sketch;
mod types;
mod verify;
mod view;
mod wire;

pub(crate) use check::{CheckRun, CheckVerdict, Operand, Role};
pub use options::ReadOptions;
#[cfg(feature = "extractor")]
pub(crate) use piece::read_piece;
pub(crate) use reply::{Reading, read_in_full};

use crate::issue::{Evidence, Issues, Mend};

/// A type that can be asked of a model, read from its reply and validated.
///
/// Implement it with `#[derive(Extractable)]`. Numbers, strings, collections and the other
/// standard types have it already.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `Extractable`",
    label = "this type cannot be read from a reply",
    note = "add `#[derive(Extractable)]` to it, or turn on the repair-core feature named after its crate",
    note = "for any other type that is `Deserialize`, name its wire type on the field: `#[extract(as = String)]`"
)]
pub trait Extractable: wire::Wire {
    /// Reads a reply, mending what has exactly one reading, and checks every rule.
    fn from_reply(text: &str) -> Result<Parsed<Self>, Issues> {
        Self::from_reply_with(text, &ReadOptions::new())
    }

    /// Reads a reply under the given options.
    fn from_reply_with(text: &str, options: &ReadOptions) -> Result<Parsed<Self>, Issues> {
        reply::read(text, options)
    }

    /// Checks the rules of a value that was built or edited in code.
    ///
    /// It skips `grounded`, which needs the source, and rules on `as`, `from` and `try_from`
    /// types, which need the wire.
    fn check_rules(&self) -> Result<(), Issues> {
        verify::check_rules(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: wire::Wire> Extractable for T {}

/// A value that passed every rule.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parsed<T> {
    /// The value.
    pub value: T,
    /// What was changed to read it. Empty for a clean reply.
    pub mends: Vec<Mend>,
    /// Where each `grounded` value stands in the source.
    pub evidence: Vec<Evidence>,
}

/// What the derive's output calls. It is no part of the public API, and changes with the derive.
pub mod private {
    pub use std::ops::Bound;

    pub use serde::Deserialize;
    pub use serde::de::DeserializeOwned;

    pub use super::check::{Arithmetic, Check, Comparison, Constant, Expr, Operable, kind_of};
    pub use super::derived::*;
    pub use super::describe::Definitions;
    pub use super::kind::{Family, Kind, Member, is_within};
    pub use super::place::Place;
    pub use super::probe::{Probe, StandIn, require};
    pub use super::reader::Reader;
    pub use super::rules::Const;
    pub use super::view::{Inspect, Opaque, View, presence};
    pub use super::wire::{Codec, Read, Wire};
    pub use crate::issue::Issues;
    pub use crate::schema::{Format, Literal, Node, Number, Pattern, Rule};
    pub use crate::syntax::Json;
}
