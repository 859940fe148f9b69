//! Evaluation, scores and the gate.

mod agreement;
mod approved;
mod gate;
mod labels;
mod likelihood;
mod matching;
mod recordings;
mod report;
mod tables;
mod training;

use repair_core::evaluate::{Labelled, Report};
use repair_core::provider::{BoxFuture, Model, ModelError, Scripted};
use repair_core::{Confidence, Extractable, Extractor, Outcome, Reply, Request, Token, Usage};
use repair_tests::outcomes::{fault, status};
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Debug, Extractable, Serialize)]
struct Parcel {
    to: String,
    #[extract(range = 1..=99)]
    kg: u32,
}

/// A reply in tokens, which `|` parts. A token has a probability of 0.99, or the one after its `~`.
fn spoken(tokens: &str) -> Reply {
    let tokens = tokens.split('|').map(|token| {
        let (text, chance) = token.split_once('~').unwrap_or((token, "0.99"));
        (text, chance.parse::<f64>().unwrap().ln())
    });
    Reply::new(tokens.clone().map(|(text, _)| text).collect::<String>())
        .with_tokens(tokens.map(|(text, chance)| Token::new(text, chance)))
        .with_usage(Usage::new(100, 10))
}

fn parcel(kg: u32, chance: f64) -> String {
    format!(r#"{{"to":"|Oslo|","kg":|{kg}~{chance}|}}"#)
}

/// A model of this name whose reply is the document, [`spoken`].
struct Echo(&'static str);

impl Model for Echo {
    fn name(&self) -> &str {
        self.0
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
        let mut reply = spoken(&request.document.text().unwrap());
        reply.tokens.retain(|_| request.log_probabilities);
        Box::pin(async { Ok(reply) })
    }
}

/// Documents for [`Echo`]: so many right ones at 0.9, and wrong ones at 0.3.
fn parcels(right: usize, wrong: usize) -> Vec<Labelled> {
    let texts = [vec![parcel(40, 0.9); right], vec![parcel(7, 0.3); wrong]].concat();
    let label = |(id, text): (usize, _)| Labelled::new(id.to_string(), text, json!({"kg": 40}));
    texts.into_iter().enumerate().map(label).collect()
}

/// The report on documents that are each given these replies, and have this label.
async fn report_on<T: Extractable + Serialize>(documents: &[(&[&str], Value)]) -> Report {
    let replies = documents.iter().flat_map(|(replies, _)| *replies);
    let model = Scripted::new(replies.map(|reply| spoken(reply)));
    let labelled = documents.iter().enumerate();
    let labelled =
        labelled.map(|(id, (_, label))| Labelled::new(id.to_string(), "", label.clone()));
    let report = Extractor::new(model).evaluate::<T>(labelled, 1);
    report.await.unwrap()
}

/// The printed report, with single spaces between its cells.
fn printed(report: &impl ToString) -> String {
    let text = report.to_string();
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    text.lines().map(words).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// As in `kg 0.40, to none`.
fn scores<T>(outcome: &Outcome<T>) -> String {
    let confidence: &Confidence = match outcome {
        Outcome::Valid(done) => &done.confidence,
        Outcome::Escalated(case) | Outcome::Quarantined(case) => &case.confidence,
    };
    let scores = confidence.iter().map(|(path, score)| match score {
        Some(score) => format!("{path} {score:.2}"),
        None => format!("{path} none"),
    });
    scores.collect::<Vec<_>>().join(", ")
}
