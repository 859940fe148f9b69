//! People's decisions on dead letters, and all that a page needs to ask for them.
//!
//! A decision goes to a journal, where it can still be undone. [`Review::deliver`] then makes a
//! label of it, hands it to your program, and settles its letter.
//!
//! ```no_run
//! use repair_core::dead_letter::Jsonl;
//! use repair_core::review::{Draft, Review, Verdict};
//! # #[derive(repair_core::Extractable)] struct Invoice { total: f64 }
//! # async fn book(_: &str, _: Invoice) -> std::io::Result<()> { Ok(()) }
//! # async fn run(id: &str) -> Result<(), Box<dyn std::error::Error>> {
//!
//! let review = Review::<Invoice>::open(Jsonl::open("dlq_events.jsonl")?, "review")?;
//! review.approve(id, &Draft::new().set("total", "1240.00"), "clerk-1", "digits swapped").await?;
//!
//! // Later, and in any process:
//! review.deliver(|delivery| async move {
//!     if let Verdict::Approved(invoice) = delivery.verdict {
//!         book(&delivery.decision.id, invoice).await?;
//!     }
//!     Ok(())
//! }).await?;
//! # Ok(()) }
//! ```
//!
//! # For a page of your own
//!
//! | Call | Gives |
//! | --- | --- |
//! | [`queue`](Review::queue), [`progress`](Review::progress) | The undecided letters, with counts and filters |
//! | [`claim_next`](Review::claim_next), [`claim`](Review::claim) | A letter that nobody else has open |
//! | [`work`](Review::work), [`edit`](Review::edit), [`approve_work`](Review::approve_work) | The record under a draft that the review keeps, with its reasons and alternatives |
//! | [`item`](Review::item), [`check`](Review::check), [`approve`](Review::approve) | The same under a [`Draft`] that you keep |
//! | [`read`](Review::read) | The value that a selected text gives a field |
//! | [`schema`](Review::schema), [`field_labels`](Review::field_labels) | The fields, for a form |
//!
//! A decision is durable before its call returns, and a second one on the same letter fails as
//! [`Error::Decided`]. `who` is the text that you pass: the library has no accounts. Documents,
//! replies and messages are untrusted text.
//!
//! The queue is served from memory, and [`refresh`](Review::refresh) reads the store again. The
//! first 64 MiB of letters are kept whole, and a later one is fetched when it is opened. On
//! `Amqp` and `Sqs` a refresh takes and gives back every letter, so call it seldom there.

mod alternatives;
mod backend;
mod change;
mod claims;
mod decision;
mod deliver;
mod draft;
mod edit;
mod error;
mod evidence;
mod index;
mod item;
mod journal;
mod keyed;
mod label;
mod marks;
mod progress;
mod queue;
mod rules;
mod selection;
mod supplied;
mod untyped;
mod words;
mod work;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use alternatives::Alternative;
pub use change::Change;
pub use claims::{Claimant, LetterClaims};
pub use decision::{Decision, StandingDecision, Waiver};
pub use deliver::{Delivered, Delivery, Verdict};
pub use draft::Draft;
pub use edit::{Edit, EditKind};
pub use error::Error;
pub use item::{Dispute, Doubt, Item};
pub use progress::ReviewProgress;
pub use queue::{Query, Queue, Summary};
pub use rules::{Checked, Problem};
pub use selection::Selection;
pub use supplied::{Supplied, SuppliedBy};
pub use words::Phrase;
pub use work::Work;

use self::untyped::UntypedReview;
use crate::dead_letter::{Letter, Store};
use crate::extractor::Extractor;
use crate::schema::Schema;
use crate::validate::{ErasedSchema, Extractable, ReadOptions, erased_schema_of};

/// The review of one type's letters in one store.
///
/// Its folder holds the decisions, drafts, claims and labels. All who review those letters, in any
/// number of processes, must share that folder, or else a database: see `in_postgres`. Clones are cheap, and share what was read of the store.
///
/// ```no_run
/// use repair_core::dead_letter::Jsonl;
/// use repair_core::review::{Query, Review};
/// # #[derive(repair_core::Extractable)] struct Invoice { total: f64 }
/// # async fn run() -> Result<(), Box<dyn std::error::Error>> {
///
/// let review = Review::<Invoice>::open(Jsonl::open("dlq_events.jsonl")?, "review")?;
/// for letter in review.queue(&Query::all()).await?.letters {
///     println!("{}: {}", letter.event_id, letter.reason);
/// }
/// # Ok(()) }
/// ```
pub struct Review<T> {
    untyped: UntypedReview,
    undo_window: Duration,
    claim_term: Duration,
    gate_file: Arc<Path>,
    labels_wanted: Option<usize>,
    build: fn(&dyn ErasedSchema, &str, &ReadOptions) -> Option<T>,
}

