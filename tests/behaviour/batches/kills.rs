//! Runs that end early, and the runs that take up their work.

use repair_core::batches::{BatchErrorKind, Batches};
use repair_core::run::Job;
use repair_core::{Extractor, Outcome};
use repair_tests::batches::Mishap;

use super::{
    Bench, Crate, PROVIDERS, all, assert_weighed, crates, is_create, weigh, weigh_carelessly,
};

#[tokio::test]
async fn after_a_kill_at_any_step_nothing_is_sent_or_paid_for_twice() {
    for provider in ["anthropic", "openai"] {
        let whole = Bench::new(provider, weigh_carelessly);
        whole.run(10).await.unwrap();
        for call in 0..whole.server.calls() {
            for mishap in [Mishap::HangsBefore, Mishap::HangsAfter] {
                let bench = Bench::new(provider, weigh_carelessly);
                let service = &bench.service;
                service.set_mishaps(move |request| (request.index == call).then_some(mishap));
                let results = bench.batches().await.extract::<Crate>(crates(10));
                let has_hung = |bench: &Bench| bench.service.account().has_hung;
                bench.run_until(results, has_hung).await;

                let case = format!("{provider}: {mishap:?} at call {call}");
                assert!(has_hung(&bench), "{case}");
                assert_weighed(&bench.run(10).await.unwrap(), 10);
                assert_eq!(service.sizes(), [10, 1], "{case}");
                assert!(service.is_tidy(), "{case}");
                let usage = bench.batches().await.usage().unwrap();
                let usage = usage.values().map(|it| it.batched.total());
                assert_eq!(usage.sum::<u64>(), 11 * 120, "{case}");
            }
        }
    }
}

#[tokio::test]
async fn documents_that_are_new_since_go_into_a_batch_beside_the_one_under_way() {
    for provider in PROVIDERS {
        let bench = Bench::new(provider, weigh);
        bench.leave_running(3).await;
        assert!(Batches::are_unfinished(&bench.journal().await).unwrap());

        let results = bench.batches().await.extract::<Crate>(crates(5));
        let has_second_batch = |bench: &Bench| bench.service.sizes().len() == 2;
        bench.run_until(results, has_second_batch).await;
        bench.service.account().is_held = false;
        assert_weighed(&bench.run(5).await.unwrap(), 5);
        assert_eq!(bench.service.sizes(), [3, 2]);
        assert!(!Batches::are_unfinished(&bench.journal().await).unwrap());
    }
}

#[tokio::test]
async fn results_wait_for_documents_that_a_run_is_not_given() {
    let bench = Bench::new("openai", weigh);
    bench.leave_running(4).await;
    bench.service.account().is_held = false;
    assert_weighed(&bench.run(1).await.unwrap(), 1);
    assert_weighed(&bench.run(4).await.unwrap(), 4);
    assert_eq!(bench.service.sizes(), [4]);
}

#[tokio::test]
async fn cancelling_keeps_what_was_paid_for_and_a_live_run_does_the_rest() {
    for provider in PROVIDERS {
        let bench = Bench::new(provider, weigh);
        bench.leave_running(6).await;
        let results = bench.batches().await.cancel().extract(crates(6));
        assert_weighed(&all(results).await.unwrap(), 3);
        assert_eq!(bench.service.sizes(), [6]);
        assert!(bench.service.is_tidy());

        let journal = bench.journal().await;
        assert!(!Batches::are_unfinished(&journal).unwrap());
        let job = Job::start(&bench.extractor(), Some(journal)).await.unwrap();
        for (identity, document) in futures_util::StreamExt::collect::<Vec<_>>(crates(6)).await {
            let outcome = job.extract::<Crate>(identity, document).await;
            assert!(matches!(outcome, Ok(Outcome::Valid(_))));
        }
        assert_eq!(bench.service.account().billed, 6);
    }
}

#[tokio::test]
async fn a_batch_that_is_gone_stops_the_run_until_it_is_given_up() {
    let bench = Bench::new("anthropic", weigh);
    bench.leave_running(2).await;
    bench.service.account().batches[0].is_deleted = true;
    bench.service.account().is_held = false;
    let error = bench.run(2).await.unwrap_err().to_string();
    assert!(
        error.contains("batch_0") && error.contains("cancel"),
        "{error}"
    );

    let results = bench.batches().await.cancel().extract::<Crate>(crates(2));
    assert!(all(results).await.unwrap().is_empty());
    assert_weighed(&bench.run(2).await.unwrap(), 2);
}

