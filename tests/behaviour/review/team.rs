//! Several people on one queue: claims, undo by name, progress, and a replay beside them.

use std::time::Duration;

use repair_core::dead_letter::{Letter, Store};
use repair_core::provider::Scripted;
use repair_core::replay::Reextract;
use repair_core::review::{Claimant, Draft, Error, Query, Review};
use repair_core::{Document, Extractor, Status};
use tokio::task::JoinSet;

use crate::review::support::{
    BILL, Bill, Office, READ, approve, assert_says, letter_of, listed, verdicts,
};

fn clerk(number: usize) -> Claimant {
    Claimant::new(format!("clerk-{number}"), format!("tab-{number}"))
}

async fn next(review: &Review<Bill>, query: Query, number: usize) -> String {
    let next = review.claim_next(&query, &clerk(number)).await;
    next.unwrap().unwrap_or_default()
}

#[tokio::test(flavor = "multi_thread")]
async fn clerks_who_start_together_get_different_letters() {
    let office = Office::with_bills(&["a", "b", "c"]).await;
    claim_side_by_side(|| office.review()).await;
}

pub async fn claim_side_by_side(open: impl Fn() -> Review<Bill>) {
    let clerks = (0..4).map(|number| {
        let review = open();
        async move { next(&review, Query::all(), number).await }
    });
    let mut ids = clerks.collect::<JoinSet<_>>().join_all().await;
    ids.sort();
    assert_eq!(ids, ["", "a", "b", "c"]);
}

#[tokio::test]
async fn a_claim_ends_when_it_lapses_is_given_up_or_is_taken_over() {
    let office = Office::with_bills(&["a", "b"]).await;
    let review = office.review::<Bill>();
    assert_eq!(
        next(&review.clone().claim_for(Duration::ZERO), Query::all(), 1).await,
        "a"
    );
    assert_eq!(next(&review, Query::all(), 2).await, "a");
    assert_eq!(review.claim("a", &clerk(1)).await.unwrap(), clerk(2));
    let other_tab = Claimant::new("clerk-2", "another");
    assert_eq!(review.claim("a", &other_tab).await.unwrap(), other_tab);

    review.take_over("a", &clerk(1)).await.unwrap();
    assert_eq!(review.claim("a", &clerk(2)).await.unwrap(), clerk(1));
    review.release(&clerk(1)).await.unwrap();
    assert_eq!(review.claims().await.unwrap().on("a"), None);
}

#[tokio::test]
async fn the_next_letter_is_by_time_and_goes_round_after_one_that_is_gone() {
    let (office, mut letter) = (Office::new(), letter_of::<Bill>(BILL, &[READ]).await);
    for (day, id) in (1..).zip(["z", "m", "a"]) {
        letter.timestamp = format!("2026-01-0{day}T00:00:00.000Z");
        letter.document.id = Some(format!("in/March/Bill {id}.pdf"));
        id.clone_into(&mut letter.event_id);
        office.store.write(&letter).await.unwrap();
    }
    let review = office.review::<Bill>();
    assert_eq!(listed(&review, Query::all()).await, ["z", "m", "a"]);
    assert_eq!(listed(&review, Query::all().search("bill M")).await, ["m"]);
    approve(&review, "m").await;
    verdicts(&review).await;
    for (after, id) in [("m", "a"), ("a", "z"), ("z", "a")] {
        assert_eq!(next(&review, Query::all().after(after), 1).await, id);
    }
    assert_eq!(
        next(&review, Query::all().search("bill z").after("z"), 1).await,
        ""
    );
}

#[tokio::test]
async fn an_undo_takes_back_the_decision_that_it_names() {
    let office = Office::with_bills(&["x", "y"]).await;
    let review = office.review::<Bill>();
    let (x, y) = (approve(&review, "x").await, approve(&review, "y").await);
    let foreign = review.undo_decision(&x.id, "clerk-2").await;
    assert!(matches!(foreign, Err(Error::NothingToUndo)));
    for _ in 0..2 {
        assert_eq!(review.undo_decision(&x.id, "clerk-1").await.unwrap(), x);
    }
    assert_eq!(listed(&review, Query::all()).await, ["x"]);
    verdicts(&review).await;
    let late = review.undo_decision(&y.id, "clerk-1").await;
    assert!(matches!(late, Err(Error::HandedOver(_))));
}

