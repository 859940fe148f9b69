//! The hidden half of `Extractable`.

use std::any::type_name;

use super::definitions::Definitions;
use super::place::Place;
use super::reader::Reader;
use super::view::{Inspect, Read, Remains, View};
use crate::schema::{Kind, Node, Schema};
use crate::syntax::Json;

pub type ReadFn<T> = fn(Json<'_>, &Place<'_>, &mut Reader<'_>) -> Read<T>;

#[diagnostic::on_unimplemented(message = "`{Self}` is not `Extractable`")]
pub trait Wire: Inspect + Sized + 'static {
    const KIND: Kind;

    /// Has a `const fn find`, for the fields that a `check` reaches through this type. That method
    /// is inherent, because a trait's cannot be `const`.
    type Members;
    const MEMBERS: Self::Members;

    fn describe(definitions: &mut Definitions) -> Node;

    fn read(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<Self>;

    /// The value of a field whose key is not there.
    fn missing() -> Option<Self> {
        None
    }
}

pub(super) fn schema_of<T: Wire>() -> Schema {
    Definitions::gather(type_name::<T>(), T::describe)
}

/// How one field is read: its type's way, with what the field's attributes replace.
pub struct Codec<T> {
    pub describe: fn(&mut Definitions) -> Node,
    pub read: ReadFn<T>,
    pub missing: fn() -> Option<T>,
    pub default: Option<fn() -> T>,
    pub inspect: fn(&T) -> &dyn Inspect,
}

/// What a schema needs of a [`Codec`].
#[derive(Clone, Copy)]
pub struct Outline {
    pub(super) describe: fn(&mut Definitions) -> Node,
    pub(super) required: bool,
    pub(super) has_default: bool,
}

impl<T: 'static> Codec<T> {
    pub fn outline(self) -> Outline {
        let required = self.default.is_none() && (self.missing)().is_none();
        Outline {
            describe: self.describe,
            required,
            has_default: self.default.is_some(),
        }
    }

    /// Keeps a field of a value that could not be built, for the checks that name it.
    #[cold]
    pub fn keep(self, read: Read<T>) -> Remains {
        let inspect = self.inspect;
        read.map_or_else(
            |remains| remains,
            |value| Remains::of(Kept { value, inspect }),
        )
    }
}

struct Kept<T> {
    value: T,
    inspect: fn(&T) -> &dyn Inspect,
}

impl<T> Inspect for Kept<T> {
    fn view(&self) -> View<'_> {
        (self.inspect)(&self.value).view()
    }
}
