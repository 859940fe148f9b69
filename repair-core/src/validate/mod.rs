//! Turns the tree of a reply into a typed value, or into every issue that stands in the way.
//!
//! No file here imports from one that imports from it; `.ci/imports` checks that.

mod canonical;
mod check;
mod check_log;
mod choice;
mod claims;
mod constant;
mod contract;
mod declared;
mod definitions;
mod derived;
mod extractable;
mod member;
mod options;
#[cfg(feature = "extractor")]
mod piece;
mod place;
mod probe;
mod reader;
mod record;
mod reply;
mod rules;
#[cfg(feature = "schemars")]
mod schemars;
mod sketch;
mod sum;
mod terms;
mod types;
mod verify;
mod view;
mod wire;
mod written;

pub(crate) use check_log::{CheckRun, CheckVerdict};
pub(crate) use contract::{Contract, contract_of};
pub use extractable::Extractable;
pub use options::ReadOptions;
#[cfg(feature = "extractor")]
pub(crate) use piece::read_piece;
pub use reply::Parsed;
#[cfg(feature = "extractor")]
pub(crate) use reply::untyped_answer;
pub(crate) use reply::{Reading, read_untyped};
#[cfg(feature = "schemars")]
pub use schemars::FromSchemars;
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
    pub use super::member::Member;
    pub use super::place::Place;
    pub use super::probe::{Probe, StandIn, require};
    pub use super::reader::Reader;
    pub use super::record::Role;
    #[cfg(feature = "schemars")]
    pub use super::schemars::{schemars_name, to_schemars};
    pub use super::view::{Inspect, Opaque, Read, View, presence};
    pub use super::wire::{Codec, Wire};
    pub use crate::issue::Issues;
    pub use crate::json::syntax::Json;
    pub use crate::json::{Arithmetic, Number};
    pub use crate::schema::{
        Check, Comparison, Constant, Expr, Family, Form, Format, Kind, Literal, Pattern, Rule,
        Shared, Style, Tagging, rules,
    };

    pub type Enum = super::record::Enum<'static>;
    pub type Field = super::record::Field<'static>;
    pub type Record = super::record::Record<'static>;
}
