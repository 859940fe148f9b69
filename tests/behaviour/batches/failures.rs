//! Requests that a batch does not answer, and calls that fail.

use std::collections::HashSet;
use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use repair_core::batches::{BatchErrorKind, BatchEvent};
use repair_core::provider::Fault;
use repair_core::{Extractor, Mode};
use repair_tests::batches::{Fate, KEY, Mishap};

use super::{Bench, Crate, PROVIDERS, all, assert_weighed, crates, is_create, weigh, weight};

#[tokio::test]
async fn each_failure_goes_into_the_next_round_or_ends_its_own_document() {
    for provider in PROVIDERS {
        let mut seen = HashSet::new();
        let bench = Bench::new(provider, move |body| {
            match (weight(body), seen.insert(weight(body))) {
                (1, true) | (5, _) => Fate::Expire,
                (2, true) => Fate::Cancel,
                (3, true) => Fate::Fail(529, "overloaded".to_owned()),
                (4, true) => Fate::Vanish,
                (6, _) => Fate::Fail(400, "not this one".to_owned()),
                _ => weigh(body),
            }
        });
        let mut results = bench.run(8).await.unwrap();
        let mut error = |id| results.remove(id).unwrap().unwrap_err().to_string();
        assert!(error("5").contains("the batch expired"));
        assert!(error("6").contains("request refused (HTTP 400): not this one"));
        assert_weighed(&results, 6);
        assert_eq!(bench.service.sizes(), [8, 5, 1]);
        assert!(bench.service.is_tidy());
    }
}

#[tokio::test]
async fn a_document_that_ended_in_an_error_is_tried_again_by_the_next_run() {
    let is_mended = Arc::new(AtomicBool::new(false));
    let seen = Arc::clone(&is_mended);
    let bench = Bench::new("anthropic", move |body| match weight(body) {
        2 if !seen.load(Ordering::SeqCst) => Fate::Fail(400, "no".to_owned()),
        _ => weigh(body),
    });
    assert!(bench.run(3).await.unwrap()["2"].is_err());
    is_mended.store(true, Ordering::SeqCst);
    assert_weighed(&bench.run(3).await.unwrap(), 3);
    assert_eq!(bench.service.sizes(), [3, 1]);
}

#[tokio::test]
async fn the_fallback_takes_over_in_a_batch_of_its_own() {
    let bench = Bench::new("openai", |body| match (weight(body), &body["model"]) {
        (1, model) if model == "small" => Fate::Fail(500, "down".to_owned()),
        _ => weigh(body),
    });
    let extractor = bench.extractor().fallback(bench.client("spare"));
    let batches = bench.batches_of(&extractor).await;
    assert_weighed(&all(batches.extract(crates(2))).await.unwrap(), 2);
    assert_eq!(bench.service.sizes(), [2, 1, 1, 1]);
}

#[tokio::test]
async fn a_schema_that_is_refused_is_left_to_the_prompt_as_in_a_live_call() {
    for provider in PROVIDERS {
        let bench = Bench::new(provider, |body| match body.to_string() {
            sent if sent.contains("json_schema") => Fate::Fail(400, "bad schema".to_owned()),
            _ => weigh(body),
        });
        let results = bench.run(2).await.unwrap();
        assert_weighed(&results, 2);
        let attempts = results["1"].as_ref().unwrap().transcript().attempts();
        assert_eq!((attempts.len(), attempts[0].reply.mode), (1, Mode::Prompt));
        assert_eq!(bench.service.sizes(), [2, 2]);
    }
}

#[tokio::test]
async fn a_line_that_spoils_its_file_ends_only_its_own_document() {
    let bench = Bench::new("openai", |body| match weight(body) {
        2 => Fate::SpoilFile,
        _ => weigh(body),
    });
    let mut results = bench.run(4).await.unwrap();
    let error = results.remove("2").unwrap().unwrap_err();
    assert!(error.to_string().contains("a bad request"), "{error}");
    assert_weighed(&results, 3);
    assert_eq!(bench.service.sizes(), [4, 3]);
    assert!(bench.service.is_tidy());
}

#[tokio::test]
async fn rounds_shrink_to_the_room_that_the_account_has() {
    let bench = Bench::new("openai", weigh);
    bench.service.account().room = 0;
    let error = bench.run(2).await.unwrap_err();
    assert!(
        error.to_string().contains("Enqueued token limit"),
        "{error}"
    );

    bench.service.account().room = 3;
    assert_weighed(&bench.run(10).await.unwrap(), 10);
    assert_eq!(bench.service.sizes(), [2, 1, 10, 5, 2, 2, 2, 2, 2]);
    assert_eq!(bench.service.account().billed, 10);
    assert!(bench.service.is_tidy());
}