impl<T: Extractable> Review<T> {
    /// Reviews the letters of `T` in `store`. It creates `folder`, and does not read the store yet.
    pub fn open(store: impl Store + 'static, folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_by(erased_schema_of::<T>(), Arc::new(store), folder.as_ref())
    }

    fn open_by(
        erased: Arc<dyn ErasedSchema>,
        store: Arc<dyn Store>,
        folder: &Path,
    ) -> Result<Self, Error> {
        let untyped = UntypedReview::open(erased, store, folder)?;
        Ok(Self {
            gate_file: untyped.folder.join("gate.json").into(),
            untyped,
            claim_term: Duration::from_mins(5),
            labels_wanted: None,
            undo_window: Duration::from_secs(30),
            build: |erased, record, options| erased.build(record, options),
        })
    }

    /// Judges records with this extractor's date order, limits and validators. No model is called.
    #[must_use]
    pub fn rules_of(mut self, extractor: &Extractor) -> Self {
        let hooks = extractor.driver.hooks.clone();
        let erased = Arc::clone(&self.untyped.rules.erased);
        self.untyped.rules.opened = Arc::default();
        self.untyped.rules.settings = Arc::clone(&extractor.driver.settings);
        self.untyped.rules.validators = Some(Arc::new(move |record, options| {
            Box::pin(hooks.validate(&*erased, record, options))
        }));
        self
    }
}

impl Review<serde_json::Value> {
    /// [Opens](Self::open) the review of the letters that were written under the name of `schema`.
    pub fn open_json(
        schema: &Schema,
        store: impl Store + 'static,
        folder: impl AsRef<Path>,
    ) -> Result<Self, Error> {
        Self::open_by(schema.erased(), Arc::new(store), folder.as_ref())
    }
}

impl<T> Review<T> {
    /// How long [`deliver`](Self::deliver) leaves a decision alone, so that it can be undone. The
    /// default is 30 seconds.
    #[must_use]
    pub fn undo_window(mut self, window: Duration) -> Self {
        self.undo_window = window;
        self
    }

    /// The time that [`undo_window`](Self::undo_window) set.
    pub fn undo_term(&self) -> Duration {
        self.undo_window
    }

    /// Keeps the decisions, drafts and claims in the database that has the letters, so that
    /// servers with no folder in common can work on one queue. It needs the feature `postgres`.
    ///
    /// It creates the tables `review_lines` and `review_values` when first used, and takes over the
    /// folder's decisions if the database has none for this type. The folder keeps the labels:
    /// [`deliver`](Self::deliver) adds those of the other servers to it.
    #[cfg(feature = "postgres")]
    #[must_use]
    pub fn in_postgres(mut self, database: &crate::dead_letter::Postgres) -> Self {
        let folder = backend::FolderBackend(Arc::clone(&self.untyped.folder));
        let name = self.schema().name();
        self.untyped.backend = Arc::new(backend::PostgresBackend::new(
            database.clone(),
            name,
            folder,
        ));
        self.untyped.journal = Arc::new(journal::Journal::new(Arc::clone(&self.untyped.backend)));
        let store = Arc::clone(&self.untyped.index.store);
        let erased = Arc::clone(&self.untyped.rules.erased);
        self.untyped.index = Arc::new(index::LetterIndex::new(store, erased));
        self
    }

    /// What to call each field, by its path with `*` for an index: the first sentence of its
    /// description, or else its key in words.
    pub fn field_labels(&self) -> BTreeMap<String, String> {
        words::field_labels(self.schema())
    }

    /// The schema of the records, whose [JSON Schema](Schema::json_schema) describes a form.
    pub fn schema(&self) -> &Schema {
        self.untyped.rules.erased.schema()
    }

    /// The file of approved records, for [`Labelled::read`](crate::evaluate::Labelled::read).
    ///
    /// Each delivered approval is appended as one whole line, so the file can be followed, and never
    /// holds one that was undone. Images and PDFs go to the folder `files` beside it.
    ///
    /// ```json
    /// {"id":"19b5e3c40a1-5f0c9d21e47ab803","document_id":"mail-17","drawn":"escalation","text":"TOTAL 9.50","record":{"total":9.50}}
    /// ```
    ///
    /// `id` is the letter's, and `drawn` is `sample` or `escalation`. Escalated documents are the hard
    /// ones, so to measure what passes unseen, keep only the samples.
    pub fn labels(&self) -> PathBuf {
        self.untyped.folder.join(label::FILE)
    }

