use std::collections::HashMap;
use std::fs;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Error, LabelsFile};
use crate::issue::{excerpt, printable, quoted};
use crate::message::{Document, Locale, Part};

/// A document with its right record.
///
/// ```
/// use repair_core::evaluate::Labelled;
///
/// let label = Labelled::new("r-1", "OAK CAFE\nTOTAL 9.50", serde_json::json!({"total": 9.5}));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Labelled {
    /// Names the document in reports, and pairs it when two are compared.
    pub id: String,
    /// What the model is given.
    pub document: Document,
    /// The right values. A field that is left out is not scored, and `null` says that there is none.
    pub record: Value,
    /// How the document came to be labelled, if a review says so.
    pub drawn: Option<Drawn>,
}

/// How a document came to a [review](crate::review).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Drawn {
    /// At random, from the valid records.
    Sample,
    /// It gave no valid record.
    Escalation,
}

impl Labelled {
    /// Labels a document, which may be a string.
    pub fn new(id: impl Into<String>, document: impl Into<Document>, record: Value) -> Self {
        let id = id.into();
        let document = document.into().with_id(&id);
        Self {
            id,
            document,
            record,
            drawn: None,
        }
    }

    /// Reads JSON Lines of `id`, `record`, and either `text` or `file`, a path from the file's folder.
    ///
    /// Anything but UTF-8 text, in this file or in a `file` with no `media_type`, needs the feature `pdf`.
    /// The error names the first bad line by its number.
    pub fn read(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        let (file, mut lines_by_id) = (LabelsFile::read(path.as_ref())?, HashMap::new());
        let labelled = file.lines().map(|line| {
            let labelled = line.labelled()?;
            match lines_by_id.insert(labelled.id.clone(), line.number) {
                Some(first) => Err(line.error(&format!(
                    "the id {} is on line {first} too",
                    excerpt(&quoted(&labelled.id))
                ))),
                None => Ok(labelled),
            }
        });
        labelled.collect()
    }

    pub(crate) fn from_line(line: &str, number: usize, folder: &Path) -> Result<Self, String> {
        let mut fields: Map<_, _> = serde_json::from_str(line).map_err(|error| {
            // Its "line 1" would contradict the line of the file.
            let cause = error
                .to_string()
                .replace(" at line 1 column ", " at column ");
            format!("each line must be one JSON object: {}", excerpt(&cause))
        })?;
        let mut take = |key| fields.remove(key).filter(|value| !value.is_null());
        let id = match take("id") {
            None => format!("line {number}"),
            Some(Value::String(id)) => id,
            Some(Value::Number(id)) => id.to_string(),
            Some(_) => return Err("`id` must be text or a number".into()),
        };
        let record = take("record").or_else(|| take("gold"));
        let record = record.ok_or("it has no `record`")?;
        let mut document = document(&mut fields, folder)?;
        document.markup = known(&mut fields, "markup").or(document.markup);
        document.locale = known::<String>(&mut fields, "locale").and_then(|tag| Locale::new(&tag));
        Ok(Self {
            drawn: known(&mut fields, "drawn"),
            ..Self::new(id, document, record)
        })
    }
}

/// The value of a key that a file may also use in a sense of its own, which is passed over.
fn known<T: DeserializeOwned>(fields: &mut Map<String, Value>, key: &str) -> Option<T> {
    serde_json::from_value(fields.remove(key)?).ok()
}

fn document(fields: &mut Map<String, Value>, folder: &Path) -> Result<Document, String> {
    let mut take = |key| fields.remove(key).filter(|value| !value.is_null());
    match (take("text"), take("file")) {
        (Some(Value::String(text)), None) => Ok(text.into()),
        (None, Some(Value::String(file))) => {
            let (path, media_type) = (folder.join(file), known::<String>(fields, "media_type"));
            let mut part = match media_type.as_deref() {
                Some("application/pdf") => Part::pdf(bytes(&path)?),
                Some(kind) if kind.starts_with("image/") => Part::image(kind, bytes(&path)?),
                _ => return open(&path),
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
                .map(|mut part| document(&mut part, folder));
            let pieces = pieces.collect::<Result<Vec<_>, _>>()?;
            Ok(pieces
                .into_iter()
                .fold(Document::default(), Document::with_document))
        }
        (Some(_), Some(_)) => Err("it has both `text` and `file`: keep one".into()),
        _ => Err("`text` or `file` must be a string".into()),
    }
}

fn bytes(path: &Path) -> Result<Vec<u8>, String> {
    let name = path.to_string_lossy();
    fs::read(path).map_err(|error| format!("cannot read {}: {error}", printable(&name)))
}

#[cfg(feature = "pdf")]
fn open(path: &Path) -> Result<Document, String> {
    Document::open(path).map_err(|error| error.to_string())
}

#[cfg(not(feature = "pdf"))]
fn open(path: &Path) -> Result<Document, String> {
    let name = printable(&path.to_string_lossy()).into_owned();
    let text = String::from_utf8(bytes(path)?).ok();
    let text = text.filter(|text| !text.starts_with("%PDF-") && !text.contains('\0'));
    let text = text.ok_or(format!(
        "{name} is not UTF-8 text, so it needs repair-core's feature `pdf`"
    ))?;
    Ok(text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .into())
}
