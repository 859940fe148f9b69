//! The hidden half of `Extractable`.

use std::any::type_name;

use super::definitions::Definitions;
use super::place::Place;
use super::reader::Reader;
use super::view::{Inspect, PartialValue, Read, View};
use crate::json::syntax::Json;
use crate::schema::declaration::Missing;
use crate::schema::{Form, Kind, Schema};

pub type ReadFn<T> = fn(Json<'_>, &Place<'_>, &mut Reader<'_>) -> Read<T>;

#[diagnostic::on_unimplemented(message = "`{Self}` is not `Extractable`")]
pub trait ReadValue: Inspect + Sized + 'static {
    const KIND: Kind;

    /// Has a `const fn find`, for the fields that a `check` reaches through this type. That method
    /// is inherent, because a trait's cannot be `const`.
    type Members;
    const MEMBERS: Self::Members;

    fn describe(definitions: &mut Definitions) -> Form;

    fn read(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<Self>;

    /// The value of a field whose key is not there.
    fn missing() -> Option<Self> {
        None
    }

    /// What names the type's schema.
    fn type_path() -> &'static str {
        type_name::<Self>()
    }
}

pub(super) fn schema_of<T: ReadValue>() -> Schema {
    Definitions::gather(T::type_path(), T::describe)
}

/// How one field is read: its type's way, with what the field's attributes replace.
pub struct Codec<T> {
    pub describe: fn(&mut Definitions) -> Form,
    pub read: ReadFn<T>,
    pub missing: fn() -> Option<T>,
    pub default: Option<fn() -> T>,
    pub inspect: fn(&T) -> &dyn Inspect,
    /// Names the user's functions that `read` calls on the value, if there are any.
    pub code: &'static str,
}

/// What the readers of fields need: a [`Codec`], or a field of a schema.
pub trait FieldReader<T> {
    fn read(&self, json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<T>;

    fn default(&self) -> Option<T>;

    /// The value of a field that has no key and no default.
    fn missing(&self) -> Option<T>;

    fn inspect<'v>(&self, value: &'v T) -> &'v dyn Inspect;
}

impl<T> FieldReader<T> for Codec<T> {
    #[inline]
    fn read(&self, json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<T> {
        (self.read)(json, at, reader)
    }

    #[inline]
    fn default(&self) -> Option<T> {
        Some(self.default?())
    }

    #[inline]
    fn missing(&self) -> Option<T> {
        (self.missing)()
    }

    #[inline]
    fn inspect<'v>(&self, value: &'v T) -> &'v dyn Inspect {
        (self.inspect)(value)
    }
}

/// What a schema needs of a [`Codec`].
pub trait Outlined {
    /// Its `describe` and `code`. A field with a default counts as omitted.
    fn outline(&self) -> (fn(&mut Definitions) -> Form, &'static str, Missing);

    fn show_default(&self, show: &mut dyn FnMut(&dyn Inspect));
}

impl<T> Outlined for Codec<T> {
    fn outline(&self) -> (fn(&mut Definitions) -> Form, &'static str, Missing) {
        let missing = match self.default {
            Some(_) => Missing::Omitted,
            None if (self.missing)().is_some() => Missing::Null,
            None => Missing::Refused,
        };
        (self.describe, self.code, missing)
    }

    fn show_default(&self, show: &mut dyn FnMut(&dyn Inspect)) {
        if let Some(default) = self.default {
            show((self.inspect)(&default()));
        }
    }
}

impl<T: 'static> Codec<T> {
    /// A field as a formula sees it, whether or not it could be built.
    pub fn show(self, read: &Read<T>) -> &dyn Inspect {
        match read {
            Ok(value) => (self.inspect)(value),
            Err(remains) => remains,
        }
    }

    /// Keeps a field of a value that could not be built, for the checks that name it.
    #[cold]
    pub fn keep(self, read: Read<T>) -> PartialValue {
        let inspect = self.inspect;
        read.map_or_else(
            |remains| remains,
            |value| PartialValue::of(Kept { value, inspect }),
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
