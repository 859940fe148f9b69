use repair_core::dead_letter::Jsonl;
use repair_core::evaluate::{Labelled, Report};
use repair_core::provider::{Fault, Retries, Scripted};
use repair_core::replay::Reextract;
use repair_core::{Code, ErrorKind, Extractable, Extractor, Gate, Outcome, Reply, Usage};
use serde_json::json;

use super::{Echo, Parcel, assert_has, parcel, parcels, printed, spoken};
use crate::evaluation::{fault, status};

/// A type other than the one that the gates are made for.
#[derive(Debug, Extractable)]
struct Crate {
    #[extract(range = 1..=99)]
    kg: u32,
}

fn echo() -> Extractor {
    Extractor::new(Echo("test/scripted"))
}

async fn report(right: usize, wrong: usize) -> Report {
    let report = echo()
        .confidence(true)
        .evaluate::<Parcel>(parcels(right, wrong), 8);
    report.await.unwrap()
}

async fn gate() -> Gate {
    report(30, 20).await.calibrate(0.1).unwrap()
}

#[tokio::test]
async fn what_does_not_pass_is_escalated_with_its_doubtful_paths() {
    let extractor = echo().gate(gate().await);
    assert_eq!(
        status(&extractor.extract::<Parcel>(parcel(40, 0.9)).await.unwrap()),
        "valid"
    );
    let Outcome::Escalated(case) = extractor.extract::<Parcel>(parcel(7, 0.89)).await.unwrap()
    else {
        panic!("not escalated")
    };
    assert_has(&case.to_string(), &["low_confidence: kg: ", "and has 0.8"]);
    let issues: Vec<_> = case
        .issues
        .iter()
        .map(|it| (it.path().to_string(), it.code()))
        .collect();
    assert_eq!(issues, [("kg".to_owned(), Code::LowConfidence)]);
    assert_eq!(
        (case.value.unwrap().kg, case.json),
        (7, Some(json!({"to": "Oslo", "kg": 7})))
    );

    let unscored = Extractor::new(Scripted::new([r#"{"to":"Oslo","kg":40}"#])).gate(gate().await);
    let outcome = unscored.extract::<Parcel>("").await.unwrap();
    assert_has(
        &outcome.case().unwrap().reason,
        &["kg: ", "to: ", "has none"],
    );
}

#[tokio::test]
async fn coverage_is_what_the_gate_then_does() {
    let (gate, labelled) = (gate().await, parcels(5, 3));
    let coverage = report(5, 3).await.coverage(&gate).unwrap();
    assert_has(&coverage.to_string(), &["passed 5/8", "among them 0/5"]);
    let gated = echo()
        .gate(gate)
        .evaluate::<Parcel>(&labelled, 1)
        .await
        .unwrap();
    assert_eq!((gated.valid(), gated.valid_but_wrong()), (5, 0));

    let mut labelled = parcels(0, 30);
    for it in &mut labelled {
        it.record["to"] = json!("Oslo");
    }
    let half_right = echo()
        .confidence(true)
        .evaluate::<Parcel>(labelled, 1)
        .await
        .unwrap();
    assert!(half_right.calibrate(0.2).is_err());
    let by_value = half_right
        .coverage(&half_right.calibrate_values(0.2).unwrap())
        .unwrap();
    assert_has(&by_value.to_string(), &["passed 30/60", "among them 0/30"]);
}

#[tokio::test]
async fn calibration_says_what_it_lacks() {
    let few = report(58, 0).await.calibrate(0.05).unwrap_err();
    assert_eq!(few.labels_needed(), Some(59));
    assert_has(&few.to_string(), &["at least 59", "there are 58"]);
    assert!(report(59, 0).await.calibrate(0.05).is_ok());

    let poor = report(10, 40).await;
    assert_has(
        &poor.calibrate(0.1).unwrap_err().to_string(),
        &["no threshold", "40/50"],
    );
    for max_error in [0.0, 1.0, 5.0, -0.1, f64::NAN] {
        assert_has(
            &poor.calibrate(max_error).unwrap_err().to_string(),
            &["between 0 and 1"],
        );
    }
    let unscored = echo().evaluate::<Parcel>(parcels(60, 0), 8).await.unwrap();
    assert_has(
        &unscored.calibrate(0.1).unwrap_err().to_string(),
        &["no record has a score"],
    );

    let blank = (0..60).map(|id| Labelled::new(id.to_string(), parcel(7, 0.9), json!({})));
    let unlabelled = echo()
        .confidence(true)
        .evaluate::<Parcel>(blank, 8)
        .await
        .unwrap();
    assert_eq!(
        unlabelled.calibrate(0.1).unwrap_err().labels_needed(),
        Some(29)
    );
}

#[tokio::test]
async fn a_gate_says_when_it_was_calibrated_for_something_else() {
    let (gate, model) = (gate().await, Scripted::default());
    let fitting = Extractor::new(model.clone()).gate(gate.clone());
    let other_model = Extractor::new(Echo("test/other")).gate(gate.clone());
    for (extractor, why) in [
        (
            other_model,
            "the model was test/scripted, and is test/other",
        ),
        (fitting.clone().instructions("Be brief."), "the prompt was"),
        (fitting.clone().samples(1), "the scoring was"),
        (fitting.clone().confidence(false), "the scoring was"),
        (
            fitting.clone().last_attempt(Echo("test/other")),
            "last attempt's model was none",
        ),
        (
            fitting.clone().cascade(Echo("test/other"), gate),
            "and is test/other",
        ),
        (
            echo().cascade(Echo("test/other"), None),
            "a cascade needs one",
        ),
    ] {
        let error = extractor.extract::<Parcel>("").await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Gate);
        assert_has(&error.to_string(), &[why]);
        let error = extractor
            .evaluate::<Parcel>(parcels(1, 0), 1)
            .await
            .unwrap_err();
        assert_has(&error.to_string(), &[why]);
    }
    let error = fitting.extract::<Crate>("").await.unwrap_err();
    assert_has(&error.to_string(), &["the schema was", "Parcel", "Crate"]);
    assert!(model.requests().is_empty());
}

#[tokio::test]
async fn a_fallback_does_not_pass_the_gate_of_another_model() {
    let down = Scripted::default().then_fail(fault(Fault::RateLimited));
    let extractor = Extractor::new(down)
        .retries(Retries::new(0))
        .fallback(Echo("test/other"));
    let outcome = extractor
        .gate(gate().await)
        .extract::<Parcel>(parcel(40, 0.99))
        .await;
    assert_has(
        &outcome.unwrap().case().unwrap().to_string(),
        &["low_confidence", "fallback test/other"],
    );
}

#[tokio::test]
async fn a_gate_is_stored_whole_and_version_1_opens() {
    let gate = gate().await;
    let json = serde_json::to_string(&gate).unwrap();
    assert_eq!(serde_json::from_str::<Gate>(&json).unwrap(), gate);
    for version in [":0,", ":3,"] {
        assert!(serde_json::from_str::<Gate>(&json.replacen(":1,", version, 1)).is_err());
    }

    let stored: Gate = serde_json::from_str(include_str!("gate-v1.json")).unwrap();
    assert_has(
        &stored.to_string(),
        &[
            "score of 0.9",
            "10.0% of records",
            "50 records of Parcel on test/scripted",
        ],
    );
}

#[tokio::test]
async fn a_stronger_model_gets_only_what_the_gate_doubts() {
    let stronger = Scripted::new([spoken(&parcel(40, 0.5))]);
    let extractor = echo().gate(gate().await).cascade(stronger.clone(), None);
    let report = extractor
        .evaluate::<Parcel>(parcels(3, 1), 1)
        .await
        .unwrap();
    assert_eq!(
        (report.valid(), report.valid_but_wrong(), report.calls()),
        (4, 0, 5)
    );
    assert_eq!(
        (report.usage(), stronger.requests().len()),
        (Usage::new(500, 50), 1)
    );
    assert_has(
        &printed(&report),
        &[
            "valid from the stronger model 1",
            "the stronger model 1 100",
        ],
    );
    assert_has(
        &report.calibrate(0.9).unwrap_err().to_string(),
        &["without the cascade"],
    );
}

#[tokio::test]
async fn the_first_record_is_escalated_when_the_stronger_model_does_no_better() {
    let gate = gate().await;
    let unsure = spoken(&parcel(40, 0.5));
    for (replies, budget, why, tokens) in [
        (
            vec![unsure.clone()],
            1000,
            "then test/scripted: low_confidence",
            220,
        ),
        (Vec::<Reply>::new(), 1000, "the script has no answer", 110),
        (vec![unsure], 200, "no tokens were left", 110),
    ] {
        let extractor = echo()
            .gate(gate.clone())
            .cascade(Scripted::new(replies), gate.clone());
        let outcome = extractor
            .token_budget(budget)
            .extract::<Parcel>(parcel(7, 0.3))
            .await
            .unwrap();
        let case = outcome.case().unwrap();
        assert_has(&case.to_string(), &["low_confidence: kg", why]);
        assert_eq!(
            (
                case.value.as_ref().unwrap().kg,
                case.transcript.usage().total()
            ),
            (7, tokens)
        );
    }
}

#[tokio::test]
async fn a_replay_neither_rereads_a_doubted_record_nor_bypasses_a_gate() {
    let folder = tempfile::tempdir().unwrap();
    let store = |name| Jsonl::open(folder.path().join(name)).unwrap();
    let gated = echo().gate(gate().await);
    let settled = async |extractor: &Extractor, name, which| {
        let store = store(name);
        let replay = extractor.replay::<Parcel>(&store).reextract(which);
        let replayed = replay.run(|_, _| async { Ok(()) }).await.unwrap();
        assert_eq!(
            replayed.reread + replayed.extracted + replayed.unsettled.len() as u64,
            1
        );
        replayed.unsettled.is_empty()
    };

    let doubted = gated
        .clone()
        .dead_letters(store("doubted"))
        .extract::<Parcel>(parcel(7, 0.3));
    assert_eq!(status(&doubted.await.unwrap()), "low_confidence");
    assert!(!settled(&echo(), "doubted", Reextract::Quarantined).await);
    assert!(!settled(&gated, "doubted", Reextract::All).await);

    // Its stored reply is valid once the validator is gone.
    let picky = echo().validator(|_: &Parcel| async { Ok("must be another".into()) });
    let stalled = picky
        .dead_letters(store("stalled"))
        .extract::<Parcel>(parcel(7, 0.3));
    assert_eq!(status(&stalled.await.unwrap()), "stalled");
    assert!(!settled(&gated, "stalled", Reextract::Quarantined).await);
    assert!(settled(&echo(), "stalled", Reextract::Never).await);
}

#[tokio::test]
async fn a_value_with_no_score_is_the_most_doubtful() {
    let replies = [r#"{"to":"Oslo","kg":400}"#.into(), spoken(&parcel(40, 0.3))];
    let extractor = Extractor::new(Scripted::new(replies)).gate(gate().await);
    let outcome = extractor.extract::<Parcel>("").await.unwrap();
    let issues = outcome.case().unwrap().issues.iter();
    let paths: Vec<_> = issues.map(|it| it.path().to_string()).collect();
    assert_eq!(paths, ["to", "kg"]);
}

#[tokio::test]
async fn a_threshold_has_so_few_digits_that_json_keeps_it_exactly() {
    let threshold = gate().await.threshold().to_string();
    assert!(threshold.len() <= "0.123456789".len(), "{threshold}");
}

#[tokio::test]
async fn a_gate_tells_a_changed_type_from_its_namesake() {
    #[derive(Debug, repair_core::Extractable)]
    struct Parcel {
        kg: u32,
    }
    let extractor = echo().gate(gate().await);
    let error = extractor.extract::<Parcel>("").await.unwrap_err();
    assert_has(&error.to_string(), &["the schema was"]);
}

#[tokio::test]
async fn a_refusal_names_the_labels_that_a_sample_of_this_size_needs() {
    // With 200 labels, the risk is split between four runs of tests.
    let error = report(30, 170).await.calibrate(0.1).unwrap_err();
    assert_has(&error.to_string(), &["at least 42 right records"]);
    assert!(report(42, 158).await.calibrate(0.1).is_ok());
}
