use std::sync::Mutex;

use repair_core::dead_letter::{Jsonl, Letter, Store};
use repair_core::provider::{Fault, ModelError, Scripted};
use repair_core::replay::{Correction, Reextract, Replay, Replayed};
use repair_core::{ErrorKind, Extractable, Extractor, Issue, Reply, Stop};
use tempfile::TempDir;

use crate::support::{
    Parcel, SLIP, VERSION_1, assert_says, letter, letter_of, parcel, pending_ids, scratch_store,
    today,
};

const NO_CITY: &str = r#"{"city":null,"kg":20}"#;

async fn store_of(letters: impl IntoIterator<Item = Letter>) -> (TempDir, Jsonl) {
    let (folder, store) = scratch_store();
    for letter in letters {
        store.write(&letter).await.unwrap();
    }
    (folder, store)
}

async fn run<T: Extractable>(replay: Replay<'_, T>) -> (Replayed, Vec<T>) {
    let mut records = Vec::new();
    let replayed = replay.run(|_, done| {
        records.push(done.value);
        async { Ok(()) }
    });
    (replayed.await.unwrap(), records)
}

/// An extractor whose model fails when it is called.
fn no_model() -> Extractor {
    Extractor::new(Scripted::default())
}

#[tokio::test]
async fn version_1_letters_replay_from_the_letter_alone() {
    let letters = VERSION_1
        .lines()
        .map(|line| Letter::from_json(line).unwrap());
    let letters: Vec<_> = letters.collect();
    let (_folder, store) = store_of(letters.clone()).await;
    let model = Scripted::new([parcel(7)]);
    let extractor = Extractor::new(model.clone());
    let (replayed, records) = run(extractor.replay::<today::Parcel>(&store)).await;

    // The first and the patched one are valid today. The scan was refused, so it is asked again.
    assert_eq!(
        records.iter().map(|it| it.kg).collect::<Vec<_>>(),
        [40, 7, 40]
    );
    assert_eq!((replayed.reread, replayed.extracted), (2, 1));
    assert_eq!(model.requests().len(), 1);
    assert_eq!(model.requests()[0].document, letters[1].document);
    assert!(pending_ids(&store).await.is_empty());
}

#[tokio::test]
async fn a_letter_that_fails_again_stays_and_is_not_doubled() {
    let (_folder, store) = store_of([letter("a")]).await;
    let extractor =
        Extractor::new(Scripted::new([parcel(40), parcel(40)])).dead_letters(store.clone());
    let (replayed, records) = run(extractor.replay::<Parcel>(&store)).await;
    assert_eq!(records, []);
    assert_says(&replayed.unsettled[0], &["a: ", "stalled", "out_of_range"]);
    assert_eq!(pending_ids(&store).await, ["a"]);
}

#[tokio::test]
async fn a_letter_is_settled_only_after_the_hand_over() {
    let (_folder, store) = store_of(["a", "b", "c"].map(letter)).await;
    let (extractor, path) = (no_model(), store.path());
    let replay = extractor.replay::<today::Parcel>(&store);
    let result = replay.run(|letter, _| async move {
        let mut unsettled = Jsonl::read(path)?.unsettled()?;
        assert_eq!(unsettled.next().unwrap()?, letter);
        if letter.event_id == "b" {
            Err("the ledger is closed".into())
        } else {
            Ok(())
        }
    });
    let error = result.await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::HandOver);
    assert_says(error, &["the ledger is closed"]);
    assert_eq!(pending_ids(&store).await, ["b", "c"]);
}

