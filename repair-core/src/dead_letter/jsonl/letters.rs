use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{failed, settled_path, too_long};
use crate::dead_letter::{Error, ErrorKind, Letter, now};
use crate::storage::file::LockTimeout;
use crate::storage::lines::{IS_UTF16, LineReader, RawLine};
use crate::storage::version::{self, StoredError};

const SETTLEMENT_VERSION: u32 = 1;

/// The letters of a JSONL file, from [`Jsonl::read`](super::Jsonl::read).
///
/// A line that is not a letter gives an error with its [number](Error::line), and the lines after
/// it follow. A failure of the file itself gives an error and ends the iteration.
#[derive(Debug)]
pub struct Letters {
    path: PathBuf,
    lines: Option<LineReader>,
    settled: HashSet<Box<str>>,
}

/// A line of the `.settled` file.
#[derive(Serialize, Deserialize)]
pub(super) struct Settlement {
    #[serde(deserialize_with = "version::up_to::<SETTLEMENT_VERSION, _>")]
    version: u32,
    pub event_id: String,
    timestamp: String,
}

impl Settlement {
    pub fn new(event_id: String) -> Self {
        Self {
            version: SETTLEMENT_VERSION,
            event_id,
            timestamp: now(),
        }
    }
}

impl Letters {
    pub(super) fn open(path: &Path, timeout: LockTimeout) -> Result<Self, Error> {
        let cannot_read = |cause| failed("read", path, &cause);
        let lines = File::open(path).and_then(|file| LineReader::snapshot(file, timeout));
        let mut lines = lines.map_err(cannot_read)?;
        if lines.is_utf16().map_err(cannot_read)? {
            let error = Error::new(ErrorKind::Invalid, IS_UTF16);
            return Err(error.at(path.display()));
        }
        Ok(Self {
            path: path.to_owned(),
            lines: Some(lines),
            settled: HashSet::new(),
        })
    }

    /// Leaves out the letters that are settled, whose ids it keeps in memory.
    pub fn unsettled(self) -> Result<Self, Error> {
        let path = settled_path(&self.path);
        match File::open(&path) {
            Ok(file) => self.without_settled_in(file),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(self),
            Err(cause) => Err(failed("read", &path, &cause)),
        }
    }

    pub(super) fn without_settled_in(mut self, settlements: File) -> Result<Self, Error> {
        let path = settled_path(&self.path);
        let mut lines = LineReader::new(settlements);
        while let Some(line) = lines.next().map_err(|e| failed("read", &path, &e))? {
            let settlement = match line {
                RawLine::Json(json) => Some(version::parse(json, SETTLEMENT_VERSION)),
                RawLine::TooLong => None,
            };
            match settlement {
                Some(Ok(Settlement { event_id, .. })) => self.skip_id(event_id),
                // To skip it could hand a letter over twice.
                Some(Err(newer @ StoredError::Newer { .. })) => {
                    let error = Error::new(ErrorKind::NewerVersion, newer);
                    return Err(error.on_line(path.display(), lines.number));
                }
                // A torn line was never acknowledged, so its letter is rightly given again.
                _ => {
                    let file = path.display();
                    tracing::warn!(%file, line = lines.number, "a damaged settlement was skipped");
                }
            }
        }
        Ok(self)
    }

    pub(super) fn skip_id(&mut self, event_id: String) {
        self.settled.insert(event_id.into());
    }
}

impl Iterator for Letters {
    type Item = Result<Letter, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let lines = self.lines.as_mut()?;
            let letter = match lines.next().transpose()? {
                Ok(RawLine::Json(json)) => Letter::from_json(json),
                Ok(RawLine::TooLong) => Err(too_long(ErrorKind::Damaged)),
                Err(cause) => {
                    self.lines = None;
                    return Some(Err(failed("read", &self.path, &cause)));
                }
            };
            match letter {
                Ok(letter) if self.settled.contains(letter.event_id.as_str()) => {}
                Ok(letter) => return Some(Ok(letter)),
                Err(error) => return Some(Err(error.on_line(self.path.display(), lines.number))),
            }
        }
    }
}
