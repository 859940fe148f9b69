//! Disputed repairs and unverified values in an extractor, and in a replay of their letters.

use futures_util::StreamExt;
use repair_core::dead_letter::{Jsonl, Letter, Redacted};
use repair_core::provider::{Fault, Retries, Scripted};
use repair_core::replay::{Reextract, Replayed};
use repair_core::{Code, ErrorKind, Event, Extractable, Extractor, Issue, Status, Usage};

use crate::pipeline::{Crate, GOOD, NOTE, fault, status};

#[derive(Debug, Extractable)]
#[extract(check(total == sum(amounts)))]
struct Bill {
    amounts: Vec<u32>,
    #[extract(grounded)]
    total: Option<u32>,
}

const BILL: &str = "Desk 1000\nLamp 240\nSubtotal 1240\nTotal 1420";
const READ: &str = r#"{"amounts":[1000,240],"total":1420}"#;
const SUBTOTAL: &str = r#"{"amounts":[1000,240],"total":1240}"#;

fn store() -> (tempfile::TempDir, Jsonl) {
    let folder = tempfile::tempdir().unwrap();
    let store = Jsonl::open(folder.path().join("dlq.jsonl")).unwrap();
    (folder, store)
}

fn only_letter(store: &Jsonl) -> Letter {
    Jsonl::read(store.path()).unwrap().next().unwrap().unwrap()
}

async fn replay<T: Extractable>(extractor: Extractor, store: &Jsonl, which: Reextract) -> Replayed {
    let replay = extractor.replay::<T>(store).reextract(which);
    replay.run(|_, _| async { Ok(()) }).await.unwrap()
}

#[tokio::test]
async fn a_second_reading_that_fails_is_an_escalation_and_its_bill_is_kept() {
    let failed = fault(Fault::Authentication).with_usage(Usage::new(7, 0));
    let model = Scripted::new([READ, SUBTOTAL]).then_fail(failed);
    let extractor = Extractor::new(model).retries(Retries::new(0));
    let outcome = extractor.extract::<Bill>(BILL).await.unwrap();
    assert_eq!(status(&outcome), "disputed_repair");
    assert_eq!(outcome.transcript().usage(), Usage::new(7, 0));
    assert_eq!(outcome.transcript().second_readings()[0].reply, None);
}

#[tokio::test]
async fn a_stream_does_not_take_a_second_reading_for_a_repair() {
    let extractor = Extractor::new(Scripted::new([READ, SUBTOTAL, SUBTOTAL]));
    let events: Vec<_> = extractor
        .stream::<Bill>(BILL)
        .map(Result::unwrap)
        .collect()
        .await;
    let count = |wanted: fn(&Event<Bill>) -> bool| events.iter().filter(|one| wanted(one)).count();
    assert_eq!(count(|event| matches!(event, Event::Repairing(_))), 1);
    assert_eq!(count(|event| matches!(event, Event::Unvalidated(_))), 6);
    assert!(matches!(events.last(), Some(Event::Done(outcome)) if status(outcome) == "valid"));
}

#[tokio::test]
async fn a_letter_keeps_the_second_reading_and_redacts_it() {
    let (_folder, store) = store();
    let redacted = Redacted::new(store.clone(), |letter| {
        letter.edit_text(|text| text.replace("Subtotal", "[label]"));
    });
    let extractor = Extractor::new(Scripted::new([READ, SUBTOTAL, READ])).dead_letters(redacted);
    _ = extractor.extract::<Bill>(BILL).await.unwrap();
    let letter = only_letter(&store);
    assert_eq!((letter.attempts, letter.record.as_deref()), (2, Some(READ)));
    assert_eq!(letter.second_readings[0].reply.as_ref().unwrap().text, READ);
    assert!(!letter.to_json().contains("Subtotal"));
}

#[tokio::test]
async fn a_replay_holds_a_new_answer_against_the_stored_ones() {
    let (_folder, store) = store();
    let extractor = Extractor::new(Scripted::new([READ, READ])).dead_letters(store.clone());
    assert_eq!(
        status(&extractor.extract::<Bill>(BILL).await.unwrap()),
        "stalled"
    );

    for cooked in [
        &READ.replace("240", "420"),
        &READ.replace("1420", "null"),
        SUBTOTAL,
    ] {
        let extractor = Extractor::new(Scripted::new([cooked, READ]));
        let replayed = replay::<Bill>(extractor, &store, Reextract::Quarantined).await;
        assert!(
            replayed.unsettled[0].reason.contains("source_conflict"),
            "{cooked}"
        );
    }
    let extractor = Extractor::new(Scripted::new([SUBTOTAL, SUBTOTAL]));
    assert_eq!(
        replay::<Bill>(extractor, &store, Reextract::Quarantined)
            .await
            .extracted,
        1
    );
}

