//! What the program gets where a person typed something else, or nothing.

use serde_json::Value;

use crate::issue::Path;
use crate::json::Ordered;
use crate::schema::{Rule, Schema, SchemaCursor};

/// A value that your program would get, and that is not the one that was typed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Supplied {
    /// Where it stands.
    pub path: Path,
    /// The value, as JSON text.
    pub json: String,
    /// Where it comes from.
    pub by: SuppliedBy,
}

/// Where a [`Supplied`] value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SuppliedBy {
    /// The field is empty, and has a default.
    Default,
    /// It is what the typed text was read as.
    Mend,
    /// The field is `computed`.
    Formula,
}

/// One value at three stages: as typed, with its mends and formulas, and as built with its defaults.
#[derive(Clone, Copy)]
struct ValueStages<'a> {
    typed: Option<&'a Ordered>,
    read: Option<&'a Ordered>,
    built: Option<&'a Value>,
}

pub(super) fn of(
    schema: &Schema,
    typed: &Ordered,
    read: &Ordered,
    built: Option<&Value>,
) -> Vec<Supplied> {
    let stages = ValueStages {
        typed: Some(typed),
        read: Some(read),
        built,
    };
    let mut supplied = Vec::new();
    collect(Path::root(), &schema.cursor(), stages, &mut supplied);
    supplied
}

fn collect(path: Path, cursor: &SchemaCursor<'_>, value: ValueStages<'_>, all: &mut Vec<Supplied>) {
    let (json, by) = match (value.read, value.built) {
        (Some(Ordered::Object(members)), built) => {
            let built_keys = built.and_then(Value::as_object).into_iter();
            let added = built_keys
                .flat_map(|it| it.keys())
                .filter(|key| members.get(key).is_none());
            for key in members.iter().map(|(key, _)| key).chain(added) {
                let member = ValueStages {
                    typed: value.typed.and_then(|it| it.get(key)),
                    read: members.get(key),
                    built: built.and_then(|it| it.get(key)),
                };
                collect(path.key(key.clone()), &cursor.field(key), member, all);
            }
            return;
        }
        (Some(Ordered::List(rows)), built) => {
            for (index, row) in rows.iter().enumerate() {
                let row = ValueStages {
                    typed: value.typed.and_then(|it| it.at(&Path::root().index(index))),
                    read: Some(row),
                    built: built.and_then(|it| it.get(index)),
                };
                collect(path.index(index), &cursor.element(index), row, all);
            }
            return;
        }
        (None | Some(Ordered::Null), Some(built)) if !built.is_null() => {
            (built.to_string(), SuppliedBy::Default)
        }
        (Some(read), _) if value.typed.unwrap_or(&Ordered::Null) != read => {
            let is_computed = cursor.rules().any(|rule| matches!(rule, Rule::Computed(_)));
            let by = if is_computed {
                SuppliedBy::Formula
            } else {
                SuppliedBy::Mend
            };
            (read.to_string(), by)
        }
        _ => return,
    };
    all.push(Supplied { path, json, by });
}
