use std::fs::TryLockError;
use std::path::Path;

use super::letters::Settlement;
use super::{Letters, failed, settled_path};
use crate::dead_letter::blocking::{self, BlockingPass};
use crate::dead_letter::{Error, ErrorKind, Filter, Letter, Pass};
use crate::storage::file::{self, LockTimeout, LockedFile};

struct FilePass {
    letters: Letters,
    filter: Filter,
    /// The `.settled` file, locked so that two replays cannot hand over the same letter. A pass
    /// that only browses has none.
    settlements: Option<LockedFile>,
}

pub(super) fn start(
    path: &Path,
    filter: Filter,
    timeout: LockTimeout,
) -> Result<Box<dyn Pass>, Error> {
    // After a rotation, the file may not be there until the next write.
    file::open(path).map_err(|cause| failed("write", path, &cause))?;
    let settlements = lock_settlements(path)?;
    let earlier = settlements.file.try_clone();
    let earlier = earlier.map_err(|cause| failed("read", &settlements.path, &cause))?;
    Ok(blocking::pass(FilePass {
        letters: Letters::open(path, timeout)?.without_settled_in(earlier)?,
        filter,
        settlements: Some(settlements),
    }))
}

pub(super) fn browse(
    path: &Path,
    filter: Filter,
    timeout: LockTimeout,
) -> Result<Box<dyn Pass>, Error> {
    file::open(path).map_err(|cause| failed("write", path, &cause))?;
    Ok(blocking::pass(FilePass {
        letters: Letters::open(path, timeout)?.unsettled()?,
        filter,
        settlements: None,
    }))
}

impl BlockingPass for FilePass {
    fn next(&mut self) -> Result<Option<Letter>, Error> {
        let wanted = |read: &Result<_, _>| read.as_ref().map_or(true, |it| self.filter.matches(it));
        self.letters.find(wanted).transpose()
    }

    fn settle(&mut self, event_id: String) -> Result<(), Error> {
        let settlements = self.settlements.as_ref().ok_or_else(Error::nothing_held)?;
        let settlement = Settlement::new(event_id);
        let line = serde_json::to_string(&settlement).map_err(Into::into);
        let written = line.and_then(|line| settlements.append(&line));
        written.map_err(|cause| failed("write", &settlements.path, &cause))?;
        self.letters.skip_id(settlement.event_id);
        Ok(())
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
