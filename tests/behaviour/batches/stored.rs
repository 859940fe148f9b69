//! What a run in batches has stored, as each version wrote it. These files are never edited.

use std::fs;

use repair_core::batches::Batches;

use super::{Bench, Crate, assert_weighed, crates, weigh_carelessly};

/// Ten crates through OpenAI, up to when the batch with their one repair is running.
const JOURNAL: &str = include_str!("journal-v1.jsonl");
const RESULTS: &str = include_str!("journal-v1.batches.jsonl");

#[tokio::test]
async fn a_run_goes_on_from_version_1() {
    let bench = Bench::new("openai", weigh_carelessly);
    let results = bench.batches().await.extract::<Crate>(crates(10));
    let has_second_batch = |bench: &Bench| bench.service.sizes().len() == 2;
    bench.run_until(results, has_second_batch).await;
    drop(bench.journal().await);
    "13985a346b6957cb-0".clone_into(&mut bench.service.account().batches[1].requests[0].0);
    fs::write(bench.path("journal"), JOURNAL).unwrap();
    fs::write(bench.path("journal.batches"), RESULTS).unwrap();

    let usage = bench.batches().await.usage().unwrap();
    assert_eq!(usage["openai/small"].batched.total(), 10 * 120);
    let calls = bench.server.calls();
    assert_weighed(&bench.run(10).await.unwrap(), 10);
    assert_eq!(bench.server.requests()[calls].path, "/v1/batches/batch_1");
    assert!(bench.service.is_tidy());
}

#[tokio::test]
async fn each_stage_of_version_1_is_read() {
    let bench = Bench::new("openai", weigh_carelessly);
    let mut are_unfinished = Vec::new();
    for stage in JOURNAL.lines().take(5) {
        fs::write(bench.path("journal"), stage).unwrap();
        are_unfinished.push(Batches::are_unfinished(&bench.journal().await).unwrap());
    }
    assert_eq!(are_unfinished, [false, true, true, false, false]);
}
