//! Reads a document whole if it fits the model's context window, and otherwise in parts.

use std::sync::Arc;

use crate::chunked::{self, Window};
use crate::driver::{Driver, Error, Events, LiveCaller, UntypedEvent};
use crate::message::Stop;
use crate::repair::{Conclusion, Input, Machine, Need, Transcript};

/// When a smaller document overflows, the prompt is too long, and splitting would not help.
const MIN_SPLIT_BYTES: usize = 1 << 10;

/// Runs the loop on the machine's document, and once more if the user supplies source that it lacks.
pub(super) async fn read(
    driver: &Driver,
    machine: Box<Machine>,
    events: Option<&Events>,
) -> Result<Conclusion, Error> {
    let mut reader = DocumentReader {
        caller: LiveCaller::new(driver, events),
        driver,
        events,
    };
    let mut machine = reader.whole_or_in_parts(machine).await?;
    if let Some(more) = driver.hooks.more_source(&machine).await? {
        machine = driver.step(machine, Input::Source(more)).await?;
        if let Need::Reply = machine.need() {
            machine = reader.whole_or_in_parts(machine).await?;
        }
    }
    Ok(machine.conclude())
}

struct DocumentReader<'a> {
    driver: &'a Driver,
    caller: LiveCaller<'a>,
    events: Option<&'a Events>,
}

impl DocumentReader<'_> {
    async fn whole_or_in_parts(&mut self, machine: Box<Machine>) -> Result<Box<Machine>, Error> {
        let transcript = machine.transcript();
        let bytes = transcript.source().map_or(0, |text| text.len());
        if bytes < MIN_SPLIT_BYTES {
            return self.whole(machine).await;
        }
        let erased = Arc::clone(machine.erased());
        let window = Window::ask(self.driver, transcript).await;
        let for_rows = chunked::part_bytes_for_rows(self.driver, window, transcript);
        let was_split = !transcript.parts().is_empty();

        let (document, earlier) = if was_split || for_rows.is_some() || !window.holds(bytes) {
            (transcript.document().clone(), transcript.parts().to_vec())
        } else {
            let result = self.whole(machine).await;
            let Some(tried) = self.too_long(&result) else {
                return result;
            };
            if let Some(events) = self.events.filter(|_| !tried.attempts().is_empty()) {
                events.send(UntypedEvent::Restarted);
            }
            (tried.document().clone(), vec![tried.clone()])
        };
        let part_bytes = window
            .record_part_bytes(bytes)
            .min(for_rows.unwrap_or(usize::MAX));
        let in_parts = chunked::read_record(self.driver, erased, document, part_bytes, earlier);
        Box::pin(in_parts).await
    }

    /// One conversation on the whole document, which counts once for the circuit breaker.
    async fn whole(&mut self, machine: Box<Machine>) -> Result<Box<Machine>, Error> {
        let ticket = match self.driver.models.admit().await {
            Ok(ticket) => ticket,
            Err(open) => return Err(open.with_transcript(machine.into_transcript())),
        };
        let result = self.caller.run(machine).await;
        if let Some(ticket) = ticket {
            ticket.report(result.as_deref().map(is_quarantined));
        }
        result
    }

    /// The conversation, if it ended because the document or its record is too long, and there are
    /// tokens left to read it in parts.
    fn too_long<'r>(&self, result: &'r Result<Box<Machine>, Error>) -> Option<&'r Transcript> {
        let transcript = match result {
            Err(error) if error.is_overflow() => error.transcript()?,
            Ok(machine) if is_quarantined(machine) => {
                let stop = &machine.transcript().attempts().last()?.reply.stop;
                matches!(stop, Stop::TokenCap | Stop::ContextFull)
                    .then_some(machine.transcript())?
            }
            _ => return None,
        };
        let left = self.driver.settings.token_budget.after(transcript.usage());
        (!left.is_spent()).then_some(transcript)
    }
}

fn is_quarantined(machine: &Machine) -> bool {
    let failure = machine.failure();
    failure.is_some_and(|failure| !failure.status.is_escalation())
}
