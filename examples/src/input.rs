//! Documents from files and from standard input.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use repair_core::{Document, Part};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

/// More than a provider takes in one request.
const MAX_BYTES: u64 = 32 << 20;

/// The document in a file, or else on standard input. Images and PDFs are known by their extension.
pub fn document(file: Option<&Path>) -> anyhow::Result<Document> {
    let Some(path) = file.filter(|path| *path != "-") else {
        ensure!(
            !io::stdin().is_terminal(),
            "name a file, or pipe a document to standard input"
        );
        return Ok(text(io::stdin())
            .context("cannot read standard input")?
            .into());
    };
    let name = path.display().to_string();
    let part = part(path).with_context(|| format!("cannot read {name}"))?;
    Ok(Document::from(part).with_id(name))
}

fn part(path: &Path) -> anyhow::Result<Part> {
    ensure!(
        fs::metadata(path)?.len() <= MAX_BYTES,
        "it is larger than 32 MiB"
    );
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    Ok(match extension.to_lowercase().as_str() {
        "pdf" => Part::pdf(fs::read(path)?),
        "jpg" | "jpeg" => Part::image("image/jpeg", fs::read(path)?),
        kind @ ("png" | "webp" | "gif") => Part::image(format!("image/{kind}"), fs::read(path)?),
        _ => text(File::open(path)?)?.into(),
    })
}

fn text(bytes: impl Read) -> anyhow::Result<String> {
    let mut text = Vec::new();
    decoded(bytes).take(MAX_BYTES + 1).read_to_end(&mut text)?;
    ensure!(text.len() as u64 <= MAX_BYTES, "it is larger than 32 MiB");
    let Some(text) = String::from_utf8(text)
        .ok()
        .filter(|text| !text.contains('\0'))
    else {
        bail!("it is not text in UTF-8, or in UTF-16 with a byte order mark");
    };
    ensure!(!text.trim().is_empty(), "it is empty");
    Ok(text.trim().replace("\r\n", "\n"))
}

fn decoded(bytes: impl Read) -> impl Read {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.utf8_passthru(true).strip_bom(true).build(bytes)
}

/// The rows of a JSONL file, each with its line number, read one at a time. Blank lines are skipped.
pub fn rows<R: DeserializeOwned>(
    path: &Path,
) -> anyhow::Result<impl Iterator<Item = (usize, anyhow::Result<R>)> + use<R>> {
    let name = path.display().to_string();
    let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
    ensure!(!file.metadata()?.is_dir(), "{name} is a folder");
    let lines = (1..).zip(BufReader::new(decoded(file)).lines());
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

/// Reads a field that people write as a string or as a number.
pub fn text_or_number<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(match serde_json::Value::deserialize(from)? {
        serde_json::Value::Null => None,
        serde_json::Value::String(text) => Some(text),
        other => Some(other.to_string()),
    })
}
