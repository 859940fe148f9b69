//! Which files of a folder are documents.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::files::real_path;

/// What the command keeps beside a file of its own adds one of these to that file's name.
const COMPANIONS: [&str; 3] = ["journal", "review", "settled"];

/// What file managers and archivers leave in a folder, in lower case.
const SYSTEM_FILES: [&str; 5] = [
    "desktop.ini",
    "thumbs.db",
    "__macosx",
    "$recycle.bin",
    "icon\r",
];

/// The documents in a folder and its subfolders, by name.
///
/// What cannot be looked at is among them, such as a link to nothing, so that it gets its error.
pub(super) fn documents_in(folder: &Path, own: &[&Path]) -> Result<Vec<PathBuf>> {
    let with_companions = |path: &&Path| {
        let path = real_path(path);
        let companions = COMPANIONS.map(|extension| path.with_added_extension(extension));
        companions.into_iter().chain([path])
    };
    let own: HashSet<_> = own.iter().flat_map(with_companions).collect();
    let is_wanted = |path: &Path| !is_clutter(path) && !own.contains(&real_path(path));
    let is_entered = |entry: &DirEntry| entry.depth() == 0 || is_wanted(entry.path());

    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut found = Vec::new();
    for entry in walk.into_iter().filter_entry(is_entered) {
        match entry {
            // To open a FIFO would wait for good.
            Ok(entry) if entry.file_type().is_file() => found.push(entry.into_path()),
            Ok(_) => {}
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => match error.path().filter(|_| error.depth() > 0) {
                Some(path) => found.extend(is_wanted(path).then(|| path.to_owned())),
                None => return Err(error.into()),
            },
        }
    }
    ensure!(!found.is_empty(), "it holds no documents");
    Ok(found)
}

/// Hidden files, the system's own, and the lock files of Office.
fn is_clutter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    let name = name.to_string_lossy().to_lowercase();
    name.starts_with('.') || name.starts_with("~$") || SYSTEM_FILES.contains(&&*name)
}
