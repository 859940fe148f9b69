//! Extraction through a provider's batch API, at half the price and within a day for each round.
//!
//! [`Batches`] runs a [`Job`] in rounds. The first attempts of all documents are one batch, and
//! their repairs, second readings and questions are the next. The [manual](crate::manual::batches)
//! has what a run does after each kind of failure.

// A round runs each unfinished document through the driver, from its start and on the replies that
// the journal has (`turn`). The requests that are left over are sent (`submit`), and their results
// stored (`collect`). Between rounds a document is only a line in a file (`spool`).
mod collect;
mod error;
mod event;
mod ledger;
mod live;
mod lost;
mod rounds;
mod session;
mod spool;
mod stall;
mod stand_in;
mod submit;
mod turn;
mod usage;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use futures_util::stream::BoxStream;
use futures_util::{FutureExt, Stream, StreamExt};
use serde_json::Value;

pub use self::error::{BatchError, BatchErrorKind};
pub use self::event::BatchEvent;
use self::rounds::Rounds;
use self::turn::Extraction;
pub use self::usage::BatchUsage;
use crate::chunked::Listing;
use crate::driver::Error;
use crate::extractor::Extractor;
use crate::journal::{DocumentIdentity, RunJournal};
use crate::message::Document;
use crate::provider::Model;
use crate::provider::batch::BatchApi;
pub use crate::provider::batch::BatchCounts;
use crate::repair::Outcome;
use crate::run::Job;
use crate::schema::Schema;
use crate::validate::Extractable;

/// A [`Job`] whose calls go through the batch API of Anthropic or OpenAI.
///
/// Outcomes, letters and gates are those of a live run. The job's journal holds each batch's id, so
/// the stream may be dropped and the process ended at any moment. Given the same documents and
/// journal, a later one goes on from there, and pays for nothing twice. It gives the documents that
/// had ended again, so store each under its identity.
///
/// ```no_run
/// use futures_util::{TryStreamExt, stream};
/// use repair_core::batches::Batches;
/// use repair_core::run::{DocumentIdentity, Job, RunJournal};
/// use repair_core::{Document, Extractable, Extractor, Schema};
/// # #[derive(Extractable)] struct Crate { kg: u32 }
///
/// # async fn run(documents: Vec<Document>) -> Result<(), Box<dyn std::error::Error>> {
/// let extractor = Extractor::for_model("anthropic/claude-sonnet-5-5")?;
/// let job = Job::start(&extractor, Some(RunJournal::open("nightly.journal")?)).await?;
/// let identified = |it| (DocumentIdentity::of(&Schema::of::<Crate>(), &it), it);
/// let documents = stream::iter(documents.into_iter().map(identified));
///
/// let mut results = Batches::new(&job)?.finish_live(20).extract::<Crate>(documents);
/// while let Some(ended) = results.try_next().await? {
///     println!("{}: {}", ended.identity, ended.result.is_ok());
/// }
/// job.finish().await?;
/// # Ok(()) }
/// ```
///
/// # Rounds
///
/// A batch has at most 100,000 requests and 256 MB at Anthropic, and 50,000 and 200 MB at OpenAI. A
/// long document has its first part in one round, and up to 1,024 in each of the next. Under a
/// token budget, only [so many](crate::Extractor::parts_at_once) go together as in a live run. A
/// request that was not run, or met a passing fault, goes into the next round while the extractor's
/// [retries](crate::Extractor::retries) last.
///
/// Each round runs a document through the loop from its start, on the replies that it has so far. So
/// that it asks the same each time, it keeps the approved example, the `today()`, the async
/// validators' verdicts and the missing source that it was first given. A `validate` function runs
/// in every round, and must give the same words each time. `on_attempt` and `on_progress` are told
/// when the document ends. A breaker has no effect, and a rate limit holds only for live rounds.
///
/// # Files
///
/// No document's text stays in memory between rounds: it is in temporary files in the journal's
/// folder. What a document keeps, and the results as they came, are in a file that has the journal's
/// name with `.batches` added. That is deleted when the last document has ended.
#[derive(Clone)]
pub struct Batches {
    job: Job,
    journal: RunJournal,
    /// By the model's name.
    apis: Arc<HashMap<String, BatchApi>>,
    observers: Vec<Arc<BatchObserver>>,
    concurrency: usize,
    max_requests: usize,
    max_live: usize,
    longest_pause: Duration,
    is_cancelling: bool,
}

