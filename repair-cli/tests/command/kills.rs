//! A run is killed at random moments, until the same command has finished the job.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use repair_core::dead_letter::Jsonl;
use repair_core::{Document, Schema};
use repair_tests::server::{Received, Response};
use repair_tests::statement;
use serde_json::{Value, json};

use crate::support::{Desk, asked, read_bill, reply};

const CONCURRENCY: usize = 3;

struct Trial {
    desk: Desk,
    /// While it is set, the documents that say `Flaky` are refused.
    refuses: Arc<AtomicBool>,
    command: String,
    output: String,
}

impl Trial {
    fn new(options: &str, output: &str) -> Self {
        let is_list = options.contains("--list");
        let refuses = Arc::new(AtomicBool::new(false));
        let is_refusing = Arc::clone(&refuses);
        let desk = Desk::with(move |request| {
            if is_refusing.load(Ordering::SeqCst) && asked(request).contains("Flaky") {
                return Response::json(400, json!({"error": {"message": "not now"}}));
            }
            let answer = if is_list { items } else { bill };
            let delay = Duration::from_millis(request.index as u64 * 7 % 5);
            reply(&answer(request)).after(delay)
        });
        if is_list {
            write_statements(&desk);
        } else {
            write_bills(&desk);
        }
        desk.write("in/m copy", desk.read("in/00"));
        desk.write("in/n empty", "");
        Self {
            desk,
            refuses,
            command: format!("extract {options} in -o {output} -d letters -j {CONCURRENCY}"),
            output: output.to_owned(),
        }
    }

    /// Kills the command after a few calls, or at some time before its first. Returns whether it
    /// was still running.
    fn kill(&self, moments: &mut Rng) -> bool {
        let calls = self.desk.server.calls() + moments.usize(..7);
        let is_early = calls == self.desk.server.calls();
        let mut child = self.desk.command(&self.command).spawn().unwrap();
        while self.desk.server.calls() < calls && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_micros(500));
        }
        let longest = if is_early { 60_000 } else { 8_000 };
        thread::sleep(Duration::from_micros(moments.u64(..longest)));
        _ = child.kill();
        child.wait().unwrap().code().is_none()
    }

    /// Rows that replace an error come last, so the order is left out.
    fn rows(&self) -> Vec<String> {
        let text = if self.output == "out.xlsx" {
            let workbook = Document::open(self.desk.path(&self.output)).unwrap();
            workbook.text().unwrap().into_owned()
        } else {
            self.desk.read(&self.output)
        };
        let mut rows: Vec<_> = text.lines().map(str::to_owned).collect();
        rows.sort();
        rows
    }

    /// The document and the status of each letter that waits.
    fn letters(&self) -> Vec<String> {
        let all = Jsonl::read(self.desk.path("letters")).unwrap().flatten();
        let mut ids = HashSet::new();
        assert!(all.into_iter().all(|letter| ids.insert(letter.event_id)));
        let mut letters = self.desk.waiting_letters("letters");
        letters.sort();
        letters
    }
}

fn write_bills(desk: &Desk) {
    for number in 0..18 {
        let shop = ["Oak", "Flaky", "Slip", "Elm"][number % 4];
        let amount = match number % 3 {
            2 => "nothing".to_owned(),
            _ => format!("{number}.50"),
        };
        let text = format!("Bill {number}. Shop {shop} wants {amount}");
        desk.write(&format!("in/{number:02}"), text);
    }
}

/// A bill of the shop `Slip` takes a repair.
fn bill(request: &Received) -> Value {
    let asked = asked(request);
    if asked.contains("Slip") && !asked.contains("type_mismatch") {
        return json!({"shop": "Slip", "amount": "some"});
    }
    read_bill(request)
}

fn write_statements(desk: &Desk) {
    let schema = Schema::of::<statement::Row>();
    desk.write("row.json", serde_json::to_string(&schema).unwrap());
    for number in 0..4 {
        let mut rows = statement::rows(number + 1, 40, 10, 0.0);
        rows[7].amount = 777.77;
        if number % 2 == 1 {
            "Flaky Tools".clone_into(&mut rows[33].payee);
        }
        desk.write(&format!("in/{number:02}"), statement::print(&rows));
    }
}

/// One item of each statement is never given.
fn items(request: &Received) -> Value {
    let mut items = statement::read(&asked(request));
    items.retain(|item| item["amount"] != 777.77);
    json!(items)
}

fn finds_each_document_once(seed: u64, options: &str, output: &str) {
    let undisturbed = Trial::new(options, output);
    let whole = undisturbed.desk.run(&undisturbed.command).exits(1);
    let needed = undisturbed.desk.server.calls();

    let (trial, mut moments) = (Trial::new(options, output), Rng::with_seed(seed));
    let mut kills = 0;
    for refuses in [true, false] {
        trial.refuses.store(refuses, Ordering::SeqCst);
        kills += (0..8).filter(|_| trial.kill(&mut moments)).count();
    }
    let last = trial.desk.run(&trial.command).exits(1);

    assert!(kills >= 4, "{kills} kills");
    assert_eq!(trial.rows(), undisturbed.rows());
    assert_eq!(trial.letters(), undisturbed.letters());
    assert!(trial.letters().len() > 4);
    let statuses = |summary: &str| {
        let line = summary.lines().last().unwrap();
        line.split(';').take(2).collect::<String>()
    };
    assert_eq!(statuses(&last.err), statuses(&whole.err));

    // Every reply that arrived is in the journal, so one that was paid for again would be there twice.
    let journal = trial.desk.read(&format!("{output}.journal"));
    assert_eq!(journal.matches(r#""table":"reply""#).count(), needed);
    let calls = trial.desk.server.calls();
    trial.desk.run(&trial.command).exits(1);
    assert_eq!(trial.desk.server.calls(), calls);
}

#[test]
fn json_lines() {
    finds_each_document_once(1, "-s bill.json", "out.jsonl");
}

#[test]
fn csv() {
    finds_each_document_once(2, "-s bill.json", "out.csv");
}

#[test]
fn a_workbook() {
    finds_each_document_once(3, "-s bill.json", "out.xlsx");
}

#[test]
fn a_list_in_json_lines() {
    let options = "-s row.json --list --max-tokens 1000 --mode prompt";
    finds_each_document_once(4, options, "out.jsonl");
}

#[test]
fn a_list_in_csv() {
    let options = "-s row.json --list --max-tokens 1000 --mode prompt";
    finds_each_document_once(5, options, "out.csv");
}
