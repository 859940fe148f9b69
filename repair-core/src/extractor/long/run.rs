//! What the conversations on one long document share: the budget, the breaker and the record of them.

use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::excerpt::Excerpt;
use crate::extractor::offload::offload;
use crate::extractor::{Error, Extractor};
use crate::issue::Issue;
use crate::message::{Reply, Usage};
use crate::provider::{BoxFuture, Fault, Model};
use crate::repair::{Ending, Expects, Machine, Request, Settings, Status, Transcript};
use crate::validate::{Contract, Extractable};

/// After this many failed calls in a row, the rest of the document is not tried.
const MOST_FAILURES: usize = 8;
/// Of prose. Figures take more tokens.
pub(super) const BYTES_PER_TOKEN: usize = 4;

/// Stands for the type where no validator is to run.
pub(super) type Untyped = PhantomData<Setback>;

type Attempted = Result<(Box<Machine>, Option<Ending>), Error>;

/// Judges a reply, with the validators of one type. It is all that a run knows of that type.
pub(super) type Attempt =
    for<'a> fn(&'a Extractor, Box<Machine>, Reply) -> BoxFuture<'a, Attempted>;

pub(super) fn attempt<T: Extractable>(
    extractor: &Extractor,
    machine: Box<Machine>,
    reply: Reply,
) -> BoxFuture<'_, Attempted> {
    Box::pin(extractor.attempt::<T>(machine, reply))
}

/// Why a conversation stopped before the loop had ended it.
pub(super) enum Halt {
    Overflow(Error),
    /// The reply was of no use, and asking again would not help.
    Unfit(Issue),
    Stopped(Setback),
}

#[derive(Clone)]
pub(super) struct Setback {
    pub status: Status,
    pub reason: String,
}

pub(super) struct Run {
    pub extractor: Extractor,
    books: Mutex<Books>,
    /// Near the budget's end calls take turns, so that together they do not pass it.
    turn: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Books {
    spent: Usage,
    has_answered: bool,
    failures: usize,
    /// Why no more calls are made.
    stop: Option<Setback>,
    errors: Vec<Error>,
    transcripts: Vec<Transcript>,
}

impl Run {
    pub fn new(mut extractor: Extractor) -> Self {
        // Scores and approved records are those of whole documents.
        let settings = extractor.settings_mut();
        (settings.log_probabilities, settings.approved) = (false, None);
        Self {
            extractor,
            books: Mutex::default(),
            turn: tokio::sync::Mutex::new(()),
        }
    }

    pub async fn open(
        contract: &Arc<dyn Contract>,
        excerpt: &Excerpt,
        settings: &Arc<Settings>,
    ) -> Result<Box<Machine>, Error> {
        let (contract, settings) = (Arc::clone(contract), Arc::clone(settings));
        let (document, bytes) = (excerpt.document.clone(), excerpt.document.bytes());
        let mut machine = offload(bytes, || Machine::new(contract, document, settings)).await?;
        machine.transcript.set_stretch(excerpt.stretch.clone());
        Ok(machine)
    }

    /// Runs the loop, from a reply that is `given` if there is one. `vet` sees the others first.
    pub async fn converse(
        &self,
        mut machine: Box<Machine>,
        mut given: Option<Reply>,
        attempt: Attempt,
        vet: impl Fn(&mut Reply) -> Result<(), Issue>,
    ) -> Result<(Box<Machine>, Result<Ending, Halt>), Error> {
        let (mut model, mut has_called) = (&self.extractor.model, false);
        let end = loop {
            let reply = match given.take() {
                Some(reply) => reply,
                None => {
                    has_called = true;
                    let reply = self.call(&mut model, &mut machine).await;
                    if machine.request.expects == Expects::SecondReading {
                        break Ok(machine.settle(reply.ok()));
                    }
                    let mut reply = match reply {
                        Ok(reply) => reply,
                        Err(halt) => break Err(halt),
                    };
                    if let Err(issue) = vet(&mut reply) {
                        machine.shelve(reply, issue.clone());
                        break Err(Halt::Unfit(issue));
                    }
                    reply
                }
            };
            let ending;
            (machine, ending) = attempt(&self.extractor, machine, reply).await?;
            if let Some(ending) = ending {
                break Ok(ending);
            }
        };
        if has_called {
            self.keep(machine.transcript.clone());
        }
        Ok((machine, end))
    }

