//! One document's way through the breaker, the loop and the store.

use std::sync::Arc;

use futures_util::future::OptionFuture;
use tracing::Instrument;

use super::breaker::Circuit;
use super::offload::offload;
use super::stream::{Events, News};
use super::{Error, ErrorKind, Extractor, trace};
use crate::dead_letter::Letter;
use crate::message::{Document, Reply};
use crate::repair::{Ending, Expects, Machine, Outcome, Transcript, Verdict};
use crate::schema::Schema;
use crate::validate::{Contract, Extractable};

impl Extractor {
    pub(super) async fn extract_owned<T: Extractable>(
        self,
        contract: Arc<dyn Contract>,
        document: Document,
        events: Option<Events>,
    ) -> Result<Outcome<T>, Error> {
        let machine = self.start(contract, document).await?;
        self.drive(machine, events).await
    }

    /// Goes on from a dead letter's stored replies, and writes no second letter. An open breaker
    /// refuses it, but is not told the result: that known failures fail again says nothing about
    /// new documents.
    pub(super) async fn extract_again<T: Extractable>(
        &self,
        mut machine: Box<Machine>,
    ) -> Result<Outcome<T>, Error> {
        if let Some(circuit) = &self.circuit {
            circuit.check()?;
        }
        machine.restart();
        self.apart().drive(machine, None).await
    }

    pub(super) async fn start(
        &self,
        contract: Arc<dyn Contract>,
        document: Document,
    ) -> Result<Box<Machine>, Error> {
        let settings = Arc::clone(&self.settings);
        let document = self.within_limit(document, contract.schema())?;
        // The search for an example may have to read a file.
        let work = (settings.approved.as_ref()).map_or(document.bytes(), |_| usize::MAX);
        offload(work, || Machine::new(contract, document, settings)).await
    }

    pub(super) fn within_limit(
        &self,
        document: Document,
        schema: &Arc<Schema>,
    ) -> Result<Document, Error> {
        let (bytes, limit) = (document.bytes(), self.max_document_bytes);
        if bytes > limit {
            let cause = format!("it has {bytes} bytes, and `max_document_bytes` is {limit}");
            let transcript = Transcript::new(Arc::clone(schema), document, String::new());
            return Err(Error::new(ErrorKind::DocumentTooLarge, cause).with_transcript(transcript));
        }
        Ok(document)
    }

    async fn drive<T: Extractable>(
        &self,
        machine: Box<Machine>,
        events: Option<Events>,
    ) -> Result<Outcome<T>, Error> {
        let span = trace::extraction(&machine.transcript);
        let contract = Arc::clone(machine.contract());
        let work = async {
            if let Err(error) = self.check_gates(machine.transcript.schema()) {
                return Err(error.with_transcript(machine.transcript));
            }
            let outcome = self.whole_or_in_parts(machine, events.as_ref()).await?;
            let outcome = self.gated(&contract, outcome, events.as_ref()).await;
            let sample = self.draw(&*contract, &outcome);
            self.store_sample(sample).await;
            self.stored(outcome).await
        };
        let result = work.instrument(span.clone()).await;
        trace::extraction_ended(&span, &result);
        result
    }

    pub(super) async fn stored<T>(&self, outcome: Outcome<T>) -> Result<Outcome<T>, Error> {
        let letter = self.store.as_ref().and(outcome.case()).map(Letter::from);
        let (Some(store), Some(letter)) = (&self.store, letter) else {
            return Ok(outcome);
        };
        match (store.write(&letter).await, outcome.case()) {
            (Err(error), Some(case)) => Err(Error::from(error).with_case(case.untyped())),
            _ => Ok(outcome),
        }
    }

