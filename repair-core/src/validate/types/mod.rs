//! `Extractable` for the standard types, and for those of other crates behind their features.

#[cfg(feature = "chrono")]
mod chrono;
#[cfg(any(feature = "chrono", feature = "jiff", feature = "time"))]
mod dated;
#[cfg(feature = "rust_decimal")]
mod decimal;
mod digits;
#[cfg(feature = "jiff")]
mod jiff;
mod list;
mod map;
mod moment;
mod number;
mod scalar;
mod text;
#[cfg(feature = "time")]
mod time;
mod tuple;
mod value;
mod wrapper;

#[cfg(feature = "rust_decimal")]
pub(super) use decimal::decimal_number;
pub use moment::Moment;
pub use tuple::Positions;
pub(super) use tuple::read_positions;

/// What an impl of `Wire` names.
mod prelude {
    pub(super) use crate::issue::{Code, MendKind};
    pub(super) use crate::schema::{Format, Node, Number, Rule, Shape};
    pub(super) use crate::syntax::{Json, Value};
    pub(super) use crate::validate::describe::Definitions;
    pub(super) use crate::validate::kind::{Family, Kind, NoMembers};
    pub(super) use crate::validate::place::Place;
    pub(super) use crate::validate::reader::Reader;
    pub(super) use crate::validate::rules;
    pub(super) use crate::validate::view::{Inspect, Remains, View};
    pub(super) use crate::validate::wire::{Read, Wire};
}

/// Implements `Wire` for a type with no parts. The rules of its place are applied after `read`.
macro_rules! leaf {
    ($ty:ty { kind: $kind:expr, shape: $shape:expr, read: $read:expr, view: |$value:ident| $view:expr $(,)? }) => {
        impl Wire for $ty {
            const KIND: Kind = $kind;
            type Members = NoMembers;
            const MEMBERS: NoMembers = NoMembers::NONE;

            fn describe(_: &mut Definitions) -> Node {
                $shape.into()
            }

            #[inline]
            fn read(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<Self> {
                let read: crate::validate::wire::ReadFn<Self> = $read;
                let value = read(json, at, reader)?;
                rules::apply_to_leaf(&value, json, at, reader);
                Ok(value)
            }
        }

        impl Inspect for $ty {
            #[inline]
            fn view(&self) -> View<'_> {
                let $value = self;
                $view
            }
        }
    };
}

use leaf;
