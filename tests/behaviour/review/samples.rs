use repair_core::dead_letter::{self, ErrorKind, Letter, Store};
use repair_core::patterns::IssueReport;
use repair_core::provider::{BoxFuture, Scripted};
use repair_core::replay::{Correction, Reextract};
use repair_core::review::{Draft, Query, Verdict};
use repair_core::{Extractable, Extractor, Status};

use crate::review::support::{Office, listed, verdicts};

#[derive(Debug, PartialEq, Extractable)]
struct Crate {
    kg: u32,
}

async fn extract(store: impl Store + 'static, share: f64, documents: usize) {
    let model = Scripted::new(vec![r#"Sure: {"kg": "40"}"#; documents]);
    let extractor = Extractor::new(model)
        .dead_letters(store)
        .review_sample(share);
    for _ in 0..documents {
        let outcome = extractor.extract::<Crate>("40 kg").await.unwrap();
        assert_eq!(outcome.into_result().unwrap().value, Crate { kg: 40 });
    }
}

#[tokio::test]
async fn about_the_share_that_was_asked_for_is_drawn() {
    // The bounds are more than six standard deviations from the mean.
    for (share, drawn) in [
        (0.0, 0..=0),
        (f64::NAN, 0..=0),
        (0.2, 20..=135),
        (1.0, 400..=400),
    ] {
        let office = Office::new();
        extract(office.store.clone(), share, 400).await;
        assert!(drawn.contains(&office.unsettled().len()), "{share}");
    }
}

struct Down;

impl Store for Down {
    fn write<'a>(&'a self, _: &'a Letter) -> BoxFuture<'a, Result<(), dead_letter::Error>> {
        Box::pin(async { Err(dead_letter::Error::new(ErrorKind::Unavailable, "down")) })
    }
}

#[tokio::test]
async fn a_record_stays_valid_when_its_sample_cannot_be_stored() {
    extract(Down, 1.0, 1).await;
}

#[tokio::test]
async fn replay_and_the_issue_report_pass_a_sample_over() {
    let office = Office::new();
    extract(office.store.clone(), 1.0, 1).await;
    let id = office.unsettled().remove(0);
    let extractor = Extractor::new(Scripted::default());
    let replay = || {
        extractor
            .replay::<Crate>(&office.store)
            .reextract(Reextract::All)
    };
    let replayed = replay().run(|_, _| async { panic!("handed over twice") });
    assert_eq!(replayed.await.unwrap().unsettled, []);
    let corrected = replay().correct(&id, r#"{"kg":4}"#, |_, _| async { Ok(()) });
    assert_eq!(corrected.await.unwrap(), Correction::NotFound);

    let letter = office.review::<Crate>().letter(&id).await.unwrap();
    assert_eq!(
        (letter.version, letter.record.as_deref()),
        (2, Some(r#"{"kg":40}"#))
    );
    let mut report = IssueReport::new();
    report.add_letter(&letter);
    assert_eq!(report.records(), 0);
}

#[tokio::test]
async fn the_program_hears_of_a_sample_only_if_it_was_wrong() {
    let office = Office::new();
    extract(office.store.clone(), 1.0, 3).await;
    let (review, ids) = (office.review::<Crate>(), office.unsettled());
    assert_eq!(
        listed(&review, Query::all().status(Status::Sampled))
            .await
            .len(),
        3
    );
    let (right, wrong) = (Draft::new(), Draft::new().set("kg", "4"));
    review
        .approve(&ids[0], &right, "clerk-1", "")
        .await
        .unwrap();
    review
        .approve(&ids[1], &wrong, "clerk-1", "")
        .await
        .unwrap();
    review.reject(&ids[2], "clerk-1", "no crate").await.unwrap();
    assert_eq!(
        verdicts(&review).await,
        [Verdict::Amended(Crate { kg: 4 }), Verdict::Withdrawn]
    );
    assert!(office.unsettled().is_empty());
    let labels = std::fs::read_to_string(review.labels()).unwrap();
    assert_eq!(labels.matches(r#""drawn":"sample""#).count(), 2);
}
