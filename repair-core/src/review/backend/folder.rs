//! A review's state as files, whose locks hold between processes.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::{Backend, BackendFuture, LogPosition, LogTail, ReviewLog};
use crate::dead_letter::unblock;
use crate::message::digest;
use crate::review::error::failed;
use crate::storage::file::LockedFile;
use crate::storage::lines::{LineReader, RawLine};

const JOURNAL: &str = "decisions.jsonl";
const CLAIMS: &str = "claims.json";
const DELIVERY_LOCK: &str = "delivery.lock";

#[derive(Clone)]
pub(in crate::review) struct FolderBackend(pub Arc<Path>);

impl FolderBackend {
    /// The folder of the drafts, within the review's.
    pub const DRAFTS: &str = "drafts";

    fn path(&self, log: ReviewLog<'_>) -> PathBuf {
        match log {
            ReviewLog::Journal => self.0.join(JOURNAL),
            // An id may hold any character.
            ReviewLog::Draft(event_id) => {
                let name = format!("{}.jsonl", digest([event_id]));
                self.0.join(Self::DRAFTS).join(name)
            }
        }
    }
}

impl Backend for FolderBackend {
    fn read<'a>(&'a self, log: ReviewLog<'a>, from: LogPosition) -> BackendFuture<'a, LogTail> {
        at_file(self.path(log), move |path| read(path, from))
    }

    fn append<'a>(
        &'a self,
        log: ReviewLog<'a>,
        end: LogPosition,
        line: String,
    ) -> BackendFuture<'a, bool> {
        at_file(self.path(log), move |path| {
            let log = LockedFile::open(path)?;
            if log.file.metadata()?.len() != end.bytes {
                return Ok(false);
            }
            log.append(&line).map(|()| true)
        })
    }

    fn remove_draft<'a>(&'a self, event_id: &'a str) -> BackendFuture<'a, ()> {
        at_file(self.path(ReviewLog::Draft(event_id)), |path| {
            or_default_if_missing(fs::remove_file(path))
        })
    }

    fn drafted(&self, event_ids: Vec<String>) -> BackendFuture<'_, HashSet<String>> {
        let folder = self.clone();
        Box::pin(unblock(move || {
            let has_draft = |id: &String| folder.path(ReviewLog::Draft(id)).exists();
            Ok(event_ids.into_iter().filter(has_draft).collect())
        }))
    }

    fn claims(&self) -> BackendFuture<'_, (String, Timestamp)> {
        at_file(self.0.join(CLAIMS), |path| {
            Ok((text_of(&LockedFile::open(path)?)?, Timestamp::now()))
        })
    }

    // Not synced, since a claim that a crash loses would soon have lapsed.
    fn swap_claims(&self, old: String, new: String) -> BackendFuture<'_, bool> {
        at_file(self.0.join(CLAIMS), move |path| {
            let claims = LockedFile::open(path)?;
            if text_of(&claims)? != old {
                return Ok(false);
            }
            crate::storage::file::truncate(path, 0)?;
            (&claims.file).write_all(new.as_bytes()).map(|()| true)
        })
    }

    fn lock_delivery(&self) -> BackendFuture<'_, Box<dyn Send>> {
        at_file(self.0.join(DELIVERY_LOCK), |path| {
            Ok(Box::new(LockedFile::open(path)?) as Box<dyn Send>)
        })
    }
}

/// Runs `work` on a blocking thread, and names the file if it fails.
fn at_file<T: Send + 'static>(
    path: PathBuf,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> BackendFuture<'static, T> {
    Box::pin(unblock(move || work(&path).map_err(failed(&path))))
}

fn read(path: &Path, mut from: LogPosition) -> io::Result<LogTail> {
    let mut tail = LogTail {
        place: path.display().to_string(),
        end: from,
        ..LogTail::default()
    };
    if or_default_if_missing(fs::metadata(path).map(|it| it.len()))? == from.bytes {
        return Ok(tail);
    }
    let log = LockedFile::open(path)?;
    let bytes = log.file.metadata()?.len();
    if bytes < from.bytes {
        (from, tail.is_rewound) = (LogPosition::default(), true);
    }
    let mut file = log.file.try_clone()?;
    file.seek(SeekFrom::Start(from.bytes))?;
    let mut reader = LineReader::new(file);
    while let Some(line) = reader.next()? {
        let RawLine::Json(json) = line else {
            return Err(io::Error::other("a line is too long"));
        };
        let json = json.to_vec();
        tail.lines.push((from.lines + reader.number, json));
    }
    let lines = from.lines + reader.number;
    tail.end = LogPosition { lines, bytes };
    Ok(tail)
}

fn text_of(locked: &LockedFile) -> io::Result<String> {
    let mut bytes = Vec::new();
    (&locked.file).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn or_default_if_missing<T: Default>(result: io::Result<T>) -> io::Result<T> {
    match result {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(T::default()),
        result => result,
    }
}
