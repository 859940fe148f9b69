//! Booleans and units.

use std::marker::PhantomData;

use super::prelude::*;
use crate::validate::derived::read_unit;

leaf!(bool {
    kind: Kind::of(Family::Bool),
    form: Form::Bool,
    read: read_bool,
    view: |value| View::Bool(*value),
});

leaf!(() {
    kind: Kind::of(Family::Other),
    form: Form::Unit,
    read: read_unit,
    view: |_unit| View::Null,
});

#[inline]
fn read_bool(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<bool> {
    match json.value() {
        Value::Bool(value) => return Ok(value),
        Value::Text(text @ ("true" | "false")) if at.is_map_key() => return Ok(text == "true"),
        Value::Text(text) if reader.may_mend() && !at.is_map_key() => {
            if let Ok(value) = text.trim().to_ascii_lowercase().parse::<bool>() {
                reader.mend(json, at, MendKind::Bool, value.to_string());
                return Ok(value);
            }
        }
        _ => {}
    }
    Err(reader.mismatch(json, at, "must be true or false"))
}

impl<T: ?Sized + 'static> ReadValue for PhantomData<T> {
    const KIND: Kind = <()>::KIND;
    type Members = NoMembers;
    const MEMBERS: NoMembers = NoMembers::NONE;

    fn describe(definitions: &mut Definitions) -> Form {
        <()>::describe(definitions)
    }

    fn read(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<Self> {
        read_unit(json, at, reader).map(|()| Self)
    }
}

impl<T: ?Sized> Inspect for PhantomData<T> {
    fn view(&self) -> View<'_> {
        View::Null
    }
}
