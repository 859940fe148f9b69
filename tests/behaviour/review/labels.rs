use std::fs;

use repair_core::evaluate::{Drawn, Labelled, Report};
use repair_core::provider::Scripted;
use repair_core::{Document, Extractor, Locale, Markup, Part};

use crate::review::support::{
    BILL, Bill, Office, READ, approve, assert_says, deliveries, letter_of,
};

#[tokio::test]
async fn only_an_approval_that_is_final_becomes_a_label() {
    let office = Office::with_bills(&["approved", "rejected", "undone"]).await;
    let mut redacted = letter_of::<Bill>(BILL, &[READ]).await;
    redacted.redacted = true;
    office.post("redacted", &redacted).await;
    let review = office.review::<Bill>();
    let decision = approve(&review, "approved").await;
    approve(&review, "redacted").await;
    review.reject("rejected", "clerk-1", "spam").await.unwrap();
    approve(&review, "undone").await;
    assert_eq!(Labelled::read(review.labels()).unwrap(), []);
    review.undo("clerk-1").await.unwrap();
    assert_eq!(deliveries(&review).await.len(), 3);

    let (text, record) = (serde_json::json!(BILL), decision.record.unwrap());
    assert_eq!(
        fs::read_to_string(review.labels()).unwrap(),
        format!(r#"{{"id":"approved","drawn":"escalation","text":{text},"record":{record}}}"#)
            + "\n"
    );
    assert_eq!(
        Labelled::read(review.labels()).unwrap()[0].drawn,
        Some(Drawn::Escalation)
    );
}

#[tokio::test]
async fn a_label_gives_back_the_document_that_the_model_had() {
    let (scan, pdf) = (
        Part::image("image/png", [0x89, 0, 1]),
        Part::pdf(*b"%PDF-scan"),
    );
    let swiss = Locale::new("de-CH").unwrap();
    let documents = [
        Document::from(BILL)
            .with_markup(Markup::Plain)
            .with_locale(swiss),
        Document::from(scan.clone()),
        Document::from(pdf.clone()),
        Document::from(Part::image("image/../../x", [1])),
        Document::from(scan).with_transcript(BILL).with_part(pdf),
    ];
    let office = Office::new();
    let review = office.review::<Bill>();
    for (number, document) in documents.iter().enumerate() {
        let id = format!("../{number}");
        office
            .post(
                &id,
                &letter_of::<Bill>(document.clone().with_id("same"), &[READ]).await,
            )
            .await;
        approve(&review, &id).await;
    }
    deliveries(&review).await;
    let labels = Labelled::read(review.labels()).unwrap();
    assert_eq!(labels.len(), documents.len());
    for (label, document) in labels.into_iter().zip(documents) {
        assert_eq!(label.document, document.with_id(label.id));
    }
    assert_eq!(
        fs::read_dir(review.labels().with_file_name("files"))
            .unwrap()
            .count(),
        5
    );
}

#[tokio::test]
async fn a_label_that_a_crash_cut_off_is_written_anew() {
    let office = Office::with_bills(&["a"]).await;
    let review = office.review::<Bill>();
    approve(&review, "a").await;
    review
        .deliver(|_| async { Err("down".into()) })
        .await
        .unwrap();
    let whole = fs::read(review.labels()).unwrap();
    fs::write(review.labels(), &whole[..whole.len() / 2]).unwrap();
    deliveries(&review).await;
    assert_eq!(fs::read(review.labels()).unwrap(), whole);
}

#[tokio::test]
async fn a_report_warns_when_every_label_is_of_an_escalation() {
    use Drawn::{Escalation, Sample};
    for (drawn, warns) in [
        ([Some(Escalation), Some(Escalation)], true),
        ([Some(Escalation), Some(Sample)], false),
        ([Some(Escalation), None], false),
    ] {
        let labelled = drawn.map(|drawn| {
            let mut label = Labelled::new(format!("{drawn:?}"), "", serde_json::json!([1]));
            label.drawn = drawn;
            label
        });
        let extractor = Extractor::new(Scripted::new(["[1]"; 2]));
        let report = extractor.evaluate::<Vec<u32>>(labelled, 1).await.unwrap();
        let stored: Report =
            serde_json::from_str(&serde_json::to_string(&report).unwrap()).unwrap();
        assert_eq!(stored.warnings().len(), usize::from(warns));

        let log = tempfile::NamedTempFile::new().unwrap();
        let subscriber = tracing_subscriber::fmt()
            .with_writer(log.reopen().unwrap())
            .finish();
        let logging = tracing_subscriber::util::SubscriberInitExt::set_default(subscriber);
        _ = stored.calibrate(0.1);
        drop(logging);
        let logged = fs::read_to_string(log.path()).unwrap();
        assert_eq!(logged.contains("comes from an escalation"), warns);
        if warns {
            assert_says(stored, "Warning: Every label comes from an escalation");
        }
    }
}

#[tokio::test]
async fn a_torn_label_is_removed_before_any_other_is_added() {
    let office = Office::with_bills(&["a"]).await;
    let review = office.review::<Bill>();
    fs::write(review.labels(), r#"{"id":"b","record":{"total":9."#).unwrap();
    approve(&review, "a").await;
    deliveries(&review).await;
    let labels = Labelled::read(review.labels()).unwrap();
    assert_eq!(labels.iter().map(|it| &it.id).collect::<Vec<_>>(), ["a"]);
}