#[tokio::test]
async fn a_batch_of_another_model_is_not_left_behind() {
    let bench = Bench::new("anthropic", weigh);
    bench.leave_running(2).await;
    let batches = bench
        .batches_of(&Extractor::new(bench.client("large")))
        .await;
    let error = all(batches.extract::<Crate>(crates(2))).await.unwrap_err();
    assert!(error.to_string().contains("anthropic/small"), "{error}");
    assert_eq!(bench.service.sizes(), [2]);
}

/// Kills a run during the call that creates its batch of three.
async fn killed_while_creating(provider: &'static str, mishap: Mishap) -> Bench {
    let bench = Bench::new(provider, weigh);
    let service = &bench.service;
    service.set_mishaps(move |request| is_create(request).then_some(mishap));
    let results = bench.batches().await.extract::<Crate>(crates(3));
    let has_hung = |bench: &Bench| bench.service.account().has_hung;
    bench.run_until(results, has_hung).await;
    service.set_mishaps(|_| None);
    bench
}

#[tokio::test]
async fn a_lost_batch_is_found_behind_newer_ones() {
    for provider in PROVIDERS {
        let bench = killed_while_creating(provider, Mishap::HangsAfter).await;
        for requests in [1, 2, 4, 5, 6] {
            bench.service.add_strangers_batch(requests);
        }
        assert_weighed(&bench.run(3).await.unwrap(), 3);
        assert_eq!(bench.service.account().billed, 3);
    }
}

#[tokio::test]
async fn a_strangers_batch_of_the_same_size_is_not_taken_for_ours() {
    let bench = killed_while_creating("anthropic", Mishap::HangsBefore).await;
    bench.service.add_strangers_batch(3);
    bench.service.account().is_held = true;
    let results = bench.batches().await.cancel().extract::<Crate>(crates(3));
    let error = all(results).await.unwrap_err();
    assert_eq!(error.kind(), BatchErrorKind::Uncertain);

    bench.service.account().is_held = false;
    assert_weighed(&bench.run(3).await.unwrap(), 3);
    let account = bench.service.account();
    assert!(!account.batches[0].is_deleted && !account.batches[0].is_cancelled);
    assert_eq!(account.billed, 3);
}

#[tokio::test]
async fn a_batch_from_before_the_lost_call_causes_no_doubt() {
    let bench = Bench::new("anthropic", weigh);
    let service = &bench.service;
    service.add_strangers_batch(3);
    service.add_strangers_batch(3);
    service.account().is_held = true;
    service.set_mishaps(|request| (request.index == 1).then_some(Mishap::Dropped));
    let results = bench.batches().await.extract::<Crate>(crates(3));
    bench.run_until(results, Bench::has_polled).await;
    assert_eq!(service.sizes(), [3, 3, 3]);
}

#[tokio::test]
async fn where_it_cannot_be_told_the_run_says_so_and_stops() {
    let bench = killed_while_creating("anthropic", Mishap::HangsAfter).await;
    bench.service.add_strangers_batch(3);
    bench.service.account().is_held = true;
    let error = bench.run(3).await.unwrap_err();
    assert_eq!(error.kind(), BatchErrorKind::Uncertain);
    assert!(error.to_string().contains("batch_1 or batch_0"), "{error}");
    bench.service.account().is_held = false;
    assert_weighed(&bench.run(3).await.unwrap(), 3);
    assert_eq!(bench.service.sizes(), [3, 3]);

    for provider in PROVIDERS {
        let bench = killed_while_creating(provider, Mishap::HangsAfter).await;
        let is_list = |path: &str| path.contains("batches?");
        let service = &bench.service;
        service.set_mishaps(move |it| is_list(&it.path).then_some(Mishap::Refused(403)));
        let error = bench.run(3).await.unwrap_err();
        assert_eq!(error.kind(), BatchErrorKind::Uncertain);
        assert_eq!(service.sizes(), [3]);
    }
}
