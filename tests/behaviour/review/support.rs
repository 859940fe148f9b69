use std::path::{Path, PathBuf};
use std::time::Duration;

use repair_core::dead_letter::{Jsonl, Letter, Store};
use repair_core::provider::Scripted;
use repair_core::review::{
    Change, Claimant, Decision, Delivery, Draft, Edit, Query, Review, Verdict, Work,
};
use repair_core::{Document, Extractable, Extractor};
use serde::Serialize;
use serde_json::{Value, json};
use tempfile::TempDir;

#[derive(Clone, Debug, PartialEq, Extractable, Serialize)]
#[extract(check(total == sum(lines.amount)))]
pub struct Bill {
    #[extract(grounded)]
    pub shop: String,
    pub number: u64,
    pub lines: Vec<Line>,
    #[extract(grounded)]
    pub total: f64,
}

#[derive(Clone, Debug, PartialEq, Extractable, Serialize)]
pub struct Line {
    pub item: String,
    #[extract(positive)]
    pub amount: f64,
}

pub const BILL: &str =
    "Oak Ltd 😀\r\nNo. 9007199254740993\r\nDesk 1,000.10\r\nLamp 240.00\r\nTotal 1,420.10";
/// What [`BILL`] prints, which does not add up.
pub const READ: &str = r#"{"shop":"Oak Ltd","number":9007199254740993,"lines":[{"item":"Desk","amount":1000.10},{"item":"Lamp","amount":240.00}],"total":1420.10}"#;

pub fn corrected() -> Draft {
    Draft::new().set("total", "1240.10")
}

/// A store and a review's folder.
pub struct Office {
    pub folder: TempDir,
    pub store: Jsonl,
}

impl Office {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = store_in(folder.path());
        Self { folder, store }
    }

    /// An office with a letter of [`READ`] under each id.
    pub async fn with_bills(ids: &[&str]) -> Self {
        let (office, letter) = (Self::new(), letter_of::<Bill>(BILL, &[READ]).await);
        for id in ids {
            office.post(id, &letter).await;
        }
        office
    }

    /// All letters are of one moment, so the queue has them in the order of their ids.
    pub async fn post(&self, id: &str, letter: &Letter) {
        let mut letter = letter.clone();
        id.clone_into(&mut letter.event_id);
        "2026-12-01T09:00:00.000Z".clone_into(&mut letter.timestamp);
        self.store.write(&letter).await.unwrap();
    }

    /// Each call shares nothing but the files with those before it, as after a restart.
    pub fn review<T: Extractable>(&self) -> Review<T> {
        review_in(self.folder.path())
    }

    pub fn journal(&self) -> PathBuf {
        self.folder.path().join("review/decisions.jsonl")
    }

    pub fn unsettled(&self) -> Vec<String> {
        let letters = Jsonl::read(self.store.path()).unwrap().unsettled().unwrap();
        letters.map(|letter| letter.unwrap().event_id).collect()
    }
}

/// A window on the letter `a`, which knows only of the revisions that it was answered with.
pub struct Tab {
    claimant: Claimant,
    base: u64,
    seq: u64,
}

impl Tab {
    pub fn of(who: &str) -> Self {
        let claimant = Claimant::new(who, format!("tab of {who}"));
        let (base, seq) = (0, 0);
        Self {
            claimant,
            base,
            seq,
        }
    }

    pub async fn edit<T, const N: usize>(&mut self, review: &Review<T>, edits: [Value; N]) -> Work {
        let edits = edits.map(|kind| {
            self.seq += 1;
            Edit::new(self.seq, serde_json::from_value(kind).unwrap())
        });
        let work = review
            .edit("a", &self.claimant, self.base, &edits)
            .await
            .unwrap();
        self.base = work.revision;
        work
    }
}

pub fn set(path: &str, json: &str) -> Value {
    json!({"op": "set", "path": repair_core::Path::from(path), "json": json})
}

fn store_in(folder: &Path) -> Jsonl {
    Jsonl::open(folder.join("dlq_events.jsonl")).unwrap()
}

pub fn review_in<T: Extractable>(folder: &Path) -> Review<T> {
    let review = Review::open(store_in(folder), folder.join("review")).unwrap();
    review.undo_window(Duration::ZERO)
}

/// The letter of a loop that is given as many attempts as there are replies.
pub async fn letter_of<T: Extractable>(document: impl Into<Document>, replies: &[&str]) -> Letter {
    let extractor = Extractor::new(Scripted::new(replies.iter().copied()));
    let extractor = extractor.max_attempts(replies.len().try_into().unwrap());
    let outcome = extractor.extract::<T>(document).await.unwrap();
    Letter::from(outcome.case().expect("the record should not be valid"))
}

pub async fn approve<T>(review: &Review<T>, id: &str) -> Decision {
    review
        .approve(id, &corrected(), "clerk-1", "")
        .await
        .unwrap()
}

pub async fn deliveries<T>(review: &Review<T>) -> Vec<Delivery<T>> {
    let mut all = Vec::new();
    let take = |delivery| {
        all.push(delivery);
        async { Ok(()) }
    };
    assert_eq!(review.deliver(take).await.unwrap().left, []);
    all
}

pub async fn verdicts<T>(review: &Review<T>) -> Vec<Verdict<T>> {
    let all = deliveries(review).await;
    all.into_iter().map(|delivery| delivery.verdict).collect()
}

pub async fn listed<T>(review: &Review<T>, query: Query) -> Vec<String> {
    let queue = review.queue(&query).await.unwrap();
    queue.letters.into_iter().map(|it| it.event_id).collect()
}

/// As in `total: 1 -> 2`.
pub fn told(changes: &[Change]) -> Vec<String> {
    let side = |json: &Option<String>| json.clone().unwrap_or("none".into());
    let tell = |it: &Change| format!("{}: {} -> {}", it.path, side(&it.before), side(&it.after));
    changes.iter().map(tell).collect()
}

#[track_caller]
pub fn assert_says(text: impl std::fmt::Display, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in: {text}");
}
