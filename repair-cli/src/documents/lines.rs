//! Documents as JSON objects of `id` and `text`: a line each, or all in one list.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::iter;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::{STANDARD_INPUT, is_file};
use crate::files;

const MAX_LINE_BYTES: u64 = 64 << 20;

/// The members of one object, as they were written.
pub(super) struct DocumentLine<'a>(HashMap<String, &'a RawValue>);

impl<'a> DocumentLine<'a> {
    pub fn parse(line: &'a [u8]) -> Result<Self> {
        let line = str::from_utf8(line).ok();
        let line = line.context("it is in another encoding: save the file as UTF-8")?;
        // Files that were joined have a byte order mark at each seam.
        let line = line.trim_start_matches('\u{feff}').trim_end();
        serde_json::from_str(line).map(Self).map_err(|error| {
            let column = error.column();
            anyhow!("each line must be one JSON object, and this fails at column {column}")
        })
    }

    /// A number keeps its digits, since `1.10` and `1.1` are two ids.
    pub fn id(&self) -> Result<Option<String>> {
        let Some(json) = self.0.get("id").map(|id| id.get()) else {
            return Ok(None);
        };
        if json.starts_with(|first: char| first == '-' || first.is_ascii_digit()) {
            return Ok(Some(json.to_owned()));
        }
        serde_json::from_str(json).map_err(|_| anyhow!("`id` must be text or a number"))
    }

    pub fn text(&self) -> Result<String> {
        let text = self.0.get("text");
        match text.map(|text| serde_json::from_str::<String>(text.get())) {
            Some(Ok(text)) if !text.trim().is_empty() => Ok(text),
            _ => bail!("it has no `text`"),
        }
    }

    /// Other JSON has a `text` too, as the messages of a chat do.
    fn is_document(&self) -> bool {
        self.0.contains_key("text") && (self.0.len() == 1 || self.0.contains_key("id"))
    }
}

/// The elements of a `.json` file that is a list of documents. Any other is one document.
pub(super) fn document_list(path: &Path) -> Option<Vec<Result<Vec<u8>>>> {
    if !path.extension()?.eq_ignore_ascii_case("json") || !is_file(path) {
        return None;
    }
    let text = files::text(path).ok()?;
    let is_document = |json: &&RawValue| {
        DocumentLine::parse(json.get().as_bytes()).is_ok_and(|line| line.is_document())
    };
    if let Err(error) = serde_json::from_str::<IgnoredAny>(&text) {
        // As one document, a damaged list could give one valid record for all of its own.
        let (_, elements) = text.split_once('[')?;
        let first = <&RawValue>::deserialize(&mut Deserializer::from_str(elements)).ok()?;
        let error = anyhow!("the list of documents is not valid JSON: {error}");
        return is_document(&first).then(|| vec![Err(error)]);
    }
    let elements: Vec<&RawValue> = serde_json::from_str(&text).ok()?;
    let bytes = elements.iter().map(|element| Ok(element.get().into()));
    elements.iter().any(is_document).then(|| bytes.collect())
}

/// The lines that are not blank, with their numbers. They end early only if the file fails.
pub(super) fn of_file(path: &Path) -> impl Iterator<Item = (usize, Result<Vec<u8>>)> + use<> {
    let source: io::Result<Box<dyn Read>> = if path == STANDARD_INPUT {
        Ok(Box::new(io::stdin()))
    } else {
        File::open(path).map(|file| Box::new(file) as _)
    };
    let mut rest = Some(source.map(|source| BufReader::new(files::decoded(source))));
    let mut is_inside_line = false;
    let lines = iter::from_fn(move || {
        let line = rest.take()?.map_err(Into::into).and_then(|mut reader| {
            if is_inside_line {
                reader.skip_until(b'\n')?;
            }
            let mut line = Vec::new();
            let mut limited = (&mut reader).take(MAX_LINE_BYTES);
            limited.read_until(b'\n', &mut line)?;
            is_inside_line = limited.limit() == 0 && !line.ends_with(b"\n");
            rest = (!line.is_empty()).then_some(Ok(reader));
            let limit = MAX_LINE_BYTES >> 20;
            ensure!(!is_inside_line, "the line is over {limit} MiB");
            Ok(line)
        });
        Some(line)
    });
    let is_blank = |line: &Vec<u8>| line.trim_ascii().is_empty();
    (1..)
        .zip(lines)
        .filter(move |(_, line)| !line.as_ref().is_ok_and(is_blank))
}
