use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

use lapin::BasicProperties;
use repair_tests::server::Response;
use serde_json::{Value, json};

use super::support::Servers;
use crate::support::{BILL, Desk, Ran, asked, interrupt, read_bill, reply};

const ENQUEUE: &str = "enqueue -s bill.json in";
const WORK: &str = "worker -s bill.json --until-empty";

/// Written by the first release that had workers. It is never changed.
const VERSION_1: &str = include_str!("documents-v1.jsonl");

fn refusal(status: u16) -> Response {
    Response::json(status, json!({"error": {"message": "as planned"}}))
}

fn ours() -> BasicProperties {
    BasicProperties::default().with_type("repair.document".into())
}

#[test]
#[ignore = "run by tests/system/services"]
fn a_second_filling_pays_only_for_errors_and_replaces_them() {
    let is_mended = Arc::new(AtomicBool::new(false));
    let seen = Arc::clone(&is_mended);
    let desk = Desk::with(move |request| {
        if asked(request).contains("Shop Flaky") && !seen.load(Ordering::SeqCst) {
            return refusal(400);
        }
        reply(&read_bill(request))
    });
    desk.write("in/a.txt", "Shop Kiosk wants 4");
    desk.write("in/b.txt", "Shop Flaky wants 5");
    desk.write("in/c.txt", "Shop Flaky wants nothing");
    desk.write("in/d.txt", "%PDF-1.7 and no more");
    desk.write("in/sub/copy.txt", "Shop Kiosk wants 4");
    let servers = Servers::new(&desk);
    let summary = "3 queued, 1 queued as errors, 1 left out as copies";
    servers.run(ENQUEUE).exits(1).says(summary);
    servers.run(WORK).exits(0).says("3 error, 1 valid");
    let errors = ["in/b.txt error", "in/c.txt error", "in/d.txt error"];
    assert_eq!(servers.results()[1..], errors);
    assert_eq!(servers.letters(), errors);

    is_mended.store(true, Ordering::SeqCst);
    desk.write("in/d.txt", "Shop Deli wants 6");
    let calls = desk.server.calls();
    servers.run(ENQUEUE).exits(0);
    servers.run(WORK).exits(0).says("1 done earlier");
    let absent = "in/c.txt information_absent";
    let results = ["in/a.txt valid", "in/b.txt valid", absent, "in/d.txt valid"];
    assert_eq!(servers.results(), results);
    assert_eq!(servers.letters(), [absent]);
    let later = &desk.server.requests()[calls..];
    assert!(!later.iter().any(|it| asked(it).contains("Kiosk")));

    let stored = servers.sql("SELECT result FROM repair_results WHERE document_id = 'in/a.txt'");
    let extracted = desk.run("extract -s bill.json in/a.txt").exits(0);
    assert_eq!(stored, [extracted.out.trim_end()]);
    assert_eq!(servers.ready(), 0);
}

#[test]
#[ignore = "run by tests/system/services"]
fn of_two_workers_on_one_document_only_the_first_leaves_a_letter() {
    let desk = Desk::with(|request| match request.index {
        0 => reply(&json!({"shop": "Kiosk", "amount": null})).after(Duration::from_secs(2)),
        _ => reply(&read_bill(request)),
    });
    desk.write("in/a.txt", "Shop Kiosk wants 4");
    let servers = Servers::new(&desk);
    servers.run(ENQUEUE).exits(0);
    servers.run(ENQUEUE).exits(0);
    servers
        .run(&format!("{WORK} --max-attempts 1"))
        .exits(0)
        .says("2 documents");
    assert_eq!(desk.server.calls(), 2);
    assert_eq!(servers.results(), ["in/a.txt valid"]);
    assert_eq!(servers.letters(), [""; 0]);
}

#[test]
#[ignore = "run by tests/system/services"]
fn a_worker_that_can_do_no_document_stops_and_leaves_them_queued() {
    let desk = Desk::with(|_| refusal(401));
    desk.write("in/a.txt", "Shop Kiosk wants 4");
    desk.write(
        "other.json",
        BILL.replace(r#""minimum": 0"#, r#""minimum": 1"#),
    );
    let servers = Servers::new(&desk);
    servers.run(ENQUEUE).exits(0);
    servers.run(WORK).exits(1).says("401");
    let other = servers.run("worker -s other.json --until-empty");
    other.exits(1).says("one schema for a queue");
    assert_eq!((servers.results().len(), servers.ready()), (0, 1));

    let servers = Servers::new(&desk);
    servers.publish(br#"{"version":2}"#, ours());
    servers.run(WORK).exits(1).says("later release");
    assert_eq!((servers.results().len(), servers.ready()), (0, 1));
}

#[test]
#[ignore = "run by tests/system/services"]
fn every_message_ends_in_a_result() {
    let desk = Desk::new();
    let servers = Servers::new(&desk);
    let named = |id: &str| BasicProperties::default().with_message_id(id.into());
    servers.publish("\u{feff}Shop K\0 wants 4".as_bytes(), named("a"));
    servers.publish(b"\xff\xfe", named("b"));
    servers.publish(b"", named("c"));
    servers.publish(b"{", ours().with_message_id("d".into()));
    // The broker of the tests takes a mebibyte.
    desk.write("in/large.txt", "Shop Deli wants 5\n".repeat(70_000));
    servers.run(ENQUEUE).exits(1).says("too large");
    servers.run(WORK).exits(0);
    let errors = ["b error", "c error", "d error", "in/large.txt error"];
    assert_eq!(servers.results()[0], "a valid");
    assert_eq!(servers.results()[1..], errors);
    assert_eq!(servers.letters(), errors);
}

#[test]
#[ignore = "run by tests/system/services"]
fn messages_of_version_1_are_done_under_their_identities() {
    let desk = Desk::new();
    let servers = Servers::new(&desk);
    let mut expected = Vec::new();
    for (line, (key, status)) in VERSION_1
        .lines()
        .zip([("identity", "valid"), ("place", "error")])
    {
        servers.publish(line.as_bytes(), ours());
        let message: Value = line.parse().unwrap();
        expected.push(format!("{} {status}", message[key].as_str().unwrap()));
    }
    servers.run(WORK).exits(0).says("2 documents");
    let stored = servers.sql("SELECT identity, status FROM repair_results ORDER BY document_id");
    assert_eq!(stored, expected);
}

#[test]
#[ignore = "run by tests/system/services"]
fn a_worker_waits_for_documents_and_finishes_them_when_it_is_stopped() {
    let desk = Desk::with(|request| reply(&read_bill(request)).after(Duration::from_secs(1)));
    for number in 1..=3 {
        desk.write(
            &format!("in/{number}.txt"),
            format!("Shop Kiosk wants {number}"),
        );
    }
    let servers = Servers::new(&desk);
    let mut worker = servers.command("worker -s bill.json -j 1").spawn().unwrap();
    servers.run(ENQUEUE).exits(0);
    while desk.server.calls() == 0 {
        assert_eq!(worker.try_wait().unwrap(), None);
        sleep(Duration::from_millis(10));
    }
    interrupt(&worker);
    let ran = Ran::of(worker).exits(0);
    assert!(!ran.err.contains("repair-password"), "{ran:#?}");
    assert!(servers.ready() > 0);
    assert_eq!(servers.results().len(), desk.server.calls());
}
