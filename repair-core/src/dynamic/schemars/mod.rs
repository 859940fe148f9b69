//! The feature `schemars`: reads a type by the JSON Schema that schemars writes for it.

mod load;

use std::any::type_name;
use std::ops::{Deref, DerefMut};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::load::loaded;
use super::SchemaError;
use super::read::read_declared;
use crate::issue::Code;
use crate::json::syntax::Json;
use crate::schema::{Family, Form, Kind, Schema};
use crate::validate::definitions::Definitions;
use crate::validate::derived::{MissingField, foreign};
use crate::validate::member::NoMembers;
use crate::validate::place::Place;
use crate::validate::reader::Reader;
use crate::validate::view::{Inspect, Read, View};
use crate::validate::wire::ReadValue;

/// Makes a type that has only schemars' `JsonSchema` and serde's `Deserialize` extractable.
///
/// A value is described, mended and checked by the type's JSON Schema, and then built by serde.
/// Extract this type, give a field this type, or name it on a field: `#[extract(as = FromSchemars<T>)]`.
///
/// ```
/// use repair_core::{Extractable, FromSchemars};
///
/// let pages = FromSchemars::<std::ops::Range<u8>>::from_reply(r#"{"start": "3", "end": 9}"#)?;
/// assert_eq!(pages.value.0, 3..9);
/// # Ok::<(), repair_core::Issues>(())
/// ```
///
/// - If the schema cannot be loaded, every value is refused with the reason, as a `custom` issue.
///   [`schema`](Self::schema) gives that error before any model is asked, so call it in a test.
/// - A type with `ToSchemars` inside `T` is such an error, because its checks and validators would be
///   lost. Derive `Extractable` for the type around it.
/// - `#[extract(...)]` cannot reach into the value, nor can it be flattened. Put a rule on the type's own
///   fields, as in `#[schemars(extend("x-extract" = "grounded"))]`. `validate = path` works.
///   `check_rules` does not look inside.
/// - What schemars leaves out of a schema is unknown here. A `#[serde(alias)]` is then an unknown key.
/// - Without `serde_json`'s `preserve_order`, required fields keep their order, and the others follow by name.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct FromSchemars<T>(pub T);

impl<T: JsonSchema + 'static> FromSchemars<T> {
    /// The schema that values are read by, as [`Schema::from_json_schema`] loads it.
    ///
    /// Where this is an error, every value is refused with it. Call it in a test, or at start-up.
    pub fn schema() -> Result<Schema, SchemaError> {
        (*loaded::<T>()).clone()
    }
}

impl<T: JsonSchema + DeserializeOwned + 'static> ReadValue for FromSchemars<T> {
    const KIND: Kind = Kind::of(Family::Other).hidden();
    type Members = NoMembers;
    const MEMBERS: NoMembers = NoMembers::NONE;

    fn type_path() -> &'static str {
        type_name::<T>()
    }

    fn describe(definitions: &mut Definitions) -> Form {
        match &*loaded::<T>() {
            Ok(schema) => definitions.adopt::<T>(schema),
            Err(error) => Form::Any.running(&unloadable::<T>(error)),
        }
    }

    fn read(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<Self> {
        // `foreign` would take a null without asking the schema.
        if loaded::<T>().is_err() {
            judge::<T>(json, at, reader)?;
        }
        foreign(json, at, reader, judge::<T>, |json| T::deserialize(json)).map(Self)
    }

    fn missing() -> Option<Self> {
        T::deserialize(MissingField).ok().map(Self)
    }
}

fn judge<T: JsonSchema + 'static>(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> Read<()> {
    match &*loaded::<T>() {
        Ok(schema) => read_declared(schema, json, at, reader).map(drop),
        Err(error) => Err(reader.report(at, Some(json), Code::Custom, || unloadable::<T>(error))),
    }
}

fn unloadable<T: JsonSchema>(error: &SchemaError) -> String {
    format!(
        "the schema of {} cannot be loaded: {error}",
        T::schema_name()
    )
}

impl<T> Inspect for FromSchemars<T> {
    fn view(&self) -> View<'_> {
        View::Opaque
    }
}

impl<T> Deref for FromSchemars<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for FromSchemars<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
