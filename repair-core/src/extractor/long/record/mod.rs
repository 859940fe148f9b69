//! One record from a document that does not fit: each part gives what it has, and the rules judge the sum.

mod lenient;
mod merge;
mod missed;
mod pieces;
mod rivals;

use std::sync::Arc;

use tracing::Span;

use super::parts::Parts;
use super::run::{Attempt, BYTES_PER_TOKEN, Run, attempt};
use crate::extractor::offload::offload;
use crate::extractor::stream::{Events, News};
use crate::extractor::{Error, ErrorKind, Extractor};
use crate::issue::{Code, Issues};
use crate::message::{Document, Reply, Stop};
use crate::repair::{Ending, Machine, Outcome, Settings, Status, Transcript};
use crate::validate::{Contract, Extractable};
use merge::Merger;
use pieces::Pieces;

/// When a smaller document overflows, the prompt is too long, and splitting would not help.
const SMALLEST_SPLIT: usize = 1 << 10;
/// The tokens that a window must leave for the reply.
const SHORTEST_REPLY: usize = 128;

impl Extractor {
    /// Reads the document whole, unless the window is known or turns out to be too small for that.
    pub(in crate::extractor) async fn whole_or_in_parts<T: Extractable>(
        &self,
        machine: Box<Machine>,
        events: Option<&Events>,
    ) -> Result<Outcome<T>, Error> {
        let document = machine.transcript.document();
        let bytes = document.source().map_or(0, |text| text.len());
        if bytes < SMALLEST_SPLIT {
            return self.through_breaker(machine, events).await;
        }
        let contract = Arc::clone(machine.contract());
        let prompt = machine.transcript.system().len() / BYTES_PER_TOKEN;
        let room = self.window_for(document).await;
        let room = room.map(|window| window.saturating_sub(prompt));
        let (document, tried) =
            if room.is_some_and(|it| it < bytes / BYTES_PER_TOKEN + SHORTEST_REPLY) {
                (document.clone(), None)
            } else {
                let result = self.through_breaker::<T>(machine, events).await;
                let Some(tried) = self.outgrown(&result) else {
                    return result;
                };
                if let Some(events) = events.filter(|_| !tried.attempts().is_empty()) {
                    events.send(News::Restarted);
                }
                (tried.document().clone(), Some(tried.clone()))
            };
        // Half of the room is left for the reply and a repair.
        let size = room.map_or(bytes, |room| room.saturating_mul(BYTES_PER_TOKEN / 2));
        let record = Record::new(self, contract, attempt::<T>, tried);
        let (machine, ending) = Box::pin(record.extract(document, size.min(bytes / 8 * 5))).await?;
        Ok(machine.finish(ending))
    }

    /// The conversation, if it ended because the document or its record is too long.
    fn outgrown<'a, T>(&self, result: &'a Result<Outcome<T>, Error>) -> Option<&'a Transcript> {
        let transcript = match result {
            Err(error) if error.is_overflow() => error.transcript()?,
            Ok(Outcome::Quarantined(case)) => {
                let stop = &case.transcript.attempts().last()?.reply.stop;
                matches!(stop, Stop::TokenCap | Stop::ContextFull).then_some(&case.transcript)?
            }
            _ => return None,
        };
        let is_spent = |budget| transcript.usage().total() >= budget;
        (!self.settings.token_budget.is_some_and(is_spent)).then_some(transcript)
    }
}

struct Record {
    run: Arc<Run>,
    contract: Arc<dyn Contract>,
    attempt: Attempt,
    /// For the merged record, which has one attempt: no model could be shown all of it.
    settings: Arc<Settings>,
}

impl Record {
    fn new(
        extractor: &Extractor,
        contract: Arc<dyn Contract>,
        attempt: Attempt,
        tried: Option<Transcript>,
    ) -> Self {
        let run = Run::new(extractor.clone());
        if let Some(tried) = tried {
            run.spend(tried.usage());
            run.keep(tried);
        }
        let mut settings = Settings::clone(&run.extractor.settings).max_attempts(1);
        settings.has_second_opinion = false;
        Self {
            run: Arc::new(run),
            settings: Arc::new(settings),
            contract,
            attempt,
        }
    }

