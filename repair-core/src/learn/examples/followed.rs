//! An archive that holds what a labels file holds.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::SystemTime;
use std::{fs, mem};

use super::archive::Archive;
use crate::learn::labels::{Error, Labelled, LabelsFile};
use crate::message::Document;
use crate::prompt::Example;
use crate::repair::{Approved, Settings};
use crate::validate::Contract;

pub(crate) struct Followed {
    path: PathBuf,
    archive: RwLock<Archive>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    /// The file's length and time, or `None` while there is no file.
    stamp: Option<(u64, Option<SystemTime>)>,
    /// Each line's number in the archive, by its hash. Only a new line is parsed, as it may open a PDF.
    lines: HashMap<u64, usize>,
    hasher: RandomState,
}

impl Followed {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let followed = Self {
            path: path.to_owned(),
            archive: RwLock::default(),
            seen: Mutex::default(),
        };
        followed.refresh().map(|()| followed)
    }

    /// Takes in every good line, and gives the error of the first bad one.
    fn refresh(&self) -> Result<(), Error> {
        let seen = &mut *self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = match fs::metadata(&self.path) {
            Ok(file) => Some((file.len(), file.modified().ok())),
            Err(error) if error.kind() == NotFound => None,
            // Reading it will name the cause.
            Err(_) => Some((0, None)),
        };
        if mem::replace(&mut seen.stamp, stamp) == stamp {
            return Ok(());
        }
        let file = stamp.map(|_| LabelsFile::read(&self.path)).transpose()?;
        let archive = || self.archive.write().unwrap_or_else(PoisonError::into_inner);
        let (mut gone, mut result) = (mem::take(&mut seen.lines), Ok(()));
        for line in file.iter().flat_map(LabelsFile::lines) {
            let hash = seen.hasher.hash_one(line.text);
            let known = gone.remove(&hash).or(seen.lines.get(&hash).copied());
            let add = |labelled: Labelled| archive().add(&labelled);
            match known.map_or_else(|| line.labelled().map(add), Ok) {
                Ok(number) => _ = seen.lines.insert(hash, number),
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
        contract: &dyn Contract,
        settings: &Settings,
    ) -> Option<Example> {
        if let Err(error) = self.refresh() {
            tracing::warn!(%error, "some approved records cannot be read");
        }
        let archive = self.archive.read().unwrap_or_else(PoisonError::into_inner);
        archive.example(document, contract, settings)
    }
}
