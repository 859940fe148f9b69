//! Scores from other answers.

use repair_core::provider::Scripted;
use repair_core::{Extractor, Stop, Usage};

use super::{Parcel, parcel, scores, spoken};

fn model(replies: &[&str]) -> Scripted {
    Scripted::new(replies.iter().map(|reply| spoken(reply)))
}

#[tokio::test]
async fn a_value_has_the_share_of_answers_that_give_it() {
    let own = model(&[
        &parcel(400, 0.9),
        &parcel(40, 0.9),
        &parcel(7, 0.9),
        "no idea",
    ]);
    let other = model(&[r#"{"kg":"40","to":"OSLO"}"#]);
    let extractor = Extractor::new(own.clone())
        .agreement(other.clone())
        .samples(2);
    let outcome = extractor.extract::<Parcel>("a note").await.unwrap();
    assert_eq!(scores(&outcome), "kg 0.50, to 0.75");

    let transcript = outcome.transcript();
    assert_eq!(
        (transcript.attempts().len(), transcript.samples().len()),
        (2, 3)
    );
    assert_eq!(transcript.usage(), Usage::new(500, 50));
    // The others know nothing of the first conversation.
    assert_eq!(other.requests()[0].turns, own.requests()[0].turns);
}

#[tokio::test]
async fn rows_agree_in_any_order_and_a_row_left_out_is_doubted() {
    for (other, wanted) in [
        ("[6,5]", "0 1.00, 1 1.00"),
        ("[6]", "0 0.50, 1 1.00"),
        ("[7,6,5]", "root 0.50, 0 1.00, 1 1.00"),
    ] {
        let extractor = Extractor::new(model(&["[5,6]"])).agreement(model(&[other]));
        assert_eq!(
            scores(&extractor.extract::<Vec<u8>>("").await.unwrap()),
            wanted
        );
    }
}

#[tokio::test]
async fn agreement_and_likelihood_multiply_or_stand_alone() {
    let (reply, other) = (spoken(&parcel(40, 0.8)), parcel(7, 0.9));
    for (reply, wanted) in [
        (reply.clone(), "kg 0.40, to 0.99"),
        (reply.text.into(), "kg 0.50, to 1.00"),
    ] {
        let extractor = Extractor::new(Scripted::new([reply])).agreement(model(&[&other]));
        let outcome = extractor.confidence(true).extract::<Parcel>("").await;
        assert_eq!(scores(&outcome.unwrap()), wanted);
    }
}

#[tokio::test]
async fn without_another_answer_there_is_no_score() {
    let good = parcel(40, 0.9);
    for (other, budget) in [
        (model(&[]), 1000),
        (model(&["no idea"]), 1000),
        (model(&[&good]), 200),
        (
            Scripted::new([spoken(&good).with_stop(Stop::TokenCap)]),
            1000,
        ),
    ] {
        let extractor = Extractor::new(model(&[&good])).agreement(other);
        let outcome = extractor
            .token_budget(budget)
            .extract::<Parcel>("")
            .await
            .unwrap();
        assert_eq!(
            (crate::evaluation::status(&outcome), &*scores(&outcome)),
            ("valid", "kg none, to none")
        );
    }
}

#[tokio::test]
async fn a_case_costs_no_other_answer() {
    let (bad, other) = (parcel(400, 0.9), model(&[]));
    let extractor = Extractor::new(model(&[&bad, &bad])).agreement(other.clone());
    assert_eq!(
        crate::evaluation::status(&extractor.extract::<Parcel>("").await.unwrap()),
        "stalled"
    );
    assert!(other.requests().is_empty());
}
