//! What is known of the store's letters, since a store can only be walked.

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
const KEPT_BYTES: usize = 64 << 20;
/// So many fetched letters are kept, since each is checked again as a person types.
const KEPT_FETCHED: usize = 16;

pub(super) struct Index {
    pub store: Arc<dyn Store>,
    pub filter: Filter,
    owner: Origin,
    /// When the store was last read. Holding it keeps two readings from taking each other's letters.
    read_at: tokio::sync::Mutex<Option<Instant>>,
    contents: Mutex<Contents>,
}

#[derive(Default)]
pub(super) struct Contents {
    pub cards: BTreeMap<String, Card>,
    pub unreadable: usize,
    pub is_read: bool,
    /// The decided letters that a delivery looked for in vain.
    pub missed: BTreeSet<String>,
    fetched: VecDeque<Arc<Letter>>,
}

/// What the queue needs of a letter.
pub(super) struct Card {
    pub summary: Summary,
    /// Each issue's path, with `*` for an index, and its code.
    pub issues: BTreeSet<(String, Code)>,
    letter: Option<Arc<Letter>>,
}

/// A pass that gives only the readable letters of the index's type.
pub(super) struct Walk<'a> {
    pub pass: Box<dyn Pass>,
    owner: &'a Origin,
    unreadable: usize,
}

impl Index {
    pub fn new(store: Arc<dyn Store>, schema: &Schema) -> Self {
        Self {
            store,
            filter: Filter::all().schema(schema.name()),
            owner: Origin::of(schema),
            read_at: tokio::sync::Mutex::default(),
            contents: Mutex::default(),
        }
    }

    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads the store if it never was, and otherwise waits for no reading that is under way.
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
        let cards = cards(&mut walk).await;
        let unreadable = walk.unreadable;
        let cards = walk.end(cards).await?;
        let mut contents = self.contents();
        (contents.fetched).retain(|letter| cards.contains_key(&letter.event_id));
        (contents.cards, contents.unreadable, contents.is_read) = (cards, unreadable, true);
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
        fetched.truncate(KEPT_FETCHED);
        Ok(letter)
    }

    pub fn walk(&self, pass: Box<dyn Pass>) -> Walk<'_> {
        Walk {
            pass,
            owner: &self.owner,
            unreadable: 0,
        }
    }
}

impl Contents {
    pub fn forget(&mut self, event_id: &str) {
        self.cards.remove(event_id);
        self.missed.remove(event_id);
        self.fetched.retain(|letter| letter.event_id != event_id);
    }

    fn kept(&self, event_id: &str) -> Option<Arc<Letter>> {
        let on_card = self.cards.get(event_id).and_then(|it| it.letter.as_ref());
        let fetched = || self.fetched.iter().find(|it| it.event_id == event_id);
        on_card.or_else(fetched).cloned()
    }
}

impl Walk<'_> {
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

    /// A failure to close undoes nothing, and what the pass held comes back by itself.
    pub async fn end<R>(self, result: R) -> R {
        if let Err(error) = self.pass.close().await {
            tracing::warn!(%error, "a dead letter was not given back at once");
        }
        result
    }
}

async fn cards(walk: &mut Walk<'_>) -> Result<BTreeMap<String, Card>, Error> {
    let (mut cards, mut bytes) = (BTreeMap::new(), 0);
    while let Some(letter) = walk.next().await? {
        let texts = letter.history.iter().map(|turn| turn.content.len());
        bytes += letter.document.bytes() + letter.raw_prompt.len() + 2 * texts.sum::<usize>();
        let issues = letter.issues.iter();
        let card = Card {
            summary: Summary::of(&letter),
            issues: issues
                .map(|it| (wildcard_path(it.path()), it.code()))
                .collect(),
            letter: (bytes <= KEPT_BYTES).then(|| Arc::new(letter)),
        };
        cards.insert(card.summary.event_id.clone(), card);
    }
    Ok(cards)
}
