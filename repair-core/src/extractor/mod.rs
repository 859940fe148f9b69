//! The async driver: runs the loop on a model, with a breaker, batches and stores.

mod batch;
mod breaker;
mod call;
mod drive;
mod error;
mod hooks;
mod long;
mod offload;
mod pace;
mod preview;
pub mod replay;
mod sampling;
mod scoring;
mod snapshot;
mod stream;
mod trace;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use breaker::{Breaker, BreakerState};
pub use error::{Error, ErrorKind};
pub use long::{Completeness, ListEvent, Listed, Listing, Missed, Progress};
pub use snapshot::Snapshot;
pub use stream::{Element, Event};

use crate::dead_letter::Store;
use crate::message::Document;
use crate::provider::{Model, Retries};
use crate::repair::{Outcome, Settings, setting_methods};
use crate::schema::Schema;
use crate::validate::{Contract, Extractable, contract_of};
use breaker::Circuit;
use hooks::Hooks;
use pace::Pace;
use scoring::Scoring;

/// Extracts records from documents with a model, and has it repair what it got wrong.
///
/// Clones are cheap, and share the model, the store, the breaker and the rate limit.
///
/// ```
/// use repair_core::provider::Scripted;
/// use repair_core::{Extractable, Extractor, Outcome};
///
/// #[derive(Extractable)]
/// struct Crate {
///     #[extract(grounded)]
///     kg: u32,
/// }
///
/// # async fn run() -> Result<(), repair_core::Error> {
/// let extractor = Extractor::new(Scripted::new([r#"{"kg":4}"#, r#"{"kg":40}"#])).max_attempts(2);
/// match extractor.extract::<Crate>("crate 7 weighs 40 kg").await? {
///     Outcome::Valid(done) => assert_eq!(done.value.kg, 40),
///     Outcome::Escalated(case) | Outcome::Quarantined(case) => panic!("{case}"),
/// }
/// # Ok(()) }
/// # tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(run()).unwrap();
/// ```
#[derive(Clone)]
pub struct Extractor {
    model: Arc<dyn Model>,
    fallback: Option<Arc<dyn Model>>,
    last_attempt: Option<Arc<dyn Model>>,
    settings: Arc<Settings>,
    retries: Retries,
    store: Option<Arc<dyn Store>>,
    review_share: f64,
    circuit: Option<Arc<Circuit>>,
    pace: Option<Arc<Pace>>,
    hooks: Hooks,
    scoring: Scoring,
    traces_content: bool,
    max_document_bytes: usize,
    parts_at_once: usize,
}

impl Extractor {
    /// An extractor on this model, with no store, breaker or rate limit.
    pub fn new(model: impl Model + 'static) -> Self {
        Self {
            model: Arc::new(model),
            fallback: None,
            last_attempt: None,
            settings: Arc::default(),
            retries: Retries::default(),
            store: None,
            review_share: 0.0,
            circuit: None,
            pace: None,
            hooks: Hooks::default(),
            scoring: Scoring::default(),
            traces_content: false,
            max_document_bytes: 64 << 20,
            parts_at_once: 4,
        }
    }

    /// An extractor on `provider/model`, as in `anthropic/claude-sonnet-5-5`, configured by the
    /// provider's usual environment variables.
    #[cfg(feature = "http")]
    pub fn for_model(name: impl AsRef<str>) -> Result<Self, Error> {
        Ok(Self::new(crate::provider::Client::from_env(name.as_ref())?))
    }

    /// Extracts a `T` from a document, which may be a string.
    ///
    /// A case is in the store before it is returned. The future is `Send` when `T` is, and can be
    /// spawned. In a closure that owns the extractor or the document, write
    /// `async move { extractor.extract(document).await }`.
    pub fn extract<T: Extractable>(
        &self,
        document: impl Into<Document>,
    ) -> impl Future<Output = Result<Outcome<T>, Error>> + 'static {
        self.extract_by(contract_of::<T>(), document.into())
    }

    /// [Extracts](Self::extract) a record of a schema that is known only at run time.
    pub fn extract_json(
        &self,
        schema: &Schema,
        document: impl Into<Document>,
    ) -> impl Future<Output = Result<Outcome<serde_json::Value>, Error>> + 'static {
        self.extract_by(schema.contract(), document.into())
    }

    /// `T` is the type of the contract's records.
    pub(crate) fn extract_by<T: Extractable>(
        &self,
        contract: Arc<dyn Contract>,
        document: Document,
    ) -> impl Future<Output = Result<Outcome<T>, Error>> + use<T> {
        self.clone().extract_owned(contract, document, None)
    }

    /// Writes each escalated or quarantined case to this store before returning it.
    #[must_use]
    pub fn dead_letters(mut self, store: impl Store + 'static) -> Self {
        self.store = Some(Arc::new(store));
        self
    }

    /// The size of the largest document, with its images and PDFs: 64 MiB by default. A larger one
    /// is [refused](ErrorKind::DocumentTooLarge) before any work is done.
    #[must_use]
    pub fn max_document_bytes(mut self, bytes: usize) -> Self {
        self.max_document_bytes = bytes;
        self
    }

    /// How a call is repeated after a transient fault.
    #[must_use]
    pub fn retries(mut self, retries: Retries) -> Self {
        self.retries = retries;
        self
    }

    /// A model that takes a document over when a transient fault outlasts the retries.
    #[must_use]
    pub fn fallback(mut self, model: impl Model + 'static) -> Self {
        self.fallback = Some(Arc::new(model));
        self
    }

    /// A stronger model for the last repair. When the first model stalls, this one is asked at once.
    #[must_use]
    pub fn last_attempt(mut self, model: impl Model + 'static) -> Self {
        self.last_attempt = Some(Arc::new(model));
        self.settings_mut().has_second_opinion = true;
        self
    }

    /// Stops calling the model while it is down or most records fail. There is none by default.
    #[must_use]
    pub fn breaker(mut self, breaker: Breaker) -> Self {
        self.circuit = Some(Arc::new(Circuit::new(breaker)));
        self
    }

    /// Whether documents are let through. Without a breaker they always are.
    pub fn breaker_state(&self) -> BreakerState {
        self.circuit
            .as_ref()
            .map_or(BreakerState::Closed, |circuit| circuit.state())
    }

    /// Spaces calls evenly, so that at most `calls` start in each `period`. Repairs and retries count.
    #[must_use]
    pub fn rate_limit(mut self, calls: u32, period: Duration) -> Self {
        self.pace = Some(Arc::new(Pace::new(period / calls.max(1))));
        self
    }

    /// Puts prompts, documents and replies into `tracing` spans. They are left out by default.
    #[must_use]
    pub fn trace_content(mut self, is_on: bool) -> Self {
        self.traces_content = is_on;
        self
    }

    setting_methods!();

    pub(crate) fn settings_mut(&mut self) -> &mut Settings {
        Arc::make_mut(&mut self.settings)
    }
}

impl fmt::Debug for Extractor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extractor")
            .field("model", &self.model.name())
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
