//! Answers a document's calls from the results that have come, and collects the others for a batch.

use std::future::pending;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::ledger::BatchLedger;
use super::usage::Charge;
use crate::driver::Deferral;
use crate::journal::{FieldDigest, RunJournal};
use crate::message::Reply;
use crate::provider::batch::{BatchApi, BatchResult};
use crate::provider::{ApiPath, BoxFuture, Client, Fault, Model, ModelError, PlainResponse, Relay};
use crate::repair::Request;

/// A document that has had no use for its results in so many rounds in a row never will.
const MAX_WASTED_ROUNDS: u32 = 2;

/// The calls of one document in one round.
pub(super) struct DocumentCalls {
    pub journal: RunJournal,
    pub ledger: BatchLedger,
    pub salt: String,
    pub wasted_rounds: u32,
    pub log: Mutex<CallLog>,
}

#[derive(Default)]
pub(super) struct CallLog {
    /// The key of each result that was looked for.
    pub wanted: Vec<String>,
    pub deferred: Vec<DeferredRequest>,
}

/// A request for the next batch.
pub(super) struct DeferredRequest {
    /// Where its result belongs.
    pub key: String,
    pub model: String,
    pub path: ApiPath,
    pub body: String,
}

/// The model of one call.
struct StandIn {
    client: Client,
    relay: Arc<CallRelay>,
}

/// The round trips of one call. There is more than one if a request is revised or repeated, and each
/// has a result of its own.
struct CallRelay {
    calls: Arc<DocumentCalls>,
    api: BatchApi,
    reply_key: String,
    trips: Mutex<RoundTrips>,
}

#[derive(Default)]
struct RoundTrips {
    count: u32,
    /// The key of the last result with a response, and whether that was live.
    last: Option<(String, bool)>,
}

impl DocumentCalls {
    pub fn log(&self) -> MutexGuard<'_, CallLog> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Deferral for DocumentCalls {
    fn stand_in(self: Arc<Self>, model: &dyn Model, key: String) -> Option<Box<dyn Model>> {
        let relay = Arc::new(CallRelay {
            api: BatchApi::of(model)?,
            calls: self,
            reply_key: key,
            trips: Mutex::default(),
        });
        let client = relay.api.client().through(Arc::clone(&relay) as _);
        Some(Box::new(StandIn { client, relay }))
    }
}

impl Model for StandIn {
    fn name(&self) -> &str {
        self.client.name()
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            let result = self.client.complete(request).await;
            let usage = match &result {
                Ok(reply) => reply.usage,
                Err(error) => error.usage(),
            };
            let last = self.relay.trips().last.take();
            if let Some((key, is_live)) = last.filter(|_| usage.total() > 0) {
                let charge = Charge {
                    model: self.name().to_owned(),
                    usage,
                    is_live,
                };
                let journal = &self.relay.calls.journal;
                charge.put(journal, &key).map_err(|it| unusable(&it))?;
            }
            result
        })
    }
}

impl Relay for CallRelay {
    fn respond(
        &self,
        path: ApiPath,
        body: String,
    ) -> BoxFuture<'_, Result<PlainResponse, ModelError>> {
        Box::pin(async move {
            let key = self.next_key();
            self.calls.log().wanted.push(key.clone());
            let result = self.calls.ledger.result(&key);
            let (response, is_live) = match result.map_err(|it| unusable(&it))? {
                Some(BatchResult::Batched(response)) => (response, false),
                Some(BatchResult::Live(response)) => (response, true),
                Some(BatchResult::Unanswered(why)) => {
                    return Err(ModelError::new(Fault::Interrupted, why));
                }
                Some(BatchResult::Unreadable(why)) => {
                    return Err(ModelError::new(Fault::InvalidResponse, why));
                }
                None => {
                    self.defer(key, path, body)?;
                    return pending().await;
                }
            };
            self.trips().last = Some((key, is_live));
            Ok(response)
        })
    }
}

impl CallRelay {
    fn next_key(&self) -> String {
        let mut trips = self.trips();
        trips.count += 1;
        let call = FieldDigest::default().add(&self.reply_key);
        let trip = call.add(&self.calls.salt).add(trips.count.to_be_bytes());
        format!("{:032x}", trip.finish())
    }

    fn defer(&self, key: String, path: ApiPath, body: String) -> Result<(), ModelError> {
        self.api.check_size(&body)?;
        if self.calls.wasted_rounds >= MAX_WASTED_ROUNDS {
            let message = "the document asks something else in each round, so no batch can answer \
                           it: a `validate` function or a `Feedback` must give the same words each time";
            return Err(ModelError::new(Fault::Configuration, message));
        }
        self.calls.log().deferred.push(DeferredRequest {
            key,
            model: self.api.client().name().to_owned(),
            path,
            body,
        });
        Ok(())
    }

    fn trips(&self) -> MutexGuard<'_, RoundTrips> {
        self.trips.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn unusable(error: &io::Error) -> ModelError {
    ModelError::new(Fault::Configuration, error)
}
