use std::io::Write;

use serde_json::json;

use crate::support::{Desk, Ran, reply};

const STEERING: &str = "\u{202e}\u{2067}\u{200f}\u{2028}\u{9b}\u{1b}\r\u{e0041}";

#[test]
fn nothing_that_is_quoted_can_steer_the_terminal() {
    let name = format!("Oak{STEERING}x");
    let record = json!({"shop": name, "amount": 1});
    let sent = record.clone();
    let desk = Desk::with(move |_| reply(&sent));
    let label =
        json!({"id": name, "text": format!("{name} 1"), "record": {"shop": "Elm", &name: 1}});
    desk.write("a.jsonl", label.to_string());
    desk.write(
        "other.jsonl",
        json!({"id": name, "text": "Elm 2"}).to_string(),
    );
    desk.write(
        "bad.json",
        json!({"properties": {&name: {"type": name}}}).to_string(),
    );
    for arguments in [
        "extract -s bill.json a.jsonl",
        "extract -s bill.json other.jsonl",
        "extract -s bad.json a.jsonl",
        "evaluate -s bill.json a.jsonl",
        &format!("extract -s bill.json {name}"),
        &format!("extract -s bill.json --{name}"),
        &format!("extract -s bill.json a.jsonl --model {name}"),
        &format!("review -s bill.json {name}"),
    ] {
        let Ran { out, err, .. } = desk.run(arguments);
        let shown = out + &err;
        assert!(shown.contains("Oak"), "{arguments:?}: {shown:?}");
        assert!(
            !shown.contains(|it| STEERING.contains(it)),
            "{arguments:?}: {shown:?}"
        );
    }
    assert_eq!(
        desk.run("extract -s bill.json a.jsonl").column("record"),
        [record]
    );
}

#[test]
fn a_closed_pipe_ends_the_run_without_a_word() {
    let desk = Desk::new();
    let mut child = desk.command("extract -s bill.json").spawn().unwrap();
    drop(child.stdout.take());
    child
        .stdin
        .take()
        .unwrap()
        .write_all(b"Shop Oak wants 1")
        .unwrap();
    assert_eq!(Ran::of(child).exits(141).err, "");
}

#[test]
fn help_is_output_and_wrong_usage_is_an_error() {
    let desk = Desk::new();
    for command in ["extract", "evaluate", "review"] {
        assert!(desk.run("--help").exits(0).out.contains(command));
        assert!(
            desk.run(&format!("{command} --help"))
                .exits(0)
                .out
                .contains("--schema <FILE>")
        );
        assert_eq!(desk.run(command).exits(2).says("--schema").out, "");
    }
    assert!(desk.run("--version").exits(0).out.starts_with("repair "));
    for options in [
        "-j 0",
        "--resume",
        "--list --gate g",
        "--record a --replay b",
        "--locale en",
        "-d l --review-sample 5",
    ] {
        desk.run(&format!("extract -s bill.json {options}"))
            .exits(2);
    }
}
