//! What an impl of `ReadValue` names.

pub(super) use crate::issue::{Code, MendKind};
pub(super) use crate::json::Number;
pub(super) use crate::json::syntax::{Json, Value};
pub(super) use crate::schema::{Family, Form, Format, Kind, Rule};
pub(super) use crate::validate::definitions::Definitions;
pub(super) use crate::validate::member::NoMembers;
pub(super) use crate::validate::place::Place;
pub(super) use crate::validate::reader::Reader;
pub(super) use crate::validate::rules;
pub(super) use crate::validate::view::{Inspect, PartialValue, Read, View};
pub(super) use crate::validate::wire::ReadValue;

/// Implements `ReadValue` for a type with no parts. The rules of its place are applied after `read`.
macro_rules! leaf {
    ($ty:ty { kind: $kind:expr, form: $form:expr, read: $read:expr, view: |$value:ident| $view:expr $(,)? }) => {
        impl ReadValue for $ty {
            const KIND: Kind = $kind;
            type Members = NoMembers;
            const MEMBERS: NoMembers = NoMembers::NONE;

            fn describe(_: &mut Definitions) -> Form {
                $form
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

pub(super) use leaf;
