//! The models of an extractor, and what every call to one goes through.

use std::sync::Arc;

use tracing::Instrument;

use super::breaker::{Circuit, Ticket};
use super::deferral::{Busy, Deferral};
use super::preview::Preview;
use super::rate_limiter::RateLimiter;
use super::{Error, trace};
use crate::journal::Replies;
use crate::message::{Reply, Usage};
use crate::provider::{Fault, Model, ModelError, Retries};
use crate::repair::Request;

/// Clones share the models, the rate limit and the breaker.
#[derive(Clone)]
pub(crate) struct Models {
    pub first: Arc<dyn Model>,
    /// Takes a document over when a transient fault outlasts the retries.
    pub fallback: Option<Arc<dyn Model>>,
    /// Makes the last repair.
    pub last_attempt: Option<Arc<dyn Model>>,
    pub retries: Retries,
    pub rate_limiter: Option<Arc<RateLimiter>>,
    pub circuit: Option<Arc<Circuit>>,
    pub traces_content: bool,
    /// In a job with a journal, the replies of the document that is under way.
    pub replies: Option<Replies>,
    /// In a run in batches, what takes over the calls that `replies` lacks.
    pub deferral: Option<Arc<dyn Deferral>>,
}

impl Models {
    pub fn new(first: Arc<dyn Model>) -> Self {
        Self {
            first,
            fallback: None,
            last_attempt: None,
            retries: Retries::default(),
            rate_limiter: None,
            circuit: None,
            traces_content: false,
            replies: None,
            deferral: None,
        }
    }

    /// Passes the circuit breaker. Without one there is no ticket on which to report the result.
    pub async fn admit(&self) -> Result<Option<Ticket<'_>>, Error> {
        match &self.circuit {
            Some(circuit) => circuit.admit().await.map(Some),
            None => Ok(None),
        }
    }

    /// Has one model answer, unless the journal has its reply. The tokens that failed tries were
    /// billed are added to `lost`.
    pub async fn call(
        &self,
        model: &dyn Model,
        request: &Request,
        preview: Option<&mut Preview<'_>>,
        lost: &mut Usage,
    ) -> Result<Reply, ModelError> {
        let Some(replies) = &self.replies else {
            return self.call_with_retries(model, request, preview, lost).await;
        };
        let unusable =
            |error: std::io::Error| ModelError::new(Fault::Configuration, error.to_string());
        let key = replies.key(model.name(), request);
        if let Some(reply) = replies.get(&key).map_err(unusable)? {
            return Ok(reply);
        }
        // The earlier run may have had an outage here.
        if let Some(fallback) = self
            .fallback
            .as_ref()
            .filter(|it| it.name() != model.name())
            && let Some(reply) = replies.take(fallback.name(), request).map_err(unusable)?
        {
            return Ok(reply);
        }
        let deferral = self.deferral.clone();
        let stand_in = deferral.and_then(|it| it.stand_in(model, key.to_string()));
        let model = stand_in.as_deref().unwrap_or(model);
        let reply = self
            .call_with_retries(model, request, preview, lost)
            .await?;
        let kept = Busy::during(replies.put(key, reply.clone())).await;
        *lost += kept.as_ref().map_or(reply.usage, |()| Usage::default());
        kept.map(|()| reply).map_err(unusable)
    }

    /// Calls one model, and again after each transient fault while the retries last.
    async fn call_with_retries(
        &self,
        model: &dyn Model,
        request: &Request,
        mut preview: Option<&mut Preview<'_>>,
        lost: &mut Usage,
    ) -> Result<Reply, ModelError> {
        let mut retries = self.retries.budget();
        loop {
            let error = match self.call_once(model, request, preview.as_deref_mut()).await {
                Ok(mut reply) => {
                    reply.model.get_or_insert_with(|| model.name().to_owned());
                    return Ok(request.screened(reply));
                }
                Err(error) => error,
            };
            *lost += error.usage();
            if let Some(preview) = &mut preview {
                preview.restart();
            }
            if !retries.wait_after(&error).await {
                return Err(error);
            }
        }
    }

    async fn call_once(
        &self,
        model: &dyn Model,
        request: &Request,
        preview: Option<&mut Preview<'_>>,
    ) -> Result<Reply, ModelError> {
        if let Some(rate_limiter) = &self.rate_limiter {
            rate_limiter.wait().await;
        }
        let is_streamed = preview.is_some();
        let span = trace::call(model.name(), request, is_streamed, self.traces_content);
        let result = match preview {
            Some(preview) => {
                let mut on_text = |text: &str| preview.push(text);
                let reply = model.stream(request, &mut on_text);
                reply.instrument(span.clone()).await
            }
            None => model.complete(request).instrument(span.clone()).await,
        };
        trace::call_ended(span, &result, self.traces_content);
        result
    }
}
