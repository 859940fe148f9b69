//! One request's way to a reply: the model that is due, its retries and the fallback.

use std::sync::Arc;

use tracing::Instrument;

use super::preview::Preview;
use super::stream::Events;
use super::{Error, Extractor, trace};
use crate::message::{Reply, Usage};
use crate::provider::{Model, ModelError};
use crate::repair::{Machine, Request};

impl Extractor {
    /// Gets a reply to the request from whichever model is due. After an outage, `model` is the
    /// fallback, so that the document's later attempts do not wait for the retries again.
    pub(super) async fn ask<'a>(
        &'a self,
        model: &mut &'a Arc<dyn Model>,
        machine: &mut Machine,
        events: Option<&Events>,
    ) -> Result<Reply, Error> {
        let (request, options) = (&machine.request, machine.read_options());
        let mut preview =
            events.map(|events| Preview::new(&**machine.contract(), request, options, events));
        let mut lost = Usage::default();

        let is_last_repair = request.is_last && self.settings.max_attempts > 1;
        let due = self
            .last_attempt
            .as_ref()
            .filter(|_| is_last_repair)
            .unwrap_or(model);
        let result = self
            .call(&**due, request, preview.as_mut(), &mut lost)
            .await;
        let result = match (result, &self.fallback) {
            (Err(outage), Some(fallback)) if outage.is_passing() && !Arc::ptr_eq(due, fallback) => {
                *model = fallback;
                let result = self.call(&**fallback, request, preview.as_mut(), &mut lost);
                result.await.map_err(|error| {
                    let (first, second) = (due.name(), fallback.name());
                    let both = format_args!("{first}: {outage}; then the fallback {second}");
                    Error::from(error).of_model(both)
                })
            }
            (result, _) => result.map_err(|error| self.failure_of(due, error)),
        };
        machine.lose(lost);
        result
    }

    /// Names any model but the first, or its fault would be looked for in the wrong place.
    fn failure_of(&self, model: &Arc<dyn Model>, error: ModelError) -> Error {
        let role = match &self.fallback {
            _ if Arc::ptr_eq(model, &self.model) => return error.into(),
            Some(fallback) if Arc::ptr_eq(model, fallback) => "the fallback",
            _ => "the last attempt's model",
        };
        Error::from(error).of_model(format_args!("{role} {}", model.name()))
    }

    /// Calls one model, again after each transient fault while the retries last.
    pub(super) async fn call(
        &self,
        model: &dyn Model,
        request: &Request,
        mut preview: Option<&mut Preview<'_>>,
        lost: &mut Usage,
    ) -> Result<Reply, ModelError> {
        let mut budget = self.retries.budget();
        loop {
            if let Some(pace) = &self.pace {
                pace.wait().await;
            }
            let span = trace::call(
                model.name(),
                request,
                preview.is_some(),
                self.traces_content,
            );
            let result = match &mut preview {
                Some(preview) => {
                    let mut on_text = |text: &str| preview.push(text);
                    model
                        .stream(request, &mut on_text)
                        .instrument(span.clone())
                        .await
                }
                None => model.complete(request).instrument(span.clone()).await,
            };
            trace::call_ended(span, &result, self.traces_content);
            let error = match result {
                Ok(mut reply) => {
                    reply.model.get_or_insert_with(|| model.name().to_owned());
                    return Ok(reply);
                }
                Err(error) => error,
            };
            *lost += error.usage();
            if let Some(preview) = &mut preview {
                preview.restart();
            }
            if !budget.wait_after(&error).await {
                return Err(error);
            }
        }
    }
}
