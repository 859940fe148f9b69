//! An index of the store's letters in memory, since a store can only be read from end to end.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use super::{Error, Summary};
use crate::dead_letter::{Filter, Letter, Origin, Pass, Store};
use crate::issue::Code;
use crate::patterns::wildcard_path;
use crate::schema::Schema;

/// The oldest letters are kept whole up to this size. The others are fetched when they are opened.
const MAX_KEPT_BYTES: usize = 64 << 20;
/// The letters fetched last are cached, since the open one is checked again as a person types.
const MAX_FETCHED_LETTERS: usize = 16;

pub(super) struct LetterIndex {
    pub store: Arc<dyn Store>,
    pub filter: Filter,
    owner: Origin,
    /// When the store was last read. The lock keeps two refreshes from taking each other's letters.
    read_at: tokio::sync::Mutex<Option<Instant>>,
    contents: Mutex<IndexContents>,
}

#[derive(Default)]
pub(super) struct IndexContents {
    pub entries: BTreeMap<String, IndexEntry>,
    pub unreadable: usize,
    pub is_read: bool,
    /// The decided letters that a delivery looked for in vain.
    pub not_found: BTreeSet<String>,
    fetched: VecDeque<Arc<Letter>>,
}

/// What the queue needs of a letter.
pub(super) struct IndexEntry {
    pub summary: Summary,
    /// Each issue's path, with `*` for an index, and its code.
    pub issues: BTreeSet<(String, Code)>,
    letter: Option<Arc<Letter>>,
}

/// A pass that gives only the readable letters of the index's type.
pub(super) struct IndexPass<'a> {
    pub pass: Box<dyn Pass>,
    owner: &'a Origin,
    unreadable: usize,
}

impl LetterIndex {
    pub fn new(store: Arc<dyn Store>, schema: &Schema) -> Self {
        Self {
            store,
            filter: Filter::all().schema(schema.name()),
            owner: Origin::of(schema),
            read_at: tokio::sync::Mutex::default(),
            contents: Mutex::default(),
        }
    }

    pub fn contents(&self) -> MutexGuard<'_, IndexContents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads the store if it has never been read. Otherwise returns at once, even during a refresh.
    pub async fn read_once(&self) -> Result<(), Error> {
        if self.contents().is_read {
            return Ok(());
        }
        self.refresh(Duration::MAX).await
    }

    /// Reads the store, unless the last reading is younger than `age`.
    pub async fn refresh(&self, age: Duration) -> Result<(), Error> {
        let mut read_at = self.read_at.lock().await;
        if read_at.is_some_and(|at| at.elapsed() < age) {
            return Ok(());
        }
        let mut walk = self.walk(self.store.browse(self.filter.clone()).await?);
        let entries = entries(&mut walk).await;
        let unreadable = walk.unreadable;
        let entries = walk.end(entries).await?;
        let mut contents = self.contents();
        contents
            .fetched
            .retain(|letter| entries.contains_key(&letter.event_id));
        contents.entries = entries;
        contents.unreadable = unreadable;
        contents.is_read = true;
        *read_at = Some(Instant::now());
        Ok(())
    }

    pub async fn letter(&self, event_id: &str) -> Result<Arc<Letter>, Error> {
        self.read_once().await?;
        if let Some(kept) = self.contents().kept(event_id) {
            return Ok(kept);
        }
        let filter = self.filter.clone().event_id(event_id);
        let mut walk = self.walk(self.store.browse(filter).await?);
        let letter = walk.next().await;
        let letter = Arc::new(walk.end(letter).await?.ok_or(Error::NotFound)?);
        let fetched = &mut self.contents().fetched;
        fetched.push_front(Arc::clone(&letter));
        fetched.truncate(MAX_FETCHED_LETTERS);
        Ok(letter)
    }

    pub fn walk(&self, pass: Box<dyn Pass>) -> IndexPass<'_> {
        IndexPass {
            pass,
            owner: &self.owner,
            unreadable: 0,
        }
    }
}

impl IndexContents {
    pub fn forget(&mut self, event_id: &str) {
        self.entries.remove(event_id);
        self.not_found.remove(event_id);
        self.fetched.retain(|letter| letter.event_id != event_id);
    }

    fn kept(&self, event_id: &str) -> Option<Arc<Letter>> {
        let in_entry = self.entries.get(event_id).and_then(|it| it.letter.as_ref());
        let fetched = || self.fetched.iter().find(|it| it.event_id == event_id);
        in_entry.or_else(fetched).cloned()
    }
}

impl IndexPass<'_> {
    pub async fn next(&mut self) -> Result<Option<Letter>, Error> {
        let owner = self.owner;
        let is_namesake =
            |it: &Letter| it.origin.as_ref().is_some_and(|it| owner.is_other_than(it));
        loop {
            match self.pass.next().await {
                Ok(Some(letter)) if is_namesake(&letter) => {}
                Err(error) if error.is_unreadable_letter() => self.unreadable += 1,
                next => return Ok(next?),
            }
        }
    }

    /// Closes the pass, and returns `result`. A failure to close is only logged, since the store
    /// takes back by itself what the pass held.
    pub async fn end<R>(self, result: R) -> R {
        if let Err(error) = self.pass.close().await {
            tracing::warn!(%error, "a dead letter was not given back at once");
        }
        result
    }
}

async fn entries(walk: &mut IndexPass<'_>) -> Result<BTreeMap<String, IndexEntry>, Error> {
    let mut entries = BTreeMap::new();
    let mut bytes = 0;
    while let Some(letter) = walk.next().await? {
        let texts = letter.history.iter().map(|turn| turn.content.len());
        bytes += letter.document.bytes() + letter.raw_prompt.len() + 2 * texts.sum::<usize>();
        let issues = letter.issues.iter();
        let entry = IndexEntry {
            summary: Summary::of(&letter),
            issues: issues
                .map(|it| (wildcard_path(it.path()), it.code()))
                .collect(),
            letter: (bytes <= MAX_KEPT_BYTES).then(|| Arc::new(letter)),
        };
        entries.insert(entry.summary.event_id.clone(), entry);
    }
    Ok(entries)
}
