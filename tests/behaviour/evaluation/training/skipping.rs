use repair_core::evaluate::TrainOptions;
use repair_core::{Extractor, Usage};
use serde_json::json;

use super::overruling::{Sorted, sorted_bills};
use super::{Bill, Told, UNSEEN_LAYOUT, bills, gated, right_gate, unseen_bill, valid, with_total};
use crate::evaluation::{assert_has, status};

#[tokio::test]
async fn a_document_that_the_ranker_is_sure_of_needs_no_call() {
    let labels = bills(40);
    let options = TrainOptions::new(0.1).skip_model(true);
    let training = Extractor::new(Told::weak(&labels)).train_with::<Bill>(&labels, options);
    let training = training.await.unwrap();
    assert_eq!(
        (training.skipped.count, training.calls_saved.count),
        (40, 40)
    );
    let gate = training.gate.unwrap();
    assert!(gate.skips_model());

    let done = valid(gated(&gate, &unseen_bill(), with_total(170)).await);
    let Bill { seller, due, total } = &done.value;
    assert_eq!(
        json!({"seller": seller, "due": due, "total": total}),
        with_total(190.5)
    );
    assert!(done.transcript.skipped_model() && done.transcript.attempts().is_empty());
    assert_eq!(
        (done.transcript.usage(), done.evidence.len()),
        (Usage::default(), 3)
    );

    let no_total = unseen_bill().replace("Total 190.50\n", "");
    let too_much = unseen_bill().replace("190.50", "9190.50");
    let two_bills = unseen_bill() + &bills(1)[0].document.text().unwrap();
    for text in [UNSEEN_LAYOUT, &no_total, &too_much, &two_bills, ""] {
        let outcome = gated(&gate, text, with_total(json!(null))).await;
        assert_eq!(status(&outcome), "information_absent", "{text}");
        assert!(!outcome.transcript().skipped_model());
    }
}

#[tokio::test]
async fn the_model_is_skipped_only_on_request() {
    let gate = right_gate().await;
    let done = valid(gated(&gate, &unseen_bill(), with_total(190.5)).await);
    assert!(!gate.skips_model() && !done.transcript.skipped_model());
    assert_eq!(done.transcript.attempts().len(), 1);
}

#[tokio::test]
async fn it_is_refused_before_any_call_for_a_field_that_the_ranker_cannot_fill() {
    let options = TrainOptions::new(0.1).skip_model(true);
    let model = Told::right(&bills(40));
    let extractor = Extractor::new(model.clone());
    let error = extractor
        .train_with::<Sorted>(sorted_bills(40), options.clone())
        .await;
    assert_has(
        &error.unwrap_err().to_string(),
        &["cannot be skipped: `urgency` is a category"],
    );

    let mut unprinted = bills(40);
    for label in &mut unprinted {
        label.record["seller"] = json!("A supplier of ours");
    }
    let error = extractor.train_with::<Bill>(unprinted, options).await;
    assert_has(
        &error.unwrap_err().to_string(),
        &["`seller` is seldom printed"],
    );
    assert_eq!(model.calls(), 0);
}
