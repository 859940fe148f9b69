//! What every store must do, and that the exported test finds a store that does not.

use std::sync::{Arc, Mutex};

use repair_core::dead_letter::{
    Error, ErrorKind, Filter, Letter, Pass, Spooled, Store, conformance,
};
use repair_core::provider::BoxFuture;

use crate::support::{assert_says, check_conformance, letter, pending_ids, scratch_store};

#[tokio::test]
async fn jsonl_conforms() {
    let (_folder, store) = scratch_store();
    let plant = async |line: &str| crate::jsonl::append(&store, format!("{line}\n"));
    check_conformance(store.clone(), plant).await;
}

#[tokio::test]
async fn a_spooled_store_conforms() {
    let ((_folder, store), (_other, spool)) = (scratch_store(), scratch_store());
    let plant = async |line: &str| crate::jsonl::append(&store, format!("{line}\n"));
    check_conformance(Spooled::new(store.clone(), spool), plant).await;
}

#[tokio::test]
async fn the_test_can_be_run_again_and_spares_a_store_that_is_in_use() {
    let (_folder, store) = scratch_store();
    conformance::check(&store).await.unwrap();
    conformance::check(&store).await.unwrap();
    store.write(&letter("real")).await.unwrap();
    assert_says(
        conformance::check(&store).await.unwrap_err(),
        &["no letters"],
    );
    assert_eq!(pending_ids(&store).await, ["real"]);
}

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    None,
    DropsNul,
    ForgetsToSettle,
    RemovesWhatItGives,
    IgnoresIds,
    KeepsTen,
    NeverEnds,
}

/// A user's own store, which is also its pass.
#[derive(Clone)]
struct Memory {
    flaw: Flaw,
    letters: Arc<Mutex<Vec<Letter>>>,
    left: Vec<Letter>,
    held: Option<Letter>,
}

impl Store for Memory {
    fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), Error>> {
        let (mut letter, mut letters) = (letter.clone(), self.letters.lock().unwrap());
        if self.flaw == Flaw::DropsNul {
            letter.last_error.retain(|character| character != '\0');
        }
        if self.flaw != Flaw::KeepsTen || letters.len() < 10 {
            letters.push(letter);
        }
        Box::pin(async { Ok(()) })
    }

    fn pending(&self, mut filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        if self.flaw == Flaw::IgnoresIds && filter.wanted_event_id().is_some() {
            filter = Filter::all();
        }
        let mut pass = self.clone();
        pass.left.clone_from(&self.letters.lock().unwrap());
        pass.left.retain(|letter| filter.matches(letter));
        Box::pin(async { Ok(Box::new(pass) as _) })
    }
}

impl Memory {
    fn remove_held(&self) {
        let mut letters = self.letters.lock().unwrap();
        letters.retain(|letter| Some(letter) != self.held.as_ref());
    }
}

impl Pass for Memory {
    fn next(&mut self) -> BoxFuture<'_, Result<Option<Letter>, Error>> {
        self.held = self.left.pop();
        match self.flaw {
            Flaw::RemovesWhatItGives => self.remove_held(),
            Flaw::NeverEnds => self.left.extend(self.held.clone()),
            _ => {}
        }
        Box::pin(async { Ok(self.held.clone()) })
    }

    fn settle(&mut self) -> BoxFuture<'_, Result<(), Error>> {
        if self.flaw != Flaw::ForgetsToSettle {
            self.remove_held();
        }
        let held = self.held.take().map(drop);
        Box::pin(async move { held.ok_or(Error::new(ErrorKind::Invalid, "nothing is held")) })
    }
}

#[tokio::test]
async fn the_test_names_the_rule_that_a_store_breaks() {
    let store = |flaw| Memory {
        flaw,
        letters: Arc::default(),
        left: Vec::new(),
        held: None,
    };
    conformance::check(&store(Flaw::None)).await.unwrap();
    for (flaw, words) in [
        (Flaw::DropsNul, "come back exactly"),
        (Flaw::ForgetsToSettle, "only settling removes"),
        (Flaw::RemovesWhatItGives, "only settling removes"),
        (Flaw::IgnoresIds, "filters choose"),
        (Flaw::KeepsTen, "all arrive"),
        (Flaw::NeverEnds, "does not end"),
    ] {
        assert_says(
            conformance::check(&store(flaw)).await.unwrap_err(),
            &[words],
        );
    }
    let forgetful = conformance::check_repeats(&store(Flaw::None)).await;
    assert_says(forgetful.unwrap_err(), &["first letter of an id stands"]);
    let unreported = conformance::check_unreadable(&store(Flaw::None), async |_| {}).await;
    assert_says(unreported.unwrap_err(), &["reported and kept"]);
}
