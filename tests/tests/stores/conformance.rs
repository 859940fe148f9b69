//! What every store must do.

use std::sync::Arc;

use repair_core::Part;
use repair_core::dead_letter::{ErrorKind, Filter, Letter, Spooled, Store};
use tokio::task::JoinSet;

use crate::support::{letter, pending_ids, scratch_store, walk};

const AWKWARD: &str = "nul \0 quote ' \" \\u0000 lines \r\n\u{2028} 😀 \u{fffe}\u{ffff} $1; --";

/// Tests an empty store. `plant` puts bytes into it as another program would.
pub async fn check(store: impl Store + 'static, plant: impl AsyncFn(&str)) {
    let store: Arc<dyn Store> = Arc::new(store);
    assert!(pending_ids(&store).await.is_empty());
    letters_come_back_exactly(&store).await;
    only_settling_removes_a_letter(&store).await;
    filters_choose_letters(&store).await;
    concurrent_writes_all_arrive(&store).await;
    unreadable_letters_are_reported_and_kept(&store, plant).await;
}

async fn settle(store: &dyn Store, is_done: impl Fn(&Letter) -> bool) {
    let mut pass = store.pending(Filter::all()).await.unwrap();
    while let Some(letter) = pass.next().await.unwrap() {
        if is_done(&letter) {
            pass.settle().await.unwrap();
        }
    }
}

async fn letters_come_back_exactly(store: &dyn Store) {
    let mut sent = letter("awkward");
    sent.edit_text(|text| format!("{text} {AWKWARD}"));
    sent.schema.name = AWKWARD.into();
    sent.document
        .parts
        .push(Part::pdf((0..=255).collect::<Vec<_>>()));
    sent.document.parts.push("x".repeat(100_000).into());
    store.write(&sent).await.unwrap();
    assert_eq!(walk(store, Filter::all().schema(AWKWARD)).await.0, [sent]);
    settle(store, |_| true).await;
}

async fn only_settling_removes_a_letter(store: &dyn Store) {
    for id in ["a", "b", "c"] {
        store.write(&letter(id)).await.unwrap();
    }
    let mut pass = store.pending(Filter::all()).await.unwrap();
    assert_eq!(pass.settle().await.unwrap_err().kind(), ErrorKind::Invalid);
    assert!(pass.next().await.unwrap().is_some());
    pass.close().await.unwrap();
    assert_eq!(pending_ids(store).await, ["a", "b", "c"]);

    settle(store, |letter| letter.event_id == "b").await;
    assert_eq!(pending_ids(store).await, ["a", "c"]);
    settle(store, |_| true).await;
    assert!(pending_ids(store).await.is_empty());
}

async fn filters_choose_letters(store: &dyn Store) {
    let mut other = letter("other");
    other.schema.name = "Receipt".into();
    let own = letter("own");
    store.write(&other).await.unwrap();
    store.write(&own).await.unwrap();
    assert_eq!(
        walk(store, Filter::all().schema("Receipt")).await.0,
        [other]
    );
    assert_eq!(walk(store, Filter::all().event_id("own")).await.0, [own]);
    let neither = Filter::all().schema("Receipt").event_id("own");
    assert_eq!(walk(store, neither).await.0, []);
    settle(store, |_| true).await;
}

async fn concurrent_writes_all_arrive(store: &Arc<dyn Store>) {
    let ids: Vec<_> = (10..50).map(|number| format!("n{number}")).collect();
    let writes = ids.iter().map(|id| {
        let (store, letter) = (Arc::clone(store), letter(id));
        async move { store.write(&letter).await.unwrap() }
    });
    writes.collect::<JoinSet<_>>().join_all().await;
    assert_eq!(pending_ids(store).await, ids);
    settle(store, |_| true).await;
}

async fn unreadable_letters_are_reported_and_kept(store: &dyn Store, plant: impl AsyncFn(&str)) {
    plant(r#"{"hello":"world"}"#).await;
    plant(r#"{"version":2,"shape":"unknown"}"#).await;
    store.write(&letter("sound")).await.unwrap();
    for _ in 0..2 {
        let (letters, unreadable) = walk(store, Filter::all()).await;
        assert_eq!(letters, [letter("sound")]);
        assert_eq!(unreadable.len(), 2);
        for kind in [ErrorKind::Damaged, ErrorKind::NewerVersion] {
            assert!(unreadable.iter().any(|error| error.kind() == kind));
        }
    }
}

/// Tests a store that works, with a letter of `bytes` that it refuses.
#[cfg(feature = "services")]
pub async fn check_size_limit(store: impl Store, bytes: usize) {
    let (_folder, spool) = scratch_store();
    let mut large = letter("large");
    large.raw_prompt = "x".repeat(bytes);
    let refusal = store.write(&large).await.unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::TooLarge, "{refusal}");

    let (store, small) = (Spooled::new(store, spool.clone()), letter("small"));
    tokio::try_join!(store.write(&large), store.write(&small)).unwrap();
    assert_eq!(pending_ids(&store).await, ["small"]);
    assert_eq!(store.drain().await.unwrap().left.len(), 1);
    assert_eq!(pending_ids(&spool).await, ["large"]);
}

#[tokio::test]
async fn jsonl_conforms() {
    let (_folder, store) = scratch_store();
    let plant = async |line: &str| crate::jsonl::append(&store, format!("{line}\n"));
    check(store.clone(), plant).await;
}

#[tokio::test]
async fn a_spooled_store_conforms() {
    let ((_folder, store), (_other, spool)) = (scratch_store(), scratch_store());
    let plant = async |line: &str| crate::jsonl::append(&store, format!("{line}\n"));
    check(Spooled::new(store.clone(), spool), plant).await;
}
