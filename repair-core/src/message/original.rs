use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::base64_text;
use super::digest::digest_of_bytes;

/// The file that a document was opened from, or a reference to it. It is never sent to a model.
///
/// A dead letter keeps it, so that a person can see the page:
///
/// | The letter has | When |
/// | --- | --- |
/// | The file's bytes and path | By default |
/// | Only its path, size and digest | It has a path, and is over 4 MiB or the letter is of one item of a list. The document has the same bytes as an image or a PDF. The store refused the letter as too large |
/// | Neither | The store is `Redacted`, or the file is only text |
///
/// If the store refuses the smaller letter too, the boxes go, but for those of doubtful words.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Original {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    path: Option<PathBuf>,
    size: u64,
    digest: String,
    /// Empty in a reference.
    #[serde(
        default,
        with = "base64_text",
        skip_serializing_if = "<[u8]>::is_empty"
    )]
    data: Arc<[u8]>,
}

impl Original {
    #[cfg(feature = "pdf")]
    pub(crate) fn new(data: Arc<[u8]>, name: Option<&str>, path: Option<&Path>) -> Self {
        let path = path.and_then(|path| path.canonicalize().ok());
        Self {
            name: name.map(str::to_owned),
            // JSON holds only Unicode.
            path: path.filter(|path| path.to_str().is_some()),
            size: data.len() as u64,
            digest: digest_of_bytes(&data),
            data,
        }
    }

    /// The file's name, without its folder.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Where the file was when it was opened. An upload has no path.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Its bytes, unless a letter kept only a reference: because the file is large, or because the
    /// document has the same bytes as a [`Part`](crate::Part).
    pub fn data(&self) -> Option<&Arc<[u8]>> {
        Some(&self.data).filter(|data| !data.is_empty())
    }

    /// Its bytes, from its path if they were not kept. This blocks.
    ///
    /// It fails if the file is gone, or is no longer the one that was opened.
    pub fn load(&self) -> io::Result<Arc<[u8]>> {
        if let Some(data) = self.data() {
            return Ok(Arc::clone(data));
        }
        let not_kept = || {
            io::Error::new(
                io::ErrorKind::NotFound,
                "neither the file nor its path was kept",
            )
        };
        self.load_from(self.path().ok_or_else(not_kept)?)
    }

    /// Its bytes from below `folder`, as on a machine that has the files in another place. This blocks.
    ///
    /// It tries the file's name there, and then more and more of the folders that it was in. Only
    /// a file with the same size and digest is taken.
    pub fn load_below(&self, folder: impl AsRef<Path>) -> io::Result<Arc<[u8]>> {
        let known = self.path().and_then(Path::to_str).or(self.name());
        // The path may be of another system than this one.
        let names = known.unwrap_or_default().rsplit(['/', '\\']);
        let is_plain = |name: &&str| Path::new(name).file_name().is_some_and(|it| it == *name);
        let mut tail: Option<PathBuf> = None;
        let found = names.take_while(is_plain).find_map(|name| {
            let longer = tail
                .take()
                .map_or(name.into(), |tail| Path::new(name).join(tail));
            self.load_from(&folder.as_ref().join(tail.insert(longer)))
                .ok()
        });
        found.ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    /// Whether these are its bytes, by their size and digest.
    pub fn matches(&self, bytes: &[u8]) -> bool {
        bytes.len() as u64 == self.size && digest_of_bytes(bytes) == self.digest
    }

    fn load_from(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        let changed = || {
            io::Error::new(
                io::ErrorKind::InvalidData,
                "the file has changed since it was read",
            )
        };
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() || metadata.len() != self.size {
            return Err(changed());
        }
        let mut bytes = Vec::new();
        File::open(path)?.take(self.size).read_to_end(&mut bytes)?;
        if !self.matches(&bytes) {
            return Err(changed());
        }
        Ok(bytes.into())
    }

    /// Keeps only the reference.
    #[cfg(feature = "extractor")]
    pub(crate) fn drop_data(&mut self) {
        self.data = Arc::default();
    }
}

impl fmt::Debug for Original {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Original")
            .field("name", &self.name)
            .field("path", &self.path)
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}
