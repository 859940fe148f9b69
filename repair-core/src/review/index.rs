//! An index of the store's letters in memory, since a store can only be read from end to end.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::mem;
use std::ops::Bound;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use super::journal::{JournalState, Stage};
use super::{Error, Summary};
use crate::dead_letter::{Filter, Letter, Origin, Pass, Store};
use crate::issue::Code;
use crate::message::Original;
use crate::patterns::wildcard_path;
use crate::validate::ErasedSchema;

/// The oldest letters are kept whole up to this size. The others are fetched when they are opened.
const MAX_KEPT_BYTES: usize = 64 << 20;
/// The letters fetched last are cached, since the open one is checked again as a person types.
const MAX_FETCHED_LETTERS: usize = 16;

pub(super) struct LetterIndex {
    pub store: Arc<dyn Store>,
    pub filter: Filter,
    owner: Origin,
    erased: Arc<dyn ErasedSchema>,
    /// When the store was last read. The lock keeps two refreshes from taking each other's letters.
    read_at: tokio::sync::Mutex<Option<Instant>>,
    contents: Mutex<IndexContents>,
}

#[derive(Default)]
pub(super) struct IndexContents {
    entries: HashMap<String, IndexEntry>,
    /// The undecided letters in the queue's order, as of the last sync.
    waiting: BTreeSet<QueuePlace>,
    /// The journal's rewinds and events at the last sync.
    synced: Option<(usize, usize)>,
    /// Whether the entries are newer than `waiting`.
    is_refreshed: bool,
    /// When each letter that has left was made, so that the queue can go on after it.
    left: HashMap<String, String>,
    pub unreadable: usize,
    pub passed_over: usize,
    pub is_read: bool,
    /// The decided letters that a delivery looked for in vain.
    pub not_found: BTreeSet<String>,
    fetched: VecDeque<Arc<Letter>>,
}

/// A letter's timestamp and id.
type QueuePlace = (String, String);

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
    index: &'a LetterIndex,
    unreadable: usize,
    passed_over: usize,
}

impl LetterIndex {
    pub fn new(store: Arc<dyn Store>, erased: Arc<dyn ErasedSchema>) -> Self {
        Self {
            store,
            filter: Filter::all().schema(erased.schema().name()),
            owner: Origin::of(erased.schema()),
            erased,
            read_at: tokio::sync::Mutex::default(),
            contents: Mutex::default(),
        }
    }

    pub fn contents(&self) -> MutexGuard<'_, IndexContents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The contents, with the journal's latest decisions taken into account.
    pub fn synced_with(&self, journal: &JournalState) -> MutexGuard<'_, IndexContents> {
        let mut contents = self.contents();
        contents.sync(journal);
        contents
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
        // With no filter, since the letters of other types are counted.
        let mut walk = self.walk(self.store.browse(Filter::all()).await?);
        let entries = entries(&mut walk).await;
        let (unreadable, passed_over) = (walk.unreadable, walk.passed_over);
        let entries = walk.end(entries).await?;
        let mut contents = self.contents();
        contents.replace_entries(entries);
        contents.unreadable = unreadable;
        contents.passed_over = passed_over;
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
            index: self,
            unreadable: 0,
            passed_over: 0,
        }
    }
}

impl IndexContents {
    pub fn has(&self, event_id: &str) -> bool {
        self.entries.contains_key(event_id)
    }

    pub fn waiting_count(&self) -> usize {
        self.waiting.len()
    }

    /// The undecided letters after this place, oldest first.
    pub fn waiting(&self, after: Option<QueuePlace>) -> impl Iterator<Item = &IndexEntry> {
        let start = after.map_or(Bound::Unbounded, Bound::Excluded);
        let places = self.waiting.range((start, Bound::Unbounded));
        places.filter_map(|(_, event_id)| self.entries.get(event_id))
    }

    /// Where a letter stands in the queue, or stood.
    pub fn place_of(&self, event_id: &str) -> Option<QueuePlace> {
        let listed = self.entries.get(event_id).map(|it| &it.summary.timestamp);
        let timestamp = listed.or_else(|| self.left.get(event_id))?;
        Some((timestamp.clone(), event_id.to_owned()))
    }

