use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use repair_core::dead_letter::{self, Filter, Jsonl, Letter, Pass, Store};
use repair_core::provider::BoxFuture;
use repair_core::review::{Delivery, Draft, Error, Query, Review, Verdict};
use tokio::task::JoinSet;

use crate::review::support::{Bill, Office, approve, assert_says, deliveries, listed, verdicts};

/// A store with only the calls that every store has, which counts its passes.
struct Plain(Jsonl, Arc<AtomicUsize>);

impl Store for Plain {
    fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), dead_letter::Error>> {
        self.0.write(letter)
    }

    fn pending(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, dead_letter::Error>> {
        self.1.fetch_add(1, SeqCst);
        self.0.pending(filter)
    }
}

#[tokio::test]
async fn a_decision_waits_out_its_undo_window_and_idle_calls_leave_the_store_alone() {
    let (office, passes) = (Office::with_bills(&["a", "b"]).await, Arc::default());
    let store = Plain(office.store.clone(), Arc::clone(&passes));
    let review = Review::<Bill>::open(store, office.folder.path().join("review")).unwrap();
    let review = review.undo_window(Duration::from_hours(1));
    approve(&review, "b").await;
    assert_eq!(verdicts(&review).await, []);
    assert_eq!((office.unsettled().len(), passes.load(SeqCst)), (2, 1));

    let review = review.undo_window(Duration::ZERO);
    assert_eq!(verdicts(&review).await.len(), 1);
    assert_eq!(verdicts(&review).await, []);
    assert_eq!(
        (office.unsettled(), passes.load(SeqCst)),
        (vec!["a".into()], 2)
    );
    assert_eq!(verdicts(&office.review::<Bill>()).await, []);
}

#[tokio::test]
async fn what_the_program_fails_on_comes_again_as_a_repeat_and_holds_up_no_other() {
    let office = Office::with_bills(&["a", "b"]).await;
    let review = office.review::<Bill>();
    approve(&review, "b").await;
    let failing = approve(&review, "a").await;
    let delivered = review.deliver(|delivery| async move {
        assert!(!delivery.may_be_repeat);
        match &*delivery.letter.event_id {
            "a" => Err("the ledger is locked".into()),
            _ => Ok(()),
        }
    });
    let delivered = delivered.await.unwrap();
    assert_eq!(
        (delivered.settled, office.unsettled()),
        (1, vec!["a".into()])
    );
    assert_says(
        &delivered.left[0],
        "a: it was not handed over: the ledger is locked",
    );
    assert!(matches!(
        review.undo("clerk-1").await,
        Err(Error::HandedOver(_))
    ));

    let again = deliveries(&office.review::<Bill>()).await;
    assert!(matches!(&again[..], [it] if it.may_be_repeat && it.decision == failing));
    assert_eq!(
        std::fs::read_to_string(review.labels())
            .unwrap()
            .lines()
            .count(),
        2
    );
}

#[tokio::test]
async fn a_letter_that_outlives_its_hand_over_is_settled_without_another() {
    let office = Office::with_bills(&["a"]).await;
    approve(&office.review::<Bill>(), "a").await;
    assert_eq!(verdicts(&office.review::<Bill>()).await.len(), 1);
    std::fs::remove_file(office.store.path().with_added_extension("settled")).unwrap();
    assert_eq!(office.unsettled(), ["a"]);

    let review = office.review::<Bill>();
    assert!(listed(&review, Query::all()).await.is_empty());
    assert_eq!(verdicts(&review).await, []);
    assert!(office.unsettled().is_empty());
}

#[tokio::test]
async fn a_letter_that_a_replay_settled_first_is_not_handed_over_again() {
    let office = Office::with_bills(&["a"]).await;
    let review = office.review::<Bill>();
    let mut replay = office.store.pending(Filter::all()).await.unwrap();
    replay.next().await.unwrap().unwrap();
    // The replay's pass keeps nobody from deciding.
    approve(&review, "a").await;
    replay.settle().await.unwrap();
    replay.close().await.unwrap();

    let delivered = review.deliver(|_| async { panic!("handed over twice") });
    assert_says(&delivered.await.unwrap().left[0], "a: a replay has settled");
    assert_eq!(verdicts(&review).await, []);
    assert_eq!(std::fs::read(review.labels()).unwrap(), b"");
}

#[tokio::test(flavor = "multi_thread")]
async fn deliveries_side_by_side_hand_each_decision_over_once() {
    let office = Office::with_bills(&["a", "b", "c"]).await;
    for id in ["a", "b", "c"] {
        approve(&office.review::<Bill>(), id).await;
    }
    let mut programs = JoinSet::new();
    for _ in 0..4 {
        let review = office.review::<Bill>();
        programs.spawn(async move { deliveries(&review).await });
    }
    let all = programs.join_all().await.concat();
    let mut ids: Vec<_> = all.iter().map(|it| &it.letter.event_id).collect();
    ids.sort();
    assert_eq!(ids, ["a", "b", "c"]);
}

/// The type with another rule.
macro_rules! changed_bill {
    ($module:ident, $($rule:tt)*) => {
        mod $module {
            #[derive(Debug, PartialEq, repair_core::Extractable)]
            #[extract(check(total == sum(lines.amount)))]
            pub struct Bill {
                #[extract($($rule)*)]
                pub shop: String,
                pub number: u64,
                pub lines: Vec<crate::review::support::Line>,
                pub total: f64,
            }
        }
    };
}
changed_bill!(stricter, length = 1..=3);
changed_bill!(laxer, length = 1..=30);

#[tokio::test]
async fn after_the_type_has_changed_a_record_is_judged_again_with_its_waivers() {
    let office = Office::with_bills(&["a"]).await;
    let review = office.review::<Bill>();
    let name = review
        .item("a")
        .await
        .unwrap()
        .checked
        .problems
        .remove(0)
        .name;
    let draft = Draft::new().waive(name, "freight");
    review.approve("a", &draft, "clerk-1", "").await.unwrap();

    let refuse = |_: Delivery<stricter::Bill>| async { panic!("it breaks the new rule") };
    let delivered = office.review().deliver(refuse).await.unwrap();
    assert_says(&delivered.left[0], "in the queue again");
    assert_eq!(listed(&review, Query::all()).await, ["a"]);

    review.approve("a", &draft, "clerk-1", "").await.unwrap();
    let delivered = verdicts(&office.review::<laxer::Bill>()).await;
    assert!(matches!(delivered[..], [Verdict::Approved(_)]));
}
