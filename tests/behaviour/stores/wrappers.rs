//! The spool and the redaction hook.

use std::collections::BTreeMap;
use std::sync::Mutex;

use repair_core::dead_letter::{Error, ErrorKind, Filter, Letter, Redacted, Spooled, Store};
use repair_core::provider::BoxFuture;
use repair_core::{Document, Extractable, Reply, Stop};

use crate::support::{assert_says, letter, letter_of, pending_ids, scratch_store, walk};

/// A user's store, which refuses the letters it is told to.
#[derive(Default)]
struct Remote {
    refusals: Mutex<BTreeMap<&'static str, ErrorKind>>,
    stored: Mutex<Vec<String>>,
}

impl Remote {
    fn refuse<const N: usize>(&self, refusals: [(&'static str, ErrorKind); N]) {
        *self.refusals.lock().unwrap() = refusals.into();
    }
}

impl Store for Remote {
    fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async {
            if let Some(&kind) = self.refusals.lock().unwrap().get(&*letter.event_id) {
                return Err(Error::new(kind, "the remote said no"));
            }
            self.stored.lock().unwrap().push(letter.event_id.clone());
            Ok(())
        })
    }
}

#[tokio::test]
async fn the_spool_takes_what_the_store_refuses_and_drains_later() {
    let (large, down) = (("large", ErrorKind::TooLarge), ErrorKind::Unavailable);
    let (remote, (_folder, spool)) = (Remote::default(), scratch_store());
    let store = Spooled::new(&remote, spool.clone());
    remote.refuse([large, ("b", down), ("c", down)]);
    for id in ["a", "large", "b", "c"] {
        store.write(&letter(id)).await.unwrap();
    }
    assert_eq!(pending_ids(&spool).await, ["b", "c", "large"]);

    remote.refuse([large, ("c", down)]);
    assert_eq!(store.drain().await.unwrap_err().kind(), down);
    remote.refuse([large]);
    let drained = store.drain().await.unwrap();
    assert_eq!((drained.moved, drained.left.len()), (1, 1));
    assert_eq!(*remote.stored.lock().unwrap(), ["a", "b", "c"]);
    assert_eq!(pending_ids(&spool).await, ["large"]);
}

#[tokio::test]
async fn when_the_spool_fails_too_both_causes_are_named() {
    let (remote, (folder, spool)) = (Remote::default(), scratch_store());
    remote.refuse([("a", ErrorKind::Unavailable)]);
    drop(folder);
    let error = Spooled::new(remote, spool).write(&letter("a")).await;
    assert_says(
        error.unwrap_err(),
        &["the remote said no", "dlq_events.jsonl"],
    );
}

#[tokio::test]
async fn a_store_that_only_writes_says_so() {
    let error = Remote::default()
        .pending(Filter::all())
        .await
        .err()
        .unwrap();
    assert_says(error, &["cannot be read"]);
}

#[tokio::test]
async fn redaction_reaches_every_copy_of_a_text() {
    #[derive(Debug, Extractable)]
    struct Account {
        #[extract(length = ..4)]
        owner: String,
        balances: BTreeMap<String, u32>,
    }
    let replies = [
        Reply::new(r#"{"owner":"SECRET","balances":{"SECRET":"SECRET"}}"#),
        Reply::new("").with_stop(Stop::Refused("it names SECRET".into())),
    ];
    let document = Document::from("Account of SECRET").with_id("SECRET.txt");
    let original = letter_of::<Account>(document, replies).await;

    let (_folder, file) = scratch_store();
    let hook = |letter: &mut Letter| letter.edit_text(|text| text.replace("SECRET", "[name]"));
    let store = Redacted::new(file.clone(), hook);
    store.write(&original).await.unwrap();
    store.write(&letter("untouched")).await.unwrap();

    let text = std::fs::read_to_string(file.path()).unwrap();
    assert!(!text.contains("SECRET"), "{text}");
    let (letters, _) = walk(&store, Filter::all()).await;
    assert!(letters[0].redacted);
    assert_eq!(letters[0].issues.len(), original.issues.len());
    assert_eq!(letters[1], letter("untouched"));
}
