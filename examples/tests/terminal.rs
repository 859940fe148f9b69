//! Nothing in a document, a letter or a file's name can steer the terminal.

use std::fs;
use std::path::Path;
use std::process::Command;

use repair_core::Extractor;
use repair_core::dead_letter::Jsonl;
use repair_core::provider::{Recorder, Scripted};
use repair_examples::records::Deployment;
use serde_json::json;

const STEERING: &str = "\u{202e}\u{2067}\u{200f}\u{61c}\u{2028}\u{9b}\u{1b}\u{e0041}";

/// Gives the program's standard output.
#[track_caller]
fn assert_harmless(program: &str, folder: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new(program);
    command.env_clear().env("NO_COLOR", "1").current_dir(folder);
    let output = command.args(arguments).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    let shown = format!("{out}{err}");
    assert!(
        !shown.contains(|it| STEERING.contains(it)),
        "{arguments:?}: {shown:?}"
    );
    assert!(shown.contains("202e"), "{arguments:?}: {shown:?}");
    out
}

#[tokio::test]
async fn steering_characters_are_shown_as_escapes() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, name) = (folder.path(), format!("api{STEERING}x"));
    let text = format!("{name} is healthy on port 80");
    fs::write(folder.join("note.txt"), &text).unwrap();
    let letters = Jsonl::open(folder.join("dlq_events.jsonl")).unwrap();
    let valid = json!({"service_name": name, "port": 80, "status": "healthy", "tags": []});
    let invalid = json!({"service_name": "api", "port": name, "status": name, &name: 1});
    for (file, reply) in [("valid", &valid), ("invalid", &invalid)] {
        let model = Scripted::new(vec![reply.to_string(); 3]);
        let extractor = Extractor::new(Recorder::create(folder.join(file), model).unwrap());
        let extractor = extractor.dead_letters(letters.clone());
        _ = extractor.extract::<Deployment>(&text).await.unwrap();
    }

    let offline = |arguments| assert_harmless(env!("CARGO_BIN_EXE_offline"), folder, arguments);
    let printed = offline(&["note.txt", "--recording", "valid"]);
    assert_eq!(printed.parse::<serde_json::Value>().unwrap(), valid);
    offline(&["note.txt", "--recording", "invalid"]);
    offline(&["note.txt", "--recording", "missing\u{202e}"]);

    let id = Jsonl::read(letters.path())
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .event_id;
    fs::write(folder.join("record.json"), invalid.to_string()).unwrap();
    for arguments in [
        &["list"][..],
        &["show", &id],
        &["show", &name],
        &["report"],
        &["correct", &id, "record.json"],
    ] {
        assert_harmless(env!("CARGO_BIN_EXE_dead_letters"), folder, arguments);
    }

    let finding = json!({"location": "a", "issue": "b", "suggested_fix": "c", "severity": name});
    fs::write(folder.join("findings"), finding.to_string()).unwrap();
    let review = env!("CARGO_BIN_EXE_review_findings");
    assert_harmless(review, folder, &["--findings", "findings", "list"]);
}
