//! Warnings, reviews and computed fields in lists, examples, replays and at the review desk.

use repair_core::dead_letter::{Jsonl, Letter, Store};
use repair_core::evaluate::Labelled;
use repair_core::provider::Scripted;
use repair_core::replay::Reextract;
use repair_core::review::{Draft, Review};
use repair_core::{Extractable, Extractor, Status};
use serde_json::json;

use crate::pipeline::status;

#[derive(Debug, Extractable)]
#[extract(grounded)]
struct Sale {
    item: String,
    #[extract(warn(range = ..=10), review(range = ..=100))]
    qty: u32,
    price: f64,
    #[extract(computed = qty * price)]
    extension: f64,
}

fn sale(item: &str, qty: u32, price: f64) -> serde_json::Value {
    json!({"item": item, "qty": qty, "price": price})
}

async fn letter_of<T: Extractable>(document: &str, reply: &serde_json::Value) -> Letter {
    let extractor = Extractor::new(Scripted::new([reply.to_string()])).max_attempts(1);
    let outcome = extractor.extract::<T>(document).await.unwrap();
    outcome.case().unwrap().into()
}

#[tokio::test]
async fn each_item_of_a_list_has_its_own_warnings_and_reviews() {
    let reply = json!([
        sale("Tea", 2, 1.5),
        sale("Jam", 20, 2.5),
        sale("Oat", 200, 3.5)
    ]);
    let extractor = Extractor::new(Scripted::new([reply.to_string()]));
    let document = "Tea 2 1.50\nJam 20 2.50\nOat 200 3.50";
    let listing = extractor.extract_all::<Sale>(document).await.unwrap();
    let items = listing.items.iter();
    let items: Vec<_> = items
        .map(|it| (it.value.extension, it.warnings.len()))
        .collect();
    assert_eq!(items, [(3.0, 0), (50.0, 1)]);
    assert_eq!(listing.failed[0].status, Status::NeedsReview);
}

#[tokio::test]
async fn an_approved_record_is_shown_without_its_computed_fields() {
    let mut record = sale("Green tea", 2, 1.5);
    record["extension"] = 3.into();
    let approved = [Labelled::new(
        "a",
        "Oak Cafe sells Green tea 2 at 1.50",
        record,
    )];
    let model = Scripted::new([sale("Green tea", 3, 1.5).to_string()]);
    let extractor = Extractor::new(model.clone()).approved(approved);
    let outcome = extractor
        .extract::<Sale>("Oak Cafe sells Green tea 3 at 1.50")
        .await;
    assert_eq!(status(&outcome.unwrap()), "valid");
    let shown = model.requests()[0].turns[0].text().into_owned();
    assert!(
        shown.contains(r#"{"item":"Green tea","qty":2,"price":1.5}"#),
        "{shown}"
    );
}

#[tokio::test]
async fn a_person_waives_a_review_and_an_edit_renews_what_is_computed() {
    let folder = tempfile::tempdir().unwrap();
    let store = Jsonl::open(folder.path().join("dlq.jsonl")).unwrap();
    let letter = letter_of::<Sale>("Oat 200 3.50", &sale("Oat", 200, 3.5)).await;
    assert_eq!(letter.status, Status::NeedsReview);
    store.write(&letter).await.unwrap();
    let review = Review::<Sale>::open(store, folder.path().join("review")).unwrap();
    let check = async |draft| review.check(&letter.event_id, &draft).await;

    let checked = check(Draft::new()).await.unwrap();
    assert!(
        checked.record.ends_with(r#""extension":700.00}"#),
        "{}",
        checked.record
    );
    let waived = Draft::new().waive(&checked.problems[0].name, "a pallet");
    assert!(!checked.can_be_approved() && check(waived).await.unwrap().can_be_approved());

    let checked = check(Draft::new().set("qty", "2")).await.unwrap();
    assert!(checked.can_be_approved() && checked.record.ends_with(r#""extension":7.00}"#));
    assert!(check(Draft::new().set("extension", "1")).await.is_err());
}

#[tokio::test]
async fn a_letter_is_judged_by_its_own_day() {
    #[derive(Debug, Extractable)]
    #[extract(check(issued <= today()))]
    struct Note {
        issued: jiff::civil::Date,
    }
    let mut letter = letter_of::<Note>("a note", &json!({"issued": "2706-06-20"})).await;
    letter.answers[0].text = letter.answers[0].text.replace("2706", "2020");
    letter.record = Some(letter.answers[0].text.clone());
    for (written, is_right) in [
        ("2020-06-19T23:00:00.000Z", false),
        ("2020-06-20T01:00:00.000Z", true),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let store = Jsonl::open(folder.path().join("dlq.jsonl")).unwrap();
        letter.timestamp = written.to_owned();
        store.write(&letter).await.unwrap();

        let review = Review::<Note>::open(store.clone(), folder.path().join("review")).unwrap();
        let checked = review.check(&letter.event_id, &Draft::new()).await.unwrap();
        assert_eq!(checked.can_be_approved(), is_right, "{written}");

        let extractor = Extractor::new(Scripted::default());
        let replay = extractor.replay::<Note>(&store).reextract(Reextract::Never);
        let replayed = replay.run(|_, _| async { Ok(()) }).await.unwrap();
        assert_eq!(replayed.unsettled.is_empty(), is_right, "{written}");
    }
}