    pub(super) async fn through_breaker<T: Extractable>(
        &self,
        machine: Box<Machine>,
        events: Option<&Events>,
    ) -> Result<Outcome<T>, Error> {
        let admitted = OptionFuture::from(self.circuit.as_deref().map(Circuit::admit));
        let ticket = match admitted.await.transpose() {
            Ok(ticket) => ticket,
            Err(open) => return Err(open.with_transcript(machine.transcript)),
        };
        let result = Box::pin(self.converse(machine, events)).await;
        if let Some(ticket) = ticket {
            ticket.report(&result);
        }
        result
    }

    pub(super) async fn converse<T: Extractable>(
        &self,
        mut machine: Box<Machine>,
        events: Option<&Events>,
    ) -> Result<Outcome<T>, Error> {
        let mut model = &self.model;
        let mut supplier = self.hooks.supplier.as_ref();
        loop {
            let reply = self.ask(&mut model, &mut machine, events).await;
            let ending;
            (machine, ending) = match reply {
                // A second reading that cannot be had leaves the case to a person.
                _ if machine.request.expects == Expects::SecondReading => {
                    step(machine, 0, |machine| Some(machine.settle(reply.ok()))).await?
                }
                Ok(reply) => self.attempt::<T>(machine, reply).await?,
                Err(error) if error.is_overflow() && machine.drop_example() => continue,
                Err(error) => return Err(error.with_transcript(machine.transcript)),
            };
            if let Some(ending) = ending {
                let lacking = supplier
                    .take()
                    .and_then(|fetch| Some((fetch, machine.lacking(&ending)?)));
                let Some((fetch, case)) = lacking else {
                    return Ok(machine.finish(ending));
                };
                match fetch(&case)
                    .await
                    .map(|more| more.is_some_and(|more| machine.supply(more)))
                {
                    Ok(true) => {}
                    Ok(false) => return Ok(machine.finish(ending)),
                    Err(error) => {
                        return Err(Error::new(ErrorKind::MissingSource, error).with_case(case));
                    }
                }
            }
            if let (Some(events), Some(failed)) = (events, machine.transcript.attempts().last())
                && machine.request.expects != Expects::SecondReading
            {
                events.send(News::Repairing(Box::new(failed.clone())));
            }
        }
    }

    pub(super) async fn attempt<T: Extractable>(
        &self,
        machine: Box<Machine>,
        reply: Reply,
    ) -> Result<(Box<Machine>, Option<Ending>), Error> {
        let bytes = reply.text.len();
        let judged = self.judged::<T>(machine, reply).await;
        let (machine, verdict) = judged.inspect_err(|error| {
            error
                .transcript()
                .into_iter()
                .for_each(|so_far| self.observe(so_far));
        })?;
        let (machine, ending) = step(machine, bytes, |machine| machine.advance(verdict)).await?;
        self.observe(&machine.transcript);
        Ok((machine, ending))
    }

    /// The verdict of the rules, the ledger and the validators on a reply, be it live or stored.
    pub(super) async fn judged<T: Extractable>(
        &self,
        machine: Box<Machine>,
        reply: Reply,
    ) -> Result<(Box<Machine>, Verdict), Error> {
        let bytes = reply.text.len();
        let (mut machine, mut verdict) =
            step(machine, bytes, |machine| machine.judge(reply)).await?;
        let validation = (verdict.is_clean() && self.hooks.has_validators())
            .then(|| Some(self.validate(&machine.record::<T>()?)));
        if let Some(validation) = validation.flatten() {
            match validation.await {
                Ok(issues) => machine.overrule(&mut verdict, issues),
                Err(error) => {
                    machine.file(verdict);
                    return Err(error.with_transcript(machine.transcript));
                }
            }
        }
        Ok((machine, verdict))
    }
}

/// Moves the machine on by a reply of so many bytes.
async fn step<R: Send + 'static>(
    mut machine: Box<Machine>,
    reply_bytes: usize,
    work: impl FnOnce(&mut Machine) -> R + Send + 'static,
) -> Result<(Box<Machine>, R), Error> {
    offload(machine.bytes() + reply_bytes, move || {
        let result = work(&mut machine);
        (machine, result)
    })
    .await
}