    /// Makes the machine's request, if the budget and the breaker allow it.
    pub async fn call<'a>(
        &'a self,
        model: &mut &'a Arc<dyn Model>,
        machine: &mut Machine,
    ) -> Result<Reply, Halt> {
        let input = tokens(&machine.request);
        let most = (input + u64::from(machine.request.max_tokens))
            .saturating_mul(self.extractor.parts_at_once as u64);
        let _turn = match self.left() {
            Some(left) if left < most => Some(self.turn.lock().await),
            _ => None,
        };
        if let Some(left) = self.left().filter(|_| self.spent().total() > 0) {
            let room = u32::try_from(left.saturating_sub(input)).unwrap_or(u32::MAX);
            machine.request.max_tokens = machine.request.max_tokens.min(room);
            if room == 0 {
                self.stop(Setback {
                    status: Status::BudgetSpent,
                    reason: "the token budget is spent".to_owned(),
                });
            }
        }
        if let Some(setback) = self.stopped() {
            return Err(Halt::Stopped(setback));
        }
        let ticket = match &self.extractor.circuit {
            Some(circuit) => match circuit.admit().await {
                Ok(ticket) => Some(ticket),
                Err(open) => return Err(Halt::Stopped(self.fail(open))),
            },
            None => None,
        };
        let before = machine.transcript.usage();
        let result = self.extractor.ask(model, machine, None).await;
        if let Some(ticket) = ticket {
            ticket.report_end(result.as_ref().map(|_| false));
        }
        let lost = machine.transcript.usage().total() - before.total();
        self.spend(Usage::new(lost, 0));
        match result {
            Ok(reply) => {
                let mut books = self.books();
                (books.has_answered, books.failures) = (true, 0);
                books.spent += reply.usage;
                Ok(reply)
            }
            Err(error) if error.is_overflow() => Err(Halt::Overflow(error)),
            Err(error) => Err(Halt::Stopped(self.fail(error))),
        }
    }

    /// Gives up on a conversation.
    pub fn setback(&self, halt: Halt) -> Setback {
        match halt {
            Halt::Overflow(error) => self.fail(error),
            Halt::Unfit(issue) => Setback {
                status: Status::Stalled,
                reason: issue.expected().to_owned(),
            },
            Halt::Stopped(setback) => setback,
        }
    }

    /// Keeps the error, and stops the run if other calls would fail too.
    fn fail(&self, error: Error) -> Setback {
        let setback = Setback {
            status: Status::CircuitBreakerTripped,
            reason: error.to_string(),
        };
        let is_local = error.lies_in_the_request()
            || (error.model_error())
                .is_some_and(|it| it.is_passing() || it.fault() == Fault::InvalidResponse);
        let mut books = self.books();
        books.failures += 1;
        if !is_local || books.failures >= MOST_FAILURES {
            books.stop.get_or_insert(setback.clone());
        }
        books.errors.push(error);
        setback
    }

    /// Lets no more calls be made.
    pub fn stop(&self, setback: Setback) {
        self.books().stop.get_or_insert(setback);
    }

    pub fn stopped(&self) -> Option<Setback> {
        self.books().stop.clone()
    }

    pub fn has_answered(&self) -> bool {
        self.books().has_answered
    }

    pub fn spent(&self) -> Usage {
        self.books().spent
    }

    pub fn spend(&self, usage: Usage) {
        self.books().spent += usage;
    }

    pub fn keep(&self, transcript: Transcript) {
        self.books().transcripts.push(transcript);
    }

    pub fn take_errors(&self) -> Vec<Error> {
        std::mem::take(&mut self.books().errors)
    }

    /// Moves the conversations so far into the transcript of the whole document.
    pub fn hand_over(&self, whole: &mut Transcript) {
        whole.add_parts(std::mem::take(&mut self.books().transcripts));
    }

    fn left(&self) -> Option<u64> {
        let budget = self.extractor.settings.token_budget?;
        Some(budget.saturating_sub(self.spent().total()))
    }

    fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Roughly the tokens of a request, and rather too few.
fn tokens(request: &Request) -> u64 {
    let turns: usize = request.turns.iter().map(|turn| turn.text().len()).sum();
    ((request.system.len() + turns) / BYTES_PER_TOKEN) as u64
}
