use repair_core::provider::Scripted;
use repair_core::{ErrorKind, Extractor, Gate};
use serde_json::json;

use super::overruling::Sorted;
use super::{
    Bill, Told, gate_for, gated, right_gate, score, unseen_bill, valid, weak_gate, with_total,
};
use crate::evaluation::assert_has;

#[tokio::test]
async fn a_saved_gate_is_the_same_gate_and_for_its_owner_alone() {
    let (gate, folder) = (weak_gate().await, tempfile::tempdir().unwrap());
    let path = folder.path().join("gate.json");
    std::fs::write(&path, "an older file").unwrap();
    assert_has(&Gate::open(&path).unwrap_err().to_string(), &["not a gate"]);
    gate.save(&path).unwrap();
    assert_eq!(Gate::open(&path).unwrap(), gate);
    assert_eq!(
        gate_for(Told::weak).await,
        gate,
        "the same labels give the same gate"
    );
    assert!(
        std::fs::read_to_string(&path)
            .unwrap()
            .starts_with(r#"{"version":2,"#)
    );
    assert!(!format!("{gate:?}").contains("Tidewater"));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

/// Its weights are those of hashed features. If one of those changes, so does the score, and users'
/// gates lose their bound.
#[tokio::test]
async fn a_gate_of_version_2_scores_as_it_did() {
    let gate: Gate = serde_json::from_str(include_str!("../gate-v2.json")).unwrap();
    let outcome = gated(&gate, &unseen_bill(), with_total(170)).await;
    assert_eq!(format!("{:.6}", score(&outcome)), "0.996505");
    assert_eq!(json!(valid(outcome).value.total), 190.5);
}

#[tokio::test]
async fn a_trained_gate_says_when_it_does_not_fit() {
    let gate = right_gate().await;
    let other_model = Extractor::new(Scripted::default()).gate(gate.clone());
    let error = other_model.extract::<Bill>("").await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Gate);
    assert_has(
        &error.to_string(),
        &["the model was test/told", "train it again"],
    );

    let other_type = Told::saying(json!({}))
        .gate(gate)
        .extract::<Sorted>("")
        .await;
    assert_has(&other_type.unwrap_err().to_string(), &["the schema was"]);
}
