use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::index::{self, LineIndex};
use super::{failed, settled_path, too_long};
use crate::dead_letter::ledger::Ledger;
use crate::dead_letter::settlement::Settlement;
use crate::dead_letter::{Error, ErrorKind, Letter};
use crate::storage::file::LockTimeout;
use crate::storage::lines::{IS_UTF16, LineReader, RawLine};

/// The letters of a JSONL file, from [`Jsonl::read`](super::Jsonl::read).
///
/// A line that is not a letter gives an error with its [number](Error::line), and the lines after
/// it follow. A failure of the file itself gives an error and ends the iteration.
#[derive(Debug)]
pub struct Letters {
    path: PathBuf,
    lines: Option<LineReader>,
    /// Without one, every line is given.
    ledger: Option<Ledger>,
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
            ledger: None,
        })
    }

    /// Leaves out the letters that are settled or replaced, and gives each id once. It keeps the ids
    /// in memory.
    pub fn unsettled(self) -> Result<Self, Error> {
        let settlements = open_settlements(&self.path)?;
        self.without_settled_in(settlements)
    }

    pub(super) fn without_settled_in(mut self, settlements: Option<File>) -> Result<Self, Error> {
        let mut ledger = repeats_in(&self.path).map_err(|e| failed("read", &self.path, &e))?;
        note_settlements(settlements, &self.path, &mut ledger)?;
        self.ledger = Some(ledger);
        Ok(self)
    }
}

/// A ledger of the ids that have several lines. Any other letter stands.
fn repeats_in(path: &Path) -> io::Result<Ledger> {
    let mut ledger = Ledger::default();
    // A pipe cannot be read twice.
    if path.is_file() {
        let (file, mut index) = (File::open(path)?, LineIndex::default());
        index.catch_up(&file)?;
        for start in index.repeats() {
            if let Some(letter) = index::letter_at(&file, start)? {
                ledger.note(&letter);
            }
        }
    }
    Ok(ledger)
}

/// The `.settled` file of the letters at `letters`, if there is one.
pub(super) fn open_settlements(letters: &Path) -> Result<Option<File>, Error> {
    let path = settled_path(letters);
    match File::open(&path) {
        Ok(file) => Ok(Some(file)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(failed("read", &path, &cause)),
    }
}

pub(super) fn note_settlements(
    settlements: Option<File>,
    letters: &Path,
    ledger: &mut Ledger,
) -> Result<(), Error> {
    let Some(file) = settlements else {
        return Ok(());
    };
    let path = &settled_path(letters);
    let (mut lines, name) = (LineReader::new(file), path.display());
    while let Some(line) = lines.next().map_err(|e| failed("read", path, &e))? {
        let settled = match line {
            RawLine::Json(json) => Settlement::id_in(json),
            RawLine::TooLong => Ok(None),
        };
        let line = lines.number;
        match settled.map_err(|error| error.on_line(&name, line))? {
            Some(event_id) => ledger.note_settled(&event_id),
            None => tracing::warn!(file = %name, line, "a damaged settlement was skipped"),
        }
    }
    Ok(())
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
                Ok(letter) => {
                    if self.ledger.as_mut().is_none_or(|it| it.claim(&letter)) {
                        return Some(Ok(letter));
                    }
                }
                Err(error) => return Some(Err(error.on_line(self.path.display(), lines.number))),
            }
        }
    }
}
