use repair_core::evaluate::{Drawn, Labelled, TrainOptions};
use repair_core::{Extractable, Extractor};
use serde_json::json;

use super::{Bill, Told, bill, bills};
use crate::evaluation::assert_has;

#[derive(Debug, Extractable)]
#[allow(dead_code, reason = "only the gate is looked at")]
struct Meter {
    reading: u32,
}

/// In how many of so many seeded runs 30 labels give a gate for an error of 0.2.
///
/// By the chance `noise`, a label is a slip's second number and not its first. Nothing tells which, so
/// whatever a gate passes is wrong at least that often. But each slip has words of its own, by which a
/// ranker knows the labels that it was fitted to.
async fn gates(runs: u64, noise: f64, skips_model: bool) -> usize {
    let mut gates = 0;
    for seed in 0..runs {
        let mut rng = fastrand::Rng::with_seed(seed);
        let slips = (0..30).map(|number| {
            let [a, b] = [(); 2].map(|()| (0..8).map(|_| rng.lowercase()).collect::<String>());
            let reading = if rng.f64() < noise { 500 } else { 100 } + number;
            let text = format!("{a} {}\n{b} {}", 100 + number, 500 + number);
            Labelled::new(number.to_string(), text, json!({"reading": reading}))
        });
        let slips: Vec<_> = slips.collect();
        let extractor = Extractor::new(Told::new(&slips, |number, it| {
            it["reading"] = json!(100 + number);
        }));
        let gate = if skips_model {
            let options = TrainOptions::new(0.2).skip_model(true);
            extractor
                .train_with::<Meter>(slips, options)
                .await
                .unwrap()
                .gate
        } else {
            extractor.train::<Meter>(slips, 0.2).await
        };
        gates += usize::from(gate.is_ok());
    }
    gates
}

#[tokio::test]
async fn a_bound_that_cannot_hold_is_claimed_in_at_most_one_run_of_twenty() {
    assert!(gates(20, 0.21, false).await <= 1);
}

#[tokio::test]
async fn the_same_goes_for_a_gate_that_skips_the_model() {
    assert!(gates(20, 0.21, true).await <= 1);
}

#[tokio::test]
async fn a_bound_that_holds_well_is_mostly_shown() {
    assert!(gates(10, 0.01, false).await >= 8);
}

#[tokio::test]
async fn one_wrong_label_does_not_cost_the_gate() {
    let mut labels = bills(60);
    let extractor = Extractor::new(Told::right(&labels));
    labels[7].record["total"] = json!(20.5);
    let training = extractor
        .train_with::<Bill>(labels, TrainOptions::new(0.1))
        .await
        .unwrap();
    assert_eq!(
        (
            training.coverage.passed.count,
            training.coverage.wrong.count
        ),
        (60, 1)
    );
}

#[tokio::test]
async fn too_few_labels_are_told_how_many_more_are_needed() {
    let model = Told::right(&bills(32));
    let extractor = Extractor::new(model.clone());
    let error = extractor.train::<Bill>(bills(20), 0.1).await.unwrap_err();
    assert_has(
        &error.to_string(),
        &["needs at least 29", "at least 9 more"],
    );
    assert_eq!((error.labels_needed(), model.calls()), (Some(29), 0));

    let mut labels = bills(32);
    labels[7].record["total"] = json!(20.5);
    let training = extractor
        .train_with::<Bill>(labels, TrainOptions::new(0.1))
        .await
        .unwrap();
    let more = training.more_labels.unwrap();
    assert_has(
        &training.gate.unwrap_err().to_string(),
        &[&format!("about {more} more")],
    );
}

#[tokio::test]
async fn copies_count_once() {
    let copy = |(id, ending): (usize, &str)| {
        let Labelled {
            document, record, ..
        } = bill(id % 20);
        Labelled::new(
            id.to_string(),
            document.text().unwrap().to_uppercase() + ending,
            record,
        )
    };
    let same = (20..40).map(|id| copy((id, "")));
    let stamped = (40..60).map(|id| copy((id, "Duplicate")));
    let labels: Vec<_> = bills(20).into_iter().chain(same).chain(stamped).collect();
    let error = Extractor::new(Told::right(&labels))
        .train::<Bill>(labels, 0.1)
        .await;
    assert_has(
        &error.unwrap_err().to_string(),
        &["there are 20, not counting 40 that are copies"],
    );
}

#[tokio::test]
async fn labels_from_escalations_alone_carry_no_bound() {
    let mut labels = bills(30);
    for label in &mut labels {
        label.drawn = Some(Drawn::Escalation);
    }
    let extractor = Extractor::new(Told::right(&labels));
    let training = extractor
        .train_with::<Bill>(labels, TrainOptions::new(0.1))
        .await
        .unwrap();
    assert!(training.only_escalations);
    assert_has(
        &training.gate.unwrap().to_string(),
        &["that bound does not follow"],
    );
}