#[tokio::test]
async fn a_flagged_letter_is_guarded_when_it_is_extracted_again() {
    #[derive(Extractable)]
    #[extract(check(total == sum(amounts), unless = conflict))]
    struct Flagged {
        amounts: Vec<u32>,
        total: u32,
        #[serde(default)]
        #[extract(conflict)]
        conflict: bool,
    }
    let (_folder, store) = store();
    let model = Scripted::new([
        READ.replace('}', r#","conflict":true}"#),
        READ.replace("240", "420"),
    ]);
    let extractor = Extractor::new(model).dead_letters(store.clone());
    _ = extractor.extract::<Flagged>(BILL).await.unwrap();
    let replayed = replay::<Flagged>(extractor, &store, Reextract::All).await;
    assert!(
        replayed.unsettled[0].reason.contains("brought in 420"),
        "{replayed:?}"
    );
}

#[tokio::test]
async fn a_disputed_repair_is_not_valid_on_rereading() {
    let (_folder, store) = store();
    let extractor = Extractor::new(Scripted::new([READ, SUBTOTAL])).dead_letters(store.clone());
    _ = extractor.extract::<Bill>(BILL).await.unwrap();
    let model = Scripted::default();
    let replayed = replay::<Bill>(
        Extractor::new(model.clone()),
        &store,
        Reextract::Quarantined,
    )
    .await;
    assert_eq!((replayed.unsettled.len(), model.requests().len()), (1, 0));
}

#[tokio::test]
async fn a_replay_lets_go_what_a_validator_asked_to_go() {
    #[derive(Extractable)]
    struct Tags {
        #[extract(grounded)]
        tags: Vec<String>,
    }
    let refusing = |banned: &'static [&str]| {
        let model = Scripted::new([r#"{"tags":["old","eu"]}"#, r#"{"tags":["eu"]}"#]);
        Extractor::new(model)
            .max_attempts(2)
            .validator(move |found: &Tags| {
                let unknown = found
                    .tags
                    .iter()
                    .filter(|tag| banned.contains(&tag.as_str()));
                let issues = unknown
                    .map(|_| Issue::custom("has a retired tag"))
                    .collect();
                async { Ok(issues) }
            })
    };
    let (_folder, store) = store();
    _ = refusing(&["old", "eu"])
        .dead_letters(store.clone())
        .extract::<Tags>("old, eu")
        .await
        .unwrap();
    assert_eq!(
        replay::<Tags>(refusing(&["old"]), &store, Reextract::Never)
            .await
            .reread,
        1
    );
}

#[tokio::test]
async fn a_namesake_leaves_the_other_types_letters() {
    mod other {
        #[derive(repair_core::Extractable)]
        pub struct Bill {
            pub total: u32,
        }
    }
    let (_folder, store) = store();
    let extractor = Extractor::new(Scripted::new([READ, READ])).dead_letters(store.clone());
    _ = extractor.extract::<Bill>(BILL).await.unwrap();
    let replayed = replay::<other::Bill>(extractor.clone(), &store, Reextract::All).await;
    assert!(
        replayed.unsettled[0].reason.contains("disputes::Bill"),
        "{replayed:?}"
    );

    let named = extractor.replay::<other::Bill>(&store).schema("Bill");
    assert_eq!(named.run(|_, _| async { Ok(()) }).await.unwrap().reread, 1);
}

#[tokio::test]
async fn a_status_or_code_from_a_later_release_is_read_as_unknown() {
    let (_folder, store) = store();
    let extractor = Extractor::new(Scripted::new([READ, READ])).dead_letters(store.clone());
    _ = extractor.extract::<Bill>(BILL).await.unwrap();
    let json = only_letter(&store).to_json();
    let later = json
        .replace("\"stalled\"", "\"on_hold\"")
        .replace("\"cross_field\"", "\"stale\"");
    let letter = Letter::from_json(later).unwrap();
    assert_eq!(letter.status, Status::Unknown);
    assert_eq!(letter.issues.iter().next().unwrap().code(), Code::Unknown);
}

#[tokio::test]
async fn a_value_that_one_model_stands_by_goes_to_the_stronger_one() {
    let unfound = r#"{"amounts":[7],"total":7}"#;
    let stronger = Scripted::new([unfound]);
    let extractor = Extractor::new(Scripted::new([unfound; 2])).last_attempt(stronger.clone());
    assert_eq!(
        status(&extractor.extract::<Bill>(BILL).await.unwrap()),
        "unverified"
    );
    assert_eq!(stronger.requests().len(), 1);
}

#[tokio::test]
async fn a_document_past_the_limit_is_refused_before_any_call() {
    let model = Scripted::new([GOOD]);
    let extractor = Extractor::new(model.clone()).max_document_bytes(NOTE.len());
    let error = extractor
        .extract::<Crate>(format!("{NOTE}."))
        .await
        .unwrap_err();
    assert_eq!(
        (error.kind(), model.requests().len()),
        (ErrorKind::DocumentTooLarge, 0)
    );
    assert!(error.transcript().is_some());
    assert_eq!(
        status(&extractor.extract::<Crate>(NOTE).await.unwrap()),
        "valid"
    );
}

#[tokio::test]
async fn a_large_reply_is_judged_off_the_runtimes_thread() {
    static THREADS: std::sync::Mutex<Vec<std::thread::ThreadId>> =
        std::sync::Mutex::new(Vec::new());
    #[derive(Extractable)]
    #[extract(validate = note_thread)]
    struct Long {
        text: std::rc::Rc<str>,
    }
    #[expect(clippy::unnecessary_wraps, reason = "a validator gives a result")]
    fn note_thread(_: &Long) -> Result<(), String> {
        THREADS.lock().unwrap().push(std::thread::current().id());
        Ok(())
    }
    let reply = format!(r#"{{"text":"{}"}}"#, "word ".repeat(20_000));
    let outcome = Extractor::new(Scripted::new([reply]))
        .extract::<Long>(NOTE)
        .await
        .unwrap();
    assert_eq!(
        outcome.into_result().ok().unwrap().value.text.len(),
        100_000
    );
    assert!(matches!(THREADS.lock().unwrap()[..], [only] if only != std::thread::current().id()));
}

#[tokio::test]
async fn a_validator_that_escalates_does_not_let_a_disputed_repair_stand() {
    let doubt = |_: &Bill| async { Ok(Issue::new(Code::Conflict, "is paid already").into()) };
    let extractor = Extractor::new(Scripted::new([READ, SUBTOTAL])).validator(doubt);
    let outcome = extractor.extract::<Bill>(BILL).await.unwrap();
    let held = outcome.case().unwrap().value.as_ref().unwrap();
    assert_eq!(held.total, Some(1420));
}
