use std::error::Error;
use std::fmt;
use std::time::Duration;

use crate::issue::printable;
use crate::message::Usage;

/// A model could not be set up, or a call to it gave no reply.
///
/// ```
/// use repair_core::provider::{Fault, ModelError};
///
/// let error = ModelError::new(Fault::RateLimited, "slow down").with_status(429);
/// assert!(error.is_passing());
/// assert_eq!(error.to_string(), "rate limited (HTTP 429): slow down");
/// ```
#[derive(Clone, Debug)]
pub struct ModelError(Box<ModelErrorInner>);

#[derive(Clone, Debug)]
struct ModelErrorInner {
    fault: Fault,
    message: String,
    is_transient: bool,
    status: Option<u16>,
    request_id: Option<String>,
    retry_after: Option<Duration>,
    usage: Usage,
}

/// The cause of a [`ModelError`]. An error inside a 200 or a stream is classed by its own code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fault {
    /// No connection could be made. Transient.
    Unreachable,
    /// The answer took too long: a 408, a 504, or the client's own limit. Transient.
    Timeout,
    /// The answer broke off, or the provider discarded it. Transient.
    Interrupted,
    /// Too many requests for now: a 429. Transient.
    RateLimited,
    /// The server is overloaded or failed: a 5xx, a 409 or a 424. Transient.
    Unavailable,
    /// A missing key, an unknown provider or model, or a wrong address: a 404 or a redirect.
    Configuration,
    /// The key was refused, or lacks a permission: a 401 or a 403.
    Authentication,
    /// The credit or quota is spent: a 402, or a 429 that names billing or a daily quota.
    QuotaSpent,
    /// The request does not fit the model's context window, or the provider's size limit.
    ContextOverflow,
    /// The chosen mode cannot express the schema.
    UnsupportedSchema,
    /// The provider refused the request for another reason.
    InvalidRequest,
    /// The response does not follow the protocol, or passes the size limit.
    InvalidResponse,
}

impl ModelError {
    /// An error with a cause, which decides whether it is transient, and a message for people.
    pub fn new(fault: Fault, message: impl fmt::Display) -> Self {
        use Fault::{Interrupted, RateLimited, Timeout, Unavailable, Unreachable};
        Self(Box::new(ModelErrorInner {
            fault,
            message: message.to_string(),
            is_transient: matches!(
                fault,
                Unreachable | Timeout | Interrupted | RateLimited | Unavailable
            ),
            status: None,
            request_id: None,
            retry_after: None,
            usage: Usage::default(),
        }))
    }

    /// Overrules whether the call is worth repeating.
    #[must_use]
    pub fn with_passing(mut self, is_passing: bool) -> Self {
        self.0.is_transient = is_passing;
        self
    }

    /// Sets the HTTP status.
    #[must_use]
    pub fn with_status(mut self, status: u16) -> Self {
        self.0.status = Some(status);
        self
    }

    /// Sets the provider's id for the request.
    #[must_use]
    pub fn with_request_id(mut self, id: impl Into<String>) -> Self {
        self.0.request_id = Some(id.into());
        self
    }

    /// Sets how long the provider asked the client to wait.
    #[must_use]
    pub fn with_retry_after(mut self, delay: Duration) -> Self {
        self.0.retry_after = Some(delay);
        self
    }

    /// Sets the tokens that the failed call used.
    #[must_use]
    pub fn with_usage(mut self, usage: Usage) -> Self {
        self.0.usage = usage;
        self
    }

    /// Rewrites each text that may have come from a server.
    #[cfg(feature = "http")]
    pub(super) fn map_texts(mut self, rewrite: impl Fn(&str) -> String) -> Self {
        self.0.message = rewrite(&self.0.message);
        self.0.request_id = self.0.request_id.as_deref().map(rewrite);
        self
    }

    /// The cause.
    pub fn fault(&self) -> Fault {
        self.0.fault
    }

    /// Whether the same request may well succeed later.
    pub fn is_passing(&self) -> bool {
        self.0.is_transient
    }

    /// What went wrong, in the provider's words where it gave any.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The HTTP status, which is 200 for an error inside a successful response.
    pub fn status(&self) -> Option<u16> {
        self.0.status
    }

    /// The provider's id for the request, which its support will ask for.
    pub fn request_id(&self) -> Option<&str> {
        self.0.request_id.as_deref()
    }

    /// How long the provider asked the client to wait.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }

    /// The tokens that the call used before it failed, as far as the provider told.
    pub fn usage(&self) -> Usage {
        self.0.usage
    }
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.fault())?;
        if let Some(status) = self.status() {
            write!(f, " (HTTP {status})")?;
        }
        write!(f, ": {}", printable(self.message()))?;
        if let Some(id) = self.request_id() {
            write!(f, " (request id {})", printable(id))?;
        }
        Ok(())
    }
}

impl Error for ModelError {}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Unreachable => "server unreachable",
            Self::Timeout => "timed out",
            Self::Interrupted => "answer interrupted",
            Self::RateLimited => "rate limited",
            Self::Unavailable => "provider unavailable",
            Self::Configuration => "model misconfigured",
            Self::Authentication => "authentication failed",
            Self::QuotaSpent => "quota spent",
            Self::ContextOverflow => "request too long",
            Self::UnsupportedSchema => "schema unsupported",
            Self::InvalidRequest => "request refused",
            Self::InvalidResponse => "invalid response",
        })
    }
}
