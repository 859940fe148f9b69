//! Writes an approved record as a labelled document.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

use serde::Deserialize;

use super::Decision;
use crate::dead_letter::Letter;
use crate::issue::quoted;
use crate::json::Ordered;
use crate::message::{Document, Part, digest};
use crate::repair::Status;
use crate::storage::file::{self, LockedFile};
use crate::storage::lines::{LineReader, RawLine, torn_tail};

pub(super) const FILE: &str = "labels.jsonl";
/// The folder of the labels' images and PDFs.
pub(super) const MEDIA: &str = "files";
const LINE_START: &str = r#"{"id":"#;

/// A redacted document is not the one that the model read, and a file that could not be opened has none.
pub(super) fn can_be_made_of(letter: &Letter) -> bool {
    !letter.redacted && !letter.document.parts.is_empty()
}

/// The ids of the labels in the file.
pub(super) fn ids(path: &Path) -> io::Result<HashSet<String>> {
    #[derive(Deserialize)]
    struct LabelId {
        id: String,
    }

    let mut lines = LineReader::new(file::open(path)?);
    let mut ids = HashSet::new();
    while let Some(line) = lines.next()? {
        if let RawLine::Json(json) = line {
            ids.extend(serde_json::from_slice(json).map(|LabelId { id }| id));
        }
    }
    Ok(ids)
}

/// Adds the label as one line, after the files that it names. Each id may be in the file only once,
/// so a label that `may_be_there` from an earlier try is looked for first.
pub(super) fn write(
    folder: &Path,
    decision: &Decision,
    document: &Document,
    may_be_there: bool,
) -> io::Result<()> {
    let Some(record) = decision.record.as_deref().and_then(Ordered::parse) else {
        return Ok(());
    };
    let labels = LockedFile::open(&folder.join(FILE))?;
    // A torn line would make the whole file unreadable. Its decision is delivered again.
    if let Some(length) = torn_tail(&labels.file, LINE_START.as_bytes())? {
        labels.file.set_len(length)?;
    }
    if may_be_there && has_label(&labels.file, &decision.event_id)? {
        return labels.file.sync_data();
    }
    let drawn = match decision.status {
        Status::Sampled => "sample",
        _ => "escalation",
    };
    let mut label = vec![("id", decision.event_id.as_str().into())];
    label.extend(document.id.clone().map(|id| ("document_id", id.into())));
    label.push(("drawn", drawn.into()));
    let conventions = [
        ("markup", serde_json::to_value(document.markup)?),
        ("locale", serde_json::to_value(&document.locale)?),
    ];
    label.extend(
        conventions
            .iter()
            .filter_map(|(key, it)| Some((*key, it.as_str()?.into()))),
    );
    let saved = document.parts.iter().enumerate().map(|(position, part)| {
        let name = format!("{}-{position}", digest([&decision.id]));
        save(part, folder, &name)
    });
    let mut parts = saved.collect::<io::Result<Vec<_>>>()?;
    match parts.len() {
        1 => label.append(&mut parts[0]),
        _ => label.push((
            "parts",
            Ordered::list(parts.into_iter().map(Ordered::object)),
        )),
    }
    label.push(("record", record));
    labels.append(&Ordered::object(label).to_string())
}

fn has_label(labels: &File, id: &str) -> io::Result<bool> {
    let start = format!("{LINE_START}{},", quoted(id));
    let mut labels = labels.try_clone()?;
    labels.rewind()?;
    let mut lines = LineReader::new(labels);
    while let Some(line) = lines.next()? {
        if matches!(line, RawLine::Json(json) if json.starts_with(start.as_bytes())) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The keys that stand for a part. An image or a PDF goes to a file of this name.
fn save(part: &Part, folder: &Path, name: &str) -> io::Result<Vec<(&'static str, Ordered)>> {
    let (media_type, data, transcribed) = match part {
        Part::Text(text) => return Ok(vec![("text", text.as_str().into())]),
        Part::Image {
            media_type,
            data,
            transcribed,
        } => (media_type.as_str(), data, *transcribed),
        Part::Pdf { data, transcribed } => ("application/pdf", data, *transcribed),
    };
    let extension = match media_type.split_once('/') {
        Some((_, known @ ("pdf" | "png" | "jpeg" | "webp" | "gif"))) => known,
        _ => "bin",
    };
    let name = format!("{MEDIA}/{name}.{extension}");
    let path = folder.join(&name);
    let mut saved = file::open(&path)?;
    saved.set_len(0)?;
    saved.write_all(data)?;
    saved.sync_data()?;
    file::sync_folder_of(&path)?;
    let mut keys = vec![("file", name.into()), ("media_type", media_type.into())];
    keys.extend(transcribed.then_some(("transcribed", true.into())));
    Ok(keys)
}
