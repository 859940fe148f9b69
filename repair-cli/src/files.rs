//! Reads files as people save them, and writes files whole.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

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

pub fn text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    decoded(File::open(path)?)
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)?;
    let limit = MAX_BYTES >> 20;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "it is over {limit} MiB");
    let text = String::from_utf8(bytes).ok();
    text.context("it is in another encoding: save the file as UTF-8")
}

/// Options with which a new file is for its owner alone, as whatever holds documents is.
pub fn private() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

/// Writes a file, which takes the place of an older one only once it is whole.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    replace(path, |file| file.write_all(content.as_ref()))
}

/// As [`write`], with content that a function writes. The file keeps the rights of the older one.
pub fn replace(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let written = if path.exists() && !path.is_file() {
        let device = private().open(path);
        device.and_then(|mut device| write(&mut device))
    } else {
        replace_file(&real_path(path), write)
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn replace_file(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    // One name, so that the next write clears away what a kill has left.
    let name = [
        ".".as_ref(),
        path.file_name().unwrap_or_default(),
        ".new".as_ref(),
    ];
    let draft = path.with_file_name(OsString::from_iter(name));
    _ = fs::remove_file(&draft);
    let mut file = private().create_new(true).open(&draft)?;
    let written = write(&mut file).and_then(|()| {
        if let Ok(older) = fs::metadata(path) {
            file.set_permissions(older.permissions())?;
        }
        file.sync_all()?;
        fs::rename(&draft, path)
    });
    if written.is_err() {
        _ = fs::remove_file(&draft);
    }
    written?;
    match path.parent() {
        Some(folder) if cfg!(unix) => File::open(folder)?.sync_all(),
        _ => Ok(()),
    }
}

/// The path that a file has however it is named, also before it is there.
pub fn real_path(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let in_real_folder = || {
        let folder = absolute.parent()?.canonicalize().ok()?;
        Some(folder.join(absolute.file_name()?))
    };
    let real = path.canonicalize().ok().or_else(in_real_folder);
    real.unwrap_or(absolute)
}

/// Refuses, before anything is paid for, to write where there is no folder, or to a file that
/// another option names too.
pub fn check_writable(written: &[&Path], read: &[&Path]) -> Result<()> {
    let mut named: HashSet<_> = read.iter().map(|path| real_path(path)).collect();
    for path in written {
        let name = path.display();
        ensure!(
            named.insert(real_path(path)),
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
