//! One document's part in one round: it runs from its start until it ends, or until it can only wait.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};
use std::{io, mem};

use super::Ended;
use super::ledger::{BatchLedger, PinnedExample, WaitingDocument};
use super::stall::until_stalled;
use super::stand_in::{DeferredRequest, DocumentCalls};
use crate::document::source::{Conventions, Source};
use crate::driver::{Driver, Error, HookAnswers, Hooks, Progress};
use crate::journal::{DocumentIdentity, RunJournal};
use crate::json::Ordered;
use crate::message::Document;
use crate::provider::{BoxFuture, random};
use crate::repair::{Approved, ApprovedExample, Attempt, Settings};
use crate::run::Job;
use crate::validate::ErasedSchema;

/// So many parts of one document can be in one round. Their requests are in memory together.
const PARTS_AT_ONCE: usize = 1024;

/// What is wanted of each document.
pub(super) type Extraction<R> = Arc<
    dyn Fn(Job, DocumentIdentity, Document) -> BoxFuture<'static, Result<R, Error>> + Send + Sync,
>;

pub(super) enum TurnEnd<R> {
    Ended(Ended<R>),
    Waits(DocumentIdentity, Document, Vec<DeferredRequest>),
}

/// A document's turn, and all that is kept of it for the next.
pub(super) struct DocumentTurn {
    identity: DocumentIdentity,
    calls: Arc<DocumentCalls>,
    since: SystemTime,
    /// Empty in the document's first round.
    awaited: Vec<String>,
    example: Arc<Mutex<ExampleChoice>>,
    answers: Arc<Mutex<HookAnswers>>,
    /// The user's observers, and what they are told if the document ends.
    observers: Hooks,
    reports: Arc<Mutex<HeldReports>>,
}

enum ExampleChoice {
    Open,
    Made(Option<PinnedExample>),
}

/// Shows a document the example of its first round, whatever has been approved since.
struct SameExample {
    approved: Arc<dyn Approved>,
    choice: Arc<Mutex<ExampleChoice>>,
}

#[derive(Default)]
struct HeldReports {
    attempts: Vec<(Document, Attempt)>,
    progress: Vec<Progress>,
}

impl DocumentTurn {
    pub fn new(
        job: &Job,
        journal: &RunJournal,
        ledger: &BatchLedger,
        identity: DocumentIdentity,
    ) -> io::Result<Self> {
        let earlier = ledger.waiting(identity)?;
        let has_waited = earlier.is_some();
        let earlier = earlier.unwrap_or_else(|| WaitingDocument {
            salt: format!("{:016x}", random()),
            since: SystemTime::now(),
            example: None,
            hooks: HookAnswers::default(),
            awaited: Vec::new(),
            wasted_rounds: 0,
        });
        let example = if has_waited {
            ExampleChoice::Made(earlier.example)
        } else {
            ExampleChoice::Open
        };
        Ok(Self {
            identity,
            calls: Arc::new(DocumentCalls {
                journal: journal.clone(),
                ledger: ledger.clone(),
                salt: earlier.salt,
                wasted_rounds: earlier.wasted_rounds,
                log: Mutex::default(),
            }),
            since: earlier.since,
            awaited: earlier.awaited,
            example: Arc::new(Mutex::new(example)),
            answers: Arc::new(Mutex::new(earlier.hooks)),
            observers: job.extractor.driver.hooks.clone(),
            reports: Arc::default(),
        })
    }

    pub async fn take<R>(
        self,
        mut job: Job,
        extraction: Extraction<R>,
        document: Document,
    ) -> io::Result<TurnEnd<R>> {
        self.prepare(&mut job.extractor.driver);
        let work = extraction(job, self.identity, document.clone());
        let has_deferred = || !self.calls.log().deferred.is_empty();
        let Some(result) = until_stalled(work, has_deferred).await else {
            let requests = self.wait()?;
            return Ok(TurnEnd::Waits(self.identity, document, requests));
        };
        if !self.awaited.is_empty() {
            self.calls.ledger.remove_waiting(self.identity)?;
        }
        self.report(&document);
        Ok(TurnEnd::Ended(Ended {
            identity: self.identity,
            id: document.id,
            result,
        }))
    }

