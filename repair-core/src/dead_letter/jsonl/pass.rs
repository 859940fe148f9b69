use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use super::file::Patience;
use super::letters::Settlement;
use super::{Letters, failed, file, settled_path};
use crate::dead_letter::blocking::{self, BlockingPass};
use crate::dead_letter::{Error, ErrorKind, Filter, Letter, Pass};

struct FilePass {
    letters: Letters,
    filter: Filter,
    settlements: Settlements,
}

/// The `.settled` file, locked so that two replays cannot hand over the same letter.
struct Settlements {
    file: File,
    path: PathBuf,
}

pub(super) fn start(
    path: &Path,
    filter: Filter,
    patience: Patience,
) -> Result<Box<dyn Pass>, Error> {
    // After a rotation, the file may not be there until the next write.
    file::open(path).map_err(|cause| failed("write", path, &cause))?;
    let settlements = Settlements::lock(path)?;
    let so_far = settlements.file.try_clone();
    let so_far = so_far.map_err(|cause| failed("read", &settlements.path, &cause))?;
    Ok(blocking::pass(FilePass {
        letters: Letters::open(path, patience)?.without_those_in(so_far)?,
        filter,
        settlements,
    }))
}

impl BlockingPass for FilePass {
    fn next(&mut self) -> Result<Option<Letter>, Error> {
        let wanted = |read: &Result<_, _>| read.as_ref().map_or(true, |it| self.filter.matches(it));
        self.letters.find(wanted).transpose()
    }

    fn settle(&mut self, event_id: String) -> Result<(), Error> {
        let settlement = Settlement {
            version: 1,
            event_id,
            timestamp: format!("{:.3}", jiff::Timestamp::now()),
        };
        let written = self.settlements.add(&settlement);
        written.map_err(|cause| failed("write", &self.settlements.path, &cause))?;
        self.letters.skip_id(settlement.event_id);
        Ok(())
    }
}

impl Settlements {
    fn lock(letters: &Path) -> Result<Self, Error> {
        let path = settled_path(letters);
        let file = file::open(&path).map_err(|cause| failed("write", &path, &cause))?;
        match file.try_lock() {
            Ok(()) => Ok(Self { file, path }),
            Err(TryLockError::Error(cause)) => Err(failed("lock", &path, &cause)),
            Err(TryLockError::WouldBlock) => {
                let message = "another pass is settling these letters";
                Err(Error::new(ErrorKind::Unavailable, message).at(letters.display()))
            }
        }
    }

    fn add(&self, settlement: &Settlement) -> std::io::Result<()> {
        file::write_line(&self.file, &self.path, &serde_json::to_string(settlement)?)?;
        self.file.sync_data()
    }
}

// Closing is not enough while a child process that is being spawned shares the handle.
impl Drop for Settlements {
    fn drop(&mut self) {
        _ = self.file.unlock();
    }
}
