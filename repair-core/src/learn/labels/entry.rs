//! One label of a file, as a JSON object.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::Labelled;
use super::opener::{Opener, bytes};
use crate::issue::excerpt;
use crate::message::{Document, Locale, Part};

/// The keys that say which document a label is for, and how it came to be labelled.
pub(super) const OWN_KEYS: [&str; 8] = [
    "id",
    "document_id",
    "text",
    "file",
    "media_type",
    "markup",
    "locale",
    "drawn",
];
pub(super) const RECORD_KEYS: [&str; 2] = ["record", "gold"];

/// A label that has yet to be parsed.
pub(crate) struct Entry {
    pub(super) place: Place,
    pub json: String,
}

/// Where an entry stands, counted from 1.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Line(usize),
    /// Of a sheet.
    #[cfg_attr(not(feature = "files"), expect(dead_code))]
    Row(usize),
    /// Of a JSON list.
    Item(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(f, "line {number}"),
            Self::Row(number) => write!(f, "row {number}"),
            Self::Item(number) => write!(f, "item {number}"),
        }
    }
}

impl Entry {
    pub(super) fn lacks_record(&self) -> bool {
        let members = self.members();
        members.is_some_and(|it| !RECORD_KEYS.iter().any(|key| it.contains_key(*key)))
    }

    /// The id as it is written, since a float would make `1.1` of `1.10`.
    fn raw_id(&self) -> Option<String> {
        Some(self.members()?.get("id")?.get().to_owned())
    }

    fn members(&self) -> Option<HashMap<String, &RawValue>> {
        serde_json::from_str(&self.json).ok()
    }
}

/// In a flat entry, all keys but the label's own are the record.
pub(super) fn read(
    entry: &Entry,
    is_flat: bool,
    folder: &Path,
    opener: &Opener,
) -> Result<Labelled, String> {
    let mut fields: Map<_, _> = serde_json::from_str(&entry.json).map_err(|error| {
        // Its "line 1" would contradict the line of the file.
        let cause = error
            .to_string()
            .replace(" at line 1 column ", " at column ");
        format!("each label must be one JSON object: {}", excerpt(&cause))
    })?;
    let id = match take(&mut fields, "id") {
        None => entry.place.to_string(),
        Some(Value::String(id)) => id,
        Some(Value::Number(id)) => entry.raw_id().unwrap_or_else(|| id.to_string()),
        Some(_) => return Err("`id` must be text or a number".into()),
    };
    let record = RECORD_KEYS.iter().find_map(|key| take(&mut fields, key));
    let record = record.or_else(|| is_flat.then(|| others(&mut fields))?);
    let record = record.ok_or("it has no `record`")?;
    let mut document = document(&mut fields, folder, opener)?;
    document.markup = known(&mut fields, "markup").or(document.markup);
    document.locale = known::<String>(&mut fields, "locale").and_then(|tag| Locale::new(&tag));
    Ok(Labelled {
        drawn: known(&mut fields, "drawn"),
        document_id: known(&mut fields, "document_id"),
        ..Labelled::new(id, document, record)
    })
}

fn take(fields: &mut Map<String, Value>, key: &str) -> Option<Value> {
    fields.remove(key).filter(|value| !value.is_null())
}

/// Takes out the keys that are not the label's own, if there are any.
fn others(fields: &mut Map<String, Value>) -> Option<Value> {
    let all = std::mem::take(fields).into_iter();
    let others: Map<_, _>;
    (*fields, others) = all.partition(|(key, _)| OWN_KEYS.contains(&key.as_str()));
    (!others.is_empty()).then(|| others.into())
}

/// The value of a key that a file may also use in a sense of its own, which is passed over.
fn known<T: DeserializeOwned>(fields: &mut Map<String, Value>, key: &str) -> Option<T> {
    serde_json::from_value(fields.remove(key)?).ok()
}

fn document(
    fields: &mut Map<String, Value>,
    folder: &Path,
    opener: &Opener,
) -> Result<Document, String> {
    match (take(fields, "text"), take(fields, "file")) {
        (Some(Value::String(text)), None) => Ok(text.into()),
        (None, Some(Value::String(file))) => {
            let path = path_of(&file, folder);
            let mut part = match known::<String>(fields, "media_type").as_deref() {
                Some("application/pdf") => Part::pdf(bytes(&path)?),
                Some(kind) if kind.starts_with("image/") => Part::image(kind, bytes(&path)?),
                _ => return opener.open(&path),
            };
            if let Part::Image { transcribed, .. } | Part::Pdf { transcribed, .. } = &mut part {
                *transcribed = known(fields, "transcribed").unwrap_or(false);
            }
            Ok(part.into())
        }
        (None, None) => {
            let parts: Vec<_> = known(fields, "parts").ok_or("it has no `text` or `file`")?;
            let pieces = parts
                .into_iter()
                .map(|mut part| document(&mut part, folder, opener));
            let pieces = pieces.collect::<Result<Vec<_>, _>>()?;
            Ok(pieces
                .into_iter()
                .fold(Document::default(), Document::with_document))
        }
        (Some(_), Some(_)) => Err("it has both `text` and `file`: keep one".into()),
        _ => Err("`text` or `file` must be a string".into()),
    }
}

/// A path may have been written on Windows, and be read elsewhere.
fn path_of(file: &str, folder: &Path) -> PathBuf {
    let path = folder.join(file);
    if path.exists() {
        path
    } else {
        folder.join(file.replace('\\', "/"))
    }
}
