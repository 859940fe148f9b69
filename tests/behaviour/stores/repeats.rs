//! Letters that are written again, where the conformance test cannot look: in the file and the spool.

use std::fs;

use repair_core::Status;
use repair_core::dead_letter::{Filter, Jsonl, Letter, Spooled, Store};

use crate::jsonl::append;
use crate::support::{letter, pending_ids, scratch_store, walk};

fn error(event_id: &str, timestamp: &str) -> Letter {
    let mut error = letter(event_id);
    (error.status, error.timestamp) = (Status::Error, timestamp.to_owned());
    error
}

fn lines(store: &Jsonl) -> usize {
    Jsonl::read(store.path()).unwrap().count()
}

async fn look_up(store: &Jsonl, event_id: &str) -> Option<Letter> {
    let pass = store.browse(Filter::all().event_id(event_id)).await;
    pass.unwrap().next().await.unwrap()
}

#[tokio::test]
async fn another_process_adds_no_second_line() {
    let (_folder, store) = scratch_store();
    for id in ["a", "b", "a", "c", "b", "c"] {
        let process = Jsonl::open(store.path()).unwrap();
        process.write(&letter(id)).await.unwrap();
        store.write(&letter(id)).await.unwrap();
    }
    assert_eq!(lines(&store), 3);
}

#[tokio::test]
async fn a_torn_line_does_not_pass_for_its_letter() {
    let (_folder, store) = scratch_store();
    append(&store, &letter("a").to_json()[..200]);
    store.write(&letter("a")).await.unwrap();
    assert_eq!(pending_ids(&store).await, ["a"]);
}

#[tokio::test]
async fn a_file_that_has_an_id_twice_gives_the_letter_that_stands() {
    let (_folder, store) = scratch_store();
    let (old, new) = (error("b", "2026-01-01"), error("b", "2026-01-02"));
    for line in [&error("a", "2027"), &letter("a"), &letter("a"), &old, &new] {
        append(&store, line.to_json() + "\n");
    }
    let standing = [letter("a"), new];
    assert_eq!(walk(&store, Filter::all()).await.0, standing);
    let unsettled = Jsonl::read(store.path()).unwrap().unsettled().unwrap();
    assert_eq!(unsettled.map(Result::unwrap).collect::<Vec<_>>(), standing);
    assert_eq!(look_up(&store, "a").await, Some(letter("a")));

    store.settle(&["a".to_owned()]).await.unwrap();
    assert_eq!(look_up(&store, "a").await, None);
    assert_eq!(look_up(&store, "b").await.as_ref(), standing.last());
}

#[tokio::test]
async fn a_writer_notices_that_its_file_was_replaced() {
    let (_folder, store) = scratch_store();
    for id in ["a", "b", "c"] {
        store.write(&letter(id)).await.unwrap();
    }
    let others = ["x", "y", "z"].map(|id| letter(id).to_json() + "\n");
    fs::write(store.path(), others.concat()).unwrap();
    for id in ["x", "a"] {
        store.write(&letter(id)).await.unwrap();
    }
    assert_eq!(pending_ids(&store).await, ["a", "x", "y", "z"]);
    assert_eq!(lines(&store), 4);
}

#[tokio::test]
async fn the_spool_still_moves_the_letter_that_replaces_a_drained_error() {
    let ((_folder, store), (_other, spool)) = (scratch_store(), scratch_store());
    let spooled = Spooled::new(store.clone(), spool.clone());
    for sent in [error("a", "2026"), letter("a")] {
        spool.write(&sent).await.unwrap();
        assert_eq!(spooled.drain().await.unwrap().moved, 1);
        assert_eq!(spooled.drain().await.unwrap().moved, 0);
        assert_eq!(walk(&store, Filter::all()).await.0, [sent]);
    }
}

#[tokio::test]
async fn settling_by_id_reaches_a_letter_in_the_spool() {
    let ((_folder, store), (_other, spool)) = (scratch_store(), scratch_store());
    spool.write(&error("a", "2026")).await.unwrap();
    let spooled = Spooled::new(store, spool);
    spooled.settle(&["a".to_owned()]).await.unwrap();
    assert_eq!(spooled.drain().await.unwrap().moved, 0);
}
