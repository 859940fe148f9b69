//! `serde_json::Value`, which takes any JSON as it is.

use serde_json::Value as Any;

use super::prelude::*;

impl ReadValue for Any {
    const KIND: Kind = Kind::of(Family::Other);
    type Members = NoMembers;
    const MEMBERS: NoMembers = NoMembers::NONE;

    fn describe(_: &mut Definitions) -> Form {
        Form::Any
    }

    fn read(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<Self> {
        match json.value() {
            Value::Null => Ok(Self::Null),
            Value::Bool(value) => Ok(Self::Bool(value)),
            Value::Text(text) => Ok(Self::String(text.to_owned())),
            Value::Number(text) => text.parse().map(Self::Number).map_err(|_| {
                reader.refuse(
                    json,
                    at,
                    Code::OutOfRange,
                    || "must be a number of ordinary size",
                )
            }),
            Value::List(_) => ReadValue::read(json, at, reader).map(Self::Array),
            Value::Object(_) => ReadValue::read(json, at, reader).map(Self::Object),
        }
    }
}

impl Inspect for Any {
    fn view(&self) -> View<'_> {
        match self {
            Self::Null => View::Null,
            Self::Bool(value) => View::Bool(*value),
            Self::String(text) => text.view(),
            Self::Number(number) => {
                let exact = number.as_i128().map(Number::signed);
                exact
                    .or_else(|| number.as_f64().map(Number::Double))
                    .map_or(View::Opaque, View::Number)
            }
            Self::Array(items) => items.view(),
            Self::Object(members) => members.view(),
        }
    }
}
