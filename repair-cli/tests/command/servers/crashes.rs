//! Workers that are killed, on servers that crash.

use std::process::{Child, Stdio};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use repair_tests::server::{Received, Response};
use serde_json::json;

use super::support::{Servers, crash};
use crate::support::{Desk, asked, read_bill, reply};

const DOCUMENTS: usize = 1000;
const WORKER: &str = "worker -s bill.json --max-attempts 1";

/// A worker that does not outlive the test.
struct WorkerProcess(Child);

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Of each ten documents, one is refused, one lacks its amount, and one ends differently from try to try.
fn shop_of(number: usize) -> &'static str {
    ["Refused", "Blank", "Fickle"]
        .get(number % 10)
        .unwrap_or(&"Kiosk")
}

fn answer(request: &Received) -> Response {
    let asked = asked(request);
    let response = if asked.contains("Shop Refused") {
        Response::json(400, json!({"error": {"message": "as planned"}}))
    } else if asked.contains("Shop Blank")
        || (asked.contains("Shop Fickle") && request.index.is_multiple_of(2))
    {
        reply(&json!({"shop": read_bill(request)["shop"], "amount": null}))
    } else {
        reply(&read_bill(request))
    };
    response.after(Duration::from_millis(100))
}

#[test]
#[ignore = "run by tests/system/services"]
fn killed_workers_on_crashing_servers_leave_one_result_for_each_document() {
    let desk = Desk::with(answer);
    for number in 0..DOCUMENTS {
        let text = format!("Shop {} wants {number}", shop_of(number));
        desk.write(&format!("in/{number:04}.txt"), text);
    }
    let servers = Servers::new(&desk);
    servers.run("enqueue -s bill.json in").exits(0);

    let start = || {
        WorkerProcess(
            servers
                .command(WORKER)
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    };
    let mut workers = [(); 3].map(|()| start());
    let mut random = fastrand::Rng::with_seed(27);
    let (deadline, mut kills) = (Instant::now() + Duration::from_mins(5), 0);
    let mut kill_one = || {
        assert!(Instant::now() < deadline, "the workers do not get on");
        sleep(Duration::from_millis(random.u64(50..600)));
        let victim = random.usize(..workers.len());
        workers[victim] = start();
        kills += 1;
    };
    for (server, calls) in [("postgres", DOCUMENTS / 4), ("rabbitmq", DOCUMENTS / 2)] {
        while desk.server.calls() < calls {
            kill_one();
        }
        let crashing = thread::spawn(move || crash(server));
        while !crashing.is_finished() {
            kill_one();
        }
        crashing.join().unwrap();
        assert!(
            servers.results().len() < DOCUMENTS,
            "{server} crashed too late"
        );
    }
    while servers.results().len() < DOCUMENTS {
        kill_one();
    }
    drop(workers);
    // What the last workers held must change nothing.
    while servers.ready() > 0 {
        servers.run(&format!("{WORKER} --until-empty")).exits(0);
    }

    let results = servers.sql(
        "SELECT document_id, status, result->'record'->>'amount' FROM repair_results ORDER BY 1",
    );
    assert_eq!(results.len(), DOCUMENTS);
    for (number, result) in results.iter().enumerate() {
        let ending = result
            .strip_prefix(&format!("in/{number:04}.txt "))
            .unwrap();
        let (status, amount) = ending.split_once(' ').unwrap();
        match (shop_of(number), status) {
            ("Kiosk" | "Fickle", "valid") => {
                assert_eq!(amount.trim_end_matches(".0"), number.to_string());
            }
            ("Blank" | "Fickle", "information_absent") | ("Refused", "error") => {}
            _ => panic!("{result}"),
        }
    }
    let mut not_valid = servers.results();
    not_valid.retain(|result| !result.ends_with(" valid"));
    assert_eq!(servers.letters(), not_valid);
    let (letters, calls) = (not_valid.len(), desk.server.calls());
    println!("{DOCUMENTS} results, {letters} letters, {calls} calls, {kills} workers killed");
}

#[test]
#[ignore = "run by tests/system/services"]
fn a_worker_outlasts_a_crash_of_each_server_and_pays_for_no_stored_result_again() {
    let desk = Desk::with(|request| reply(&read_bill(request)).after(Duration::from_millis(100)));
    for number in 0..40 {
        desk.write(
            &format!("in/{number}.txt"),
            format!("Shop Kiosk wants {number}"),
        );
    }
    let servers = Servers::new(&desk);
    servers.run("enqueue -s bill.json in").exits(0);
    let mut command = servers.command("worker -s bill.json -j 1 --until-empty");
    let mut worker = WorkerProcess(command.stderr(Stdio::null()).spawn().unwrap());
    for (server, calls) in [("postgres", 3), ("rabbitmq", 20)] {
        while desk.server.calls() < calls {
            assert_eq!(worker.0.try_wait().unwrap(), None);
            sleep(Duration::from_millis(10));
        }
        crash(server);
    }
    assert!(worker.0.wait().unwrap().success());
    assert_eq!((servers.results().len(), desk.server.calls()), (40, 40));
}
