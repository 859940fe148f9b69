use std::collections::HashMap;
use std::path::Path;

use serde_json::{Map, Value};

use super::{Error, LabelsFile};
use crate::issue::{excerpt, quoted};
use crate::message::Document;

/// A document with its right record.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Labelled {
    /// Names the document in reports, and pairs it when two are compared.
    pub id: String,
    /// What the model is given.
    pub document: Document,
    /// The right values. A field that is left out is not scored, and `null` says that there is none.
    pub record: Value,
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
        }
    }

    /// Reads JSON Lines of `id`, `record`, and either `text` or `file`, a path from the file's folder.
    ///
    /// Anything but UTF-8 text, in this file or in a `file`, needs the feature `pdf`.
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

    pub(super) fn from_line(line: &str, number: usize, folder: &Path) -> Result<Self, String> {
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
        let document = match (take("text"), take("file")) {
            (Some(Value::String(text)), None) => text.into(),
            (None, Some(Value::String(file))) => open(&folder.join(file))?,
            (None, None) => return Err("it has no `text` or `file`".into()),
            (Some(_), Some(_)) => return Err("it has both `text` and `file`: keep one".into()),
            _ => return Err("`text` or `file` must be a string".into()),
        };
        Ok(Self::new(id, document, record))
    }
}

#[cfg(feature = "pdf")]
fn open(path: &Path) -> Result<Document, String> {
    Document::open(path).map_err(|error| error.to_string())
}

#[cfg(not(feature = "pdf"))]
fn open(path: &Path) -> Result<Document, String> {
    let name = crate::issue::printable(&path.to_string_lossy()).into_owned();
    let bytes = std::fs::read(path).map_err(|error| format!("cannot read {name}: {error}"))?;
    let text = String::from_utf8(bytes).ok();
    let text = text.filter(|text| !text.starts_with("%PDF-") && !text.contains('\0'));
    let text = text.ok_or(format!(
        "{name} is not UTF-8 text, so it needs repair-core's feature `pdf`"
    ))?;
    Ok(text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .into())
}
