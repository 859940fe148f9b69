//! What the conversations on one long document share: the budget, the breaker and the transcripts.

use std::borrow::Cow;
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::excerpt::Excerpt;
use super::window::BYTES_PER_TOKEN;
use crate::driver::{Caller, Driver, Error, LiveCaller, start_machine};
use crate::issue::Issue;
use crate::message::{Reply, Usage};
use crate::provider::{BoxFuture, Fault};
use crate::repair::{
    Abort, Call, Expects, Machine, NoReply, Request, Settings, Status, TokenBudget, Transcript,
};
use crate::validate::ErasedSchema;

/// After this many failed calls in a row, the rest of the document is not tried.
const MAX_FAILURES_IN_A_ROW: usize = 8;

/// The reading of one long document.
pub(super) struct Run {
    pub driver: Driver,
    state: Mutex<RunState>,
    /// Near the budget's end calls take turns, so that together they do not pass it.
    turn: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct RunState {
    spent: Usage,
    has_answered: bool,
    failures_in_a_row: usize,
    /// Why no more calls are made.
    stopped: Option<Abort>,
    errors: Vec<Error>,
    transcripts: Vec<Transcript>,
}

/// Why a conversation got no reply that it could use.
pub(super) enum Interruption {
    /// The request does not fit the model's window.
    Overflow(Error),
    /// The reply was of no use, and asking again would not help.
    Unusable(Abort),
    /// The call failed, or the run has stopped.
    Failed(Abort),
}

/// Sees each reply to an attempt before it is judged, and may edit it or find it unusable.
pub(super) type Screen<'a> = &'a (dyn Fn(&mut Reply) -> Result<(), Issue> + Sync);

/// Gets the replies of one conversation, within the limits of its run.
struct PartCaller<'a> {
    run: &'a Run,
    live: LiveCaller<'a>,
    screen: Screen<'a>,
    has_called: bool,
    interruption: Option<Interruption>,
}

impl Run {
    /// `earlier` are the conversations that the document has cost already.
    pub fn new(driver: &Driver, earlier: Vec<Transcript>) -> Arc<Self> {
        let mut driver = driver.clone();
        // Scores and approved examples are for whole documents.
        let settings = Arc::make_mut(&mut driver.settings);
        settings.log_probabilities = false;
        settings.approved = None;
        settings.is_whole_document = false;
        let state = RunState {
            spent: earlier.iter().map(Transcript::usage).sum(),
            transcripts: earlier,
            ..RunState::default()
        };
        Arc::new(Self {
            driver,
            state: Mutex::new(state),
            turn: tokio::sync::Mutex::new(()),
        })
    }

    /// Runs the machine's loop to its end, and says why if that was interrupted.
    pub async fn converse(
        &self,
        machine: Box<Machine>,
        screen: Screen<'_>,
    ) -> Result<(Box<Machine>, Option<Interruption>), Error> {
        let mut caller = PartCaller {
            run: self,
            live: LiveCaller::new(&self.driver, None),
            screen,
            has_called: false,
            interruption: None,
        };
        let machine = self.driver.run(machine, &mut caller).await?;
        if caller.has_called {
            self.add_transcript(machine.transcript().clone());
        }
        let interruption = caller.interruption.filter(|_| machine.is_interrupted());
        Ok((machine, interruption))
    }

    /// Sends a request, if the budget and the breaker allow it. The tokens that failed tries were
    /// billed are added to `lost`.
    pub async fn send(
        &self,
        caller: &mut LiveCaller<'_>,
        request: &Request,
        lost: &mut Usage,
    ) -> Result<Reply, Interruption> {
        let input_tokens = estimate_tokens(request);
        let all_at_once = (input_tokens + u64::from(request.max_tokens))
            .saturating_mul(self.driver.parts_at_once as u64);
        let _turn = if self.budget_left().covers(all_at_once) {
            None
        } else {
            Some(self.turn.lock().await)
        };
        let request = self.within_budget(request, input_tokens);
        if let Some(abort) = self.stopped() {
            return Err(Interruption::Failed(abort));
        }
        let admitted = self.driver.models.admit().await;
        let ticket = admitted.map_err(|open| Interruption::Failed(self.add_error(open)))?;

        let mut lost_now = Usage::default();
        let result = caller.send(&request, &mut lost_now).await;
        if let Some(ticket) = ticket {
            ticket.report(result.as_ref().map(|_| false));
        }
        *lost += lost_now;
        self.state().spent += lost_now;
        match result {
            Ok(reply) => {
                let mut state = self.state();
                state.has_answered = true;
                state.failures_in_a_row = 0;
                state.spent += reply.usage;
                Ok(reply)
            }
            Err(error) if error.is_overflow() => Err(Interruption::Overflow(error)),
            Err(error) => Err(Interruption::Failed(self.add_error(error))),
        }
    }

