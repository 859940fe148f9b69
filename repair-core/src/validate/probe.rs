//! How generated code reaches a field's type, so that one that is not `Extractable` gives one error.
//!
//! An inherent constant wins over a trait's where its bound holds. Where it does not, the stand-ins
//! keep every use quiet, and [`require`] alone fails the build.

use std::marker::PhantomData;

use super::derived::describe_any;
use super::extractable::Extractable;
use super::member::NoMembers;
use super::view::{Opaque, PartialValue};
use super::wire::{Codec, ReadValue};
use crate::schema::Kind;

/// False for a type that holds a map whose keys JSON cannot write.
pub const fn require<T: Extractable>() -> bool {
    T::KIND.fits_json()
}

pub struct Probe<T>(PhantomData<T>);

impl<T: ReadValue> Probe<T> {
    pub const KIND: Kind = T::KIND;
    pub const MEMBERS: T::Members = T::MEMBERS;
    pub const CODEC: Codec<T> = Codec {
        describe: T::describe,
        read: T::read,
        missing: T::missing,
        default: None,
        code: "",
        inspect: |value| value,
    };
}

pub trait StandIn<T> {
    const KIND: Kind = Kind::UNKNOWN;
    const MEMBERS: NoMembers = NoMembers::UNKNOWN;
    const CODEC: Codec<T> = Codec {
        describe: describe_any,
        read: |_, _, _| Err(PartialValue::NOTHING),
        missing: || None,
        default: None,
        code: "",
        inspect: |_| &Opaque,
    };
}

impl<T> StandIn<T> for Probe<T> {}
