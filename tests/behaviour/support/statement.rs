//! Long lists, and a model that reads their rows out of whatever it is shown.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use repair_core::provider::{BoxFuture, Model, ModelError};
use repair_core::{Expects, Extractable, Reply, Request};
use serde::Serialize;
use serde_json::{Value, json};

/// A row of a statement.
#[derive(Clone, Debug, PartialEq, Extractable, Serialize)]
pub struct Row {
    /// The heading that the row stands under.
    #[extract(grounded)]
    pub account: String,
    #[extract(grounded)]
    pub payee: String,
    #[extract(grounded, range = 0.01..=9999.99)]
    pub amount: f64,
}

const NAMES: [&str; 8] = ["Oak", "Elm", "Ash", "Fir", "Yew", "Bay", "Box", "Gum"];
const TRADES: [&str; 6] = ["Bakery", "Garage", "Market", "Books", "Dairy", "Tools"];

/// Rows under a new heading every `run` or so, of which the share `twins` equal the row before.
pub fn rows(seed: u64, count: usize, run: usize, twins: f64) -> Vec<Row> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (mut rows, mut account) = (Vec::<Row>::with_capacity(count), 0);
    while rows.len() < count {
        if let Some(last) = rows.last().filter(|_| rng.f64() < twins) {
            rows.push(last.clone());
            continue;
        }
        account += usize::from(rng.usize(..run) == 0);
        let [name, trade] = [&NAMES[..], &TRADES].map(|words| words[rng.usize(..words.len())]);
        rows.push(Row {
            account: format!("{} fund {}", NAMES[account % 8], account / 8 + 1),
            payee: format!("{name} {trade}"),
            amount: f64::from(rng.u32(100..90_000)) / 100.0,
        });
    }
    rows
}

/// The rows in fixed columns, under Markdown headings and one header.
pub fn print(rows: &[Row]) -> String {
    let mut text = format!("Payments\n\n{:14}{:>10}\n", "Payee", "Amount");
    let mut account = "";
    for row in rows {
        if account != row.account {
            account = &row.account;
            _ = writeln!(text, "\n## {account}");
        }
        _ = writeln!(text, "{:14}{:>10.2}", row.payee, row.amount);
    }
    text
}

/// Each line that ends in an amount, under the last heading before it.
pub fn read(text: &str) -> Vec<Value> {
    let (mut rows, mut account) = (Vec::new(), None);
    for line in text.lines() {
        if let Some(heading) = line.strip_prefix("## ") {
            account = Some(heading);
        } else if let Some((payee, amount)) = line.split_once("  ")
            && let Ok(amount) = amount.trim().parse::<f64>()
        {
            rows.push(json!({"account": account, "payee": payee, "amount": amount}));
        }
    }
    rows
}

/// The number and the text of each line that a question asks about.
pub fn asked_lines(request: &Request) -> Vec<(usize, String)> {
    let question = request.turns[0].text();
    let lines = question.lines().filter_map(|line| {
        let (number, text) = line.strip_prefix('L')?.split_once(": ")?;
        Some((number.parse().ok()?, text.to_owned()))
    });
    lines.collect()
}

type Answer = dyn Fn(&str, &Request) -> Result<Reply, ModelError> + Send + Sync;
type HoldsItem = dyn Fn(usize, &str) -> bool + Send + Sync;

/// A model that is a function of the document in its request. Clones share the count of calls.
#[derive(Clone)]
pub struct Reader {
    answer: Arc<Answer>,
    calls: Arc<AtomicUsize>,
    pub window: Option<u32>,
    holds_item: Option<Arc<HoldsItem>>,
}

impl Reader {
    pub fn new(
        answer: impl Fn(&str, &Request) -> Result<Reply, ModelError> + Send + Sync + 'static,
    ) -> Self {
        Self {
            answer: Arc::new(answer),
            calls: Arc::default(),
            window: None,
            holds_item: None,
        }
    }

    /// Answers with these elements as a bare list.
    pub fn listing(list: impl Fn(&str) -> Vec<Value> + Send + Sync + 'static) -> Self {
        Self::new(move |text, _| Ok(Value::from(list(text)).to_string().into()))
    }

    /// Answers the question on lines by each line's number and text.
    #[must_use]
    pub fn with_items_where(
        mut self,
        holds_item: impl Fn(usize, &str) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.holds_item = Some(Arc::new(holds_item));
        self
    }

    pub fn calls(&self) -> usize {
        self.calls.load(Ordering::SeqCst)
    }
}

impl Model for Reader {
    fn name(&self) -> &'static str {
        "test/reader"
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            self.calls.fetch_add(1, Ordering::SeqCst);
            if let (Expects::Lines, Some(holds_item)) = (request.expects, &self.holds_item) {
                let lines = asked_lines(request).into_iter();
                let verdicts =
                    lines.map(|(number, text)| (format!("L{number}"), holds_item(number, &text)));
                return Ok(verdicts.collect::<Value>().to_string().into());
            }
            (self.answer)(&request.document.text().unwrap_or_default(), request)
        })
    }

    fn context_window(&self) -> BoxFuture<'_, Option<u32>> {
        Box::pin(async { self.window })
    }
}
