//! A trained gate on models that are made from the labels, and give no log-probabilities.

use std::collections::HashMap;

use repair_core::evaluate::Labelled;
use repair_core::provider::{BoxFuture, Model, ModelError};
use repair_core::{Reply, Request};
use serde_json::{Value, json};

use crate::data::{DataSet, Fallible, GateRow, letters, print_trained};

/// It stands by its answer, which it has for each document's id.
pub struct Simulated(HashMap<String, String>);

impl Simulated {
    pub fn always_right(labelled: &[Labelled]) -> Self {
        Self(
            labelled
                .iter()
                .map(|it| (it.id.clone(), it.record.to_string()))
                .collect(),
        )
    }

    /// On every other receipt, at random, one value is another that the receipt prints.
    pub fn erring(receipts: &[Labelled], seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let answers = receipts.iter().map(|receipt| {
            let mut answer = receipt.record.clone();
            let text = receipt.document.text().unwrap_or_default();
            let mut fields = ["company", "address", "total"];
            rng.shuffle(&mut fields);
            let errs = rng.bool();
            let mistake = fields
                .into_iter()
                .find_map(|field| Some((field, rng.choice(mistakes(&answer[field], &text))?)));
            if let Some((field, value)) = mistake.filter(|_| errs) {
                answer[field] = value;
            }
            (receipt.id.clone(), answer.to_string())
        });
        Self(answers.collect())
    }
}

/// For a number, each other amount. For a text, a part of it, it with the next line, and the lines
/// around it.
fn mistakes(right: &Value, text: &str) -> Vec<Value> {
    let Some(own) = right.as_str() else {
        let amounts = text.split_whitespace().filter(|word| word.contains('.'));
        let amounts = amounts.filter_map(|word| word.parse::<f64>().ok());
        return amounts
            .filter(|it| *it > 0.0 && Some(*it) != right.as_f64())
            .map(Value::from)
            .collect();
    };
    let lines: Vec<_> = text.lines().collect();
    let is_part = |line: &&str| {
        let (line, right) = (letters(&json!(line)), letters(right));
        line.len() > 4 && (right.contains(&line) || line.contains(&right))
    };
    let first = lines.iter().position(is_part).unwrap_or_default();
    let after = first
        + lines[first..]
            .iter()
            .take_while(|line| is_part(line))
            .count()
            .max(1);
    let words: Vec<_> = own.split_whitespace().collect();
    let mistakes = [
        Some(words[..words.len() * 2 / 3].join(" ")),
        lines.get(first..=after).map(|lines| lines.join(" ")),
        lines.get(after).map(ToString::to_string),
        lines[..first].last().map(ToString::to_string),
    ];
    let mistakes = mistakes.into_iter().flatten().map(Value::from);
    mistakes
        .filter(|it| !letters(it).is_empty() && letters(it) != letters(right))
        .collect()
}

impl Model for Simulated {
    fn name(&self) -> &'static str {
        "simulated/labels"
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
        let answer = request.document.id.as_ref().and_then(|id| self.0.get(id));
        Box::pin(async move { Ok(Reply::new(answer.map_or("{}", String::as_str))) })
    }
}

/// The last 100 receipts and the first 100 forms are held out: the ranker was designed without them.
pub async fn measure(folder: &str) -> Fallible<()> {
    let receipts = DataSet::receipts(folder)?;
    let split = receipts
        .labelled
        .split_at(receipts.labelled.len().saturating_sub(100));
    for seed in 1..=3 {
        let extractor = receipts.extractor(Simulated::erring(&receipts.labelled, seed));
        println!(
            "\n{} receipts, a model that errs on half, seed {seed}\n\n{}",
            split.0.len(),
            GateRow::HEAD
        );
        println!(
            "{}",
            GateRow("No gate", &receipts.evaluate(&extractor, split.1).await?)
        );
        for skips_model in [false, true] {
            print_trained(&receipts, &extractor, split, skips_model).await?;
        }
    }

    let forms = DataSet::forms(folder)?;
    let (unseen, labels) = forms
        .labelled
        .split_at_checked(100)
        .ok_or("too few forms")?;
    let extractor = forms.extractor(Simulated::always_right(&forms.labelled));
    println!(
        "\n{} forms, a model that is always right\n\n{}",
        labels.len(),
        GateRow::HEAD
    );
    println!(
        "{}",
        GateRow("No gate", &forms.evaluate(&extractor, unseen).await?)
    );
    print_trained(&forms, &extractor, (labels, unseen), false).await?;
    Ok(())
}
