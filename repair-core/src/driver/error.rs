use std::fmt;

use crate::dead_letter::{self, Replayed};
use crate::message::Usage;
use crate::provider::{Fault, ModelError};
use crate::repair::{Case, Transcript};

pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

/// The machinery failed. A reply that is wrong is never an error, but an
/// [`Outcome`](crate::Outcome).
///
/// Its message names the cause, and it carries the conversation and the usage so far.
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    cause: Cause,
    /// Begins the message, to name a model that is not the extractor's first.
    model_prefix: String,
    transcript: Option<Transcript>,
    case: Option<Case>,
    replayed: Option<Replayed>,
}

/// Which part of the machinery failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The model could not be set up or gave no reply: see [`Error::model_error`].
    Model,
    /// The dead letter store failed. After a failed write, [`Error::case`] has the case.
    Store,
    /// One of your async validators failed to give a verdict.
    Validator,
    /// Your hook failed to fetch the missing source.
    MissingSource,
    /// The circuit breaker is open, so no call was made.
    BreakerOpen,
    /// The task for one document of a batch panicked or was cancelled.
    Task,
    /// Your function failed to take a replayed record, so its letter is not settled.
    HandOver,
    /// The document is past [the limit](crate::Extractor::max_document_bytes), so no call was made.
    DocumentTooLarge,
    /// The gate was calibrated for another model, schema, prompt or scoring, so no call was made.
    Gate,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<Cause>) -> Self {
        Self(Box::new(Details {
            kind,
            cause: cause.into(),
            model_prefix: String::new(),
            transcript: None,
            case: None,
            replayed: None,
        }))
    }

    pub(crate) fn with_transcript(mut self, transcript: Transcript) -> Self {
        self.0.transcript = Some(transcript);
        self
    }

    pub(crate) fn with_case(mut self, case: Case) -> Self {
        self.0.case = Some(case);
        self
    }

    pub(crate) fn of_model(mut self, which: impl fmt::Display) -> Self {
        self.0.model_prefix = format!("{which}: ");
        self
    }

    pub(crate) fn with_replayed(mut self, replayed: Replayed) -> Self {
        self.0.replayed = Some(replayed);
        self
    }

    /// Whether the model refused this one request, for its size or content.
    pub(crate) fn is_caused_by_request(&self) -> bool {
        let fault = self.model_error().map(ModelError::fault);
        matches!(fault, Some(Fault::ContextOverflow | Fault::InvalidRequest))
    }

    pub(crate) fn is_overflow(&self) -> bool {
        self.model_error().map(ModelError::fault) == Some(Fault::ContextOverflow)
    }

    /// Whether the cause lies in the setup and not in the document, as with a wrong key or a spent
    /// quota, so that a run over many documents should stop.
    pub fn would_fail_every_document(&self) -> bool {
        matches!(
            self.kind(),
            ErrorKind::BreakerOpen | ErrorKind::Gate | ErrorKind::Store
        ) || matches!(
            self.model_error().map(ModelError::fault),
            Some(Fault::Authentication | Fault::Configuration | Fault::QuotaSpent)
        )
    }

    /// Which part failed.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The provider's fault, status and request id, when the model failed.
    pub fn model_error(&self) -> Option<&ModelError> {
        let cause = self.0.cause.downcast_ref();
        cause.filter(|_| self.kind() == ErrorKind::Model)
    }

    /// The error of the model, store, validator or hook, which you can downcast.
    pub fn get_ref(&self) -> &(dyn std::error::Error + Send + Sync + 'static) {
        &*self.0.cause
    }

    /// The document, and every reply with its issues. `None` when no document was under way.
    pub fn transcript(&self) -> Option<&Transcript> {
        let of_case = self.case().map(|case| &case.transcript);
        of_case.or(self.0.transcript.as_ref())
    }

    /// The tokens spent before the failure: on the document, or on the whole of a replay.
    pub fn usage(&self) -> Usage {
        match self.replayed() {
            Some(replayed) => replayed.usage,
            None => self.transcript().map(Transcript::usage).unwrap_or_default(),
        }
    }

    /// What a [replay](crate::replay::Replay::run) had done when this stopped it.
    pub fn replayed(&self) -> Option<&Replayed> {
        self.0.replayed.as_ref()
    }

    /// The case that could not be stored or given more source, with its record as JSON.
    pub fn case(&self) -> Option<&Case> {
        self.0.case.as_ref()
    }
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        Self::new(ErrorKind::Model, error)
    }
}

impl From<dead_letter::Error> for Error {
    fn from(error: dead_letter::Error) -> Self {
        Self::new(ErrorKind::Store, error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let context = match self.kind() {
            ErrorKind::Model => &self.0.model_prefix,
            ErrorKind::Store => "the dead letter store failed: ",
            ErrorKind::Validator => "a validator failed: ",
            ErrorKind::MissingSource => "the missing source could not be fetched: ",
            ErrorKind::BreakerOpen => "the circuit breaker is open: ",
            ErrorKind::Gate => "the gate does not fit: ",
            ErrorKind::Task => "the document's task failed: ",
            ErrorKind::HandOver => "a replayed record was not handed over: ",
            ErrorKind::DocumentTooLarge => "the document is too large: ",
        };
        write!(f, "{context}{}", self.0.cause)
    }
}

// Errors end up in logs, where the document and the replies do not belong.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Error")
            .field("kind", &self.kind())
            .field("message", &self.to_string())
            .field("usage", &self.usage())
            .finish_non_exhaustive()
    }
}

impl std::error::Error for Error {
    // The cause is part of the message already.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.cause.source()
    }
}
