//! One document's way through the breaker, the model and the store.

use std::sync::Arc;

use tracing::Instrument;

use super::breaker::Circuit;
use super::preview::Preview;
use super::stream::{Events, News};
use super::{Error, ErrorKind, Extractor, trace};
use crate::dead_letter::Letter;
use crate::message::{Document, Reply, Usage};
use crate::provider::{Model, ModelError};
use crate::repair::{Outcome, Repair, Request};
use crate::validate::Extractable;

impl Extractor {
    pub(super) async fn extract_owned<T: Extractable>(
        self,
        document: Document,
        events: Option<Events>,
    ) -> Result<Outcome<T>, Error> {
        let repair = self.start::<T>(document);
        let span = trace::extraction(repair.transcript());
        let work = async {
            let outcome = self.through_breaker(repair, events.as_ref()).await?;
            self.stored(outcome).await
        };
        let result = work.instrument(span.clone()).await;
        trace::extraction_ended(&span, &result);
        result
    }

    /// Extracts a dead letter's document, and writes no second letter. An open breaker refuses it,
    /// but is not told the result: that known failures fail again says nothing about new documents.
    pub(super) async fn extract_again<T: Extractable>(
        &self,
        document: Document,
    ) -> Result<Outcome<T>, Error> {
        let mut apart = self.clone();
        apart.store = None;
        if let Some(circuit) = apart.circuit.take() {
            circuit.check()?;
        }
        apart.extract_owned(document, None).await
    }

    pub(super) fn start<T: Extractable>(&self, document: Document) -> Repair<T> {
        Repair::with_settings(document, Arc::clone(&self.settings))
    }

    async fn stored<T>(&self, outcome: Outcome<T>) -> Result<Outcome<T>, Error> {
        let letter = self.store.as_ref().and(outcome.case()).map(Letter::from);
        let (Some(store), Some(letter)) = (&self.store, letter) else {
            return Ok(outcome);
        };
        match (store.write(&letter).await, outcome.case()) {
            (Err(error), Some(case)) => Err(Error::from(error).with_case(case.untyped())),
            _ => Ok(outcome),
        }
    }

    async fn through_breaker<T: Extractable>(
        &self,
        repair: Repair<T>,
        events: Option<&Events>,
    ) -> Result<Outcome<T>, Error> {
        let ticket = match self.circuit.as_deref().map(Circuit::admit).transpose() {
            Ok(ticket) => ticket,
            Err(open) => return Err(open.with_transcript(repair.abandon(None))),
        };
        let result = Box::pin(self.converse(repair, events)).await;
        if let Some(ticket) = ticket {
            ticket.report(&result);
        }
        result
    }

    async fn converse<T: Extractable>(
        &self,
        mut repair: Repair<T>,
        events: Option<&Events>,
    ) -> Result<Outcome<T>, Error> {
        let mut model = &self.model;
        let mut supplier = self.hooks.supplier.as_ref();
        loop {
            let reply = match self.ask(&mut model, &mut repair, events).await {
                Ok(reply) => reply,
                Err(error) => return Err(error.with_transcript(repair.abandon(None))),
            };
            let mut verdict = repair.read(&reply);
            let validation = repair
                .candidate(&verdict)
                .map(|record| self.validate(record));
            if let Some(validation) = validation {
                match validation.await {
                    Ok(issues) => repair.overrule(&mut verdict, issues),
                    Err(error) => {
                        let transcript = repair.abandon(Some((reply, verdict)));
                        self.observe(&transcript);
                        return Err(error.with_transcript(transcript));
                    }
                }
            }
            let ending = repair.advance(reply, verdict);
            self.observe(repair.transcript());

            if let Some(ending) = ending {
                let Some((fetch, case)) = supplier
                    .take()
                    .and_then(|fetch| Some((fetch, repair.lacking(&ending)?)))
                else {
                    return Ok(repair.finish(ending));
                };
                match fetch(&case)
                    .await
                    .map(|more| more.is_some_and(|more| repair.supply(more)))
                {
                    Ok(true) => {}
                    Ok(false) => return Ok(repair.finish(ending)),
                    Err(error) => {
                        return Err(Error::new(ErrorKind::MissingSource, error).with_case(case));
                    }
                }
            }
            if let (Some(events), Some(failed)) = (events, repair.transcript().attempts().last()) {
                events.send(News::Repairing(Box::new(failed.clone())));
            }
        }
    }

    /// Gets a reply to the request from whichever model is due. After an outage, `model` is the
    /// fallback, so that the document's later attempts do not wait for the retries again.
    async fn ask<'a, T: Extractable>(
        &'a self,
        model: &mut &'a Arc<dyn Model>,
        repair: &mut Repair<T>,
        events: Option<&Events>,
    ) -> Result<Reply, Error> {
        let (request, options) = (repair.request().clone(), repair.read_options().clone());
        let mut preview = events.map(|events| Preview::<T>::new(&request, &options, events));
        let mut lost = Usage::default();

        let is_last_repair = request.is_last && self.settings.max_attempts > 1;
        let due = self
            .last_attempt
            .as_ref()
            .filter(|_| is_last_repair)
            .unwrap_or(model);
        let result = self
            .call(&**due, &request, preview.as_mut(), &mut lost)
            .await;
        let result = match (result, &self.fallback) {
            (Err(outage), Some(fallback)) if outage.is_passing() && !Arc::ptr_eq(due, fallback) => {
                *model = fallback;
                let result = self.call(&**fallback, &request, preview.as_mut(), &mut lost);
                result.await.map_err(|error| {
                    let (first, second) = (due.name(), fallback.name());
                    let both = format_args!("{first}: {outage}; then the fallback {second}");
                    Error::from(error).of_model(both)
                })
            }
            (result, _) => result.map_err(|error| self.failure_of(due, error)),
        };
        repair.lose(lost);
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

    /// Calls one model, again after each passing fault while the retries last.
    async fn call<T: Extractable>(
        &self,
        model: &dyn Model,
        request: &Request,
        mut preview: Option<&mut Preview<'_, T>>,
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