#[tokio::test]
async fn progress_counts_the_labels_that_came_after_the_gate() {
    let office = Office::with_bills(&["a", "b", "c", "d"]).await;
    office
        .post("other", &letter_of::<Vec<u8>>("", &["{}"]).await)
        .await;
    let review = office.review::<Bill>().train_after(2);
    approve(&review, "a").await;
    approve(&review, "b").await;
    review.reject("c", "clerk-2", "a copy").await.unwrap();
    next(&review, Query::all(), 2).await;
    let progress = review.progress(&clerk(1)).await.unwrap();
    assert_eq!(
        (progress.waiting, progress.claimed, progress.passed_over),
        (1, 1, 1)
    );
    assert_eq!(
        (
            progress.decided,
            progress.decided_by_me,
            progress.new_labels
        ),
        (3, 2, 0)
    );

    verdicts(&review).await;
    assert!(review.progress(&clerk(1)).await.unwrap().can_train());
    let gate = std::fs::File::create(office.folder.path().join("review/gate.json")).unwrap();
    gate.set_modified(std::time::SystemTime::now()).unwrap();
    assert_eq!(review.progress(&clerk(1)).await.unwrap().new_labels, 0);
}

/// The ids of the letters that a replay settles with a record that passes.
pub async fn replayed(store: &dyn Store) -> Vec<String> {
    let valid = READ.replace("1000.10", "1180.10");
    let extractor = Extractor::new(Scripted::new([valid.as_str(); 8])).guard(false);
    let mut ids = Vec::new();
    let replay = extractor.replay::<Bill>(store).reextract(Reextract::All);
    let run = replay.run(|letter, _| {
        ids.push(letter.event_id);
        async { Ok(()) }
    });
    run.await.unwrap();
    ids
}

#[tokio::test]
async fn a_replay_leaves_a_decided_letter_alone_until_the_decision_is_undone() {
    let office = Office::with_bills(&["approved", "open", "rejected"]).await;
    let review = office.review::<Bill>();
    approve(&review, "approved").await;
    review
        .reject("rejected", "clerk-2", "a copy")
        .await
        .unwrap();
    assert_eq!(replayed(&office.store).await, ["open"]);
    review.undo("clerk-2").await.unwrap();

    // As on a broker, which keeps no marks.
    std::fs::remove_dir_all(office.store.path().with_added_extension("decided")).unwrap();
    assert_eq!(replayed(&review.store()).await, ["rejected"]);
    assert_eq!(verdicts(&review).await.len(), 1);
}

fn error_letter(mut letter: Letter, document: Document) -> Letter {
    (letter.status, letter.document) = (Status::Error, document);
    (letter.record, letter.issues) = (None, repair_core::Issues::new());
    letter.answers.clear();
    "cannot read a.pdf: it is cut off".clone_into(&mut letter.last_error);
    letter
}

#[tokio::test]
async fn the_letter_of_an_error_is_extracted_again_or_filled_in_by_hand() {
    let (office, letter) = (Office::new(), letter_of::<Bill>(BILL, &[READ]).await);
    office
        .post("a", &error_letter(letter.clone(), Document::default()))
        .await;
    office.post("b", &error_letter(letter, BILL.into())).await;
    assert_eq!(replayed(&office.store).await, ["b"]);

    let review = office.review::<Bill>();
    let queue = review.queue(&Query::all()).await.unwrap();
    assert_says(&queue.letters[0].reason, "cut off");
    assert_eq!(review.work("a").await.unwrap().record, "null");
    let draft = Draft::new().set("", READ).set("total", "1240.10");
    review.approve("a", &draft, "clerk-1", "").await.unwrap();
    assert_eq!(verdicts(&review).await.len(), 1);
    assert_eq!(std::fs::read(review.labels()).unwrap(), b"");
}
