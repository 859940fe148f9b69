//! Runs the repair loop on a model.
//!
//! [`Driver::run`] is the one async loop. Whole documents, parts, list items, cascades and replays
//! all go through it, and differ only in the [`Caller`] that gets their replies.

mod breaker;
mod caller;
mod deferral;
mod error;
mod events;
mod hooks;
mod models;
mod offload;
mod preview;
mod rate_limiter;
mod snapshot;
pub(crate) mod trace;

use std::sync::Arc;

pub(crate) use breaker::Circuit;
pub use breaker::{Breaker, BreakerState};
pub(crate) use caller::{Caller, LiveCaller};
#[cfg(feature = "http")]
pub(crate) use deferral::{BUSY, Deferral};
pub(crate) use error::Cause;
pub use error::{Error, ErrorKind};
pub use events::{Element, Event};
pub(crate) use events::{Events, UntypedEvent};
#[cfg(feature = "http")]
pub(crate) use hooks::HookAnswers;
pub(crate) use hooks::Hooks;
pub use hooks::Progress;
pub(crate) use models::Models;
pub(crate) use offload::offload;
pub(crate) use rate_limiter::RateLimiter;
pub use snapshot::Snapshot;

use crate::dead_letter::{Letter, Store, write_within_limit};
use crate::issue::Issues;
use crate::message::Document;
use crate::repair::{Abort, Input, Machine, Need, Outcome, Settings, Transcript};
use crate::schema::Schema;
use crate::validate::ErasedSchema;

/// All that the loop needs from the outside world.
#[derive(Clone)]
pub(crate) struct Driver {
    pub models: Models,
    pub settings: Arc<Settings>,
    pub hooks: Hooks,
    pub store: Option<Arc<dyn Store>>,
    pub max_document_bytes: usize,
    pub parts_at_once: usize,
}

impl Driver {
    pub fn new(models: Models) -> Self {
        Self {
            models,
            settings: Arc::default(),
            hooks: Hooks::default(),
            store: None,
            max_document_bytes: 64 << 20,
            parts_at_once: 4,
        }
    }

    /// A machine for the document, unless that is too large.
    pub async fn start(
        &self,
        erased: &Arc<dyn ErasedSchema>,
        document: Document,
    ) -> Result<Box<Machine>, Error> {
        let document = self.within_limit(document, erased.schema())?;
        start_machine(erased, document, &self.settings).await
    }

    /// Gives the machine what it needs until its loop has ended.
    ///
    /// A call that fails is no error here: it [interrupts](Machine::is_interrupted) the machine, and
    /// the caller knows why.
    pub async fn run(
        &self,
        mut machine: Box<Machine>,
        caller: &mut dyn Caller,
    ) -> Result<Box<Machine>, Error> {
        loop {
            let input = match machine.need() {
                Need::Nothing => return Ok(machine),
                Need::Reply => Input::Call(caller.call(&machine).await),
                Need::Validation(record) => {
                    let erased = &**machine.erased();
                    let options = machine.read_options();
                    match self.hooks.validate(erased, record.text(), options).await {
                        Ok(issues) => Input::Validation(issues),
                        Err(error) => return Err(self.abort(machine, error).await),
                    }
                }
            };
            machine = self.step(machine, input).await?;
        }
    }

    /// Steps the machine, on another thread if that may take long, and reports any new attempt.
    pub async fn step(
        &self,
        mut machine: Box<Machine>,
        input: Input,
    ) -> Result<Box<Machine>, Error> {
        let reported = machine.live_replies();
        let machine = offload(machine.bytes() + input.bytes(), move || {
            machine.step(input);
            machine
        })
        .await?;
        if machine.live_replies() > reported {
            self.hooks.report_attempt(machine.transcript());
        }
        Ok(machine)
    }

    /// Writes the letter of a case to the store. A valid outcome passes through.
    pub async fn store<T>(&self, outcome: Outcome<T>) -> Result<Outcome<T>, Error> {
        let letter = self.store.as_ref().and(outcome.case()).map(Letter::from);
        let (Some(store), Some(letter)) = (&self.store, letter) else {
            return Ok(outcome);
        };
        match (write_within_limit(&**store, &letter).await, outcome.case()) {
            (Err(error), Some(case)) => Err(Error::from(error).with_case(case.untyped())),
            _ => Ok(outcome),
        }
    }

    pub fn within_limit(
        &self,
        document: Document,
        schema: &Arc<Schema>,
    ) -> Result<Document, Error> {
        let (bytes, limit) = (document.bytes(), self.max_document_bytes);
        if bytes <= limit {
            return Ok(document);
        }
        let cause = format!("it has {bytes} bytes, and `max_document_bytes` is {limit}");
        let transcript = Transcript::new(schema, document, &self.settings);
        Err(Error::new(ErrorKind::DocumentTooLarge, cause).with_transcript(transcript))
    }

    /// This driver with no store and no breaker, for work that is not production.
    pub fn without_side_effects(&self) -> Self {
        let mut driver = self.clone();
        driver.store = None;
        driver.models.circuit = None;
        driver
    }

    /// Ends the loop, so that the error's transcript has the reply that was being judged.
    async fn abort(&self, machine: Box<Machine>, error: Error) -> Error {
        let abort = Abort::from(&error);
        match self.step(machine, Input::Abort(abort, Issues::new())).await {
            Ok(machine) => error.with_transcript(machine.into_transcript()),
            Err(_) => error,
        }
    }
}

/// Makes a machine, on another thread if that may take long.
pub(crate) async fn start_machine(
    erased: &Arc<dyn ErasedSchema>,
    document: Document,
    settings: &Arc<Settings>,
) -> Result<Box<Machine>, Error> {
    let (erased, settings) = (Arc::clone(erased), Arc::clone(settings));
    // The search for an approved example may have to read a file of any size.
    let bytes = match settings.approved {
        Some(_) => usize::MAX,
        None => document.bytes(),
    };
    offload(bytes, || Machine::new(erased, document, settings)).await
}
