//! Where a review keeps its decisions, drafts and claims.
//!
//! A write names what its writer last read, and is refused if another came between. So the rules of
//! who was first are written once, and hold in a folder and in a database alike.

mod folder;
#[cfg(feature = "postgres")]
mod postgres;

use std::collections::HashSet;

use jiff::Timestamp;
use serde::de::DeserializeOwned;

pub(super) use folder::FolderBackend;
#[cfg(feature = "postgres")]
pub(super) use postgres::PostgresBackend;

use crate::dead_letter::{Error, ErrorKind, Letter};
use crate::provider::BoxFuture;
use crate::storage::version::{self, StoredError};

type BackendFuture<'a, T> = BoxFuture<'a, Result<T, Error>>;

pub(super) trait Backend: Send + Sync {
    /// The lines of `log` after `from`.
    fn read<'a>(&'a self, log: ReviewLog<'a>, from: LogPosition) -> BackendFuture<'a, LogTail>;

    /// Adds a line durably, unless the log has grown past `end`.
    fn append<'a>(
        &'a self,
        log: ReviewLog<'a>,
        end: LogPosition,
        line: String,
    ) -> BackendFuture<'a, bool>;

    fn remove_draft<'a>(&'a self, event_id: &'a str) -> BackendFuture<'a, ()>;

    /// Those of the letters that have a draft.
    fn drafted(&self, event_ids: Vec<String>) -> BackendFuture<'_, HashSet<String>>;

    /// The text of the claims, and the time by a clock that all servers share.
    fn claims(&self) -> BackendFuture<'_, (String, Timestamp)>;

    /// Replaces the claims, unless they are no longer `old`.
    fn swap_claims(&self, old: String, new: String) -> BackendFuture<'_, bool>;

    /// Keeps other deliveries waiting until the result is dropped, or its process dies.
    fn lock_delivery(&self) -> BackendFuture<'_, Box<dyn Send>>;

    /// Whether its servers may each have a folder of their own, and so labels of their own.
    fn is_remote(&self) -> bool {
        false
    }

    /// A letter that may be settled, if this backend stands beside the letters.
    fn settled_letter<'a>(&'a self, _event_id: &'a str) -> BackendFuture<'a, Option<Letter>> {
        Box::pin(async { Ok(None) })
    }
}

/// Lines of JSON that are only appended to.
#[derive(Clone, Copy)]
pub(super) enum ReviewLog<'a> {
    Journal,
    /// The edits to the letter of this id.
    Draft(&'a str),
}

#[derive(Clone, Copy, Default)]
pub(super) struct LogPosition {
    lines: u64,
    /// Only a file counts these.
    bytes: u64,
}

#[derive(Default)]
pub(super) struct LogTail {
    /// Names the log in errors.
    place: String,
    /// Each with its number, from 1.
    lines: Vec<(u64, Vec<u8>)>,
    pub end: LogPosition,
    /// Whether the log was cut short by hand, so that these lines are from its start.
    pub is_rewound: bool,
}

impl LogTail {
    /// A torn line was never acknowledged, so it is passed over. To skip any other unreadable line
    /// could lose an edit, or apply a decision twice.
    pub fn parse<T: DeserializeOwned>(&self, what: &str, latest: u32) -> Result<Vec<T>, Error> {
        let parse = |(number, line): &(u64, Vec<u8>)| {
            let error = match version::parse(line, latest) {
                Ok(parsed) => return Some(Ok(parsed)),
                Err(StoredError::Torn) => return None,
                Err(StoredError::Damaged(fault)) => {
                    let message = format_args!("not a line of {what}: {fault}");
                    Error::new(ErrorKind::Damaged, message)
                }
                Err(newer @ StoredError::Newer { .. }) => {
                    Error::new(ErrorKind::NewerVersion, newer)
                }
            };
            Some(Err(error.on_line(&self.place, *number)))
        };
        self.lines.iter().filter_map(parse).collect()
    }
}
