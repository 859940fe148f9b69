//! Gates on a real model's replies to the last 150 receipts: 100 to train on, and 50 to test.

use repair_core::Extractor;
use repair_core::provider::{Client, Model, Recorder, Recording};

use crate::data::{DataSet, Fallible, GateRow, MAX_ERROR, print_trained};

const LABELS: usize = 100;
const UNSEEN: usize = 50;

/// Records what `recording` still lacks, so a run may be stopped at any time and started again.
pub async fn measure(folder: &str, model: &str, recording: &str) -> Fallible<()> {
    let set = DataSet::receipts(folder)?;
    let start = set
        .labelled
        .len()
        .checked_sub(LABELS + UNSEEN)
        .ok_or("too few receipts")?;
    let receipts = &set.labelled[start..];
    let client = Client::from_env(model)?.body_field("temperature", 0);
    let recorder = extractor(&set, Recorder::resume(recording, client)?);
    for (done, part) in (1..).zip(receipts.chunks(10)) {
        if set.evaluate(&recorder, part).await?.errors() > 0 {
            return Err("a call failed: start again to go on".into());
        }
        eprintln!("{} of {} receipts are recorded", done * 10, receipts.len());
    }

    let replay = extractor(&set, Recording::open(recording)?);
    let (labels, unseen) = receipts.split_at(LABELS);
    println!("{}", GateRow::HEAD);
    println!(
        "{}",
        GateRow("No gate", &set.evaluate(&replay, unseen).await?)
    );
    match set.evaluate(&replay, labels).await?.calibrate(MAX_ERROR) {
        Ok(gate) => {
            let report = set.evaluate(&replay.clone().gate(gate), unseen).await?;
            println!("{}", GateRow("Calibrated", &report));
        }
        Err(error) => println!("| Calibrated | No gate: {error} | | | |"),
    }
    let training = print_trained(&set, &replay, (labels, unseen), false).await?;
    print_trained(&set, &replay, (labels, unseen), true).await?;

    println!("\nRight among the labels, cross-fitted:");
    for field in training.fields.iter().chain([&training.records]) {
        let ranker = field.ranker.map(|it| it.count).unwrap_or_default();
        println!(
            "{}: model {}, ranker {ranker}, both {}",
            field.column, field.model.count, field.both.count
        );
    }
    let ids: Vec<_> = unseen.iter().map(|it| &*it.id).collect();
    println!("\nThe receipts of the test: {}", ids.join(","));
    Ok(())
}

fn extractor(set: &DataSet, model: impl Model + 'static) -> Extractor {
    set.extractor(model).max_tokens(300).confidence(true)
}
