use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cells::CellStyle;
use super::{Error, LabelsFile, Opener};
use crate::issue::{excerpt, quoted};
use crate::message::Document;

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
    /// The document's own id, where `id` is that of a letter. Reports then show this one.
    pub document_id: Option<String>,
    /// Set while `record` holds the cells of a table.
    pub(crate) cells: Option<CellStyle>,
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
            document_id: None,
            cells: None,
        }
    }

    /// Reads a file of labels: JSON Lines, one JSON list, CSV or a spreadsheet. The error names the
    /// first bad line.
    ///
    /// ```json
    /// {"id": "r-1", "text": "OAK CAFE\nTOTAL RM 9.50", "record": {"shop": "Oak Cafe", "total": 9.5}}
    /// {"id": "r-2", "file": "scans/2.pdf", "record": {"total": "RM 1,250.00"}}
    /// ```
    ///
    /// | Key or column | Holds |
    /// | --- | --- |
    /// | `id` | Text or a number, once in the file. By default the label's place, as `line 7`, and in a table its `file` |
    /// | `text` or `file` | The document, or its path from the labels' folder |
    /// | `record` (or `gold`) | The right values, as your type serialises them. If the first label has none, all other keys are the record |
    /// | `media_type` | If it names an image or a PDF, the `file` is sent as it is |
    /// | `parts` | In JSON, in place of `text` or `file`: a list of objects with those keys. `transcribed` marks a file whose text is another part |
    /// | `markup`, `locale` | As `markdown` and `de-CH` |
    /// | `drawn`, `document_id` | `sample` or `escalation`, and the document's own id, as a review writes them |
    ///
    /// # Tables
    ///
    /// The header is the row that names a column `file` or `text`. Rows above it, empty rows and
    /// columns with no name are passed over. Cells are parted by a comma, a semicolon, a tab or `|`.
    /// Of a spreadsheet (XLSX, XLS or ODS), the rows and columns that it shows are read, with the
    /// numbers and dates that it stores.
    ///
    /// - Each other column is a field, as `total` or `seller.name`. For a field with one of the names
    ///   above, write `record.id`.
    /// - An empty cell says that there is no value. In a field that must have one, it leaves the field
    ///   unlabelled, and `null` says that there is none.
    /// - A list is JSON in one cell, columns such as `lines.0.amount`, or a row for each element with
    ///   columns such as `lines.amount`. Those rows repeat the `id` or `file`, or leave it empty.
    ///
    /// A table has no types, so [`record`](Self::record) holds each cell as text, and a list of rows for
    /// a document that has several. It is read by the schema when it is used.
    ///
    /// A spreadsheet needs the feature `files`. Anything else but UTF-8 text, in this file or in a
    /// `file` with no `media_type`, needs `pdf`.
    pub fn read(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        read(path.as_ref(), &Opener::default())
    }

    /// [Reads](Self::read) labels whose files need a password, other languages for OCR, or other options.
    #[cfg(feature = "pdf")]
    pub fn read_with(
        path: impl AsRef<Path>,
        options: &crate::open::OpenOptions,
    ) -> Result<Vec<Self>, Error> {
        read(path.as_ref(), &Opener::new(options))
    }

    /// What people call the document.
    pub(crate) fn name(&self) -> &str {
        self.document_id.as_deref().unwrap_or(&self.id)
    }
}

fn read(path: &Path, opener: &Opener) -> Result<Vec<Labelled>, Error> {
    let (file, mut places) = (LabelsFile::read(path)?, HashMap::new());
    let labelled = file.entries.iter().map(|entry| {
        let labelled = file.labelled(entry, opener)?;
        let Some(first) = places.insert(labelled.id.clone(), entry.place) else {
            return Ok(labelled);
        };
        let id = excerpt(&quoted(&labelled.id));
        Err(file.error(entry, format!("the id {id} is on {first} too")))
    });
    labelled.collect()
}