    /// Reads the store again, to learn of new and settled letters. The first reading needs no call.
    pub async fn refresh(&self) -> Result<(), Error> {
        self.untyped.index.refresh(Duration::ZERO).await
    }

    /// The undecided letters, oldest first, as of the last [`refresh`](Self::refresh). Decisions
    /// count at once, whichever process made them.
    pub async fn queue(&self, query: &Query) -> Result<Queue, Error> {
        self.untyped.queue(query).await
    }

    /// What the queue says of a letter, but for whether it has a draft.
    pub fn summary(&self, letter: &Letter) -> Summary {
        Summary::of(letter, &*self.untyped.rules.erased)
    }

    /// One unsettled letter, with no check of its record.
    pub async fn letter(&self, event_id: &str) -> Result<Arc<Letter>, Error> {
        self.untyped.index.letter(event_id).await
    }

    /// All that a person needs to decide one letter.
    pub async fn item(&self, event_id: &str) -> Result<Item, Error> {
        self.untyped.item(event_id).await
    }

    /// What the letter's record is under `draft`, and what is wrong with it. It decides nothing.
    pub async fn check(&self, event_id: &str, draft: &Draft) -> Result<Checked, Error> {
        self.untyped.check(event_id, draft).await
    }

    /// Approves the letter's record under `draft`, and returns once that is durable.
    ///
    /// The record must pass every rule that is not waived, but for `grounded`: a person may know
    /// what the document does not say. `why` may be empty. Validators still run behind a waiver, so
    /// they may be shown a value that breaks a waived rule.
    pub async fn approve(
        &self,
        event_id: &str,
        draft: &Draft,
        who: &str,
        why: &str,
    ) -> Result<Decision, Error> {
        self.untyped.decide(event_id, Some(draft), who, why).await
    }

    /// Decides that the letter gives no record, and returns once that is durable. It needs a reason.
    pub async fn reject(&self, event_id: &str, who: &str, why: &str) -> Result<Decision, Error> {
        self.untyped.decide(event_id, None, who, why).await
    }

    /// Takes back the last decision of `who` that stands, which puts its letter in the queue again.
    ///
    /// It is [too late](Error::HandedOver) once [`deliver`](Self::deliver) has begun on the decision.
    pub async fn undo(&self, who: &str) -> Result<Decision, Error> {
        self.untyped.undo(None, who).await
    }

    /// [Takes back](Self::undo) the decision with this id, which must be one of `who`. To do so
    /// twice is to do it once.
    pub async fn undo_decision(&self, id: &str, who: &str) -> Result<Decision, Error> {
        self.untyped.undo(Some(id), who).await
    }

    /// Every decision that was not undone, oldest first.
    pub async fn decisions(&self) -> Result<Vec<Decision>, Error> {
        let journal = self.untyped.journal.read().await?;
        let decisions = journal.not_undone().map(|it| Decision::clone(&it.decision));
        Ok(decisions.collect())
    }

    /// The last `limit` decisions of `who`, or of everybody, newest first.
    pub async fn latest_decisions(
        &self,
        who: Option<&str>,
        limit: usize,
    ) -> Result<Vec<StandingDecision>, Error> {
        let journal = self.untyped.journal.read().await?;
        let newest_first = journal.not_undone().rev();
        let own = newest_first.filter(|it| who.is_none_or(|who| who.trim() == it.decision.who));
        Ok(own.take(limit).map(Into::into).collect())
    }

    /// The decision that stands on a letter, even if that is settled by now.
    pub async fn decision_on(&self, event_id: &str) -> Result<Option<StandingDecision>, Error> {
        let staged = self.untyped.staged_decision_on(event_id).await?;
        Ok(staged.as_ref().map(Into::into))
    }
}

impl<T> Clone for Review<T> {
    fn clone(&self) -> Self {
        Self {
            untyped: self.untyped.clone(),
            gate_file: Arc::clone(&self.gate_file),
            ..*self
        }
    }
}

impl<T> fmt::Debug for Review<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Review")
            .field("schema", &self.schema().name())
            .field("folder", &self.untyped.folder)
            .finish_non_exhaustive()
    }
}
