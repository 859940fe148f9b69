use std::collections::HashMap;
use std::fs;
use std::path::Path;

use serde_json::{Map, Value};

use super::Error;
use crate::issue::{excerpt, printable, quoted};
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
        let path = path.as_ref();
        let name = printable(&path.to_string_lossy()).into_owned();
        let bytes =
            fs::read(path).map_err(|error| Error::new(format!("cannot read {name}: {error}")))?;
        #[cfg(feature = "pdf")]
        let bytes = match encoding_rs::UTF_8.decode(&bytes) {
            (text, _, false) => text.into_owned().into_bytes(),
            (_, _, true) => bytes,
        };
        let bad = |number, why| Error::new(format!("{name}, line {number}: {why}"));
        let text = str::from_utf8(&bytes).map_err(|error| {
            let number = bytes[..error.valid_up_to()]
                .split(|&byte| byte == b'\n')
                .count();
            bad(
                number,
                "it is in another encoding: save the file as UTF-8".to_owned(),
            )
        })?;
        let folder = path.parent().unwrap_or(path);
        let mut lines_by_id = HashMap::new();
        // Files that were joined have a byte order mark at each seam.
        let lines = text.lines().map(|line| line.trim_start_matches('\u{feff}'));
        let filled = (1..).zip(lines).filter(|(_, line)| !line.trim().is_empty());
        let labelled = filled.map(|(number, line)| {
            let bad = |why| bad(number, why);
            let labelled = Self::from_line(line, number, folder).map_err(bad)?;
            match lines_by_id.insert(labelled.id.clone(), number) {
                Some(first) => Err(bad(format!(
                    "the id {} is on line {first} too",
                    excerpt(&quoted(&labelled.id))
                ))),
                None => Ok(labelled),
            }
        });
        labelled.collect()
    }

    fn from_line(line: &str, number: usize, folder: &Path) -> Result<Self, String> {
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
    let name = printable(&path.to_string_lossy()).into_owned();
    let bytes = fs::read(path).map_err(|error| format!("cannot read {name}: {error}"))?;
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
