use repair_core::dead_letter::{ErrorKind, Letter};
use repair_core::provider::Scripted;
use repair_core::{Document, Extractor, Part, Reply, Schema, Status, Stop, Usage};
use serde_json::{Value, json};

use crate::support::{Parcel, SLIP, VERSION_1, assert_says, letter, parcel, scratch_store};

#[tokio::test]
async fn a_case_leaves_one_complete_line() {
    let (_folder, store) = scratch_store();
    let replies = [40, 41, 42].map(|kg| Reply::new(parcel(kg)).with_usage(Usage::new(100, 10)));
    let extractor = Extractor::new(Scripted::new(replies)).dead_letters(store.clone());
    let document = Document::from(SLIP).with_id("slip-1");
    let outcome = extractor.extract::<Parcel>(document).await.unwrap();
    assert!(outcome.case().is_some());

    let line = std::fs::read_to_string(store.path()).unwrap();
    assert_eq!(line.lines().count(), 1);
    let json: Value = serde_json::from_str(&line).unwrap();
    let schema = Schema::of::<Parcel>();
    for (pointer, expected) in [
        ("/version", json!(2)),
        ("/status", json!("circuit_breaker_tripped")),
        ("/attempts", json!(3)),
        ("/history/0/role", json!("user")),
        (
            "/history/1",
            json!({"role": "assistant", "content": parcel(40)}),
        ),
        ("/history/2/role", json!("user")),
        ("/history/5/content", json!(parcel(42))),
        ("/issues/0/path", json!(["kg"])),
        ("/issues/0/code", json!("out_of_range")),
        (
            "/document",
            json!({"id": "slip-1", "parts": [{"text": SLIP}]}),
        ),
        (
            "/schema",
            json!({"name": "Parcel", "fingerprint": schema.fingerprint()}),
        ),
        ("/model", json!("test/scripted")),
        ("/usage/input_tokens", json!(300)),
        // The slip prints 40, which the repairs bent.
        ("/record", json!(parcel(40))),
    ] {
        assert_eq!(json.pointer(pointer), Some(&expected), "{pointer}");
    }
    let text = |key: &str| json[key].as_str().unwrap();
    assert_says(text("raw_prompt"), &[SLIP, &schema.prompt()]);
    assert_says(text("last_error"), &["kg", "out_of_range"]);
    let shape = text("timestamp").replace(|c: char| c.is_ascii_digit(), "0");
    assert_eq!(shape, "0000-00-00T00:00:00.000Z");
    assert_ne!(
        Letter::from(outcome.case().unwrap()).event_id,
        text("event_id")
    );
}

#[test]
fn version_1_opens_with_nothing_lost() {
    let letters = VERSION_1.lines().map(|line| {
        let letter = Letter::from_json(line).unwrap();
        let again: Value = serde_json::from_str(&letter.to_json()).unwrap();
        assert_eq!(again, serde_json::from_str::<Value>(line).unwrap());
        letter
    });
    let [tripped, scanned, patched] = letters.collect::<Vec<_>>().try_into().unwrap();
    assert_eq!(tripped.status, Status::CircuitBreakerTripped);
    assert_eq!(tripped.document.text().unwrap(), SLIP);
    assert_eq!(
        scanned.document.parts[0],
        Part::image("image/png", *b"\x89PNG")
    );
    assert_eq!(scanned.document.parts[1], Part::pdf(*b"%PDF-1.7"));
    assert_eq!(scanned.answers[1].stop, Stop::Refused("No.".into()));
    assert_eq!(patched.answers[1].patched, ["kg"]);
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let same_shape = letter("a")
        .to_json()
        .replace(r#""version":1"#, r#""version":3"#);
    for json in [same_shape.as_str(), r#"{"status":["new"],"version":3}"#] {
        let error = Letter::from_json(json).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NewerVersion);
        assert_says(error, &["version 3", "upgrade"]);
    }
    assert!(serde_json::from_str::<Letter>(&same_shape).is_err());
}

#[test]
fn a_field_from_a_later_release_is_passed_over() {
    let extended = letter("a").to_json().replacen('{', r#"{"cost":0.2,"#, 1);
    assert_eq!(Letter::from_json(extended).unwrap(), letter("a"));
}
