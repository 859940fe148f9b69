//! How requests become batches.

use std::sync::{Arc, Mutex};

use futures_util::StreamExt;
use repair_core::batches::{BatchErrorKind, BatchEvent, Batches};
use repair_core::evaluate::Price;
use repair_core::provider::{Client, Scripted};
use repair_core::run::Job;
use repair_core::{Extractor, Usage};
use repair_tests::bodies;

use super::{
    Bench, Crate, PROVIDERS, all, assert_weighed, crates, is_create, weigh, weigh_carelessly,
};

#[tokio::test]
async fn thirty_documents_of_which_three_need_a_repair_take_two_batches() {
    for provider in PROVIDERS {
        let bench = Bench::new(provider, weigh_carelessly);
        assert_weighed(&bench.run(30).await.unwrap(), 30);
        assert_eq!(bench.service.sizes(), [30, 3]);
        assert_eq!(bench.service.account().live_calls, 0);
        assert!(bench.service.is_tidy());
        let left: Vec<_> = bench.folder.path().read_dir().unwrap().collect();
        assert_eq!(left.len(), 1, "only the journal stays: {left:?}");

        let calls = bench.server.calls();
        assert_weighed(&bench.run(30).await.unwrap(), 30);
        assert_eq!(bench.server.calls(), calls, "a finished job makes no call");
    }
}

#[tokio::test]
async fn bodies_for_the_check_against_sdk_types() {
    for provider in PROVIDERS {
        let bench = Bench::new(provider, weigh_carelessly);
        assert_weighed(&bench.run(10).await.unwrap(), 10);
        for request in bench.server.requests() {
            if is_create(&request) {
                bodies::keep(provider, &request.path, &request.body);
            } else if request.method == "POST" {
                for line in request.body.lines().filter(|line| line.starts_with('{')) {
                    bodies::keep(provider, &request.path, line);
                }
            }
        }
    }
}

#[tokio::test]
async fn a_round_is_split_by_size_and_by_model() {
    for provider in PROVIDERS {
        let bench = Bench::new(provider, weigh);
        let extractor = bench
            .extractor()
            .agreement(bench.client("other"))
            .samples(1);
        let batches = bench.batches_of(&extractor).await.max_requests(4);
        assert_weighed(&all(batches.extract(crates(6))).await.unwrap(), 6);
        assert_eq!(bench.service.sizes(), [4, 2, 4, 4, 2, 2]);
    }
}

#[tokio::test]
async fn a_document_that_is_given_twice_is_done_once() {
    let bench = Bench::new("anthropic", weigh);
    let results = bench.batches().await.extract(crates(3).chain(crates(2)));
    assert_weighed(&all(results).await.unwrap(), 3);
    assert_eq!(bench.service.sizes(), [3]);
}

#[tokio::test]
async fn a_small_round_goes_live_and_costs_the_full_price() {
    for provider in PROVIDERS {
        let bench = Bench::new(provider, weigh_carelessly);
        let batches = bench.batches().await.finish_live(3);
        assert_weighed(&all(batches.extract(crates(30))).await.unwrap(), 30);
        assert_eq!(bench.service.sizes(), [30]);
        assert_eq!(bench.service.account().live_calls, 3);

        let usage = batches.usage().unwrap()[&format!("{provider}/small")];
        assert_eq!(usage.batched, Usage::new(3000, 600));
        assert_eq!(usage.live, Usage::new(300, 60));
        let cost = usage.cost(Price::per_million(1000.0, 10_000.0));
        assert!((cost - (9.0 / 2.0 + 0.9)).abs() < 1e-9, "{cost}");
    }
}

#[tokio::test]
async fn progress_has_the_providers_counts() {
    for provider in PROVIDERS {
        let bench = Bench::new(provider, weigh);
        let events = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&events);
        let batches = bench.batches().await.on_event(move |event| {
            seen.lock().unwrap().push(match event {
                BatchEvent::Submitted { id, requests, .. } => format!("{id} has {requests}"),
                BatchEvent::Polled(counts) => format!("{} of {}", counts.succeeded, counts.total),
                other => format!("{other:?}"),
            });
        });
        all(batches.extract::<Crate>(crates(5))).await.unwrap();
        let expected = ["batch_0 has 5", "0 of 5", "5 of 5"];
        assert_eq!(*events.lock().unwrap(), expected);
    }
}

#[tokio::test]
async fn a_model_with_no_batch_api_is_refused_before_any_call() {
    let bench = Bench::new("anthropic", weigh);
    let local = Client::new("ollama/granite").unwrap();
    let local = local.base_url(bench.server.url()).unwrap();
    for extractor in [
        Extractor::new(local.clone()),
        Extractor::new(Scripted::default()),
        bench.extractor().fallback(local.clone()),
        bench.extractor().last_attempt(local.clone()),
        bench.extractor().agreement(local.clone()),
        bench.extractor().cascade(local, None),
    ] {
        let job = Job::start(&extractor, Some(bench.journal().await)).await;
        let error = Batches::new(&job.unwrap()).unwrap_err();
        assert_eq!(error.kind(), BatchErrorKind::Unsupported);
        assert!(error.to_string().contains("has no batch API"), "{error}");
    }
    let job = Job::start(&bench.extractor(), None).await.unwrap();
    let error = Batches::new(&job).unwrap_err();
    assert!(error.to_string().contains("journal"), "{error}");
    assert_eq!(bench.server.calls(), 0);
}
