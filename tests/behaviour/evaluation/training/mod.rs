//! Gates that are trained on labels.

mod bound;
mod overruling;
mod skipping;
mod stored;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use jiff::civil::Date;
use repair_core::evaluate::Labelled;
use repair_core::provider::{BoxFuture, Model, ModelError};
use repair_core::{Extractable, Extracted, Extractor, Gate, Outcome, Reply, Request};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

#[derive(Debug, Extractable)]
struct Bill {
    #[extract(grounded)]
    seller: String,
    #[extract(grounded)]
    due: Date,
    #[extract(grounded, range = ..=5000)]
    total: f64,
}

const SELLERS: [&str; 5] = [
    "Oak & Ash Ltd",
    "Birch Tools",
    "Mill Lane Bakery",
    "Kestrel B.V.",
    "Tidewater",
];

/// The bill with this number. Its net amount is `100 + number`, and its total is 20.50 more.
fn bill(number: usize) -> Labelled {
    let (seller, day, net) = (SELLERS[number % 5], number % 28 + 1, 100 + number);
    let total = format!("{}.50", net + 20);
    let text = format!(
        "{seller}\nBill {number}\nIssued 2025-03-{day:02}\nDue 2025-04-{day:02}\n\
         Net {net}.00\nTax 20.50\nTotal {total}\n"
    );
    let total: f64 = total.parse().unwrap();
    let record = json!({"seller": seller, "due": format!("2025-04-{day:02}"), "total": total});
    Labelled::new(number.to_string(), text, record)
}

fn bills(count: usize) -> Vec<Labelled> {
    (0..count).map(bill).collect()
}

/// The values of `bill(70)` in other words and places.
const UNSEEN_LAYOUT: &str = "Rechnung 70 vom 2025-03-15\nzu zahlen sind 190.50 bis 2025-04-15\n\
                             davon Steuer 20.50 auf 170.00\nEs dankt Oak & Ash Ltd\n";

/// A model with no log-probabilities that has an answer for each document's id, and stands by it.
#[derive(Clone)]
struct Told {
    answers: Arc<HashMap<String, Value>>,
    calls: Arc<AtomicUsize>,
}

impl Told {
    /// `spoil` is given each label's position, and its record to change.
    fn new(labelled: &[Labelled], spoil: impl Fn(usize, &mut Value)) -> Self {
        let answers = labelled.iter().enumerate().map(|(position, label)| {
            let mut answer = label.record.clone();
            spoil(position, &mut answer);
            (label.id.clone(), answer)
        });
        Self {
            answers: Arc::new(answers.collect()),
            calls: Arc::default(),
        }
    }

    fn right(labelled: &[Labelled]) -> Self {
        Self::new(labelled, |_, _| ())
    }

    /// It takes the net amount for the total on every other bill.
    fn weak(labelled: &[Labelled]) -> Self {
        Self::new(labelled, |number, answer| {
            if number % 2 == 0 {
                answer["total"] = json!(100 + number);
            }
        })
    }

    /// An extractor whose model gives this answer to any document without an id.
    fn saying(answer: Value) -> Extractor {
        Extractor::new(Self::right(&[Labelled::new("", "", answer)]))
    }

    fn calls(&self) -> usize {
        self.calls.load(Ordering::Relaxed)
    }
}

impl Model for Told {
    fn name(&self) -> &'static str {
        "test/told"
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        let answer = &self.answers[request.document.id.as_deref().unwrap_or_default()];
        Box::pin(async move { Ok(Reply::new(answer.to_string())) })
    }
}

/// The gate for [`Told::weak`]. It is trained once for all tests.
async fn weak_gate() -> Gate {
    static GATE: OnceCell<Gate> = OnceCell::const_new();
    GATE.get_or_init(|| gate_for(Told::weak)).await.clone()
}

/// The same for [`Told::right`].
async fn right_gate() -> Gate {
    static GATE: OnceCell<Gate> = OnceCell::const_new();
    GATE.get_or_init(|| gate_for(Told::right)).await.clone()
}

async fn gate_for(model: fn(&[Labelled]) -> Told) -> Gate {
    let labels = bills(40);
    let extractor = Extractor::new(model(&labels));
    extractor.train::<Bill>(labels, 0.1).await.unwrap()
}

/// How `text` ends under the gate, if the model gives `answer`.
async fn gated(gate: &Gate, text: &str, answer: Value) -> Outcome<Bill> {
    let extractor = Told::saying(answer).gate(gate.clone());
    extractor.extract::<Bill>(text).await.unwrap()
}

/// The text of `bill(70)`, which no gate is trained on.
fn unseen_bill() -> String {
    bill(70).document.text().unwrap().into_owned()
}

/// The record of `bill(70)`, with this total.
fn with_total(total: impl Into<Value>) -> Value {
    let mut record = bill(70).record;
    record["total"] = total.into();
    record
}

#[track_caller]
fn valid<T>(outcome: Outcome<T>) -> Extracted<T> {
    outcome
        .into_result()
        .unwrap_or_else(|case| panic!("{case}"))
}

fn score<T>(outcome: &Outcome<T>) -> f64 {
    let confidence = match outcome {
        Outcome::Valid(done) => &done.confidence,
        Outcome::Escalated(case) | Outcome::Quarantined(case) => &case.confidence,
    };
    confidence.lowest().unwrap()
}
