//! A replay beside the rest of a pipeline: its breaker, its validators and its bills.

use repair_core::dead_letter::{Jsonl, Redacted};
use repair_core::provider::{Fault, Retries, Scripted};
use repair_core::replay::{Reextract, Replayed};
use repair_core::{Breaker, BreakerState, Code, Error, ErrorKind, Extractor, Issue, Reply, Usage};
use tempfile::TempDir;

use crate::pipeline::{BAD, Crate, GOOD, NOTE, fault, status};

fn empty_store() -> (TempDir, Jsonl) {
    let folder = tempfile::tempdir().unwrap();
    let store = Jsonl::open(folder.path().join("dlq.jsonl")).unwrap();
    (folder, store)
}

/// An extractor that makes one call for each document.
fn hasty(model: Scripted) -> Extractor {
    let extractor = Extractor::new(model).max_attempts(1);
    extractor.retries(Retries::new(0))
}

async fn store_of(letters: usize) -> (TempDir, Jsonl) {
    let (folder, store) = empty_store();
    let extractor = hasty(Scripted::new(vec![BAD[0]; letters])).dead_letters(store.clone());
    for _ in 0..letters {
        _ = extractor.extract::<Crate>(NOTE).await.unwrap();
    }
    (folder, store)
}

async fn replay(extractor: &Extractor, store: &Jsonl) -> Result<Replayed, Error> {
    let replay = extractor.replay::<Crate>(store);
    replay.run(|_, _| async { Ok(()) }).await
}

#[tokio::test]
async fn letters_that_fail_again_do_not_open_the_breaker() {
    let (_folder, store) = store_of(3).await;
    let extractor =
        hasty(Scripted::new([BAD[0], BAD[0], GOOD])).breaker(Breaker::new().quarantines(2, 2));
    let replayed = replay(&extractor, &store).await.unwrap();
    assert_eq!((replayed.unsettled.len(), replayed.extracted), (2, 1));
    assert_eq!(extractor.breaker_state(), BreakerState::Closed);
}

#[tokio::test]
async fn an_open_breaker_stops_a_replay_before_it_spends() {
    let (_folder, store) = store_of(1).await;
    let model = Scripted::new([BAD[0], GOOD]);
    let extractor = hasty(model.clone()).breaker(Breaker::new().quarantines(1, 1));
    _ = extractor.extract::<Crate>(NOTE).await.unwrap();
    let error = replay(&extractor, &store).await.unwrap_err();
    assert_eq!(
        (error.kind(), model.requests().len()),
        (ErrorKind::BreakerOpen, 1)
    );
}

#[tokio::test]
async fn a_replay_that_stops_tells_what_it_did_and_spent() {
    let billed = |text| Reply::new(text).with_usage(Usage::new(100, 20));
    let (_folder, store) = store_of(3).await;
    let revoked = fault(Fault::Authentication).with_usage(Usage::new(7, 0));
    let model = Scripted::new([BAD[0], GOOD].map(billed)).then_fail(revoked);
    let error = replay(&hasty(model), &store).await.unwrap_err();
    assert_eq!(error.usage(), Usage::new(207, 40));
    let so_far = error.replayed().unwrap();
    assert_eq!((so_far.unsettled.len(), so_far.extracted), (1, 1));

    let extractor = hasty(Scripted::new([billed(GOOD)]));
    let refused = extractor
        .replay::<Crate>(&store)
        .run(|_, _| async { Err("the ledger is closed".into()) });
    assert_eq!(refused.await.unwrap_err().usage(), Usage::new(100, 20));
}

#[tokio::test]
async fn a_document_whose_answer_never_arrives_whole_does_not_block_those_behind_it() {
    let discarded = fault(Fault::Interrupted).with_usage(Usage::new(7, 3));
    for own_fault in [discarded, fault(Fault::InvalidResponse)] {
        let (_folder, store) = store_of(2).await;
        let model = Scripted::default().then_fail(own_fault).then_reply(GOOD);
        let replayed = replay(&hasty(model), &store).await.unwrap();
        assert_eq!((replayed.unsettled.len(), replayed.extracted), (1, 1));
    }
}

#[tokio::test]
async fn a_validators_own_model_is_not_taken_for_the_extractors() {
    let (_folder, store) = store_of(1).await;
    let extractor = hasty(Scripted::new([GOOD]))
        .validator(|_: &Crate| async { Err(fault(Fault::InvalidRequest).into()) });
    let error = replay(&extractor, &store).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Validator);
    assert!(error.model_error().is_none());
}

#[tokio::test]
async fn a_conflict_that_a_validator_found_in_an_earlier_reply_still_stands() {
    let (_folder, store) = empty_store();
    let extractor = Extractor::new(Scripted::new([r#"{"kg":7}"#, GOOD]))
        .dead_letters(store.clone())
        .validator(|found: &Crate| {
            let issues = [
                Issue::new(Code::Conflict, "the manifest differs").at("kg"),
                Issue::custom("must be a known crate"),
            ];
            let is_wrong = found.kg == 7;
            async move { Ok(issues.into_iter().filter(|_| is_wrong).collect()) }
        });
    let outcome = extractor.extract::<Crate>(NOTE).await.unwrap();
    assert_eq!(status(&outcome), "source_conflict");

    let replay = extractor.replay::<Crate>(&store);
    let replayed = replay
        .reextract(Reextract::Never)
        .run(|_, _| async { Ok(()) });
    assert_eq!(replayed.await.unwrap().unsettled.len(), 1);
}

#[tokio::test]
async fn a_hook_that_finds_nothing_to_redact_leaves_the_letter_replayable() {
    let (_folder, store) = empty_store();
    let redacted = Redacted::new(store.clone(), |letter| {
        letter.edit_text(|text| text.replace("Falcon", "[project]"));
    });
    let escaped_in_issues = format!("{{\"kg\":\"{}\"}}", "\u{202b}heavy ".repeat(20));
    let extractor = hasty(Scripted::new([&*escaped_in_issues, GOOD])).dead_letters(redacted);
    _ = extractor.extract::<Crate>(NOTE).await.unwrap();
    assert_eq!(replay(&extractor, &store).await.unwrap().extracted, 1);
}