type BatchObserver = dyn Fn(&BatchEvent<'_>) + Send + Sync;

/// A document that has come to its end.
#[derive(Debug)]
#[non_exhaustive]
pub struct Ended<R> {
    /// The identity that it was given with.
    pub identity: DocumentIdentity,
    /// Its [id](Document::id).
    pub id: Option<String>,
    /// What the job gives for it in a live run.
    pub result: Result<R, Error>,
}

/// The documents of a run in batches, as they end. After an error it ends too, and the journal has
/// all that a later run needs.
pub type BatchStream<'a, R> = BoxStream<'a, Result<Ended<R>, BatchError>>;

impl Batches {
    /// Makes no call yet. It is an error if the job has no journal, or if any model of its extractor
    /// has no batch API: that includes a fallback, a voter and a stronger model.
    pub fn new(job: &Job) -> Result<Self, BatchError> {
        let journal = job.journal.clone().ok_or_else(|| {
            let message = "batches need a job with a journal, which holds their ids";
            BatchError::new(BatchErrorKind::Unsupported, message)
        })?;
        let mut apis = HashMap::new();
        for model in models_of(&job.extractor) {
            let name = model.name();
            let api = BatchApi::of(&**model).ok_or_else(|| {
                let message = format!(
                    "{name} has no batch API that can be used: \
                     the providers with one are anthropic, openai and openai-responses"
                );
                BatchError::new(BatchErrorKind::Unsupported, message)
            })?;
            apis.entry(name.to_owned()).or_insert(api);
        }
        Ok(Self {
            job: job.clone(),
            journal,
            apis: Arc::new(apis),
            observers: Vec::new(),
            concurrency: 4,
            max_requests: usize::MAX,
            max_live: 0,
            longest_pause: Duration::from_mins(1),
            is_cancelling: false,
        })
    }

    /// Whether a run in batches has left work in this journal. A live run on it would pay for that
    /// again, so finish or [`cancel`](Self::cancel) it first.
    pub fn are_unfinished(journal: &RunJournal) -> io::Result<bool> {
        ledger::has_unfinished_work(journal)
    }

    /// Sends a round of at most so many requests live, at the full price, so that a few last repairs
    /// do not take another day. By default none is.
    #[must_use]
    pub fn finish_live(mut self, requests: usize) -> Self {
        self.max_live = requests;
        self
    }

    /// The most requests in one batch, if that is to be fewer than the provider allows.
    #[must_use]
    pub fn max_requests(mut self, requests: usize) -> Self {
        self.max_requests = requests.max(1);
        self
    }

    /// How many documents are judged, and how many live calls made, at once. The default is 4.
    #[must_use]
    pub fn concurrency(mut self, at_once: usize) -> Self {
        self.concurrency = at_once.max(1);
        self
    }

    /// The longest pause between two looks at a batch, a minute by default. The first are shorter.
    #[must_use]
    pub fn poll_every(mut self, pause: Duration) -> Self {
        self.longest_pause = pause;
        self
    }

    /// Calls `observe` as batches are sent and waited for.
    #[must_use]
    pub fn on_event(mut self, observe: impl Fn(&BatchEvent<'_>) + Send + Sync + 'static) -> Self {
        self.observers.push(Arc::new(observe));
        self
    }

    /// Has the run cancel the journal's batches, and send nothing more.
    ///
    /// It waits until the provider has stopped them, keeps the replies that were paid for, and gives
    /// the documents which those finish. Any later run, live or in batches, does the rest.
    #[must_use]
    pub fn cancel(mut self) -> Self {
        self.is_cancelling = true;
        self
    }

    /// [Extracts](Job::extract) a `T` from each document, and gives it in the round in which it ends.
    ///
    /// The documents are read once, to their end, before the first batch is sent. Those that wait are
    /// kept in a file beside the journal. An identity that is given twice is done and given once.
    pub fn extract<'a, T: Extractable + Send>(
        &self,
        documents: impl Stream<Item = (DocumentIdentity, Document)> + Send + 'a,
    ) -> BatchStream<'a, Outcome<T>> {
        let extraction: Extraction<_> = Arc::new(|job, identity, document| {
            async move { job.extract::<T>(identity, document).await }.boxed()
        });
        Rounds::stream(self.clone(), extraction, documents.boxed())
    }

    /// [`extract`](Self::extract), for a schema that is known only at run time.
    pub fn extract_json<'a>(
        &self,
        schema: &Schema,
        documents: impl Stream<Item = (DocumentIdentity, Document)> + Send + 'a,
    ) -> BatchStream<'a, Outcome<Value>> {
        let schema = Arc::new(schema.clone());
        let extraction: Extraction<_> = Arc::new(move |job, identity, document| {
            let schema = Arc::clone(&schema);
            async move { job.extract_json(&schema, identity, document).await }.boxed()
        });
        Rounds::stream(self.clone(), extraction, documents.boxed())
    }

    /// [Extracts every](Job::extract_all) `T` that each document lists.
    pub fn extract_all<'a, T: Extractable + Send>(
        &self,
        documents: impl Stream<Item = (DocumentIdentity, Document)> + Send + 'a,
    ) -> BatchStream<'a, Listing<T>> {
        let extraction: Extraction<_> = Arc::new(|job, identity, document| {
            async move { job.extract_all::<T>(identity, document).await }.boxed()
        });
        Rounds::stream(self.clone(), extraction, documents.boxed())
    }

    /// [`extract_all`](Self::extract_all), for items of a schema that is known only at run time.
    pub fn extract_all_json<'a>(
        &self,
        item: &Schema,
        documents: impl Stream<Item = (DocumentIdentity, Document)> + Send + 'a,
    ) -> BatchStream<'a, Listing<Value>> {
        let item = Arc::new(item.clone());
        let extraction: Extraction<_> = Arc::new(move |job, identity, document| {
            let item = Arc::clone(&item);
            async move { job.extract_all_json(&item, identity, document).await }.boxed()
        });
        Rounds::stream(self.clone(), extraction, documents.boxed())
    }

    /// The tokens that all runs in batches on this journal have used so far, by the model's name.
    /// It reads the journal, and blocks.
    pub fn usage(&self) -> io::Result<BTreeMap<String, BatchUsage>> {
        usage::total(&self.journal)
    }

    fn report(&self, event: &BatchEvent<'_>) {
        for observe in &self.observers {
            observe(event);
        }
    }
}

/// Every model that the extractor may ask.
fn models_of(extractor: &Extractor) -> impl Iterator<Item = &Arc<dyn Model>> {
    let (models, scoring) = (&extractor.driver.models, &extractor.scoring);
    let stronger = scoring.cascade.as_ref().map(|cascade| &cascade.model);
    let others = [
        models.fallback.as_ref(),
        models.last_attempt.as_ref(),
        stronger,
    ];
    let others = others.into_iter().flatten().chain(&scoring.others);
    [&models.first].into_iter().chain(others)
}

impl fmt::Debug for Batches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batches")
            .field("job", &self.job)
            .finish_non_exhaustive()
    }
}