#[tokio::test]
async fn any_one_call_may_fail_and_nothing_is_sent_twice() {
    let mishaps = [
        Mishap::Refused(429),
        Mishap::Refused(502),
        Mishap::Dropped,
        Mishap::Unanswered,
        Mishap::CutShort,
    ];
    for (provider, calls) in [("anthropic", 6), ("openai", 8)] {
        for (call, mishap) in (0..calls).flat_map(|call| mishaps.map(|it| (call, it))) {
            let bench = Bench::new(provider, weigh);
            let service = &bench.service;
            service.set_mishaps(move |request| (request.index == call).then_some(mishap));
            assert_weighed(&bench.run(3).await.unwrap(), 3);
            let case = format!("{provider}: {mishap:?} at call {call}");
            assert!(bench.server.calls() >= calls, "{case}");
            assert_eq!(service.sizes(), [3], "{case}");
            assert!(service.is_tidy(), "{case}");
        }
    }
}

#[tokio::test]
async fn a_live_round_repeats_a_call_as_a_live_run_does() {
    let bench = Bench::new("openai", weigh);
    let mishaps = [Mishap::Refused(429), Mishap::Dropped];
    let service = &bench.service;
    service.set_mishaps(move |request| mishaps.get(request.index).copied());
    let batches = bench.batches().await.finish_live(1);
    assert_weighed(&all(batches.extract(crates(1))).await.unwrap(), 1);
    assert_eq!((bench.server.calls(), service.sizes()), (3, vec![]));
}

#[tokio::test]
async fn a_batch_that_is_refused_stops_the_run_and_leaves_nothing() {
    for provider in PROVIDERS {
        let bench = Bench::new(provider, weigh);
        let service = &bench.service;
        service.set_mishaps(|request| is_create(request).then_some(Mishap::Refused(400)));
        let error = bench.run(2).await.unwrap_err();
        assert_eq!(error.kind(), BatchErrorKind::Provider);
        assert!(service.is_tidy());

        service.set_mishaps(|_| None);
        assert_weighed(&bench.run(2).await.unwrap(), 2);
    }
}

#[tokio::test]
async fn what_could_not_be_deleted_is_named_and_deleted_by_the_next_run() {
    let bench = Bench::new("openai", weigh);
    let service = &bench.service;
    service.set_mishaps(|request| (request.method == "DELETE").then_some(Mishap::Refused(500)));
    let left = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&left);
    let batches = bench.batches().await.on_event(move |event| {
        if let BatchEvent::NotDeleted { path, .. } = event {
            seen.lock().unwrap().push((*path).to_owned());
        }
    });
    assert_weighed(&all(batches.extract(crates(2))).await.unwrap(), 2);
    assert_eq!(*left.lock().unwrap(), ["files/file-2", "files/file-1"]);
    drop(batches);

    service.set_mishaps(|_| None);
    bench.run(2).await.unwrap();
    assert!(service.is_tidy());
}

#[tokio::test]
async fn a_key_that_the_server_quotes_reaches_no_error_and_no_file() {
    for provider in PROVIDERS {
        let bench = Bench::new(provider, |body| match weight(body) {
            1 => Fate::Fail(400, format!("not with {KEY}")),
            _ => Fate::say(format!("{KEY} is no record")),
        });
        let results = bench.batches().await.extract::<Crate>(crates(2));
        let has_second_batch = |bench: &Bench| bench.service.sizes().len() == 2;
        bench.run_until(results, has_second_batch).await;
        let stored = ["journal", "journal.batches"].map(|it| fs::read_to_string(bench.path(it)));
        let stored = stored.map(Result::unwrap).concat();
        assert!(stored.contains("not with [hidden]") && !stored.contains(KEY));

        let wrong = "sk-wrong-0123456789";
        let extractor = Extractor::new(bench.client("small").api_key(wrong).unwrap());
        let results = bench
            .batches_of(&extractor)
            .await
            .extract::<Crate>(crates(2));
        let error = all(results).await.unwrap_err();
        assert_eq!(error.model_error().unwrap().fault(), Fault::Authentication);
        assert!(!format!("{error} {error:?}").contains(wrong));
    }
}
