//! Each part of the pipeline, with a schema that is known only at run time.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use repair_core::dead_letter::Jsonl;
use repair_core::evaluate::{Labelled, Options};
use repair_core::provider::Scripted;
use repair_core::replay::Reextract;
use repair_core::review::{Draft, Query, Review, Verdict};
use repair_core::{Event, Expects, Extractor, Issue, Issues, ListEvent, Reply, Schema, Token};
use serde_json::{Value, json};

use crate::pipeline::status;

const BILL: &str = "Oak Ltd\nDesk 1,000.00\nLamp 240.00\nTotal 1,240.00";
const RIGHT: &str = r#"{"shop":"Oak Ltd","amounts":[1000,240],"total":1240}"#;
const MISREAD: &str = r#"{"shop":"Elm","amounts":[1000,240],"total":1240}"#;

fn bill(most: u32) -> Schema {
    let schema = json!({
        "title": "Bill",
        "properties": {
            "shop": {"type": "string", "x-extract": "grounded"},
            "amounts": {"items": {"type": "number"}, "x-extract": "grounded"},
            "total": {"type": "number", "maximum": most, "x-extract": "grounded"},
        },
        "required": ["shop", "amounts", "total"],
        "x-extract": "check(total == sum(amounts))",
    });
    Schema::from_json_schema(&schema.to_string()).unwrap()
}

fn right() -> Value {
    serde_json::from_str(RIGHT).unwrap()
}

