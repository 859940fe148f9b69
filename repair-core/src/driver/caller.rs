//! Where the driver gets each reply from.

use std::sync::Arc;

use super::events::{Events, UntypedEvent};
use super::preview::Preview;
use super::{Driver, Error};
use crate::message::{Reply, Usage};
use crate::provider::{BoxFuture, Model, ModelError};
use crate::repair::{Abort, Call, Expects, Machine, NoReply, Request, Status};

/// Gets the replies of one conversation.
pub(crate) trait Caller: Send {
    /// Has the machine's request answered. The driver waits for as long as that takes.
    fn call<'a>(&'a mut self, machine: &'a Machine) -> BoxFuture<'a, Call>;
}

/// Calls the model that is due at once, and the fallback after an outage.
pub(crate) struct LiveCaller<'a> {
    driver: &'a Driver,
    /// After an outage this is the fallback, so that later attempts do not wait for the retries again.
    model: &'a Arc<dyn Model>,
    events: Option<&'a Events>,
    /// How many failed attempts `events` has been told of.
    reported_attempts: usize,
    /// Why the last call gave no reply.
    error: Option<Error>,
}

impl<'a> LiveCaller<'a> {
    pub fn new(driver: &'a Driver, events: Option<&'a Events>) -> Self {
        Self {
            driver,
            model: &driver.models.first,
            events,
            reported_attempts: 0,
            error: None,
        }
    }

    /// Runs the loop to its end. A call that fails and interrupts it is an error.
    pub async fn run(&mut self, machine: Box<Machine>) -> Result<Box<Machine>, Error> {
        let driver = self.driver;
        let machine = driver.run(machine, self).await?;
        match self.error.take() {
            Some(error) if machine.is_interrupted() => {
                Err(error.with_transcript(machine.into_transcript()))
            }
            _ => Ok(machine),
        }
    }

    /// Sends one request. The tokens that failed tries were billed are added to `lost`.
    pub async fn send(&mut self, request: &Request, lost: &mut Usage) -> Result<Reply, Error> {
        self.send_with_preview(request, None, lost).await
    }

    async fn send_with_preview(
        &mut self,
        request: &Request,
        mut preview: Option<Preview<'_>>,
        lost: &mut Usage,
    ) -> Result<Reply, Error> {
        let models = &self.driver.models;
        let is_last_repair = request.is_last && self.driver.settings.max_attempts > 1;
        let due = match &models.last_attempt {
            Some(stronger) if is_last_repair => stronger,
            _ => self.model,
        };
        let outage = match models.call(&**due, request, preview.as_mut(), lost).await {
            Ok(reply) => return Ok(reply),
            Err(error) => error,
        };
        let Some(fallback) = models.fallback.as_ref() else {
            return Err(self.error_of(due, outage));
        };
        if !outage.is_passing() || Arc::ptr_eq(due, fallback) {
            return Err(self.error_of(due, outage));
        }
        self.model = fallback;
        let result = models.call(&**fallback, request, preview.as_mut(), lost);
        result.await.map_err(|error| {
            let (first, second) = (due.name(), fallback.name());
            let both = format!("{first}: {outage}; then the fallback {second}");
            Error::from(error).of_model(both)
        })
    }

    /// Names any model but the first, or its fault would be looked for in the wrong place.
    fn error_of(&self, model: &Arc<dyn Model>, error: ModelError) -> Error {
        let models = &self.driver.models;
        let role = match &models.fallback {
            _ if Arc::ptr_eq(model, &models.first) => return error.into(),
            Some(fallback) if Arc::ptr_eq(model, fallback) => "the fallback",
            _ => "the last attempt's model",
        };
        Error::from(error).of_model(format_args!("{role} {}", model.name()))
    }

    /// Tells a stream that the attempt which it has been shown failed, and that another starts.
    fn report_repair(&mut self, machine: &Machine) {
        let attempts = machine.transcript().attempts();
        let is_attempt = matches!(machine.request().expects, Expects::Record | Expects::Patch);
        if let (Some(events), Some(failed)) = (self.events, attempts.last())
            && is_attempt
            && attempts.len() > self.reported_attempts
        {
            self.reported_attempts = attempts.len();
            events.send(UntypedEvent::Repairing(Box::new(failed.clone())));
        }
    }
}

impl Caller for LiveCaller<'_> {
    fn call<'a>(&'a mut self, machine: &'a Machine) -> BoxFuture<'a, Call> {
        Box::pin(async move {
            self.report_repair(machine);
            let preview = self.events.map(|events| Preview::new(machine, events));
            let mut lost = Usage::default();
            let sent = self.send_with_preview(machine.request(), preview, &mut lost);
            let result = sent.await.map_err(|error| {
                let no_reply = NoReply::from(&error);
                self.error = Some(error);
                no_reply
            });
            Call { result, lost }
        })
    }
}

impl From<&Error> for Abort {
    fn from(error: &Error) -> Self {
        Self::new(Status::CircuitBreakerTripped, error.to_string())
    }
}

impl From<&Error> for NoReply {
    fn from(error: &Error) -> Self {
        if error.is_overflow() {
            Self::Overflow(error.into())
        } else {
            Self::Failed(error.into())
        }
    }
}
