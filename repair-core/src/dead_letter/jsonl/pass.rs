use std::fs::TryLockError;
use std::path::Path;

use super::letters::{note_settlements, open_settlements};
use super::{Jsonl, Letters, failed, settled_path};
use crate::dead_letter::blocking::{self, BlockingPass};
use crate::dead_letter::ledger::{Ledger, key_of};
use crate::dead_letter::settlement::Settlement;
use crate::dead_letter::{Error, ErrorKind, Filter, Letter, Pass};
use crate::storage::file::{self, LockTimeout, LockedFile};

struct FilePass {
    letters: Box<dyn Iterator<Item = Result<Letter, Error>> + Send>,
    filter: Filter,
    /// The `.settled` file, locked so that two replays cannot hand over the same letter. A pass
    /// that only browses has none.
    settlements: Option<LockedFile>,
    purpose: Settling,
    held_key: String,
}

/// What it means that a pass settles a letter.
#[derive(Clone, Copy)]
pub(super) enum Settling {
    /// Its document is dealt with.
    Done,
    /// Another store has it. If it is an error, the letter that replaces it must still be moved.
    Moved,
}

pub(super) fn start(
    path: &Path,
    filter: Filter,
    purpose: Settling,
    timeout: LockTimeout,
) -> Result<Box<dyn Pass>, Error> {
    // After a rotation, the file may not be there until the next write.
    file::open(path).map_err(|cause| failed("write", path, &cause))?;
    let settlements = lock_settlements(path)?;
    let earlier = settlements.file.try_clone();
    let earlier = earlier.map_err(|cause| failed("read", &settlements.path, &cause))?;
    Ok(blocking::pass(FilePass {
        letters: Box::new(Letters::open(path, timeout)?.without_settled_in(Some(earlier))?),
        filter,
        settlements: Some(settlements),
        purpose,
        held_key: String::new(),
    }))
}

pub(super) fn browse(
    store: &Jsonl,
    filter: Filter,
    timeout: LockTimeout,
) -> Result<Box<dyn Pass>, Error> {
    let path = store.path();
    let file = file::open(path).map_err(|cause| failed("write", path, &cause))?;
    let found = filter.wanted_event_id().map(|id| store.look_up(&file, id));
    let found = found.transpose().map_err(|e| failed("read", path, &e))?;
    let letters: Box<dyn Iterator<Item = _> + Send> = match found.flatten() {
        Some(letter) => {
            let mut ledger = Ledger::default();
            note_settlements(open_settlements(path)?, path, &mut ledger)?;
            Box::new(ledger.claim(&letter).then_some(Ok(letter)).into_iter())
        }
        None => Box::new(Letters::open(path, timeout)?.unsettled()?),
    };
    Ok(blocking::pass(FilePass {
        letters,
        filter,
        settlements: None,
        purpose: Settling::Done,
        held_key: String::new(),
    }))
}

impl BlockingPass for FilePass {
    fn next(&mut self) -> Result<Option<Letter>, Error> {
        let wanted = |read: &Result<_, _>| read.as_ref().map_or(true, |it| self.filter.matches(it));
        let letter = self.letters.find(wanted).transpose()?;
        self.held_key = letter.as_ref().map(key_of).unwrap_or_default();
        Ok(letter)
    }

    fn settle(&mut self, event_id: String) -> Result<(), Error> {
        let settlements = self.settlements.as_ref().ok_or_else(Error::nothing_held)?;
        let line = Settlement::json_for(match self.purpose {
            Settling::Done => &event_id,
            Settling::Moved => &self.held_key,
        });
        let written = settlements.append(&line);
        written.map_err(|cause| failed("write", &settlements.path, &cause))
    }
}

fn lock_settlements(letters: &Path) -> Result<LockedFile, Error> {
    let path = settled_path(letters);
    let file = file::open(&path).map_err(|cause| failed("write", &path, &cause))?;
    match file.try_lock() {
        Ok(()) => Ok(LockedFile { file, path }),
        Err(TryLockError::Error(cause)) => Err(failed("lock", &path, &cause)),
        Err(TryLockError::WouldBlock) => {
            let message = "another pass is settling these letters";
            Err(Error::new(ErrorKind::Unavailable, message).at(letters.display()))
        }
    }
}