#[tokio::test]
async fn what_the_loop_refused_is_not_laundered() {
    let cut_off = Reply::new(parcel(20)).with_stop(Stop::ContextFull);
    let refused = Reply::new(parcel(20)).with_stop(Stop::Refused("No.".into()));
    let invented = [r#"{"city":null,"kg":99}"#.to_owned(), parcel(20)];
    let mut redacted = letter("redacted");
    redacted.redacted = true;
    let (_folder, store) = store_of([
        letter_of::<Parcel>(SLIP, [cut_off]).await,
        letter_of::<Parcel>(SLIP, [refused]).await,
        letter_of::<Parcel>("20 kg", invented).await,
        redacted,
    ])
    .await;
    let extractor = no_model();
    let (replayed, records) = run(extractor
        .replay::<today::Parcel>(&store)
        .reextract(Reextract::Never))
    .await;
    assert_eq!((records, replayed.unsettled.len()), (vec![], 4));
}

#[tokio::test]
async fn the_model_is_not_pressed_for_what_the_source_lacks() {
    let (_folder, store) = store_of([
        letter_of::<Parcel>("20 kg", [NO_CITY]).await,
        letter_of::<Parcel>("9 kg", [r#"{"city":null,"kg":99}"#]).await,
    ])
    .await;
    let (replayed, _) = run(no_model().replay::<Parcel>(&store)).await;
    assert_eq!(replayed.unsettled.len(), 2);
    assert_says(&replayed.unsettled[1], &["needs a person"]);

    let extractor = Extractor::new(Scripted::new([parcel(20), parcel(9)]));
    let (replayed, _) = run(extractor.replay::<Parcel>(&store).reextract(Reextract::All)).await;
    assert_eq!(replayed.extracted, 2);
}

#[tokio::test]
async fn a_renamed_type_whose_field_became_optional_settles_an_escalation() {
    #[derive(Debug, PartialEq, Extractable)]
    struct Shipment {
        city: Option<String>,
        kg: u32,
    }
    let (_folder, store) = store_of([letter_of::<Parcel>("20 kg", [NO_CITY]).await]).await;
    assert_eq!(run(no_model().replay::<Shipment>(&store)).await.1, []);
    let (_, records) = run(no_model().replay::<Shipment>(&store).schema("Parcel")).await;
    assert_eq!(records, [Shipment { city: None, kg: 20 }]);
}

#[tokio::test]
async fn validators_see_stored_replies_and_corrections() {
    let (_folder, store) = store_of([letter("a")]).await;
    let extractor =
        no_model().validator(|_: &today::Parcel| async { Ok(Issue::custom("no route").into()) });
    let replay = || extractor.replay::<today::Parcel>(&store);
    assert_eq!(run(replay().reextract(Reextract::Never)).await.1, []);
    let correction = replay()
        .correct("a", &parcel(40), |_, _| async { panic!() })
        .await;
    assert_eq!(
        correction.unwrap(),
        Correction::Invalid(Issue::custom("no route").into())
    );
}

#[tokio::test]
async fn a_document_the_model_cannot_take_is_passed_but_a_bad_key_stops_the_replay() {
    let (_folder, store) = store_of(["long", "fine", "last"].map(letter)).await;
    let model = Scripted::default()
        .then_fail(ModelError::new(Fault::ContextOverflow, "too long"))
        // The new answer, and the second reading that confirms it.
        .then_reply(parcel(20))
        .then_reply(parcel(20))
        .then_fail(ModelError::new(Fault::Authentication, "bad key"));
    let extractor = Extractor::new(model);
    let result = extractor
        .replay::<Parcel>(&store)
        .run(|_, _| async { Ok(()) })
        .await;
    assert_says(result.unwrap_err(), &["bad key"]);
    assert_eq!(pending_ids(&store).await, ["last", "long"]);
}

#[tokio::test]
async fn a_replay_can_be_spawned_and_names_damaged_lines() {
    let (_folder, store) = store_of([letter("a")]).await;
    crate::jsonl::append(&store, "{\"version\":1,\n");
    store.write(&letter("b")).await.unwrap();
    let task = tokio::spawn(async move {
        let extractor = no_model();
        let replay = || extractor.replay::<today::Parcel>(&store);
        let corrected = replay()
            .correct("b", &parcel(1), |_, _| async { Ok(()) })
            .await;
        assert_eq!(corrected.unwrap(), Correction::Settled);
        replay().run(|_, _| async { Ok(()) }).await
    });
    let replayed = task.await.unwrap().unwrap();
    assert_eq!(
        (replayed.reread, replayed.unreadable[0].line()),
        (1, Some(2))
    );
}

#[tokio::test]
async fn a_person_settles_a_letter_only_with_a_valid_record() {
    let (_folder, store) = store_of(["a", "b"].map(letter)).await;
    let (extractor, booked) = (no_model(), Mutex::new(Vec::new()));
    let correct = async |id, kg| {
        let book = |letter: Letter, record: Parcel| {
            booked.lock().unwrap().push((letter.event_id, record.kg));
            async { Ok(()) }
        };
        extractor
            .replay(&store)
            .correct(id, &parcel(kg), book)
            .await
            .unwrap()
    };
    let Correction::Invalid(issues) = correct("b", 31).await else {
        panic!("31 kg is out of range");
    };
    assert_says(issues, &["kg: [out_of_range]"]);
    assert_eq!(correct("b", 30).await, Correction::Settled);
    assert_eq!(correct("b", 30).await, Correction::NotFound);
    assert_eq!(*booked.lock().unwrap(), [("b".into(), 30)]);
    assert_eq!(pending_ids(&store).await, ["a"]);
}
