//! The fields of a schema whose value can be picked among a document's candidates.

use serde::{Deserialize, Serialize};

use super::hash::TextHash;
use crate::document::source::{Folded, Plain};
use crate::issue::Path;
use crate::json::Ordered;
use crate::learn::matching::ValueTree;
use crate::message::Markup;
use crate::schema::{Format, Rule, Schema, SchemaCursor, Shape};

/// Deeper fields are left to the model. This also ends the walk through a recursive type.
const MAX_DEPTH: usize = 4;

/// Which of a document's candidates a field can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum CandidateKind {
    Number,
    Date,
    Text,
}

/// A number, a date or a text outside any list, map or union.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct RankedField {
    keys: Vec<String>,
    pub kind: CandidateKind,
    pub is_nullable: bool,
}

/// A schema's fields, by whether they have candidates.
#[derive(Default)]
pub(super) struct SchemaFields {
    pub ranked: Vec<RankedField>,
    /// Each path that only a model can fill, with what it is.
    pub unfillable: Vec<(Path, &'static str)>,
}

impl SchemaFields {
    pub fn of(schema: &Schema) -> Self {
        let mut fields = Self::default();
        fields.add(&schema.cursor(), &[]);
        fields
    }

    fn add(&mut self, cursor: &SchemaCursor<'_>, keys: &[String]) {
        if cursor.rules().any(|rule| matches!(rule, Rule::Computed(_))) {
            return;
        }
        let is_object = cursor.has_fixed_keys() && cursor.cited_key().is_none();
        if is_object && keys.len() < MAX_DEPTH {
            if cursor.is_nullable() {
                let what = "an optional object";
                self.unfillable.push((path_of(keys), what));
            }
            for key in cursor.keys() {
                self.add(&cursor.field(key), &[keys, &[key.to_owned()]].concat());
            }
            return;
        }
        match kind_of(cursor) {
            Ok(kind) => self.ranked.push(RankedField {
                keys: keys.to_vec(),
                kind,
                is_nullable: cursor.is_nullable(),
            }),
            Err(what) => self.unfillable.push((path_of(keys), what)),
        }
    }
}

/// The error says what the value is instead.
fn kind_of(cursor: &SchemaCursor<'_>) -> Result<CandidateKind, &'static str> {
    let shapes: Vec<_> = cursor.shapes().collect();
    match shapes[..] {
        [Shape::Integer { .. } | Shape::Number | Shape::Decimal] => Ok(CandidateKind::Number),
        [Shape::Text(_)] => match cursor.format() {
            Some(Format::Date) => Ok(CandidateKind::Date),
            Some(Format::Time | Format::LocalTime | Format::DateTime | Format::LocalDateTime) => {
                Err("a time")
            }
            _ => Ok(CandidateKind::Text),
        },
        [Shape::Literals { .. }] => Err("a category"),
        [Shape::Bool] => Err("true or false"),
        [Shape::List(_) | Shape::Tuple(_)] => Err("a list"),
        _ if cursor.cited_key().is_some() => Err("a value with a quotation"),
        _ => Err("no single number, date or text"),
    }
}

fn path_of(keys: &[String]) -> Path {
    let below = |path: Path, key: &String| path.key(key.clone());
    keys.iter().fold(Path::root(), below)
}

impl RankedField {
    pub fn path(&self) -> Path {
        path_of(&self.keys)
    }

    /// Its name among the [columns](ValueTree::column) of a record.
    pub fn column(&self) -> String {
        if self.keys.is_empty() {
            return "root".to_owned();
        }
        self.keys.join(".")
    }

    /// The field among the leaves of a record, if the record has it.
    pub fn among<'t>(&self, leaves: &[&'t ValueTree<'t>]) -> Option<&'t ValueTree<'t>> {
        let column = self.column();
        leaves.iter().copied().find(|leaf| leaf.column == column)
    }

    /// The hash that the candidates with this value have. `None` for a blank.
    pub fn key(&self, leaf: &ValueTree<'_>) -> Option<u64> {
        let canonical = leaf.canonical()?;
        Some(match self.kind {
            CandidateKind::Text => TextHash::of(&letters(canonical)).value,
            CandidateKind::Number | CandidateKind::Date => TextHash::of(canonical).value,
        })
    }

    /// Sets the field, and makes the objects that lead to it.
    pub fn fill(&self, record: &mut Ordered, value: Ordered) {
        for depth in 1..self.keys.len() {
            let above = path_of(&self.keys[..depth]);
            if record.at(&above).is_none() {
                record.put(&above, Ordered::object::<String>([]));
            }
        }
        record.put(&self.path(), value);
    }
}

/// The letters and digits of a text, as grounding compares them.
pub(super) fn letters(text: &str) -> String {
    Folded::new(Plain::new(text.into(), Some(Markup::Plain)).body()).text
}
