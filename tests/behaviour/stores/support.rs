use std::sync::LazyLock;

use repair_core::dead_letter::{Error, Filter, Jsonl, Letter, Store, conformance};
use repair_core::provider::Scripted;
use repair_core::{Document, Extractable, Extractor, Outcome, Reply};
use tempfile::TempDir;

/// Written by the first release. It may be added to, and never changed.
pub const VERSION_1: &str = include_str!("letters-v1.jsonl");

/// Settles the letter `a`, as a file, `RabbitMQ` and Kafka keep that.
pub const SETTLEMENT_1: &str =
    r#"{"version":1,"event_id":"a","timestamp":"2026-12-25T20:00:00.000Z"}"#;

pub const SLIP: &str = "Parcel to Oslo, 40 kg";

#[derive(Debug, PartialEq, Extractable)]
pub struct Parcel {
    pub city: String,
    #[extract(range = 1..=30)]
    pub kg: u32,
}

/// The same type after its limit was raised.
pub mod today {
    #[derive(Debug, PartialEq, repair_core::Extractable)]
    pub struct Parcel {
        pub city: String,
        #[extract(range = 1..=50)]
        pub kg: u32,
    }
}

pub fn parcel(kg: u32) -> String {
    format!(r#"{{"city":"Oslo","kg":{kg}}}"#)
}

pub fn letter(event_id: impl Into<String>) -> Letter {
    static FIRST: LazyLock<Letter> =
        LazyLock::new(|| Letter::from_json(VERSION_1.lines().next().unwrap()).unwrap());
    let mut letter = FIRST.clone();
    letter.event_id = event_id.into();
    letter
}

/// The outcome of a loop that is given as many attempts as there are replies.
pub async fn outcome<T: Extractable>(
    document: impl Into<Document>,
    replies: impl IntoIterator<Item = impl Into<Reply>>,
) -> Outcome<T> {
    let replies: Vec<Reply> = replies.into_iter().map(Into::into).collect();
    let attempts = replies.len().try_into().unwrap();
    let extractor = Extractor::new(Scripted::new(replies)).max_attempts(attempts);
    extractor.extract(document).await.unwrap()
}

pub async fn letter_of<T: Extractable>(
    document: impl Into<Document>,
    replies: impl IntoIterator<Item = impl Into<Reply>>,
) -> Letter {
    let outcome = outcome::<T>(document, replies).await;
    Letter::from(outcome.case().expect("the record should not be valid"))
}

pub fn scratch_store() -> (TempDir, Jsonl) {
    let folder = tempfile::tempdir().unwrap();
    let store = Jsonl::open(folder.path().join("dlq_events.jsonl")).unwrap();
    (folder, store)
}

/// All that one pass gives, with the letters sorted by id.
pub async fn walk(store: &dyn Store, filter: Filter) -> (Vec<Letter>, Vec<Error>) {
    let (mut letters, mut unreadable) = (Vec::new(), Vec::new());
    let mut pass = store.pending(filter).await.unwrap();
    loop {
        match pass.next().await {
            Ok(Some(letter)) => letters.push(letter),
            Ok(None) => break,
            Err(error) if error.is_unreadable_letter() => unreadable.push(error),
            Err(error) => panic!("{error}"),
        }
    }
    letters.sort_by(|a, b| a.event_id.cmp(&b.event_id));
    (letters, unreadable)
}

pub async fn pending_ids(store: &dyn Store) -> Vec<String> {
    let (letters, _) = walk(store, Filter::all()).await;
    letters.into_iter().map(|letter| letter.event_id).collect()
}

/// Tests an empty store. `plant` puts bytes into it as another program would.
pub async fn check_conformance(store: impl Store, plant: impl AsyncFn(&str)) {
    conformance::check(&store).await.unwrap();
    conformance::check_repeats(&store).await.unwrap();
    conformance::check_unreadable(&store, plant).await.unwrap();
}

#[track_caller]
pub fn assert_says(text: impl std::fmt::Display, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}
