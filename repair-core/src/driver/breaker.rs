//! The circuit breaker across records.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, timeout};

use super::{Error, ErrorKind};

/// When an extractor and its clones stop calling the model.
///
/// An open breaker fails each document at once with [`ErrorKind::BreakerOpen`], unless it is told
/// to [`wait`](Self::wait). After a cool-down it lets one document through, whose result closes it or
/// opens it again.
///
/// ```
/// use std::time::Duration;
/// use repair_core::Breaker;
///
/// let breaker = Breaker::new().failures(10).quarantines(40, 50).cool_down(Duration::from_mins(1));
/// ```
///
/// Documents that are under way when it opens finish. An open breaker also stops a replay, whose
/// results count for neither limit. Escalations never count.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Breaker {
    failures: usize,
    quarantines: usize,
    window: usize,
    cool_down: Duration,
    wait: Duration,
}

/// Whether a [`Breaker`] lets documents through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BreakerState {
    /// It does.
    Closed,
    /// It does not.
    Open,
    /// The cool-down is over, and one document at a time may try.
    HalfOpen,
}

impl Breaker {
    /// Opens after 5 failures in a row or 40 quarantines in 50 records, for 30 seconds.
    pub fn new() -> Self {
        Self {
            failures: 5,
            quarantines: 40,
            window: 50,
            cool_down: Duration::from_secs(30),
            wait: Duration::ZERO,
        }
    }

    /// Opens when the provider fails this many documents in a row. A request that is refused for
    /// its own size or content does not count.
    pub fn failures(mut self, in_a_row: usize) -> Self {
        self.failures = in_a_row.max(1);
        self
    }

    /// Opens when `count` of the last `window` records were quarantined, as happens with a broken
    /// schema or prompt. A count above the window never opens it.
    pub fn quarantines(mut self, count: usize, window: usize) -> Self {
        self.quarantines = count.max(1);
        self.window = window;
        self
    }

    /// How long it stays open.
    pub fn cool_down(mut self, time: Duration) -> Self {
        self.cool_down = time;
        self
    }

    /// Lets documents wait for it to close, so that a batch pauses through an outage. They fail
    /// only once it has been open for `limit`, failed tries included. By default none waits.
    pub fn wait(mut self, limit: Duration) -> Self {
        self.wait = limit;
        self
    }
}

impl Default for Breaker {
    fn default() -> Self {
        Self::new()
    }
}

pub(crate) struct Circuit {
    limits: Breaker,
    shared: Mutex<CircuitState>,
    ticket_ended: Notify,
}

#[derive(Default)]
struct CircuitState {
    /// Grows each time it opens, so that documents from before cannot close it or count twice.
    epoch: u64,
    open: Option<Outage>,
    failures: usize,
    /// Whether each of the latest records was quarantined.
    latest: VecDeque<bool>,
}

struct Outage {
    /// When it was last closed.
    outage_since: Instant,
    since: Instant,
    why: String,
    is_probed: bool,
}

/// Lets one document through, and takes its result back to the breaker.
pub(crate) struct Ticket<'a> {
    circuit: &'a Circuit,
    epoch: u64,
}

impl Circuit {
    pub fn new(limits: Breaker) -> Self {
        Self {
            limits,
            shared: Mutex::default(),
            ticket_ended: Notify::new(),
        }
    }

    pub fn state(&self) -> BreakerState {
        match &self.lock().open {
            None => BreakerState::Closed,
            Some(open) if self.is_cool(open) => BreakerState::HalfOpen,
            Some(_) => BreakerState::Open,
        }
    }

    pub async fn admit(&self) -> Result<Ticket<'_>, Error> {
        let arrived = Instant::now();
        loop {
            let ticket_ended = self.ticket_ended.notified();
            let pause = {
                let mut shared = self.lock();
                match &mut shared.open {
                    Some(open) if open.is_probed || !self.is_cool(open) => {
                        self.pause(open, arrived)?
                    }
                    open => {
                        if let Some(open) = open {
                            open.is_probed = true;
                        }
                        let epoch = shared.epoch;
                        return Ok(Ticket {
                            circuit: self,
                            epoch,
                        });
                    }
                }
            };
            _ = timeout(pause, ticket_ended).await;
        }
    }

    /// How long a document that may not pass waits before it asks again.
    fn pause(&self, open: &Outage, arrived: Instant) -> Result<Duration, Error> {
        let Breaker {
            wait, cool_down, ..
        } = self.limits;
        // However old the outage is, a probe that is under way may be about to end it.
        let (since, cooling) = if open.is_probed {
            (arrived, Duration::MAX)
        } else {
            (
                open.outage_since,
                cool_down.saturating_sub(open.since.elapsed()),
            )
        };
        match wait.saturating_sub(since.elapsed()) {
            Duration::ZERO => Err(open.refusal()),
            left => Ok(left.min(cooling)),
        }
    }

    /// Refuses while it is open, for a document whose result will not be reported.
    pub fn check(&self) -> Result<(), Error> {
        match &self.lock().open {
            Some(open) if !self.is_cool(open) => Err(open.refusal()),
            _ => Ok(()),
        }
    }

    fn is_cool(&self, open: &Outage) -> bool {
        open.since.elapsed() >= self.limits.cool_down
    }

    fn lock(&self) -> MutexGuard<'_, CircuitState> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Outage {
    fn refusal(&self) -> Error {
        Error::new(ErrorKind::BreakerOpen, self.why.as_str())
    }
}

impl Ticket<'_> {
    /// `result` says whether the document was quarantined.
    pub fn report(self, result: Result<bool, &Error>) {
        let limits = &self.circuit.limits;
        let mut shared = self.circuit.lock();
        if shared.epoch != self.epoch {
            return;
        }
        let is_probe = shared.open.is_some();
        let trouble = match result {
            Err(error) if error.kind() == ErrorKind::Model && !error.is_caused_by_request() => {
                shared.failures += 1;
                (is_probe || shared.failures >= limits.failures)
                    .then(|| format!("the provider keeps failing: {error}"))
            }
            Err(_) => return,
            Ok(is_quarantined) => {
                shared.failures = 0;
                shared.latest.push_back(is_quarantined);
                if shared.latest.len() > limits.window {
                    shared.latest.pop_front();
                }
                let count = shared.latest.iter().filter(|was| **was).count();
                let is_too_many = is_probe || count >= limits.quarantines;
                (is_quarantined && is_too_many)
                    .then(|| "too many records were quarantined".to_owned())
            }
        };
        if is_probe || trouble.is_some() {
            let now = Instant::now();
            let outage_since = shared.open.as_ref().map_or(now, |open| open.outage_since);
            *shared = CircuitState {
                epoch: shared.epoch + 1,
                open: trouble.map(|why| Outage {
                    outage_since,
                    since: now,
                    why,
                    is_probed: false,
                }),
                ..CircuitState::default()
            };
        }
    }
}

// A probe that was cancelled, or that said nothing about the provider, makes room for the next.
impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        let mut shared = self.circuit.lock();
        let is_current = shared.epoch == self.epoch;
        if let Some(open) = shared.open.as_mut().filter(|_| is_current) {
            open.is_probed = false;
        }
        self.circuit.ticket_ended.notify_waiters();
    }
}
