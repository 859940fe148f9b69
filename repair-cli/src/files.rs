//! Schemas, gates and reports, as people save them.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use repair_core::Schema;
use serde::de::DeserializeOwned;

use crate::terminal::note;

const MAX_BYTES: u64 = 256 << 20;

/// UTF-8, or what a byte order mark names, as UTF-8.
pub fn decoded(bytes: impl Read) -> impl Read {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.utf8_passthru(true).strip_bom(true).build(bytes)
}

/// Reads a JSON Schema, or a schema that a Rust program has stored.
pub fn schema(path: &Path) -> Result<Schema> {
    let read = || anyhow::Ok(text(path)?.parse::<Schema>()?);
    let schema = read().with_context(|| format!("cannot use the schema {}", path.display()))?;
    for code in schema.left_behind() {
        note(format_args!(
            "warning: only a Rust program can check {code}"
        ));
    }
    Ok(schema)
}

pub fn json<T: DeserializeOwned>(what: &str, path: &Path) -> Result<T> {
    let read = || anyhow::Ok(serde_json::from_str(&text(path)?)?);
    read().with_context(|| format!("cannot read the {what} {}", path.display()))
}

fn text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    decoded(File::open(path)?)
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)?;
    let limit = MAX_BYTES >> 20;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "it is over {limit} MiB");
    let text = String::from_utf8(bytes).ok();
    text.context("it is in another encoding: save the file as UTF-8")
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

pub fn is_same(one: &Path, other: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path));
    real(one).is_ok_and(|one| real(other).is_ok_and(|other| one == other))
}

/// Refuses, before anything is paid for, to write where there is no folder, or to a file that
/// another option names too.
pub fn check_writable(written: &[&Path], read: &[&Path]) -> Result<()> {
    for (position, path) in written.iter().enumerate() {
        let name = path.display();
        let mut others = written[..position].iter().chain(read);
        ensure!(
            !others.any(|other| is_same(path, other)),
            "{name} is named for two purposes, and would be written to"
        );
        let has_folder = std::path::absolute(path)?
            .parent()
            .is_some_and(Path::is_dir);
        ensure!(has_folder, "cannot write {name}: its folder is not there");
        ensure!(!path.is_dir(), "cannot write {name}: it is a folder");
    }
    Ok(())
}
