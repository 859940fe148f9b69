//! Marks the letters that a person has decided, each by an empty file in the folder `.decided`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Jsonl, failed, settled_path};
use crate::dead_letter::{Error, unblock};
use crate::message::digest;

pub(super) async fn mark(store: &Jsonl, event_id: &str, is_decided: bool) -> Result<(), Error> {
    let (letters, name) = (store.path().to_owned(), digest([event_id]));
    unblock(move || {
        let folder = folder(&letters);
        let marked = if is_decided {
            fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(name), ""))
        } else {
            match fs::remove_file(folder.join(name)) {
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
                removed => removed,
            }
        };
        marked.map_err(|cause| failed("write", &folder, &cause))
    })
    .await
}

pub(super) async fn is_marked(store: &Jsonl, event_id: &str) -> Result<bool, Error> {
    let (letters, name) = (store.path().to_owned(), digest([event_id]));
    unblock(move || {
        let mark = folder(&letters).join(name);
        fs::exists(&mark).map_err(|cause| failed("read", &mark, &cause))
    })
    .await
}

fn folder(letters: &Path) -> PathBuf {
    settled_path(letters).with_extension("decided")
}
