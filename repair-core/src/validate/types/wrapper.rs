//! `Option` and the pointers. Rules and checks see through them.

use std::rc::Rc;
use std::sync::Arc;

use super::cited::has_null_value;
use super::prelude::*;
use crate::validate::claims::Claims;

impl<T: ReadValue> ReadValue for Option<T> {
    const KIND: Kind = T::KIND.or_none();
    type Members = T::Members;
    const MEMBERS: T::Members = T::MEMBERS;

    fn describe(definitions: &mut Definitions) -> Form {
        Form::Optional(Box::new(T::describe(definitions)))
    }

    #[inline]
    fn read(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<Self> {
        match json.value() {
            Value::Null => Ok(None),
            _ if spells_null(json, at, const { T::KIND.is_cited() })
                && reader.may_mend()
                && !reader.fits(|reader| T::read(json, at, reader)) =>
            {
                reader.mend_to_null(json, at);
                Ok(None)
            }
            _ if at.claims.is_some() => read_flattened(json, at, reader),
            _ => T::read(json, at, reader).map(Some),
        }
    }

    fn missing() -> Option<Self> {
        Some(None)
    }
}

/// Whether this is `"null"`, or a `Cited` with a null for its value.
#[inline]
pub(crate) fn spells_null(json: Json<'_>, at: &Place<'_>, is_cited: bool) -> bool {
    match json.value() {
        Value::Text(text) => text.eq_ignore_ascii_case("null"),
        Value::Object(members) => is_cited && at.claims.is_none() && has_null_value(members),
        _ => false,
    }
}

/// `None` only when none of its keys is there, where serde gives `None` for any fault.
fn read_flattened<T: ReadValue>(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> Read<Option<T>> {
    let count_free = || at.claims.map(Claims::count_free);
    let (mark, free_before) = (reader.mark(), count_free());
    let value = T::read(json, at, reader);
    if value.is_err() && count_free() == free_before {
        reader.rewind(&mark);
        return Ok(None);
    }
    value.map(Some)
}

impl<T: Inspect> Inspect for Option<T> {
    #[inline]
    fn view(&self) -> View<'_> {
        self.as_ref().map_or(View::Null, T::view)
    }
}

macro_rules! pointers {
    ($($pointer:ident)+) => {$(
        impl<T: ReadValue> ReadValue for $pointer<T> {
            const KIND: Kind = T::KIND;
            type Members = T::Members;
            const MEMBERS: T::Members = T::MEMBERS;

            fn describe(definitions: &mut Definitions) -> Form {
                T::describe(definitions)
            }

            fn read(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<Self> {
                T::read(json, at, reader).map(Self::new)
            }

            fn missing() -> Option<Self> {
                T::missing().map(Self::new)
            }
        }

        impl<T: Inspect> Inspect for $pointer<T> {
            fn view(&self) -> View<'_> {
                T::view(self)
            }
        }
    )+};
}

pointers!(Box Rc Arc);
