//! Gives dead letters another chance, and settles those that get a valid record.

mod correction;
mod retry;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

pub use correction::Correction;

use self::retry::Retried;
pub use crate::dead_letter::replayed::{Replayed, Unsettled};
use crate::dead_letter::{self, Filter, Letter, Origin, Pass, Store};
use crate::driver::{Cause, Error, ErrorKind};
use crate::extractor::Extractor;
use crate::repair::Extracted;
use crate::schema::Schema;
use crate::validate::{ErasedSchema, Extractable, erased_schema_of};

/// A replay of the dead letters of the type `T`, from [`Extractor::replay`].
///
/// A letter is settled only after its record has been handed over. A crash in between hands it
/// over again, so use the letter's `event_id` to tell a repeat. A letter that a person has
/// [decided](Store::is_decided) is left for the review to deliver.
#[must_use = "a replay does nothing until it is run"]
pub struct Replay<'a, T> {
    extractor: &'a Extractor,
    store: &'a dyn Store,
    erased: Arc<dyn ErasedSchema>,
    filter: Filter,
    /// Whose letters to take among those of one name. `None` takes them all.
    owner: Option<Origin>,
    extracts: Reextract,
    record: PhantomData<fn() -> T>,
}

/// Which letters a [`Replay`] sends to the model, when their stored replies are still not valid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reextract {
    /// None, so the replay costs nothing.
    Never,
    /// Those where only the model failed. Where the source lacked a value or contradicted itself,
    /// asking again could only get an invented one.
    #[default]
    Quarantined,
    /// Those too, for when you have found that the model was wrong about the source.
    All,
}

impl Extractor {
    /// Prepares a replay of the letters in `store` that were written for `T`.
    ///
    /// It uses this extractor's model, settings and validators, and writes no new letter. An open
    /// breaker stops it, but its results do not count towards the breaker.
    ///
    /// ```no_run
    /// # use repair_core::{Extractable, Extractor, dead_letter::Jsonl};
    /// # #[derive(Extractable)] struct Invoice { total: f64 }
    /// # async fn book(_: &str, _: Invoice) -> std::io::Result<()> { Ok(()) }
    /// # async fn run(extractor: Extractor, store: Jsonl) -> Result<(), repair_core::Error> {
    /// let replayed = extractor
    ///     .replay::<Invoice>(&store)
    ///     .run(|letter, done| async move { Ok(book(&letter.event_id, done.value).await?) })
    ///     .await?;
    /// println!("{replayed}");
    /// # Ok(()) }
    /// ```
    pub fn replay<'a, T: Extractable>(&'a self, store: &'a dyn Store) -> Replay<'a, T> {
        self.replay_as(erased_schema_of::<T>(), store)
    }

    /// A [`replay`](Self::replay) of the letters that were written under the name of `schema`.
    pub fn replay_json<'a>(
        &'a self,
        schema: &Schema,
        store: &'a dyn Store,
    ) -> Replay<'a, serde_json::Value> {
        self.replay_as(schema.erased(), store)
    }

    fn replay_as<'a, T>(
        &'a self,
        erased: Arc<dyn ErasedSchema>,
        store: &'a dyn Store,
    ) -> Replay<'a, T> {
        Replay {
            extractor: self,
            store,
            filter: Filter::all().schema(erased.schema().name()),
            owner: Some(Origin::of(erased.schema())),
            extracts: Reextract::default(),
            record: PhantomData,
            erased,
        }
    }
}

impl<T: Extractable> Replay<'_, T> {
    /// Takes all the letters that were written under this name, for a type that has been renamed,
    /// or has changed both its module and its keys.
    pub fn schema(mut self, name: impl Into<String>) -> Self {
        self.owner = None;
        self.filter = self.filter.schema(name);
        self
    }

    /// Takes only the letter with this id.
    pub fn event_id(mut self, id: impl Into<String>) -> Self {
        self.filter = self.filter.event_id(id);
        self
    }

    /// Sets which letters go to the model again.
    pub fn reextract(mut self, which: Reextract) -> Self {
        self.extracts = which;
        self
    }

    /// Goes over the letters once. Each one's stored replies are read under today's schema, and if
    /// the last is still not valid, its document is extracted again.
    ///
    /// It stops with an error when the store, the model or `hand_over` fails. What was settled by
    /// then stays settled, and [`Error::replayed`] tells of it.
    pub async fn run<F>(
        self,
        mut hand_over: impl FnMut(Letter, Extracted<T>) -> F,
    ) -> Result<Replayed, Error>
    where
        F: Future<Output = Result<(), Box<dyn std::error::Error + Send + Sync>>>,
    {
        let mut pass = self.store.pending(self.filter.clone()).await?;
        let mut replayed = Replayed::default();
        let walked = self.walk(&mut *pass, &mut hand_over, &mut replayed).await;
        match close(pass, walked).await {
            Ok(()) => Ok(replayed),
            Err(error) => Err(error.with_replayed(replayed)),
        }
    }

    /// The type that the letter belongs to, if that is another one of the same name.
    fn other_type<'l>(&self, letter: &'l Letter) -> Option<&'l str> {
        let origin = letter.origin.as_ref()?;
        self.owner
            .as_ref()?
            .is_other_than(origin)
            .then_some(&origin.path)
    }

    async fn walk<F>(
        &self,
        pass: &mut dyn Pass,
        hand_over: &mut impl FnMut(Letter, Extracted<T>) -> F,
        replayed: &mut Replayed,
    ) -> Result<(), Error>
    where
        F: Future<Output = Result<(), Cause>>,
    {
        while let Some(letter) = next_readable(pass, &mut replayed.unreadable).await? {
            if letter.is_sample() {
                continue;
            }
            let (done, count) = match self.retry_undecided(&letter, &mut replayed.usage).await? {
                Retried::Reread(done) => (done, &mut replayed.reread),
                Retried::Extracted(done) => (done, &mut replayed.extracted),
                Retried::Left(reason) => {
                    let event_id = letter.event_id;
                    replayed.unsettled.push(Unsettled { event_id, reason });
                    continue;
                }
            };
            settle_after(hand_over(letter, done), pass).await?;
            *count += 1;
        }
        Ok(())
    }
}

impl<T> fmt::Debug for Replay<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay")
            .field("filter", &self.filter)
            .field("reextract", &self.extracts)
            .finish_non_exhaustive()
    }
}

async fn next_readable(
    pass: &mut dyn Pass,
    unreadable: &mut Vec<dead_letter::Error>,
) -> Result<Option<Letter>, Error> {
    loop {
        match pass.next().await {
            Err(error) if error.is_unreadable_letter() => unreadable.push(error),
            next => return Ok(next?),
        }
    }
}

async fn settle_after(
    handing_over: impl Future<Output = Result<(), Cause>>,
    pass: &mut dyn Pass,
) -> Result<(), Error> {
    let handed_over = handing_over.await;
    handed_over.map_err(|cause| Error::new(ErrorKind::HandOver, cause))?;
    Ok(pass.settle().await?)
}

/// A failure to close does not undo what was settled, and what the pass held comes back by itself.
async fn close<R>(pass: Box<dyn Pass>, result: R) -> R {
    if let Err(error) = pass.close().await {
        tracing::warn!(%error, "a dead letter was not given back at once");
    }
    result
}
