use std::sync::mpsc;

use repair_core::provider::Scripted;
use repair_core::{Code, Document, ErrorKind, Extractable, Extractor, Issue, Issues};

use crate::pipeline::{BAD, Crate, GOOD, NOTE, status};

const ABSENT: &str = r#"{"kg":null}"#;

fn weighed(model: &Scripted, code: Code) -> Extractor {
    Extractor::new(model.clone()).validator(move |found: &Crate| {
        assert!(
            found.kg > 0,
            "a validator sees only records that passed their rules"
        );
        let wrong = (found.kg != 40).then(|| Issue::new(code, "must match the scales").at("kg"));
        async move { Ok(wrong.into_iter().collect()) }
    })
}

#[tokio::test]
async fn a_validators_issues_are_feedback() {
    // The note prints both 7 and 40, so a second reading must confirm the repair.
    let model = Scripted::new([BAD[0], r#"{"kg":7}"#, GOOD, GOOD]);
    let outcome = weighed(&model, Code::Custom)
        .extract::<Crate>(NOTE)
        .await
        .unwrap();
    assert_eq!(outcome.into_result().unwrap().value.kg, 40);
    assert!(
        model.requests()[2].turns[4]
            .text()
            .contains("'kg': [custom] must match the scales")
    );
}

#[tokio::test]
async fn a_validator_can_escalate_and_ignores_other_types() {
    let extractor = weighed(&Scripted::new([r#"{"kg":7}"#, "[7]"]), Code::Conflict);
    assert_eq!(
        status(&extractor.extract::<Crate>(NOTE).await.unwrap()),
        "source_conflict"
    );
    assert_eq!(
        status(&extractor.extract::<Vec<u8>>(NOTE).await.unwrap()),
        "valid"
    );
}

#[tokio::test]
async fn a_validator_that_fails_is_an_error_and_not_feedback() {
    let extractor = Extractor::new(Scripted::new([GOOD, GOOD]))
        .validator(|_: &Crate| async { Err::<Issues, _>("database down".into()) });
    let error = extractor.extract::<Crate>(NOTE).await.unwrap_err();
    assert_eq!(
        (error.kind(), &*error.to_string()),
        (ErrorKind::Validator, "a validator failed: database down")
    );
    assert_eq!(error.transcript().unwrap().attempts()[0].reply.text, GOOD);
}

#[tokio::test]
async fn supplied_source_starts_a_new_conversation_and_grounds_its_values() {
    #[derive(Debug, Extractable)]
    struct Weight {
        #[extract(grounded)]
        kg: u32,
    }
    let model = Scripted::new([ABSENT, r#"{"kg":41}"#, GOOD]);
    let extractor = Extractor::new(model.clone())
        .max_attempts(2)
        .missing_source(|case| {
            let wanted = case.issues.iter().next().unwrap().path().to_string();
            async move { Ok(Some(format!("Appendix: 40 {wanted}").into())) }
        });
    let done = extractor
        .extract::<Weight>("crate 7, see the appendix")
        .await
        .unwrap()
        .into_result()
        .unwrap();
    assert_eq!((done.value.kg, done.transcript.attempts().len()), (40, 3));
    assert_eq!(
        &done.transcript.source().unwrap()[done.evidence[0].span().unwrap()],
        "40"
    );
    let [opening] = &model.requests()[1].turns[..] else {
        panic!()
    };
    assert!(opening.text().contains("crate 7") && opening.text().contains("Appendix: 40 kg"));
}

#[tokio::test]
async fn the_source_is_asked_for_once_and_only_for_what_is_absent() {
    for (replies, more, ends, calls) in [
        (
            [ABSENT, ABSENT],
            Some("nothing new"),
            "information_absent",
            2,
        ),
        ([ABSENT, GOOD], None, "information_absent", 1),
        ([BAD[0], BAD[0]], Some("unasked"), "stalled", 2),
    ] {
        let extractor = Extractor::new(Scripted::new(replies))
            .missing_source(move |_| async move { Ok(more.map(Document::from)) });
        let outcome = extractor.extract::<Crate>(NOTE).await.unwrap();
        assert_eq!(
            (status(&outcome), outcome.transcript().attempts().len()),
            (ends, calls)
        );
    }
}

#[tokio::test]
async fn a_hook_that_fails_gives_an_error_with_the_case() {
    let extractor = Extractor::new(Scripted::new([ABSENT]))
        .missing_source(|_| async { Err("archive down".into()) });
    let error = extractor.extract::<Crate>(NOTE).await.unwrap_err();
    assert_eq!(
        (error.kind(), error.case().unwrap().issues.len()),
        (ErrorKind::MissingSource, 1)
    );
}

#[tokio::test]
async fn the_observer_sees_each_attempt() {
    let (sender, seen) = mpsc::channel();
    let extractor =
        Extractor::new(Scripted::new([BAD[0], GOOD])).on_attempt(move |document, attempt| {
            sender
                .send(format!(
                    "{:?} {} {}",
                    document.id,
                    attempt.number,
                    attempt.issues.len()
                ))
                .unwrap();
        });
    _ = extractor
        .extract::<Crate>(Document::from(NOTE).with_id("n"))
        .await
        .unwrap();
    assert_eq!(
        seen.try_iter().collect::<Vec<_>>(),
        [r#"Some("n") 1 1"#, r#"Some("n") 2 0"#]
    );
}

#[tokio::test]
async fn a_reply_from_before_the_source_was_supplied_is_no_stall() {
    let extractor = Extractor::new(Scripted::new([BAD[0], ABSENT, BAD[0], GOOD]))
        .missing_source(|_| async { Ok(Some("Appendix".into())) });
    assert_eq!(
        status(&extractor.extract::<Crate>(NOTE).await.unwrap()),
        "valid"
    );
}
