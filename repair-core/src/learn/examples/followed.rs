//! An archive that follows the changes to a labels file.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::SystemTime;
use std::{fs, iter, mem};

use super::archive::Archive;
use crate::learn::labels::{Error, Labelled, LabelsFile, Opener};
use crate::message::Document;
use crate::repair::{Approved, ApprovedExample, Settings};
use crate::validate::ErasedSchema;

pub(crate) struct Followed {
    path: PathBuf,
    opener: Opener,
    archive: RwLock<Archive>,
    last_read: Mutex<LastRead>,
}

#[derive(Default)]
struct LastRead {
    /// The file's length and time, or `None` while there is no file.
    stamp: Option<(u64, Option<SystemTime>)>,
    /// Each line's number in the archive, by the line's hash. Only new lines are parsed, since parsing
    /// one may open a PDF.
    lines: HashMap<u64, usize>,
    hasher: RandomState,
}

impl Followed {
    pub fn open(path: &Path, opener: Opener) -> Result<Self, Error> {
        let followed = Self {
            path: path.to_owned(),
            opener,
            archive: RwLock::default(),
            last_read: Mutex::default(),
        };
        followed.refresh().map(|()| followed)
    }

    /// Takes in every good line, and gives the error of the first bad one.
    fn refresh(&self) -> Result<(), Error> {
        let last_read = &mut *self
            .last_read
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let stamp = match fs::metadata(&self.path) {
            Ok(file) => Some((file.len(), file.modified().ok())),
            Err(error) if error.kind() == NotFound => None,
            // Reading it will name the cause.
            Err(_) => Some((0, None)),
        };
        if mem::replace(&mut last_read.stamp, stamp) == stamp {
            return Ok(());
        }
        let file = stamp.map(|_| LabelsFile::read(&self.path)).transpose()?;
        let archive = || self.archive.write().unwrap_or_else(PoisonError::into_inner);
        let mut gone = mem::take(&mut last_read.lines);
        let mut result = Ok(());
        let entries = file
            .iter()
            .flat_map(|file| iter::repeat(file).zip(&file.entries));
        for (file, entry) in entries {
            let hash = last_read.hasher.hash_one(&entry.json);
            let known = gone.remove(&hash).or(last_read.lines.get(&hash).copied());
            let add = |labelled: Labelled| archive().add(&labelled);
            match known.map_or_else(|| file.labelled(entry, &self.opener).map(add), Ok) {
                Ok(number) => _ = last_read.lines.insert(hash, number),
                Err(error) => result = result.and(Err(error)),
            }
        }
        for number in gone.into_values() {
            archive().remove(number);
        }
        result
    }
}

impl Approved for Followed {
    fn example(
        &self,
        document: &Document,
        erased: &dyn ErasedSchema,
        settings: &Settings,
    ) -> Option<ApprovedExample> {
        if let Err(error) = self.refresh() {
            tracing::warn!(%error, "some approved records cannot be read");
        }
        let archive = self.archive.read().unwrap_or_else(PoisonError::into_inner);
        archive.example(document, erased, settings)
    }
}
