//! Writes an approved record as a labelled document.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use serde::de::IgnoredAny;

use super::Decision;
use crate::dead_letter::file::{self, Locked};
use crate::issue::quoted;
use crate::json::Ordered;
use crate::message::{Document, Part, digest};
use crate::repair::Status;

pub(super) const FILE: &str = "labels.jsonl";
/// The folder of the labels' images and PDFs.
pub(super) const MEDIA: &str = "files";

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
    let labels = Locked::open(&folder.join(FILE))?;
    if may_be_there && recover(&labels, &decision.event_id)? {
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
    labels.add(&Ordered::object(label).to_string())
}

/// Whether the file has this id. A last line that a crash cut off is taken away, since it would
/// make the whole file unreadable.
fn recover(labels: &Locked, id: &str) -> io::Result<bool> {
    let start = format!("{{\"id\":{},", quoted(id));
    let (mut reader, mut line, mut whole) = (BufReader::new(&labels.file), Vec::new(), 0);
    while reader.read_until(b'\n', &mut line)? > 0 {
        let is_torn = || serde_json::from_slice::<IgnoredAny>(&line).is_err_and(|it| it.is_eof());
        if !line.ends_with(b"\n") && is_torn() {
            labels.file.set_len(whole)?;
        } else if line.starts_with(start.as_bytes()) {
            return Ok(true);
        }
        whole += line.len() as u64;
        line.clear();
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