    async fn extract(
        self,
        mut document: Document,
        size: usize,
    ) -> Result<(Box<Machine>, Ending), Error> {
        let mut supplier = self.run.extractor.hooks.supplier.as_ref();
        let result = loop {
            let (machine, ending) = match self.read(&document, size).await {
                Ok(read) => read,
                Err(error) => break Err(error),
            };
            let lacking = supplier
                .take()
                .and_then(|it| Some((it, machine.lacking(&ending)?)));
            let Some((fetch, mut case)) = lacking else {
                break Ok((machine, ending));
            };
            match fetch(&case).await {
                Ok(Some(more)) => document.parts.extend(more.parts),
                Ok(None) => break Ok((machine, ending)),
                Err(error) => {
                    self.run.hand_over(&mut case.transcript);
                    return Err(Error::new(ErrorKind::MissingSource, error).with_case(case));
                }
            }
        };
        match result {
            Ok((mut machine, ending)) => {
                self.run.hand_over(&mut machine.transcript);
                Ok((machine, ending))
            }
            Err(error) => {
                let schema = self.contract.schema();
                let system = self.settings.task().extraction(schema);
                let mut whole = Transcript::new(Arc::clone(schema), document, system);
                self.run.hand_over(&mut whole);
                Err(error.with_transcript(whole))
            }
        }
    }

    async fn read(
        &self,
        document: &Document,
        size: usize,
    ) -> Result<(Box<Machine>, Ending), Error> {
        let (run, whole) = (&self.run, document.clone());
        let outline =
            Arc::new(offload(whole.bytes(), || crate::extractor::long::outline_of(whole)).await?);
        let job = Pieces::new(&run.extractor.settings, &self.contract);
        let mut parts = Parts::new(job, run, &outline, size, Span::current());
        let mut finds = Vec::new();
        while let Some(more) = parts.next().await? {
            finds.extend(more);
            // A part that was not read may hold any value, so the record cannot be valid.
            if let Some(setback) = parts.setbacks.first() {
                run.stop(setback.clone());
            }
        }
        if let Some(error) = run.take_errors().into_iter().next() {
            return Err(error);
        }
        finds.sort_by_key(|find| find.at);
        let mut merger = Merger::new(
            self.contract.schema(),
            finds.into_iter().map(|it| it.content),
        );
        rivals::settle(run, &self.contract, &outline, merger.rivals()).await?;
        let (record, doubts) = merger.finish();

        let (contract, settings) = (Arc::clone(&self.contract), Arc::clone(&self.settings));
        let whole = document.clone();
        let machine = offload(whole.bytes(), || Machine::new(contract, whole, settings)).await?;
        let mut reply = Reply::new(record.to_string());
        reply.model = Some(run.extractor.model.name().to_owned());
        let (mut machine, ending) = (self.attempt)(&run.extractor, machine, reply).await?;
        let ending = match (parts.setbacks.first(), ending) {
            (Some(setback), _) => machine.doubt(setback.status, &setback.reason, Issues::new()),
            (None, Some(ending)) => weigh(&mut machine, ending, doubts),
            (None, None) => machine.abandon(Status::CircuitBreakerTripped, ""),
        };
        Ok((machine, ending))
    }
}

/// How the merged record ends, given what its parts left in doubt.
fn weigh(machine: &mut Machine, ending: Ending, doubts: Issues) -> Ending {
    let is_unverified = |issues: &Issues| issues.iter().all(|it| it.code() == Code::Ungrounded);
    let status = match &ending {
        _ if !is_unverified(&doubts) => Status::PartsDisagree,
        Ending::Failed(failure) if is_unverified(&failure.issues) => Status::Unverified,
        _ if doubts.is_empty() => return ending,
        Ending::Failed(failure) => failure.status,
        Ending::Valid => Status::Unverified,
    };
    machine.doubt(status, "", doubts)
}