#[tokio::test]
async fn a_patch_repairs_an_ungrounded_value() {
    let model = Scripted::new([MISREAD, r#"{"shop":"Oak Ltd"}"#]);
    let extraction = Extractor::new(model.clone())
        .patch_above(0)
        .extract_json(&bill(9999), BILL);
    let done = tokio::spawn(extraction)
        .await
        .unwrap()
        .unwrap()
        .into_result()
        .unwrap();
    assert_eq!((done.value, done.evidence.len()), (right(), 4));
    assert_eq!(model.requests()[1].expects, Expects::Patch);
}

#[tokio::test]
async fn a_repair_that_bends_a_figure_to_fit_is_not_valid() {
    let read = r#"{"shop":"Oak Ltd","amounts":[1000,240],"total":1420}"#;
    let extractor = Extractor::new(Scripted::new([read, RIGHT, RIGHT]));
    let outcome = extractor
        .extract_json(&bill(9999), BILL.replace("1,240", "1,420"))
        .await;
    assert_ne!(status(&outcome.unwrap()), "valid");
}

#[tokio::test]
async fn a_validator_of_values_sees_the_record() {
    let extractor = Extractor::new(Scripted::new([RIGHT]))
        .max_attempts(1)
        .validator(|bill: &Value| {
            let issue = Issue::custom(format!("must not be {}", bill["shop"])).at("shop");
            async { Ok(Issues::from(issue)) }
        });
    let outcome = extractor.extract_json(&bill(9999), BILL).await.unwrap();
    assert!(
        outcome
            .case()
            .unwrap()
            .reason
            .contains(r#"must not be "Oak Ltd""#)
    );
}

#[tokio::test]
async fn streams_and_batches_give_values() {
    let extractor = Extractor::new(Scripted::new([RIGHT; 3]));
    let events: Vec<_> = extractor
        .stream_json(&bill(9999), BILL)
        .try_collect()
        .await
        .unwrap();
    assert_eq!(
        events
            .iter()
            .filter(|it| matches!(it, Event::Element(_)))
            .count(),
        2
    );
    assert!(matches!(events.last(), Some(Event::Done(outcome)) if status(outcome) == "valid"));

    let results: Vec<_> = extractor
        .batch_json(&bill(9999), stream::iter([BILL; 2]), 2)
        .collect()
        .await;
    let values = results
        .into_iter()
        .map(|(_, it)| it.unwrap().into_result().unwrap().value);
    assert_eq!(values.collect::<Vec<_>>(), [right(), right()]);
}

#[tokio::test]
async fn a_list_is_judged_item_by_item() {
    let item = json!({
        "properties": {"item": {"type": "string", "x-extract": "grounded"}, "amount": {"type": "number", "maximum": 500}},
        "required": ["item", "amount"],
    });
    let item = Schema::from_json_schema(&item.to_string()).unwrap();
    let reply = r#"[{"item":"Desk","amount":1000},{"item":"Lamp","amount":"240.00"}]"#;
    let extractor = Extractor::new(Scripted::new([reply; 2])).max_attempts(1);
    let rows = "Desk 1,000.00\nLamp 240.00";
    let listing = extractor.extract_all_json(&item, rows).await.unwrap();
    assert_eq!((listing.items.len(), listing.failed.len()), (1, 1));
    assert_eq!(
        listing.items[0].value,
        json!({"item": "Lamp", "amount": 240.0})
    );
    assert_eq!(
        listing.failed[0].value,
        Some(json!({"item": "Desk", "amount": 1000}))
    );

    let events: Vec<_> = extractor
        .stream_all_json(&item, rows)
        .try_collect()
        .await
        .unwrap();
    assert!(matches!(
        &events[..],
        [ListEvent::Item(_), ListEvent::Done(_)]
    ));
}

#[tokio::test]
async fn a_letter_is_replayed_under_a_mended_schema_and_under_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let store = Jsonl::open(folder.path().join("letters.jsonl")).unwrap();
    let extractor = Extractor::new(Scripted::new([RIGHT; 2]))
        .max_attempts(1)
        .dead_letters(store.clone());
    let replay = async |schema: &Schema| {
        let replay = extractor
            .replay_json(schema, &store)
            .reextract(Reextract::Never);
        replay.run(async |_, _| Ok(())).await.unwrap().reread
    };
    _ = extractor.extract_json(&bill(100), BILL).await.unwrap();
    assert_eq!(replay(&bill(100)).await, 0);
    assert_eq!(replay(&bill(9999).named("Receipt")).await, 0);
    assert_eq!(replay(&bill(9999)).await, 1);

    let untitled = |key| Schema::from_json_schema(&json!({"required": [key]}).to_string()).unwrap();
    _ = extractor
        .extract_json(&untitled("buyer"), BILL)
        .await
        .unwrap();
    assert_eq!(replay(&untitled("shop")).await, 0);
}

#[tokio::test]
async fn a_review_gives_a_value_and_a_label_that_becomes_an_example() {
    let (folder, schema) = (tempfile::tempdir().unwrap(), bill(9999));
    let store = Jsonl::open(folder.path().join("letters.jsonl")).unwrap();
    let extractor = Extractor::new(Scripted::new([MISREAD]))
        .max_attempts(1)
        .dead_letters(store.clone());
    _ = extractor.extract_json(&schema, BILL).await.unwrap();

    let review = Review::open_json(&schema, store, folder.path().join("review")).unwrap();
    let review = review.undo_window(Duration::ZERO);
    let id = review.queue(&Query::default()).await.unwrap().letters[0]
        .event_id
        .clone();
    let draft = Draft::new().set("shop", r#""Oak Ltd""#);
    assert!(
        review
            .approve(&id, &draft.clone().set("total", "1"), "clerk", "")
            .await
            .is_err()
    );
    review.approve(&id, &draft, "clerk", "").await.unwrap();
    let mut verdicts = Vec::new();
    let delivered = review.deliver(|delivery| {
        verdicts.push(delivery.verdict);
        async { Ok(()) }
    });
    delivered.await.unwrap();
    assert_eq!(verdicts, [Verdict::Approved(right())]);

    let model = Scripted::new([RIGHT]);
    let taught = Extractor::new(model.clone()).approved(Labelled::read(review.labels()).unwrap());
    _ = taught
        .extract_json(&schema, format!("{BILL}\nThank you"))
        .await
        .unwrap();
    assert!(format!("{:?}", model.requests()[0]).contains(r#"\"shop\":\"Oak Ltd\""#));
}

#[tokio::test]
async fn an_evaluation_calibrates_a_gate() {
    let schema =
        Schema::from_json_schema(r#"{"properties": {"kg": {"type": "integer"}}}"#).unwrap();
    let reply = |kg: &str, chance: f64| {
        let tokens = [(r#"{"kg":"#, 0.0), (kg, chance.ln()), ("}", 0.0)];
        Reply::new(format!(r#"{{"kg":{kg}}}"#))
            .with_tokens(tokens.map(|(text, it)| Token::new(text, it)))
    };
    let (sure, unsure) = (reply("40", 0.9), reply("7", 0.3));
    let replies = [
        vec![sure.clone(); 30],
        vec![unsure.clone(); 20],
        vec![sure, unsure],
    ];
    let extractor = Extractor::new(Scripted::new(replies.concat())).confidence(true);
    let labelled = (0..50).map(|id| Labelled::new(id.to_string(), "", json!({"kg": 40})));
    let report = extractor
        .evaluate_json(&schema, labelled, 1, Options::new())
        .await
        .unwrap();
    assert_eq!((report.valid(), report.valid_but_wrong()), (50, 20));

    let gated = extractor.gate(report.calibrate(0.1).unwrap());
    for due in ["valid", "low_confidence"] {
        assert_eq!(status(&gated.extract_json(&schema, "").await.unwrap()), due);
    }
    assert!(gated.extract_json(&bill(9999), "").await.is_err());
}
