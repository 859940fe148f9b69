//! Letters at a URL, their replay, and a fallback model.

use repair_tests::server::Response;
use serde_json::json;

use crate::support::{BILL, Desk, read_bill, reply, rows};

/// Leaves two letters: of a refund, which the schema forbids, and of a bill that lacks its amount.
pub fn leave_letters(desk: &Desk, letters: &str) {
    desk.write("in/refund.txt", "Shop Kiosk wants -4");
    desk.write("in/blank.txt", "Shop Deli wants nothing");
    desk.write("refunds.json", BILL.replace(r#""minimum": 0, "#, ""));
    let ran = desk.run(&format!("extract -s bill.json in -d {letters}"));
    assert_eq!(ran.column("record"), [json!(null), json!(null)], "{ran:#?}");
}

/// Replays what [`leave_letters`] left, under a schema that allows the refund.
pub fn check_replay(desk: &Desk, letters: &str) {
    let calls = desk.server.calls();
    let replay = format!("replay {letters} -s refunds.json -o out.jsonl");
    desk.run(&replay)
        .exits(3)
        .says("1 settled by a stored reply");
    desk.run(&replay)
        .exits(3)
        .says("0 settled by a stored reply");
    let [row] = &rows(&desk.read("out.jsonl"))[..] else {
        panic!("{}", desk.read("out.jsonl"));
    };
    assert_eq!(row["id"], "in/refund.txt");
    assert_eq!(row["record"]["amount"].as_f64(), Some(-4.0));
    assert!(row["letter"].is_string());
    assert_eq!(desk.server.calls(), calls);
}

#[test]
fn a_replay_writes_each_record_that_is_now_valid_once() {
    let desk = Desk::new();
    leave_letters(&desk, "letters.jsonl");
    check_replay(&desk, "letters.jsonl");
}

#[test]
fn a_replay_extracts_again_unless_it_is_told_not_to() {
    let desk = Desk::with(|request| match request.index {
        0 | 1 => Response::openai("I would rather not."),
        _ => reply(&read_bill(request)),
    });
    let extract = "extract -s bill.json -d letters.jsonl --max-attempts 2";
    desk.pipe("Shop Kiosk wants 4", extract).exits(4);

    let mut never = desk.command("replay letters.jsonl -s bill.json --reextract never");
    let child = never.env_remove("REPAIR_MODEL").spawn().unwrap();
    crate::support::Ran::of(child).exits(3).says("1 unsettled");
    let unknown = desk.run("replay letters.jsonl -s bill.json --letter nope");
    unknown.exits(1).says("no letter nope");
    assert_eq!(desk.server.calls(), 2);

    let ran = desk.run("replay letters.jsonl -s bill.json").exits(0);
    assert_eq!(ran.column("status"), ["valid"]);
}

#[test]
fn a_replay_creates_no_mistyped_file_and_overwrites_no_letters() {
    let desk = Desk::new();
    let mistyped = desk.run("replay leters.jsonl -s bill.json");
    mistyped.exits(1).says("leters.jsonl");
    assert!(!desk.path("leters.jsonl").exists());
    let same = desk.run("replay letters.jsonl -s bill.json -o letters.jsonl");
    same.exits(1).says("two purposes");
}

#[test]
fn no_message_shows_the_password_of_a_url() {
    let desk = Desk::with(|_| Response::reset());
    // The model's server stands in for one that hangs up.
    let host = desk.server.url().trim_start_matches("http://");
    for (arguments, words) in [
        (format!("replay mysql://app:s3cret@{host}/app"), "no store"),
        (
            format!("replay postgres://app:s3cret/x@{host}"),
            "ambiguous",
        ),
        (
            format!("replay postgres://{host}/app?password=s3cret&x=1"),
            "option x",
        ),
        (format!("replay amqp://app:x?s3cret@{host}"), "ambiguous"),
        (
            format!("replay amqp://app:s3cret@{host}?qeue=a"),
            "unknown option",
        ),
        (
            format!("replay kafka://app:s3cret@{host}/t?sasl.password=s3cret"),
            "afka",
        ),
        (
            format!("replay a.jsonl postgres://app:s3cret@{host}/app"),
            "unexpected",
        ),
        (
            format!("replay a.jsonl --reextract=amqp://app:s3cret@{host}"),
            "invalid value",
        ),
        (
            format!("replay a.jsonl --gate postgres://app:s3cret@{host}/app"),
            "gate",
        ),
    ] {
        let ran = desk.run(&format!("{arguments} -s bill.json")).says(words);
        assert_ne!(ran.code, 0);
        assert!(!ran.err.contains("s3cret"), "{ran:#?}");
    }
}

#[test]
fn a_fallback_model_takes_over_and_is_recorded() {
    let desk = Desk::with(|request| match request.json()["model"].as_str() {
        Some("spare") => reply(&read_bill(request)),
        _ => Response::json(503, json!({"error": {"message": "down"}})).header("retry-after", "0"),
    });
    let (bill, extract) = ("Shop Kiosk wants 4", "extract -s bill.json");
    let with_fallback = format!("{extract} --fallback openai/spare --record replies.jsonl");
    let live = desk.pipe(bill, &with_fallback).exits(0);
    let replayed = desk.pipe(bill, &format!("{extract} --replay replies.jsonl"));
    assert_eq!(replayed.exits(0).out, live.out);

    let calls = desk.server.calls();
    let unknown = desk.pipe(bill, &format!("{extract} --fallback nowhere/spare"));
    unknown.exits(1).says("fallback model");
    assert_eq!(desk.server.calls(), calls);
}