    /// Has the driver defer its calls, and do the same in every round.
    fn prepare(&self, driver: &mut Driver) {
        let models = &mut driver.models;
        models.deferral = Some(Arc::clone(&self.calls) as _);
        // These spare a provider calls, and here the calls have been made before their turn comes.
        models.circuit = None;
        models.rate_limiter = None;
        models.retries = models.retries.first_wait(Duration::ZERO);

        let settings = Arc::make_mut(&mut driver.settings);
        // Under a budget, parts that went out together could pass it.
        if settings.token_budget.covers(u64::MAX) {
            driver.parts_at_once = driver.parts_at_once.max(PARTS_AT_ONCE);
        }
        settings.read.now.get_or_insert(self.since);
        settings.approved = settings.approved.take().map(|approved| {
            let choice = Arc::clone(&self.example);
            Arc::new(SameExample { approved, choice }) as _
        });

        let hooks = &mut driver.hooks;
        hooks.answers = Some(Arc::clone(&self.answers));
        if !hooks.on_attempt.is_empty() {
            let reports = Arc::clone(&self.reports);
            hooks.on_attempt = vec![Arc::new(move |document: &Document, attempt: &Attempt| {
                let report = (document.clone(), attempt.clone());
                lock(&reports).attempts.push(report);
            })];
        }
        let reports = Arc::clone(&self.reports);
        hooks.on_progress = vec![Arc::new(move |_: &Document, progress: &Progress| {
            lock(&reports).progress.push(*progress);
        })];
    }

    /// Stores what the next round needs, and gives the requests for this one.
    fn wait(&self) -> io::Result<Vec<DeferredRequest>> {
        let log = mem::take(&mut *self.calls.log());
        let is_wasted =
            !self.awaited.is_empty() && !self.awaited.iter().any(|key| log.wanted.contains(key));
        let waiting = WaitingDocument {
            salt: self.calls.salt.clone(),
            since: self.since,
            example: match &*lock(&self.example) {
                ExampleChoice::Made(example) => example.clone(),
                ExampleChoice::Open => None,
            },
            hooks: mem::take(&mut lock(&self.answers)),
            awaited: log.deferred.iter().map(|it| it.key.clone()).collect(),
            wasted_rounds: if is_wasted {
                self.calls.wasted_rounds + 1
            } else {
                0
            },
        };
        self.calls.ledger.put_waiting(self.identity, &waiting)?;
        Ok(log.deferred)
    }

    fn report(&self, document: &Document) {
        let reports = mem::take(&mut *lock(&self.reports));
        for (document, attempt) in &reports.attempts {
            for observe in &self.observers.on_attempt {
                observe(document, attempt);
            }
        }
        for progress in &reports.progress {
            self.observers.report_progress(document, progress);
        }
    }
}

impl Approved for SameExample {
    fn example(
        &self,
        document: &Document,
        erased: &dyn ErasedSchema,
        settings: &Settings,
    ) -> Option<ApprovedExample> {
        let best = self.approved.example(document, erased, settings);
        let pinned = best.as_ref().map(|example| PinnedExample {
            lines: example.lines.text().to_owned(),
            record: example.record.to_string(),
        });
        let mut choice = lock(&self.choice);
        match &*choice {
            ExampleChoice::Made(earlier) if *earlier != pinned => {
                let PinnedExample { lines, record } = earlier.as_ref()?;
                Some(ApprovedExample {
                    lines: Arc::new(Source::new(lines.as_str().into(), Conventions::default())),
                    record: Ordered::parse(record)?,
                })
            }
            _ => {
                *choice = ExampleChoice::Made(pinned);
                best
            }
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
