//! Documents from files and from standard input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use repair_core::{Document, Part};
use serde::de::DeserializeOwned;

/// The document in a file, or else on standard input.
pub fn document(file: Option<&Path>) -> anyhow::Result<Document> {
    let mut document = match file.filter(|path| *path != "-") {
        Some(path) => Document::open(path)?,
        None if io::stdin().is_terminal() => {
            bail!("name a file, or pipe a document to standard input")
        }
        None => Document::read(io::stdin()).context("cannot read standard input")?,
    };
    // A recording then fits its text with or without a last line break.
    if let [Part::Text(text)] = &mut *document.parts {
        text.truncate(text.trim_end().len());
    }
    Ok(document)
}

/// The rows of a JSONL file, each with its line number, read one at a time. Blank lines are skipped.
pub fn rows<R: DeserializeOwned>(
    path: &Path,
) -> anyhow::Result<impl Iterator<Item = (usize, anyhow::Result<R>)> + use<R>> {
    let name = path.display().to_string();
    let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
    ensure!(!file.metadata()?.is_dir(), "{name} is a folder");
    let mut decoder = DecodeReaderBytesBuilder::new();
    let text = decoder.utf8_passthru(true).strip_bom(true).build(file);
    let lines = (1..).zip(BufReader::new(text).lines());
    let filled = lines.filter(|(_, line)| !line.as_ref().is_ok_and(|line| line.trim().is_empty()));
    Ok(filled.map(move |(number, line)| {
        let row = line
            .map_err(anyhow::Error::from)
            .and_then(|line| Ok(serde_json::from_str(&line)?));
        (
            number,
            row.with_context(|| format!("{name}, line {number}")),
        )
    }))
}
