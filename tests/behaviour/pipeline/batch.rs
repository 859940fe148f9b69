use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use repair_core::provider::{BoxFuture, Fault, Model, ModelError};
use repair_core::{Document, Extractor, Reply, Request};
use tokio::time::{Instant, sleep};

use crate::pipeline::{Crate, GOOD, fault, status};

const SECOND: Duration = Duration::from_secs(1);

/// Takes a second of the paused clock, and answers with the document.
#[derive(Default)]
struct Echo {
    finished: AtomicUsize,
}

impl Model for Echo {
    fn name(&self) -> &'static str {
        "test/echo"
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            sleep(SECOND).await;
            self.finished.fetch_add(1, SeqCst);
            match &*request.document.text().unwrap() {
                "too long" => Err(fault(Fault::ContextOverflow)),
                "panic" => panic!("as scripted"),
                text => Ok(text.into()),
            }
        })
    }
}

#[tokio::test(start_paused = true)]
async fn each_document_gets_one_result_whatever_befalls_the_others() {
    let documents = ["too long", "panic", "{}", GOOD].map(Document::from);
    let documents =
        stream::iter(documents).chain(stream::iter([Document::from(GOOD).with_id("last")]));
    let extractor = Extractor::new(Echo::default());
    let ends = extractor
        .batch::<Crate>(documents, 2)
        .map(|(id, result)| match result {
            Ok(outcome) => (id, status(&outcome).to_owned()),
            Err(error) => (id, format!("{:?}", error.kind())),
        });
    let ends: BTreeMap<_, _> = ends.collect().await;
    assert!(ends.keys().eq(["0", "1", "2", "3", "last"]));
    assert!(
        ends.values()
            .eq(["Model", "Task", "stalled", "valid", "valid"])
    );
}

#[tokio::test(start_paused = true)]
async fn concurrency_is_used_and_never_passed() {
    let (extractor, start) = (Extractor::new(Echo::default()), Instant::now());
    assert_eq!(
        extractor
            .batch::<Crate>(stream::repeat(GOOD).take(40), 8)
            .count()
            .await,
        40
    );
    assert_eq!(start.elapsed(), 5 * SECOND);
}

#[tokio::test(start_paused = true)]
async fn a_slow_consumer_holds_the_source_back() {
    let (extractor, taken) = (Extractor::new(Echo::default()), Cell::new(0));
    let documents = stream::repeat(GOOD).inspect(|_| taken.set(taken.get() + 1));
    let mut results = extractor.batch::<Crate>(documents, 4);
    _ = results.next().await;
    sleep(100 * SECOND).await;
    assert_eq!(taken.get(), 4);
}

#[tokio::test(start_paused = true)]
async fn dropping_the_stream_cancels_its_calls() {
    let model = Arc::new(Echo::default());
    let extractor = Extractor::new(Arc::clone(&model));
    let all = extractor.batch::<Crate>(stream::repeat(GOOD), 4).count();
    assert!(tokio::time::timeout(SECOND / 2, all).await.is_err());
    sleep(100 * SECOND).await;
    assert_eq!(model.finished.load(SeqCst), 0);
}

#[tokio::test(start_paused = true)]
async fn the_rate_limit_counts_repairs() {
    let (extractor, start) = (
        Extractor::new(Echo::default()).rate_limit(6, 60 * SECOND),
        Instant::now(),
    );
    let batch = async move {
        extractor
            .batch::<Crate>(stream::repeat("{}").take(3), 3)
            .count()
            .await
    };
    assert_eq!(tokio::spawn(batch).await.unwrap(), 3);
    assert_eq!(start.elapsed(), 51 * SECOND);
}
