//! The letters that earlier jobs left in the store, and which of them no longer hold.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::dead_letter::{Error, ErrorKind, Filter, Letter, Store};
use crate::journal::DocumentIdentity;
use crate::repair::Status;

/// Letters by their ids.
#[derive(Default)]
pub(super) struct WaitingLetters {
    /// Each with its reason.
    pub errors: BTreeMap<String, String>,
    cases: BTreeSet<String>,
    /// Their documents have been done since.
    pub outdated: Vec<String>,
}

impl WaitingLetters {
    /// A store that cannot be read has none to settle.
    pub async fn in_store(store: &dyn Store) -> Result<Self, Error> {
        let mut waiting = Self::default();
        let mut pass = match store.browse(Filter::all()).await {
            Err(error) if error.kind() == ErrorKind::Invalid => return Ok(waiting),
            pass => pass?,
        };
        loop {
            match pass.next().await {
                Ok(Some(letter)) if letter.status == Status::Error => {
                    waiting.errors.insert(letter.event_id, letter.last_error);
                }
                Ok(Some(letter)) if letter.is_sample() => {}
                Ok(Some(letter)) => _ = waiting.cases.insert(letter.event_id),
                Ok(None) => return pass.close().await.map(|()| waiting),
                Err(error) if error.is_unreadable_letter() => {}
                Err(error) => return Err(error),
            }
        }
    }

    pub fn outdate_errors(&mut self, identity: DocumentIdentity, kept: Option<&str>) {
        let start = identity.error_letter_id();
        let from_start = self.errors.range(start.clone()..).map(|(id, _)| id);
        let own = from_start.take_while(|id| id.starts_with(&start));
        let outdated: Vec<_> = own
            .filter(|id| Some(id.as_str()) != kept)
            .cloned()
            .collect();
        for id in outdated {
            self.errors.remove(&id);
            self.outdated.push(id);
        }
    }

    /// A case that did not come again has given a valid record, which a person must not approve a
    /// second time. `written` are the letters that the document has now.
    pub fn outdate_cases(&mut self, identity: DocumentIdentity, written: &[Letter]) {
        let again = written.iter().filter(|letter| !letter.is_sample());
        let again: HashSet<_> = again.map(|letter| &letter.event_id).collect();
        let start = identity.letter_id();
        let own = self.cases.range(start.clone()..);
        let own = own.take_while(|id| id.starts_with(&start));
        let outdated: Vec<_> = own.filter(|id| !again.contains(id)).cloned().collect();
        for id in outdated {
            self.cases.remove(&id);
            self.outdated.push(id);
        }
    }
}