    /// Caps the reply to what the budget leaves, and stops the run if that is nothing.
    fn within_budget<'r>(&self, request: &'r Request, input_tokens: u64) -> Cow<'r, Request> {
        let mut request = Cow::Borrowed(request);
        // The first request is always made.
        if self.spent().total() == 0 {
            return request;
        }
        match self
            .budget_left()
            .cap_reply(request.max_tokens, input_tokens)
        {
            Some(cap) if cap < request.max_tokens => request.to_mut().max_tokens = cap,
            Some(_) => {}
            None => self.stop(Abort::new(Status::BudgetSpent, "the token budget is spent")),
        }
        request
    }

    /// Accepts that a conversation will not go on. An overflow is an error only from here on, since
    /// until then its part could be split.
    pub fn give_up(&self, interruption: Interruption) -> Abort {
        match interruption {
            Interruption::Overflow(error) => self.add_error(error),
            Interruption::Unusable(abort) | Interruption::Failed(abort) => abort,
        }
    }

    /// Keeps the error, and stops the run if other calls would fail too.
    fn add_error(&self, error: Error) -> Abort {
        let abort = Abort::from(&error);
        let is_passing = error
            .model_error()
            .is_some_and(|it| it.is_passing() || it.fault() == Fault::InvalidResponse);
        let spares_other_calls = is_passing || error.is_caused_by_request();
        let mut state = self.state();
        state.failures_in_a_row += 1;
        if !spares_other_calls || state.failures_in_a_row >= MAX_FAILURES_IN_A_ROW {
            state.stopped.get_or_insert(abort.clone());
        }
        state.errors.push(error);
        abort
    }

    /// Lets no more calls be made.
    pub fn stop(&self, abort: Abort) {
        self.state().stopped.get_or_insert(abort);
    }

    pub fn stopped(&self) -> Option<Abort> {
        self.state().stopped.clone()
    }

    pub fn has_answered(&self) -> bool {
        self.state().has_answered
    }

    pub fn spent(&self) -> Usage {
        self.state().spent
    }

    pub fn add_transcript(&self, transcript: Transcript) {
        self.state().transcripts.push(transcript);
    }

    pub fn take_transcripts(&self) -> Vec<Transcript> {
        mem::take(&mut self.state().transcripts)
    }

    pub fn take_errors(&self) -> Vec<Error> {
        mem::take(&mut self.state().errors)
    }

    fn budget_left(&self) -> TokenBudget {
        self.driver.settings.token_budget.after(self.spent())
    }

    fn state(&self) -> MutexGuard<'_, RunState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Caller for PartCaller<'_> {
    fn call<'a>(&'a mut self, machine: &'a Machine) -> BoxFuture<'a, Call> {
        Box::pin(async move {
            self.has_called = true;
            let request = machine.request();
            let mut lost = Usage::default();
            let result = match self.run.send(&mut self.live, request, &mut lost).await {
                Ok(reply) => self.screened(reply, request),
                Err(interruption) => Err(self.interrupted(interruption)),
            };
            Call { result, lost }
        })
    }
}

impl PartCaller<'_> {
    fn screened(&mut self, mut reply: Reply, request: &Request) -> Result<Reply, NoReply> {
        if matches!(request.expects, Expects::Record | Expects::Patch)
            && let Err(issue) = (self.screen)(&mut reply)
        {
            self.interruption = Some(Interruption::Unusable(Abort::unusable(&issue)));
            return Err(NoReply::Unusable(Box::new(reply), issue));
        }
        Ok(reply)
    }

    fn interrupted(&mut self, interruption: Interruption) -> NoReply {
        let no_reply = match &interruption {
            Interruption::Overflow(error) => error.into(),
            Interruption::Unusable(abort) | Interruption::Failed(abort) => {
                NoReply::Failed(abort.clone())
            }
        };
        self.interruption = Some(interruption);
        no_reply
    }
}

/// A machine whose document is the excerpt.
pub(super) async fn start_on(
    excerpt: &Excerpt,
    erased: &Arc<dyn ErasedSchema>,
    settings: &Arc<Settings>,
) -> Result<Box<Machine>, Error> {
    let machine = start_machine(erased, excerpt.document.clone(), settings).await?;
    Ok(machine.about_stretch(excerpt.stretch.clone()))
}

/// Roughly the input tokens of a request, and rather too few.
fn estimate_tokens(request: &Request) -> u64 {
    let turns: usize = request.turns.iter().map(|turn| turn.text().len()).sum();
    ((request.system.len() + turns) / BYTES_PER_TOKEN) as u64
}