    pub fn forget(&mut self, event_id: &str) {
        if let Some(entry) = self.entries.remove(event_id) {
            let (timestamp, event_id) = entry.place();
            self.waiting.remove(&entry.place());
            self.left.insert(event_id, timestamp);
        }
        self.not_found.remove(event_id);
        self.fetched.retain(|letter| letter.event_id != event_id);
    }

    fn replace_entries(&mut self, entries: HashMap<String, IndexEntry>) {
        // The letter of an error gives way to a later one of its id.
        self.fetched.retain(|letter| {
            let entry = entries.get(&letter.event_id);
            entry.is_some_and(|it| it.summary.timestamp == letter.timestamp)
        });
        for (event_id, old) in mem::replace(&mut self.entries, entries) {
            if !self.has(&event_id) {
                self.left.insert(event_id, old.summary.timestamp);
            }
        }
        self.is_refreshed = true;
    }

    /// Looks only at what has changed, unless the store or the journal was read anew.
    fn sync(&mut self, journal: &JournalState) {
        let last = self
            .synced
            .replace((journal.rewinds, journal.event_count()));
        let seen = last.and_then(|(rewinds, seen)| (rewinds == journal.rewinds).then_some(seen));
        if mem::take(&mut self.is_refreshed) || seen.is_none() {
            let entries = self.entries.iter();
            let undecided = entries.filter(|(id, _)| journal.decision_on(id).is_none());
            self.waiting = undecided.map(|(_, entry)| entry.place()).collect();
        }
        for changed in journal.changed_since(seen.unwrap_or(usize::MAX)) {
            let event_id = &changed.decision.event_id;
            let place = self.entries.get(event_id).map(IndexEntry::place);
            match journal.decision_on(event_id) {
                Some(staged) if staged.stage == Stage::Settled => self.forget(event_id),
                Some(_) => _ = place.map(|place| self.waiting.remove(&place)),
                None => self.waiting.extend(place),
            }
        }
    }

    fn kept(&self, event_id: &str) -> Option<Arc<Letter>> {
        let in_entry = self.entries.get(event_id).and_then(|it| it.letter.as_ref());
        let fetched = || self.fetched.iter().find(|it| it.event_id == event_id);
        in_entry.or_else(fetched).cloned()
    }
}

impl IndexEntry {
    pub fn place(&self) -> QueuePlace {
        let summary = &self.summary;
        (summary.timestamp.clone(), summary.event_id.clone())
    }
}

impl IndexPass<'_> {
    pub async fn next(&mut self) -> Result<Option<Letter>, Error> {
        let LetterIndex { filter, owner, .. } = self.index;
        let is_foreign = |it: &Letter| {
            !filter.matches(it) || it.origin.as_ref().is_some_and(|it| owner.is_other_than(it))
        };
        loop {
            match self.pass.next().await {
                Ok(Some(letter)) if is_foreign(&letter) => self.passed_over += 1,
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

async fn entries(walk: &mut IndexPass<'_>) -> Result<HashMap<String, IndexEntry>, Error> {
    let mut entries = HashMap::new();
    let mut bytes = 0;
    while let Some(letter) = walk.next().await? {
        bytes += size_of_letter(&letter);
        let issues = letter.issues.iter();
        let entry = IndexEntry {
            summary: Summary::of(&letter, &*walk.index.erased),
            issues: issues
                .map(|it| (wildcard_path(it.path()), it.code()))
                .collect(),
            letter: (bytes <= MAX_KEPT_BYTES).then(|| Arc::new(letter)),
        };
        entries.insert(entry.summary.event_id.clone(), entry);
    }
    Ok(entries)
}

/// About what the letter takes in memory.
fn size_of_letter(letter: &Letter) -> usize {
    let turns = letter.history.iter().map(|turn| turn.content.len());
    let answers = letter.answers.iter().map(|answer| answer.text.len());
    let files = letter.document.files().map(|file| {
        let data = file.original().and_then(Original::data);
        data.map_or(0, |data| data.len()) + size_of_val(&*file.words)
    });
    let rest: usize = turns.chain(answers).chain(files).sum();
    letter.document.bytes() + letter.raw_prompt.len() + rest
}
