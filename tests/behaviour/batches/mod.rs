//! Runs through the providers' batch APIs, against servers on loopback.

mod failures;
mod kills;
mod like_live;
mod rounds;
mod stored;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use futures_util::{Stream, TryStreamExt, stream};
use repair_core::batches::{BatchError, BatchStream, Batches};
use repair_core::provider::{Client, Retries};
use repair_core::run::{DocumentIdentity, Job, RunJournal};
use repair_core::{Document, Error, Extractable, Extractor, Outcome, Schema};
use repair_tests::batches::{BatchService, Fate, KEY, turns};
use repair_tests::outcomes::status;
use repair_tests::server::{Received, Server};
use serde_json::{Value, json};
use tempfile::TempDir;

const PROVIDERS: [&str; 3] = ["anthropic", "openai", "openai-responses"];

#[derive(Debug, PartialEq, Extractable, serde::Serialize)]
struct Crate {
    #[extract(range = 1..=1000)]
    kg: u32,
}

/// A provider, and a folder for a journal.
struct Bench {
    provider: &'static str,
    service: BatchService,
    server: Server,
    folder: TempDir,
}

type Results<R> = BTreeMap<String, Result<R, Error>>;

impl Bench {
    fn new(provider: &'static str, model: impl FnMut(&Value) -> Fate + Send + 'static) -> Self {
        let service = BatchService::new(model);
        Self {
            provider,
            server: service.serve(),
            service,
            folder: tempfile::tempdir().unwrap(),
        }
    }

    fn client(&self, model: &str) -> Client {
        let client = Client::new(&format!("{}/{model}", self.provider)).unwrap();
        let client = client.base_url(&format!("{}/v1", self.server.url()));
        client.unwrap().api_key(KEY).unwrap()
    }

    fn extractor(&self) -> Extractor {
        let retries = Retries::new(2).first_wait(Duration::ZERO);
        Extractor::new(self.client("small")).retries(retries)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The tasks of a run that was dropped take a moment to let go of it.
    async fn journal(&self) -> RunJournal {
        loop {
            match RunJournal::open(self.path("journal")) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => pause().await,
                opened => return opened.unwrap(),
            }
        }
    }

    async fn batches_of(&self, extractor: &Extractor) -> Batches {
        let job = Job::start(extractor, Some(self.journal().await)).await;
        let batches = Batches::new(&job.unwrap()).unwrap();
        batches.poll_every(Duration::from_millis(1))
    }

    async fn batches(&self) -> Batches {
        self.batches_of(&self.extractor()).await
    }

    async fn run(&self, count: u32) -> Result<Results<Outcome<Crate>>, BatchError> {
        all(self.batches().await.extract(crates(count))).await
    }

    /// Runs until `is_time`, and then drops the run as a kill would.
    async fn run_until<R>(&self, results: BatchStream<'_, R>, is_time: impl Fn(&Self) -> bool) {
        let time = async {
            while !is_time(self) {
                pause().await;
            }
        };
        tokio::select! {
            results = all(results) => drop(results.unwrap()),
            () = time => {}
        }
    }

    /// Leaves a batch of so many crates running.
    async fn leave_running(&self, count: u32) {
        self.service.account().is_held = true;
        let results = self.batches().await.extract::<Crate>(crates(count));
        self.run_until(results, Self::has_polled).await;
    }

    fn has_polled(&self) -> bool {
        let is_poll = |it: &Received| it.method == "GET" && it.path.contains("batches/batch_");
        self.server.requests().iter().any(is_poll)
    }
}

async fn pause() {
    tokio::time::sleep(Duration::from_millis(1)).await;
}

async fn all<R>(results: BatchStream<'_, R>) -> Result<Results<R>, BatchError> {
    let ended: Vec<_> = results.try_collect().await?;
    let count = ended.len();
    let by_id = ended.into_iter().map(|it| (it.id.unwrap(), it.result));
    let by_id: Results<R> = by_id.collect();
    assert_eq!(by_id.len(), count, "a document came twice");
    Ok(by_id)
}

fn documents<T: Extractable>(
    texts: impl IntoIterator<Item = String>,
) -> impl Stream<Item = (DocumentIdentity, Document)> + Send + 'static {
    let documents = (1..).zip(texts).map(|(number, text): (u32, _)| {
        let document = Document::from(text).with_id(number.to_string());
        (
            DocumentIdentity::of(&Schema::of::<T>(), &document),
            document,
        )
    });
    stream::iter(documents.collect::<Vec<_>>())
}

/// Each weighs as much as its id says.
fn crates(count: u32) -> impl Stream<Item = (DocumentIdentity, Document)> + Send + 'static {
    documents::<Crate>((1..=count).map(|kg| format!("The crate weighs {kg} kg.")))
}

fn weight(body: &Value) -> u32 {
    let turns = turns(body);
    let after = turns[0].rsplit("weighs ").next().unwrap();
    after.split(' ').next().unwrap().parse().unwrap()
}

fn weigh(body: &Value) -> Fate {
    Fate::say(json!({"kg": weight(body)}))
}

/// Every tenth crate needs a repair.
fn weigh_carelessly(body: &Value) -> Fate {
    if weight(body).is_multiple_of(10) && turns(body).len() == 1 {
        return Fate::say(r#"{"kg":0}"#);
    }
    weigh(body)
}

fn is_create(request: &Received) -> bool {
    request.method == "POST" && request.path.ends_with("/batches")
}

#[track_caller]
fn assert_weighed(results: &Results<Outcome<Crate>>, count: usize) {
    assert_eq!(results.len(), count);
    for (id, result) in results {
        match result.as_ref().unwrap() {
            Outcome::Valid(done) => assert_eq!(done.value.kg.to_string(), *id),
            other => panic!("{id} is {}", status(other)),
        }
    }
}
