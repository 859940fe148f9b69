//! The ranker with no model, on 100 unseen documents of each set, or on 50 trades.

use std::collections::BTreeMap;

use repair_core::evaluate::{Labelled, TrainOptions};
use repair_core::{Gate, Outcome};
use serde_json::{Value, json};

use crate::data::{DataSet, Fallible, letters};
use crate::simulated::Simulated;

/// A score, and whether the record or the value is right.
type Mark = (f64, bool);

pub async fn measure(folder: &str) -> Fallible<()> {
    println!(
        "| Documents | Approved | Wholly right | Records passing at 5% error | Values passing at 2% error | Right, by field |\n\
         | --- | --- | --- | --- | --- | --- |"
    );
    let receipts = DataSet::receipts(folder)?;
    let (first, last) = (100, receipts.labelled.len().saturating_sub(100));
    let (pool, unseen) = receipts.labelled.split_at(last);
    let (tried, others) = receipts.labelled.split_at(first);
    for (name, pool, unseen) in [
        ("Receipts, the last 100", pool, unseen),
        ("Receipts, the first 100", others, tried),
    ] {
        let mut pool = pool.to_vec();
        fastrand::Rng::with_seed(1).shuffle(&mut pool);
        for size in [10, 30, 100, pool.len()] {
            print_row(name, &receipts, &pool[..size], unseen).await?;
        }
        let shop = |it: &Labelled| {
            letters(&it.record["company"])
                .chars()
                .take(8)
                .collect::<String>()
        };
        pool.retain(|it| unseen.iter().all(|other| shop(other) != shop(it)));
        pool.truncate(100);
        print_row(&format!("{name}, of new shops"), &receipts, &pool, unseen).await?;
    }
    for (name, set, tried) in [
        ("Forms", DataSet::forms(folder)?, 100),
        ("Trades", DataSet::trades(folder)?, 50),
    ] {
        let (unseen, labels) = set.labelled.split_at_checked(tried).ok_or("too few")?;
        print_row(name, &set, labels, unseen).await?;
    }
    Ok(())
}

pub async fn print_row(
    name: &str,
    set: &DataSet,
    labels: &[Labelled],
    unseen: &[Labelled],
) -> Fallible<()> {
    let extractor = set.extractor(Simulated::always_right(labels));
    let training = set
        .train(&extractor, labels, TrainOptions::new(0.99).skip_model(true))
        .await?;
    // With no thresholds, the gate gives the ranker's record for every document that it can fill.
    let mut gate = serde_json::to_value(training.gate?)?;
    gate["threshold"] = json!(0);
    gate["training"]["skip_threshold"] = json!(0);
    let extractor = extractor.gate(serde_json::from_value::<Gate>(gate)?);

    let (mut records, mut values) = (Vec::new(), Vec::new());
    let mut fields = BTreeMap::<_, (usize, usize)>::new();
    for Labelled {
        document,
        record: label,
        ..
    } in unseen
    {
        let done = match extractor.extract_json(&set.schema, document).await? {
            Outcome::Valid(done) if done.transcript.skipped_model() => Some(done),
            _ => None,
        };
        let mut record = (1.0, true);
        for (field, right) in label.as_object().into_iter().flatten() {
            let (score, is_right) = done.as_ref().map_or((0.0, false), |done| {
                let score = done.confidence.of(field.as_str()).unwrap_or_default();
                (score, is_same(right, &done.value[field]))
            });
            values.push((score, is_right));
            record = (record.0 * score, record.1 && is_right);
            let counts = fields.entry(field).or_default();
            *counts = (counts.0 + usize::from(is_right), counts.1 + 1);
        }
        records.push(record);
    }
    let fields = fields
        .iter()
        .map(|(field, (right, all))| format!("{field} {right}/{all}"));
    println!(
        "| {name} | {} | {} of {} | {}% | {}% | {} |",
        training.labels,
        records.iter().filter(|(_, is_right)| *is_right).count(),
        unseen.len(),
        passing(records, 5),
        passing(values, 2),
        fields.collect::<Vec<_>>().join(", ")
    );
    Ok(())
}

fn is_same(label: &Value, value: &Value) -> bool {
    match label {
        Value::String(_) => letters(label) == letters(value),
        _ => label.as_f64() == value.as_f64(),
    }
}

/// The percentage that passes the best cut with this error, which is picked in hindsight.
fn passing(mut marks: Vec<Mark>, error_percent: usize) -> usize {
    marks.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut wrong, mut best) = (0, 0);
    for (passed, (_, is_right)) in (1..).zip(&marks) {
        wrong += usize::from(!is_right);
        if wrong * 100 <= error_percent * passed {
            best = passed;
        }
    }
    best * 100 / marks.len().max(1)
}
