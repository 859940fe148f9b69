//! Turns the tree of a reply into a typed value, or into every issue that stands in the way.
//!
//! No file here imports from one that imports from it; `.ci/imports` checks that.

mod canonical;
pub(crate) mod check;
mod check_log;
mod choice;
pub(crate) mod claims;
mod constant;
mod context;
pub(crate) mod definitions;
pub(crate) mod derived;
mod erased;
mod explanation;
mod extractable;
mod legibility;
pub(crate) mod member;
mod options;
#[cfg(feature = "extractor")]
mod piece;
pub(crate) mod place;
mod probe;
pub(crate) mod reader;
pub(crate) mod reply;
pub(crate) mod root_shape;
mod rows;
pub(crate) mod rules;
mod sum;
mod terms;
#[cfg(feature = "schemars")]
pub(crate) mod to_schemars;
pub(crate) mod types;
mod validation;
mod verify;
pub(crate) mod view;
pub(crate) mod wire;
pub(crate) mod written;

pub(crate) use check_log::{CheckRun, CheckVerdict};
pub use context::Context;
pub(crate) use erased::{ErasedSchema, erased_schema_of};
#[cfg(feature = "extractor")]
pub(crate) use explanation::{Evaluated, Explanation};
pub use extractable::Extractable;
pub use options::ReadOptions;
#[cfg(feature = "extractor")]
pub(crate) use piece::read_piece;
pub use reply::Parsed;
#[cfg(feature = "extractor")]
pub(crate) use reply::untyped_answer;
pub(crate) use reply::{Reading, read_untyped};
pub(crate) use terms::{Origin, Part, Term, terms};
pub use types::Cited;

/// What the derive's output calls. It is no part of the public API, and changes with the derive.
pub mod private {
    pub use std::ops::Bound;

    #[cfg(feature = "schemars")]
    pub use schemars;
    pub use serde::Deserialize;
    pub use serde::de::DeserializeOwned;

    pub use super::constant::{Const, Operable, kind_of};
    pub use super::definitions::Definitions;
    pub use super::derived::*;
    pub use super::member::{NamedField, at_least};
    pub use super::place::Place;
    pub use super::probe::{Probe, StandIn, require};
    pub use super::reader::Reader;
    #[cfg(feature = "schemars")]
    pub use super::to_schemars::{schemars_name, to_schemars};
    pub use super::validation::Validation;
    pub use super::view::{Inspect, Opaque, Read, View, presence};
    pub use super::wire::{Codec, ReadValue};
    pub use crate::json::syntax::Json;
    pub use crate::json::{Arithmetic, Number};
    pub use crate::schema::record::RecordRole;
    pub use crate::schema::rules::{Severity, Sign};
    pub use crate::schema::{
        Aggregate, Check, Comparison, Constant, Expr, Family, Form, Format, Function, Kind,
        Literal, Pattern, Reducer, Rule, Shared, Style, Tagging, Tolerance, rules,
    };

    pub type Enum = crate::schema::record::Enum<'static>;
    pub type Field = crate::schema::record::Field<'static>;
    pub type Record = crate::schema::record::Record<'static>;
}
